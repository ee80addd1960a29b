"""The slash command: a private answer, which its asker may share."""

from dataclasses import replace

from slack_sdk.errors import SlackApiError

from bot.slack.asking.answering import Question, answer, is_private
from bot.slack.asking.messages import message_id
from bot.slack.asking.owners import owners_of
from bot.slack.asking.presses import OUT_OF_DATE, Press
from bot.slack.asking.rendering import render
from bot.slack.asking.turns import is_current, update_turn
from bot.slack.client import refusal
from bot.slack.delivery.jobs import Job
from bot.slack.services import Services
from bot.slack.text.blocks import notice
from qa_core.errors import ThreadQAError
from qa_core.ingest.formats.mrkdwn import to_plain

CANNOT_SHARE = (
    "I cannot share this here: either I am not in this channel, or not everyone who reads it may see the answer."
)


def handle_command(services: Services, job: Job) -> None:
    text = to_plain(job.payload["text"], services.directory.name)
    if not text:
        raise ThreadQAError(
            f"Write your question after the command: {services.settings.command} how do I get VPN access?"
        )
    if job.channel and not services.replies.to(job.key):
        question = Question(job.key, text, job.user, job.channel, job.lane, response_url=job.payload["response_url"])
        answer(services, job, question)


def share(press: Press) -> None:
    if press.row.is_ephemeral:
        _post_publicly(press)
    press.respond(notice("Shared with the channel."), replace=True)


def _post_publicly(press: Press) -> None:
    services, row, candidate = press.services, press.row, press.candidate
    audience = services.access.in_channel(row.channel, press.user)
    if audience.privately or candidate.collection not in audience.collections:
        raise ThreadQAError(CANNOT_SHARE)
    if not is_current(services.kb.database, candidate):
        raise ThreadQAError(OUT_OF_DATE)
    row.is_ephemeral, row.listening, row.shown = False, True, press.rank
    contacts = owners_of(services.kb.database, row.channel, candidate, audience.collections)
    # How it was understood draws on earlier private questions.
    content = render(replace(press.reply, follow_up=False), row, picked=press.rank, people=contacts)
    try:
        row.ts = services.outbox.post(press.job, row.channel, content, row.thread_ts)
    except SlackApiError as error:
        if refusal(error) in ("not_in_channel", "channel_not_found"):
            raise ThreadQAError("I am not in this channel. Invite me, then share it again.") from None
        raise
    row.thread_ts = row.thread_ts or row.ts
    row.lane = message_id(row.channel, row.thread_ts)
    update_turn(services.kb.database, row.answer_id, thread=row.lane, private=is_private(services, row.channel))
    services.replies.save(row)
