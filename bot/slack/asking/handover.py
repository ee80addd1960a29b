"""Asking a person."""

import re

from bot.slack.asking.buttons import reply_button
from bot.slack.asking.owners import owners_of
from bot.slack.asking.presses import Press
from bot.slack.asking.rendering import MOST_OWNERS, call_for_help, joined, naming, shown_ranks
from bot.slack.asking.turns import has_voted, update_turn
from bot.slack.text.blocks import Content, actions, notice
from bot.slack.text.rich import Line, Run, fit, plain_text, rich_text
from qa_core.errors import ThreadQAError

NOBODY = "Nobody has been named to help with this yet. An editor can name owners in my Home tab."
ALREADY_ASKED = "I have already asked for a person's help with this."
_QUESTION_LIMIT = 5000


def ask_person(press: Press) -> None:
    services, row = press.services, press.row
    for rank in shown_ranks(press.reply) if press.target.rank is None else [press.rank]:
        # It must not undo a verdict that says more, nor count against an entry that exists to send people on.
        voted = has_voted(services.kb.database, row.answer_id, press.user, rank)
        if not voted and not press.reply.candidates[rank].always_person:
            press.vote("down", rank)
    if row.handed_over or (not press.is_private and services.replies.is_handed_over(row.lane)):
        raise ThreadQAError(ALREADY_ASKED)
    if press.is_private:
        press.respond(_confirmation(press))
        return
    services.outbox.post(press.job, row.channel, call_for_help(_owners(press)), row.thread_ts)
    services.replies.set_listening(row.lane, False)
    row.handed_over, row.listening = True, False
    services.replies.save(row)


def pass_on(press: Press) -> None:
    services, row = press.services, press.row
    if row.handed_over:
        raise ThreadQAError(ALREADY_ASKED)
    owners = _reachable_owners(press)
    content = joined(
        naming([press.user], "{} asked me to pass this question on to you:", "A question from"), _quoted(press)
    )
    for owner in owners:
        services.outbox.post(press.job, services.outbox.direct_channel(owner), content, part=owner)
    if not _is_sensitive(press):
        update_turn(services.kb.database, row.answer_id, private=False)
    row.handed_over = True
    services.replies.save(row)
    press.respond(naming(owners, "I passed it on to {}.", "I passed it on to"), replace=True)


def keep_private(press: Press) -> None:
    press.respond(notice("I told nobody."), replace=True)


def _confirmation(press: Press) -> Content:
    readers = "They" if _is_sensitive(press) else "They and the FAQ's editors"
    lead = f"Shall I pass this on to {{}}? {readers} will see it, with your name."
    answers = actions(
        reply_button("Pass it on", "pass_on", press.reply, press.target.rank),
        reply_button("Keep it private", "keep", press.reply),
    )
    return joined(
        naming(_reachable_owners(press), lead, "Shall I pass this on?"), _quoted(press), Content("", [answers])
    )


def _quoted(press: Press) -> Content:
    reply = press.reply
    text = f"{reply.question}\n(Understood as: {reply.resolved})" if reply.follow_up else reply.question
    lines, _ = fit([Line((Run(text),), "quote")], _QUESTION_LIMIT)
    return Content(plain_text(lines), [rich_text(lines)])


def _is_sensitive(press: Press) -> bool:
    return press.target.rank is not None and press.candidate.always_person


def _owners(press: Press) -> list[str]:
    services = press.services
    allowed = services.access.for_person(press.user)
    candidate = press.candidate if press.reply.kind != "none" and press.candidate.collection in allowed else None
    if owners := owners_of(services.kb.database, press.asked_in, candidate, allowed):
        return owners
    raise ThreadQAError(NOBODY)


def _reachable_owners(press: Press) -> list[str]:
    """A group or an e-mail address cannot be sent a direct message."""
    owners = _owners(press)
    if people := [owner for owner in owners if re.fullmatch(r"[UW][A-Z0-9]+", owner)]:
        return people[:MOST_OWNERS]
    raise ThreadQAError(f"I cannot send a direct message to {', '.join(owners)}. Please contact them yourself.")
