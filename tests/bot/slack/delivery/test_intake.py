"""Events that arrive together, through the real Bolt app and queue."""

import threading

import pytest
from slack_bolt import App, BoltRequest
from slack_bolt.authorization import AuthorizeResult
from sqlalchemy import event

from bot.slack.client import SlackClient
from bot.slack.delivery.jobs import Job, JobRow
from bot.slack.delivery.queue import JobQueue
from bot.slack.settings import SlackSettings
from bot.slack.transports.intake import Intake


@pytest.fixture
def burst(workspace, kb):
    """Sends the events while an earlier one is being handled, and gives their statuses."""
    queue, entered, go_on = JobQueue(kb.database), threading.Event(), threading.Event()
    installation = AuthorizeResult(enterprise_id=None, team_id="THOME")
    app = App(client=SlackClient(SlackSettings()), authorize=lambda: installation, process_before_response=True)

    @app.event("pin_added")
    def on_event(event):
        if event["key"] == "earlier":
            entered.set()
            go_on.wait()
        else:
            queue.put(Job("message", str(int(event["key"])), "lane", "UANN", "CHELP", {}))

    def submit(key):
        body = {"type": "event_callback", "team_id": "THOME", "event": {"type": "pin_added", "key": key}}
        return intake.submit(BoltRequest(mode="socket_mode", body=body))

    def burst(keys):
        submit("earlier")
        assert entered.wait(60)
        responses = list(map(submit, keys))
        go_on.set()
        return [response.result(60).status for response in responses]

    intake = Intake(app, queue)
    yield burst
    intake.close()


def test_a_burst_is_stored_in_one_transaction(burst, kb, stored):
    commits = []
    event.listen(kb.database.engine, "commit", commits.append)

    assert burst(range(50)) == [200] * 50
    assert (len(stored(JobRow)), len(commits)) == (50, 1)


def test_an_event_that_fails_does_not_take_its_neighbours_with_it(burst, stored):
    assert burst([1, "not a number", 2]) == [200, 500, 200]
    assert {row.key for row in stored(JobRow)} == {"1", "2"}
