"""Prometheus metrics, on a port of their own."""

import logging
import math
from collections.abc import Callable
from wsgiref.simple_server import WSGIServer

from prometheus_client import Counter, Gauge, Histogram, start_http_server
from sqlalchemy.exc import SQLAlchemyError

from bot.operations.settings import OperationSettings
from qa_core.errors import ThreadQAError
from qa_core.reply import Reply

log = logging.getLogger(__name__)

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 2.5, 10)

REPLIES = Counter("threadqa_replies", "Replies, by kind", ["kind"])
ANSWER_SECONDS = Histogram("threadqa_answer_seconds", "Time to find a reply", buckets=_SECONDS)
STAGE_SECONDS = Histogram("threadqa_stage_seconds", "Time in each stage of answering", ["stage"], buckets=_SECONDS)
QUEUE_DEPTH = Gauge("threadqa_queue_depth", "Unfinished work, over all replicas")
JOB_RUNS = Counter("threadqa_job_runs", "Runs of background jobs", ["job", "outcome"])


def observe_reply(reply: Reply) -> None:
    REPLIES.labels(reply.kind).inc()
    # A reply read back from the database has no stages.
    if stages := reply.explanation.stages:
        ANSWER_SECONDS.observe(sum(stage.milliseconds for stage in stages) / 1000)
        for stage in stages:
            STAGE_SECONDS.labels(stage.name).observe(stage.milliseconds / 1000)


def start_metrics(queue_depth: Callable[[], int]) -> WSGIServer | None:
    """Does nothing unless a port is set."""
    settings = OperationSettings()
    if settings.metrics_port is None:
        return None

    def depth() -> float:
        # The other metrics matter most when the database is down.
        try:
            return queue_depth()
        except SQLAlchemyError:
            return math.nan

    QUEUE_DEPTH.set_function(depth)
    try:
        server, _ = start_http_server(settings.metrics_port, settings.metrics_host)
    except OSError as error:
        raise ThreadQAError(
            f"Cannot serve metrics on {settings.metrics_host}:{settings.metrics_port}: {error.strerror}. "
            "Change THREADQA_METRICS_HOST or THREADQA_METRICS_PORT."
        ) from None
    log.info("Metrics are at http://%s:%s/metrics", settings.metrics_host, server.server_port)
    return server
