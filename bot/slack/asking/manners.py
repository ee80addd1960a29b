"""Whether a message is meant for the bot, and what it asks."""

import re
from dataclasses import replace
from datetime import timedelta

from bot.slack.asking.answering import Invitation, Question, answer, retract, say
from bot.slack.asking.messages import Message, is_spoken, message_id
from bot.slack.asking.replies import ReplyRow
from bot.slack.client import every
from bot.slack.delivery.jobs import Job
from bot.slack.services import Services
from qa_core.curation.channels import ChannelRow, channel_settings
from qa_core.dialogue.small_talk import is_small_talk
from qa_core.ingest.formats.mrkdwn import to_plain
from qa_core.store.base import now
from qa_core.store.turns import find_turn

CONVERSATION_GAP = timedelta(minutes=30)  # after this, a direct message starts afresh
INTRODUCTION = "Ask me a question in words, and I'll answer from the team's FAQ and documents."
STILL_HERE = "I'm listening. Ask your question in this thread."

_ASKS = re.compile(
    r"""[?？؟]
    | (?: ^ | [.!,:;-]\s+ ) (?: (?:and|but|so|ok|okay|also|then|btw)\s+ )*
      (?: who|what|when|where|which|why|how|is|are|am|do|does|did|can|could|should|would|will|may|has|any\w* ) s?\b
    | \b how\s(?:do|to|can) \b
    | (?: ^ | \b(?:i|we)\s ) (?: need|want|forgot|lost|can[’']?t|cannot ) \b
    | \b (?: looking\sfor|wondering|locked\sout|unable\sto|please\shelp ) \b
    | (?: \bnot|n[’']?t|\bstopped ) \s (?: work|load|connect|start|open )""",
    re.IGNORECASE | re.VERBOSE,
)
_GOES_ON = re.compile(r"(?:and|or|also|same for|(?:no,? )?i(?: meant?|\W?a?m (?:asking|talking)))\b", re.IGNORECASE)


def may_concern_bot(services: Services, message: Message) -> bool:
    """Asked before anything is stored, so that the channel's other talk never is."""
    if message.from_bot:
        return not message.thread_ts and not message.is_direct and _behaviour(services, message).answer_workflows
    if message.is_direct or services.identity.user_id in message.addressees:
        return True
    # The lane is looked at first: a job leaves it only after recording its reply.
    if (message.thread_ts or message.edited_at) and services.queue.is_busy(message.lane):
        return True
    if message.edited_at and (services.replies.to(message.id) or find_turn(services.kb.database, message.id)):
        return True
    if message.thread_ts:
        return bool(services.replies.listens_to(message.lane))
    return _behaviour(services, message).mode == "auto"


def handle_message(services: Services, job: Job) -> None:
    message = Message(**job.payload["message"])
    earlier, behaviour = services.replies.to(message.id), _behaviour(services, message)
    if behaviour.mode == "off" or (earlier and earlier.version >= message.version):
        return
    # A tag that is edited into a message notifies nobody.
    question = _question(services, message, tag_on_miss=behaviour.tag_on_miss and not earlier)
    if message.is_direct:
        _handle_direct(services, job, message, question, earlier)
    elif services.identity.user_id in message.addressees:
        _handle_mention(services, job, message, question, earlier)
    elif earlier:
        overheard = message.from_bot or (behaviour.mode == "auto" and not message.thread_ts)
        answer(services, job, replace(question, invitation="overheard" if overheard else "asked"), earlier)
    elif invitation := _invitation(services, message, question.text, behaviour):
        answer(services, job, replace(question, invitation=invitation))


def handle_deletion(services: Services, job: Job) -> None:
    id = job.payload["message_id"]
    services.kb.delete_turn(id)
    if row := services.replies.to(id):
        retract(services, row)


def looks_like_question(text: str) -> bool:
    return bool(_ASKS.search(text))


def _invitation(services: Services, message: Message, text: str, behaviour: ChannelRow) -> Invitation | None:
    """For a message that does not name the bot."""
    if message.edited_at and not find_turn(services.kb.database, message.id):
        return None
    if message.from_bot:
        return "overheard"
    if _says_nothing(text) and not message.files:
        return None
    if not message.thread_ts:
        asks = behaviour.mode == "auto" and looks_like_question(text) and not message.addressees
        return "overheard" if asks else None
    if message.user not in services.replies.listens_to(message.lane):
        services.replies.set_listening(message.lane, False)
        return None
    if message.addressees or _says_nothing(text):
        return None
    return "asked" if looks_like_question(text) or _GOES_ON.match(text) else "remark"


def _handle_mention(
    services: Services, job: Job, message: Message, question: Question, earlier: ReplyRow | None
) -> None:
    if not _says_nothing(question.text):
        answer(services, job, question, earlier)
    elif earlier or not message.thread_ts:
        services.kb.delete_turn(message.id)
        say(services, job, question, INTRODUCTION, earlier)
    elif not question.text:
        _answer_thread(services, job, message, question)


def _answer_thread(services: Services, job: Job, call: Message, question: Question) -> None:
    """The thread's first message or, if that has had its reply, its author's latest question that has not."""
    found = every(
        services.client.conversations_replies, "messages", channel=call.channel, ts=call.thread_ts, latest=call.ts
    )
    thread = [Message.parse(call.channel, message) for message in found if is_spoken(message)]
    first = thread[0] if thread and thread[0].ts == call.thread_ts else None
    askers = {call.user, first and first.user}
    later = [m for m in reversed(thread) if m.user in askers and m.thread_ts and looks_like_question(m.text)]
    for message in filter(None, [first, *later]):
        text = _words(services, message)
        if (
            message.user != services.identity.user_id
            and not _says_nothing(text)
            and not services.replies.to(message.id)
        ):
            services.kb.delete_turn(message.id)  # it may have gone unanswered before the FAQ had the answer
            author = None if message.from_bot else message.user
            answer(services, job, replace(question, id=message.id, text=text, author=author, version=message.version))
            return
    say(services, job, question, STILL_HERE)


def _handle_direct(
    services: Services, job: Job, message: Message, question: Question, earlier: ReplyRow | None
) -> None:
    if message.files and not message.edited_at and any(handle(job, message) for handle in services.file_handlers):
        return
    thread = _direct_thread(services, message)
    if not _says_nothing(question.text):
        question = replace(question, thread=thread or message.id, may_start_thread=not message.thread_ts)
        answer(services, job, question, earlier)
    elif earlier or not thread or not question.text:
        services.kb.delete_turn(message.id)
        say(services, job, question, INTRODUCTION, earlier)


def _direct_thread(services: Services, message: Message) -> str | None:
    """People follow up in a direct message without opening a thread, so the last answer is the context."""
    if message.edited_at and (turn := find_turn(services.kb.database, message.id)):
        return turn.thread
    if message.thread_ts:
        parent = services.replies.at(message.channel, message.thread_ts)
        id = parent.answer_id if parent else message_id(message.channel, message.thread_ts)
        turn = find_turn(services.kb.database, id)
        return turn.thread if turn else id
    last = services.replies.latest_in(message.channel)
    turn = find_turn(services.kb.database, last.answer_id) if last else None
    return turn.thread if turn and now() - turn.created_at < CONVERSATION_GAP else None


def _question(services: Services, message: Message, tag_on_miss: bool) -> Question:
    return Question(
        message.id,
        _words(services, message),
        None if message.from_bot else message.user,
        message.channel,
        message.lane,
        message.reply_under,
        version=message.version,
        tag_on_miss=tag_on_miss,
    )


def _words(services: Services, message: Message) -> str:
    return to_plain(message.without_mention(services.identity.user_id), services.directory.name)


def _says_nothing(text: str) -> bool:
    return not text or is_small_talk(text)


def _behaviour(services: Services, message: Message) -> ChannelRow:
    return channel_settings(services.kb.database, message.channel)
