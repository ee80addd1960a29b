"""Sending to Slack: once, and in plain text if the blocks are refused."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from http.client import HTTPException
from typing import Any, TypeVar

from slack_sdk.errors import SlackApiError
from slack_sdk.webhook import WebhookClient

from bot.slack.client import LIBRARY_LOG, Identity, SlackClient, every, refusal, retry_after
from bot.slack.delivery.jobs import CALL_SECONDS, Job, RetryLater, Unavailable
from bot.slack.text.blocks import Content, escape_within
from qa_core.content import digest

log = logging.getLogger(__name__)
Result = TypeVar("Result")

TEXT_LIMIT = 4000
_BLOCK_ERRORS = {"invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long", "msg_too_long"}
_CLOCK_SKEW_SECONDS = 300


class Outbox:
    def __init__(self, client: SlackClient, identity: Identity) -> None:
        self._client = client
        self._identity = identity

    def post(self, job: Job, channel: str, content: Content, thread_ts: str | None = None, part: str = "") -> str:
        """Gives the message's timestamp. However often the job runs, each `part` of it is posted once."""
        stamp = "threadqa-" + digest(f"{job.key} {part}")
        if job.in_doubt and (ts := self._find(job, stamp, channel, thread_ts)):
            return ts
        if job.leased_until < time.time() + CALL_SECONDS:
            raise Unavailable("the lease may pass to another worker before Slack answers")
        # The stamp goes in twice: a message may lose its blocks, and Slack may drop metadata that it does not know.
        blocks = [first | {"block_id": stamp} for first in content.blocks[:1]] + content.blocks[1:]
        send = partial(
            self._client.chat_postMessage,
            channel=channel,
            thread_ts=thread_ts,
            metadata={"event_type": "threadqa_posted", "event_payload": {"stamp": stamp}},
            mrkdwn=False,
            unfurl_links=False,
            unfurl_media=False,
        )
        doubted, job.in_doubt = job.in_doubt, True
        try:
            return _with_fallback(send, content, blocks)["ts"]
        except RetryLater:
            job.in_doubt = doubted
            raise

    def update(self, channel: str, ts: str, content: Content) -> None:
        with _unless_gone():
            _with_fallback(
                partial(self._client.chat_update, channel=channel, ts=ts, parse="none"), content, content.blocks
            )

    def delete(self, channel: str, ts: str) -> None:
        with _unless_gone():
            self._client.chat_delete(channel=channel, ts=ts)

    def whisper(self, channel: str, user: str, content: Content, thread_ts: str | None = None) -> None:
        send = partial(self._client.chat_postEphemeral, channel=channel, user=user, thread_ts=thread_ts)
        _with_fallback(send, content, content.blocks)

    def respond(self, response_url: str, content: Content, replace: bool = False) -> None:
        """Privately, to whoever ran the command or pressed the button, even where the bot is not a member."""
        hook = WebhookClient(response_url, CALL_SECONDS, self._client.ssl, retry_handlers=[], logger=LIBRARY_LOG)
        body = {"text": _text(content), "response_type": "ephemeral", "replace_original": replace}
        for message in (body | {"blocks": content.blocks}, body):
            try:
                response = hook.send_dict(message)
            except (OSError, HTTPException) as error:
                raise Unavailable(f"response_url: {error}") from None
            if response.status_code == 429:
                raise RetryLater(retry_after(response.headers))
            if response.status_code == 200:
                return
        if response.status_code >= 500:
            raise Unavailable(f"response_url: HTTP {response.status_code}")
        log.warning("Slack refused a private reply: HTTP %s", response.status_code)

    def direct_channel(self, user: str) -> str:
        return self._client.conversations_open(users=user)["channel"]["id"]

    def _find(self, job: Job, stamp: str, channel: str, thread_ts: str | None) -> str | None:
        since = f"{job.queued_at - _CLOCK_SKEW_SECONDS:.6f}"
        history = (
            partial(self._client.conversations_replies, ts=thread_ts)
            if thread_ts
            else self._client.conversations_history
        )
        for message in every(history, "messages", channel=channel, oldest=since, include_all_metadata=True):
            stamps = [block.get("block_id") for block in message.get("blocks", ())]
            stamps.append(message.get("metadata", {}).get("event_payload", {}).get("stamp"))
            if stamp in stamps and message.get("bot_id") == self._identity.bot_id:
                return message["ts"]
        return None


@contextmanager
def _unless_gone() -> Iterator[None]:
    try:
        yield
    except SlackApiError as error:
        if refusal(error) != "message_not_found":
            raise


def _with_fallback(send: Callable[..., Result], content: Content, blocks: list[dict[str, Any]]) -> Result:
    try:
        return send(text=_text(content), blocks=blocks)
    except SlackApiError as error:
        if refusal(error) not in _BLOCK_ERRORS:
            raise
        log.warning("Slack refused a message's blocks (%s); sending plain text", refusal(error))
        return send(text=_text(content), blocks=[])


def _text(content: Content) -> str:
    tags = "".join(f" {tag}" for tag in content.tags)
    return escape_within(content.text, TEXT_LIMIT - len(tags)) + tags
