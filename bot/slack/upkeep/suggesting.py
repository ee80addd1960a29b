"""Where a new entry starts: a thread, questions that got no answer, or nothing."""

from slack_sdk.errors import SlackApiError

from bot.slack.asking.messages import Message, is_spoken
from bot.slack.client import every
from bot.slack.text.blocks import shorten
from bot.slack.upkeep.entry_form import Subject, entry_form, writable_collections
from bot.slack.upkeep.inputs import LONGEST_TEXT, PART
from bot.slack.upkeep.views import View, quoted
from bot.slack.upkeep.visits import Visit
from qa_core.content import DEFAULT_COLLECTION
from qa_core.curation.entries import Changes
from qa_core.curation.finding import near_duplicates
from qa_core.dialogue.small_talk import is_small_talk
from qa_core.ingest.formats.mrkdwn import to_markdown, to_plain


def from_thread(visit: Visit) -> View:
    chosen = Message(**visit.value)
    question, answer = _question_and_answer(visit, chosen)
    own = [row.name for row in writable_collections(visit) if chosen.channel in row.channels]
    subject = Subject(private_channel=chosen.channel) if _is_private(visit, chosen.channel) else Subject()
    collection = own[0] if own else DEFAULT_COLLECTION
    values = Changes(questions=[question], answer=answer, collection=collection)
    return entry_form(visit, subject, values, near_duplicates(visit.curator, question, collection))


def from_unanswered(visit: Visit) -> View:
    """Questions on one topic may still differ, so the editor decides which others are phrasings of this one."""
    question, _, others = visit.value.partition("\n")
    values = Changes(questions=[question], collection=DEFAULT_COLLECTION)
    also = [quoted("Also asked (add those that this answers)", others, PART)] if others else []
    return entry_form(visit, Subject(), values, near_duplicates(visit.curator, question, DEFAULT_COLLECTION), also)


def from_nothing(visit: Visit) -> View:
    return entry_form(visit, Subject(), Changes(collection=DEFAULT_COLLECTION))


def _question_and_answer(visit: Visit, chosen: Message) -> tuple[str, str]:
    """On a reply, that is the answer. On a thread's first message, the answer is what other people replied."""
    name_of, bot = visit.services.directory.name, visit.services.identity.user_id
    first, *replies = _thread(visit, chosen) or [chosen]
    answers = [chosen]
    if first.ts == chosen.ts and (replies or "?" in chosen.text or bot in chosen.addressees):
        others = (reply for reply in replies if reply.user != first.user and not reply.from_bot)
        answers = [reply for reply in others if not is_small_talk(to_plain(reply.text, name_of))]
    question = "" if answers == [chosen] and first.ts == chosen.ts else to_plain(first.without_mention(bot), name_of)
    # The bot's own words may come from a restricted collection, and it knows them already.
    answer = "\n\n".join(to_markdown(reply.text, name_of) for reply in answers if reply.user != bot)
    return shorten(question, PART), shorten(answer, LONGEST_TEXT)


def _thread(visit: Visit, chosen: Message) -> list[Message]:
    """Empty where the bot cannot read: the shortcut is offered in every conversation."""
    replies = visit.services.client.conversations_replies
    try:
        found = list(every(replies, "messages", channel=chosen.channel, ts=chosen.thread_ts or chosen.ts))
    except SlackApiError:
        return []
    spoken = {message["ts"]: Message.parse(chosen.channel, message) for message in found if is_spoken(message)}
    return list(spoken.values()) if (chosen.thread_ts or chosen.ts) in spoken else []


def _is_private(visit: Visit, channel: str) -> bool:
    try:
        return visit.services.directory.channel(channel).is_private
    except SlackApiError:
        return True
