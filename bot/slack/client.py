"""Calling Slack, and telling a refusal from a passing failure."""

import logging
import ssl
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from http.client import HTTPException
from threading import Lock
from typing import Any
from urllib.request import Request

import urllib3
from cachetools import TTLCache, cached
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError
from slack_sdk.web import SlackResponse

from bot.slack.delivery.jobs import CALL_SECONDS, RetryLater, Unavailable
from bot.slack.settings import SlackSettings
from qa_core.errors import ThreadQAError

# Slack's libraries write whole payloads, and so questions, to their logs.
LIBRARY_LOG = logging.Logger("slack libraries", logging.CRITICAL)

# A firewall may forget an idle connection without a word, so none is kept for long.
CONNECTION_SECONDS = 30

_PASSING_ERRORS = {"fatal_error", "internal_error", "request_timeout", "service_unavailable"}
_RATE_ERRORS = {"ratelimited", "rate_limited"}
_TOKEN_REMEDY = "Copy the Bot User OAuth Token (xoxb-...) from your app's OAuth & Permissions page."


class SlackClient(WebClient):
    """Never sends a request twice, as the SDK would after a lost response, and never sleeps on a rate limit."""

    def __init__(self, settings: SlackSettings) -> None:
        if settings.bot_token is None:
            raise ThreadQAError(f"SLACK_BOT_TOKEN is not set. {_TOKEN_REMEDY}")
        token = settings.bot_token.get_secret_value()
        # Without a context of its own, every call would read the system's certificates again.
        tls = ssl.create_default_context() if settings.api_url.startswith("https") else None
        super().__init__(token, settings.api_url, CALL_SECONDS, tls, retry_handlers=[], logger=LIBRARY_LOG)
        self._paused_until: dict[tuple[str, str | None], float] = {}
        self._connections = cached(TTLCache(1, CONNECTION_SECONDS), lock=Lock())(
            lambda: urllib3.PoolManager(maxsize=128, ssl_context=tls, timeout=CALL_SECONDS, retries=False)
        )

    def api_call(self, api_method: str, **request: Any) -> SlackResponse:
        limit = (api_method, request["json"]["channel"] if api_method == "chat.postMessage" else None)
        if (pause := self._paused_until.get(limit, 0) - time.monotonic()) > 0:
            raise RetryLater(pause)
        try:
            return super().api_call(api_method, **request)
        except (OSError, HTTPException, urllib3.exceptions.HTTPError) as error:
            raise Unavailable(f"{api_method}: {error}") from None
        except SlackApiError as error:
            response = error.response
            if not isinstance(response, SlackResponse):
                raise Unavailable(f"{api_method}: the response is not JSON") from None
            if response.status_code == 429 or refusal(error) in _RATE_ERRORS:
                pause = retry_after(response.headers)
                self._paused_until[limit] = time.monotonic() + pause
                raise RetryLater(pause) from None
            if response.status_code >= 500 or refusal(error) in _PASSING_ERRORS:
                raise Unavailable(f"{api_method}: HTTP {response.status_code}") from None
            raise

    def _perform_urllib_http_request_internal(self, url: str, req: Request) -> dict[str, Any]:
        """The SDK connects anew for each call, and one reply can take four calls."""
        if self.proxy:
            return super()._perform_urllib_http_request_internal(url, req)
        response = self._connections().urlopen("POST", url, body=req.data, headers=req.headers, redirect=False)
        return {"status": response.status, "headers": response.headers, "body": response.data.decode(errors="replace")}


def refusal(error: SlackApiError) -> str:
    return str(error.response.get("error"))


def retry_after(headers: dict[str, Any]) -> float:
    return float(headers.get("Retry-After") or headers.get("retry-after") or 1)


def every(method: Callable[..., SlackResponse], field: str, **arguments: Any) -> Iterator[Any]:
    """All pages. Iterating the SDK's response would fetch the later ones behind `api_call`'s back."""
    cursor = None
    while True:
        page = method(**arguments, cursor=cursor, limit=500)
        yield from page[field]
        if not (cursor := (page["response_metadata"] or {}).get("next_cursor")):
            return


@dataclass(frozen=True)
class Identity:
    user_id: str
    bot_id: str
    team_id: str
    enterprise_id: str | None = None


def identify(client: SlackClient) -> Identity:
    try:
        found = client.auth_test()
    except SlackApiError as error:
        raise ThreadQAError(f"Slack refused SLACK_BOT_TOKEN ({refusal(error)}). {_TOKEN_REMEDY}") from None
    except (Unavailable, RetryLater) as error:
        raise ThreadQAError(
            f"Cannot reach Slack at {client.base_url} ({error}). Check the network and SLACK_API_URL, then try again."
        ) from None
    if not found["bot_id"]:
        raise ThreadQAError(f"SLACK_BOT_TOKEN is not a bot's token. {_TOKEN_REMEDY}")
    return Identity(found["user_id"], found["bot_id"], found["team_id"], found["enterprise_id"])


def require_transport(settings: SlackSettings) -> None:
    if not (settings.app_token or settings.signing_secret):
        raise ThreadQAError(
            "Neither SLACK_APP_TOKEN (for Socket Mode) nor SLACK_SIGNING_SECRET (for HTTP) is set. "
            "Both are on your app's Basic Information page."
        )


def socket_url(client: SlackClient, app_token: str) -> str:
    try:
        return client.apps_connections_open(app_token=app_token)["url"]
    except SlackApiError as error:
        raise ThreadQAError(
            f"Slack refused SLACK_APP_TOKEN ({refusal(error)}). On your app's Basic Information page, "
            "make an app-level token (xapp-...) with the scope connections:write."
        ) from None
