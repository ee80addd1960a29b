"""A press of one of a reply's buttons."""

from dataclasses import dataclass

from bot.slack.asking.buttons import Target, edition
from bot.slack.asking.messages import is_direct
from bot.slack.asking.replies import ReplyRow
from bot.slack.asking.turns import is_current
from bot.slack.delivery.jobs import Job
from bot.slack.services import Services
from bot.slack.text.blocks import Content
from qa_core.errors import ThreadQAError
from qa_core.reply import Candidate, Reply, Verdict
from qa_core.store.turns import find_turn

OUT_OF_DATE = "That answer has changed or is no longer available. Please ask again."


@dataclass(frozen=True)
class Press:
    services: Services
    job: Job
    user: str
    target: Target
    row: ReplyRow
    reply: Reply
    asked_in: str
    thread: str | None

    @classmethod
    def load(cls, services: Services, job: Job) -> "Press":
        target = Target.parse(job.payload["value"])
        row = services.queue.once_recorded(lambda: services.replies.to(target.answer_id), job)
        turn = find_turn(services.kb.database, target.answer_id)
        if not (row and turn and job.user and turn.question) or edition(turn.reply) != target.edition:
            raise ThreadQAError(OUT_OF_DATE)
        return cls(services, job, job.user, target, row, turn.reply, turn.channel or row.channel, turn.thread)

    @property
    def rank(self) -> int:
        return self.target.rank or 0

    @property
    def candidate(self) -> Candidate:
        return self.reply.candidates[self.rank]

    @property
    def response_url(self) -> str:
        return self.job.payload["response_url"]

    @property
    def on_ephemeral(self) -> bool:
        return self.job.payload["on_ephemeral"]

    @property
    def is_private(self) -> bool:
        """Whether the reply itself is seen by its asker alone."""
        return self.row.is_ephemeral or is_direct(self.row.channel)

    def vote(self, verdict: Verdict, rank: int) -> None:
        self.services.kb.vote(self.reply.answer_id, self.user, verdict, rank=rank)

    def can_show(self, candidate: Candidate, collections: list[str]) -> bool:
        return candidate.collection in collections and is_current(self.services.kb.database, candidate)

    def respond(self, content: Content, replace: bool = False) -> None:
        """To the presser alone. A message that others can see is never replaced."""
        if self.on_ephemeral:
            self.services.outbox.respond(self.response_url, content, replace)
        else:
            self.services.outbox.whisper(self.row.channel, self.user, content, self.job.payload["thread_ts"])
