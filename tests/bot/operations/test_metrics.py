import math
import socket
from urllib.request import ProxyHandler, build_opener

import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy.exc import OperationalError

from bot.operations.metrics import observe_reply, start_metrics
from qa_core import ThreadQAError
from qa_core.content import FaqEntry


@pytest.fixture
def serve(monkeypatch):
    def serve(depth):
        servers.append(server := start_metrics(depth))
        assert server.server_address[0] == "127.0.0.1"
        return lambda: scrape(server.server_port)

    servers = []
    monkeypatch.setenv("THREADQA_METRICS_PORT", "0")
    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


def scrape(port):
    with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/metrics") as response:
        families = text_string_to_metric_families(response.read().decode())
    return {(sample.name, *sample.labels.values()): sample.value for family in families for sample in family.samples}


def test_replies_stages_and_the_queue_are_reported(serve, kb, add_knowledge):
    add_knowledge(kb, [FaqEntry("wifi", ("How do I join the guest wifi?",), "Ask at the desk.")])
    read = serve(lambda: 7)
    before = read()
    observe_reply(reply := kb.ask("How do I join the guest wifi?"))
    after = read()
    growth = {key: value - before.get(key, 0) for key, value in after.items()}
    stage = reply.explanation.stages[0]
    assert after["threadqa_queue_depth",] == 7
    assert growth["threadqa_replies_total", reply.kind] == growth["threadqa_answer_seconds_count",] == 1
    assert growth["threadqa_stage_seconds_sum", stage.name] == pytest.approx(stage.milliseconds / 1000)


def test_metrics_outlast_the_database(serve):
    def depth():
        raise OperationalError(None, None, OSError())

    assert math.isnan(serve(depth)()["threadqa_queue_depth",])


def test_no_port_is_opened_unless_asked():
    assert start_metrics(lambda: 0) is None


def test_a_busy_port_is_explained(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setenv("THREADQA_METRICS_PORT", str(taken.getsockname()[1]))
        with pytest.raises(ThreadQAError, match="THREADQA_METRICS_PORT"):
            start_metrics(lambda: 0)
