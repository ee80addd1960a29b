"""Votes, by button and by reaction, and what a vote leads to."""

from bot.slack.asking.answering import Question, answer
from bot.slack.asking.buttons import reply_button
from bot.slack.asking.owners import owners_of
from bot.slack.asking.presses import OUT_OF_DATE, Press
from bot.slack.asking.rendering import choices, joined, render, shown_ranks, shows_answers
from bot.slack.delivery.jobs import Job
from bot.slack.services import Services
from bot.slack.text.blocks import Content, actions, notice
from qa_core.errors import ThreadQAError


def handle_reaction(services: Services, job: Job) -> None:
    row = services.queue.once_recorded(lambda: services.replies.at(job.payload["channel"], job.payload["ts"]), job)
    if row is None or row.shown is None or job.user is None:
        return
    if job.payload["added"]:
        services.kb.vote(row.answer_id, job.user, job.payload["verdict"], rank=row.shown)
    else:
        services.kb.withdraw_vote(row.answer_id, job.user, rank=row.shown, verdict=job.payload["verdict"])


def helpful(press: Press) -> None:
    press.vote("up", press.rank)
    press.respond(notice("Thanks. Your vote helps me find this answer next time."))


def unhelpful(press: Press) -> None:
    press.vote("down", press.rank)
    reply = press.reply
    allowed = press.services.access.for_person(press.user)
    seen = {press.rank, *(shown_ranks(reply) if shows_answers(reply) else ())}
    others = [
        rank for rank, other in enumerate(reply.candidates) if rank not in seen and press.can_show(other, allowed)
    ]
    offer = choices("Sorry about that. Is it one of these?", reply, others) if others else notice("Sorry about that.")
    ways_out = actions(
        reply_button("It's out of date", "outdated", reply, press.rank),
        reply_button("Ask a person", "person", reply, press.rank),
    )
    press.respond(joined(offer, Content("", [ways_out])))


def outdated(press: Press) -> None:
    press.vote("outdated", press.rank)
    ask = actions(reply_button("Ask a person", "person", press.reply, press.rank))
    press.respond(notice("Thanks. I flagged it for the editors.", ask), replace=True)


def neither(press: Press) -> None:
    for rank in shown_ranks(press.reply):
        press.vote("down", rank)
    ask = actions(reply_button("Ask a person", "person", press.reply))
    press.respond(notice("Sorry about that. Try other words, or ask a person.", ask))


def pick(press: Press) -> None:
    """The asker's pick takes the place of the suggestions; anyone else sees theirs alone."""
    services, row, candidate = press.services, press.row, press.candidate
    allowed = services.access.for_person(press.user)
    if not press.can_show(candidate, allowed):
        raise ThreadQAError(OUT_OF_DATE)
    press.vote("up", press.rank)
    contacts = owners_of(services.kb.database, press.asked_in, candidate, allowed) if candidate.always_person else []
    content = render(press.reply, row, picked=press.rank, people=contacts)
    if row.ts and not press.on_ephemeral and press.user == row.user and _fits_audience(press):
        services.outbox.update(row.channel, row.ts, content)
        row.shown = press.rank
        services.replies.save(row)
    else:
        press.respond(content, replace=True)


def follow_prompt(press: Press) -> None:
    row, prompt = press.row, press.candidate.prompts[press.target.prompt]
    if press.services.replies.to(press.job.key):
        return
    question = Question(
        press.job.key,
        prompt.label,
        press.user,
        row.channel,
        row.lane,
        row.thread_ts,
        response_url=press.response_url if press.on_ephemeral else None,
        thread=press.thread if press.is_private else press.job.key if press.on_ephemeral else None,
        entry=prompt.entry,
    )
    answer(press.services, press.job, question)


def _fits_audience(press: Press) -> bool:
    if press.is_private:
        return True
    audience = press.services.access.in_channel(press.row.channel, press.user)
    return not audience.privately and press.candidate.collection in audience.collections
