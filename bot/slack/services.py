"""What listeners and job handlers work with."""

from collections.abc import Callable

from bot.slack.access import Access
from bot.slack.asking.messages import Message
from bot.slack.asking.replies import Replies
from bot.slack.client import SlackClient, identify
from bot.slack.delivery.jobs import Job
from bot.slack.delivery.outbox import Outbox
from bot.slack.delivery.queue import JobQueue
from bot.slack.directory import Directory
from bot.slack.settings import SlackSettings
from qa_core import KnowledgeBase


class Services:
    def __init__(self, kb: KnowledgeBase, settings: SlackSettings) -> None:
        self.kb = kb
        self.settings = settings
        self.client = SlackClient(settings)
        self.identity = identify(self.client)
        self.directory = Directory(self.client, self.identity)
        self.access = Access(kb.database, self.directory)
        self.queue = JobQueue(kb.database)
        self.outbox = Outbox(self.client, self.identity)
        self.replies = Replies(kb.database)
        # Each is offered a direct message with files, and tells whether it dealt with it.
        self.file_handlers: list[Callable[[Job, Message], bool]] = []
