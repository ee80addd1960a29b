"""A reply as a Slack message."""

from collections.abc import Sequence

from bot.slack.asking.buttons import reply_button
from bot.slack.asking.candidates import answer_lines, source_block, source_name, source_run
from bot.slack.asking.messages import is_direct
from bot.slack.asking.replies import ReplyRow
from bot.slack.text.blocks import Block, Content, actions, mention, mrkdwn, notice, plain, section
from bot.slack.text.rich import Line, plain_text, rich_text
from qa_core.reply import Reply

ANSWER_LIMIT = 3600
MOST_PROMPTS = 10
MOST_OWNERS = 10
_QUESTION_LIMIT = 500


def render(reply: Reply, row: ReplyRow, *, picked: int | None = None, people: Sequence[str] = ()) -> Content:
    """`people` are the contacts of an "always a person" entry, or the owners to tag on a miss."""
    parts = [_preamble(reply, row)]
    if picked is not None or shows_answers(reply):
        ranks = [picked] if picked is not None else shown_ranks(reply)
        if len(ranks) > 1:
            parts.append(notice("Two sources disagree. Check which one applies to you."))
        parts += [_answer(reply, row, rank, ANSWER_LIMIT // len(ranks), people) for rank in ranks]
    else:
        ranks = shown_ranks(reply)
        if ranks:
            parts.append(choices("I'm not sure. Did you mean one of these?", reply, ranks))
        else:
            parts.append(notice("I don't know the answer to that."))
        ways_out = [reply_button("None of these", "neither", reply)] if ranks else []
        if people:
            parts.append(call_for_help(people))
        else:
            ways_out.append(reply_button("Ask a person", "person", reply))
        parts.append(Content("", [actions(*ways_out)] if ways_out else []))
    return joined(*parts)


def shows_answers(reply: Reply) -> bool:
    return reply.kind == "answer" or reply.conflict


def shown_ranks(reply: Reply) -> list[int]:
    if shows_answers(reply):
        return [0, 1] if reply.conflict else [0]
    return list(range(max(reply.suggestions, 1)))[: len(reply.candidates)] if reply.kind == "suggest" else []


def choices(lead: str, reply: Reply, ranks: Sequence[int]) -> Content:
    names = {rank: source_name(reply.candidates[rank]) for rank in ranks}
    picks = [
        {"type": "section", "text": plain(name), "accessory": reply_button("Show", "pick", reply, rank)}
        for rank, name in names.items()
    ]
    return Content("\n• ".join([lead, *names.values()]), notice(lead, *picks).blocks)


def call_for_help(people: Sequence[str]) -> Content:
    return naming(people, "{}, can you help with this?", "Can you help with this?")


def naming(people: Sequence[str], sentence: str, plain_form: str) -> Content:
    tags = tuple(map(mention, people[:MOST_OWNERS]))
    return Content(plain_form, [section(sentence.format(" ".join(tags)))], tags)


def joined(*parts: Content) -> Content:
    return Content(
        "\n".join(part.text for part in parts if part.text),
        [block for part in parts for block in part.blocks],
        tuple(tag for part in parts for tag in part.tags),
    )


def _preamble(reply: Reply, row: ReplyRow) -> Content:
    lines, blocks = [], []
    if row.repeats_question and row.user and reply.question:
        lines.append(f"Question: {plain(reply.question, _QUESTION_LIMIT)['text']}")
        blocks.append(_small(mrkdwn(f"{mention(row.user)} asked:"), plain(reply.question, _QUESTION_LIMIT)))
    if reply.follow_up and reply.resolved != reply.question:
        understood = plain(f"Understood as: {reply.resolved}", _QUESTION_LIMIT)
        lines.append(understood["text"])
        blocks.append(_small(understood))
    return Content("\n".join(lines), blocks)


def _answer(reply: Reply, row: ReplyRow, rank: int, limit: int, contacts: Sequence[str]) -> Content:
    candidate = reply.candidates[rank]
    lines = answer_lines(candidate, limit)
    words = Content(plain_text([*lines, Line((source_run(candidate),))]), [rich_text(lines), source_block(candidate)])
    contact = (
        [naming(contacts, "Please talk to {} about this.", "Contact:")] if candidate.always_person and contacts else []
    )
    prompts = [
        reply_button(prompt.label, "prompt", reply, rank, number)
        for number, prompt in enumerate(candidate.prompts[:MOST_PROMPTS])
    ]
    verdicts = [
        reply_button("Helpful", "helpful", reply, rank),
        reply_button("Not helpful", "unhelpful", reply, rank),
        reply_button("Ask a person", "person", reply, rank),
    ]
    if row.is_ephemeral and not is_direct(row.channel):
        verdicts.append(reply_button("Share with the channel", "share", reply, rank))
    return joined(words, *contact, Content("", [actions(*group) for group in (prompts, verdicts) if group]))


def _small(*elements: Block) -> Block:
    return {"type": "context", "elements": list(elements)}
