"""From a question to its one reply, in the place where only the right people can read it."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Literal

from slack_sdk.errors import SlackApiError

from bot.operations import metrics
from bot.slack.access import Audience
from bot.slack.asking.messages import is_direct
from bot.slack.asking.owners import owners_of
from bot.slack.asking.rendering import render, shown_ranks, shows_answers
from bot.slack.asking.replies import ReplyRow
from bot.slack.asking.turns import update_turn
from bot.slack.delivery.jobs import Job, RetryLater, Unavailable
from bot.slack.services import Services
from bot.slack.text.blocks import Content, notice
from qa_core.errors import ThreadQAError
from qa_core.reply import Reply
from qa_core.store.turns import thread_replies

# A question that is only overheard gets a sure answer or nothing. So does a remark, if the answer is also new.
Invitation = Literal["asked", "overheard", "remark"]

DENIED = "I have no answers that I can share with you here. Please ask a member of the team."
SENT_PRIVATELY = "Guests or another organisation may read this channel, so I replied in a direct message."


@dataclass(frozen=True)
class Question:
    id: str  # becomes the turn's
    text: str
    user: str | None  # whose rights count; None for a workflow
    channel: str
    lane: str
    reply_under: str | None = None
    response_url: str | None = None  # given when only the asker is to see the reply
    version: float = 0
    author: str | None = None  # when someone else called the bot to it
    thread: str | None = None  # the conversation that it continues, if that is not its lane
    may_start_thread: bool = False  # it only continues `thread` if it turns out to be a follow-up
    entry: str | None = None
    invitation: Invitation = "asked"
    tag_on_miss: bool = False


def answer(services: Services, job: Job, question: Question, earlier: ReplyRow | None = None) -> None:
    """`earlier` is the reply to the question before it was edited."""
    if question.user and (question.response_url or is_direct(question.channel)):
        audience = services.access.in_private(question.user)
    else:
        audience = services.access.in_channel(question.channel, question.user)
    try:
        reply = _ask(services, question, audience)
    except ThreadQAError as problem:
        services.kb.delete_turn(question.id)
        if question.invitation == "asked":
            say(services, job, question, str(problem), earlier)
        elif earlier:
            retract(services, earlier)
        return
    if question.invitation == "remark" and (reply.kind != "answer" or _repeats_last(services, question, audience)):
        services.kb.delete_turn(question.id)
        return
    if question.invitation == "overheard" and reply.kind != "answer":
        if earlier:
            retract(services, earlier)
        return

    row = _new_row(question, earlier)
    if audience.privately and question.user:
        row.user, row.repeats_question = question.user, True
        row.channel, row.thread_ts = services.outbox.direct_channel(question.user), None
    ranks = shown_ranks(reply)
    row.shown = 0 if reply.kind == "answer" or len(ranks) == 1 else None
    people = _people(services, question, reply, audience, row)
    _deliver(services, job, question, render(reply, row, people=people), row, earlier)
    metrics.observe_reply(reply)
    if audience.privately and question.user and not earlier:
        # A courtesy, not worth a retry. Slack hides an ephemeral message in a thread that has no replies.
        under = question.reply_under if question.lane != question.id else None
        with suppress(SlackApiError, Unavailable, RetryLater):
            services.outbox.whisper(question.channel, question.user, notice(SENT_PRIVATELY), under)


def say(services: Services, job: Job, question: Question, words: str, earlier: ReplyRow | None = None) -> None:
    """Words of the bot's own in place of an answer."""
    _deliver(services, job, question, notice(words), _new_row(question, earlier), earlier)


def retract(services: Services, row: ReplyRow) -> None:
    if row.ts:
        services.outbox.delete(row.channel, row.ts)
    services.replies.remove(row)


def is_private(services: Services, channel: str) -> bool:
    try:
        return is_direct(channel) or services.directory.channel(channel).is_private
    except SlackApiError:
        return True


def _ask(services: Services, question: Question, audience: Audience) -> Reply:
    if audience.denied:
        raise ThreadQAError(DENIED)
    thread = _thread(question, audience)
    ask = partial(
        services.kb.ask,
        question.text,
        thread=thread,
        user=question.author or question.user,
        channel=question.channel,
        private=audience.privately or bool(question.response_url) or is_private(services, question.channel),
        collections=audience.collections,
        answer_id=question.id,
        entry=question.entry,
    )
    reply = ask()
    if any(candidate.collection not in audience.collections for candidate in reply.candidates):
        # It was stored by an earlier try, and access has narrowed since.
        services.kb.delete_turn(question.id)
        reply = ask()
    if question.may_start_thread and not reply.follow_up and thread != question.id:
        update_turn(services.kb.database, question.id, thread=question.id)
    return reply


def _thread(question: Question, audience: Audience) -> str:
    """What was said in private must not shape a later reply in the channel."""
    return f"{question.lane}/{question.user}" if audience.privately else question.thread or question.lane


def _repeats_last(services: Services, question: Question, audience: Audience) -> bool:
    replies = thread_replies(services.kb.database, _thread(question, audience), 2, None)
    best = [reply.candidates[0].version for reply in replies if reply.kind == "answer"]
    return len(best) != len(set(best))


def _people(services: Services, question: Question, reply: Reply, audience: Audience, row: ReplyRow) -> list[str]:
    best = reply.candidates[0] if reply.kind != "none" and reply.candidates else None
    if shows_answers(reply):
        needed = bool(best and best.always_person)
    else:
        needed = question.tag_on_miss and not audience.privately and not services.replies.is_handed_over(question.lane)
    people = owners_of(services.kb.database, question.channel, best, audience.collections) if needed else []
    row.handed_over |= bool(people) and not shows_answers(reply)
    return people


def _new_row(question: Question, earlier: ReplyRow | None) -> ReplyRow:
    return ReplyRow(
        answer_id=question.id,
        lane=question.lane,
        user=question.author or question.user,
        version=question.version,
        channel=question.channel,
        thread_ts=question.reply_under,
        is_ephemeral=bool(question.response_url),
        repeats_question=bool(question.response_url or question.entry),
        shown=None,
        listening=earlier.listening if earlier else not question.response_url,
        handed_over=earlier.handed_over if earlier else False,
    )


def _deliver(
    services: Services, job: Job, question: Question, content: Content, row: ReplyRow, earlier: ReplyRow | None
) -> None:
    if question.response_url:
        services.outbox.respond(question.response_url, content)
    elif earlier and earlier.ts and earlier.channel == row.channel:
        row.ts = earlier.ts
        services.outbox.update(row.channel, earlier.ts, content)
    else:
        if earlier and earlier.ts:
            services.outbox.delete(earlier.channel, earlier.ts)
        row.ts = services.outbox.post(job, row.channel, content, row.thread_ts)
    if earlier:
        services.replies.save(row)
    else:
        services.replies.add(row)
