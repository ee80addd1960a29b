"""The real command, in a process that is stopped at the worst moment."""

import threading

from sqlalchemy import update

from bot.slack.delivery.jobs import JobRow
from tests.bot.slack.help_desk import VPN, WIFI
from tests.slack_standin.process import BotProcess


def test_after_a_kill_in_the_middle_of_posting_each_question_has_one_reply(workspace, help_desk, kb, start_bot):
    workspace.fail("chat.postMessage", never_answered := threading.Event())
    with BotProcess(workspace) as process:
        process.wait_until_ready()
        question = workspace.mention("UANN", "CHELP", VPN)
        workspace.say("UANN", "CHELP", WIFI, question["ts"])
        workspace.wait_for(lambda: workspace.replies(question))
    never_answered.set()
    with kb.database.write() as session:
        session.execute(update(JobRow).values(due_at=0))  # as if the lease had run out

    start_bot()
    workspace.settle()
    assert len(workspace.replies(question)) == len(workspace.calls_to("chat.postMessage")) == 2
