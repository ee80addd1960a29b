"""Fetching a file that someone sent to the bot."""

from http.client import HTTPException
from typing import Any
from urllib.parse import urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from slack_sdk.errors import SlackApiError

from bot.slack.client import SlackClient, refusal
from bot.slack.delivery.jobs import CALL_SECONDS
from qa_core.errors import ThreadQAError
from qa_core.ingest.files import FILE_BYTES, MEGABYTE


def file_info(client: SlackClient, id: str) -> dict[str, Any]:
    try:
        return client.files_info(file=id)["file"]
    except SlackApiError as error:
        raise ThreadQAError(f"Slack would not give me the file ({refusal(error)}). Send it again.") from None


def download(client: SlackClient, file: dict[str, Any]) -> bytes:
    if file["size"] > FILE_BYTES:
        raise ThreadQAError(f"The file is over the limit of {FILE_BYTES // MEGABYTE} MB. Split it.")
    address = _at_slack(client, file.get("url_private", ""))
    request = Request(address, headers={"Authorization": f"Bearer {client.token}"})
    try:
        with build_opener(_WithinSlack(client)).open(request, timeout=CALL_SECONDS) as response:
            data = response.read(file["size"] + 1)
    except (OSError, HTTPException) as error:
        raise ThreadQAError(f"I could not download the file ({error}). Try again.") from None
    # Without the right, Slack sends its sign-in page, as a success.
    if len(data) != file["size"]:
        raise ThreadQAError("Slack sent something other than the file. Check that the app has the files:read scope.")
    return data


class _WithinSlack(HTTPRedirectHandler):
    def __init__(self, client: SlackClient) -> None:
        self._client = client

    def redirect_request(self, req: Request, fp: Any, code: int, msg: str, headers: Any, newurl: str) -> Request | None:
        return super().redirect_request(req, fp, code, msg, headers, _at_slack(self._client, newurl))


def _at_slack(client: SlackClient, address: str) -> str:
    """The request carries the bot's token, and a linked file's address is whatever its sender chose."""
    api, file = urlsplit(client.base_url), urlsplit(address)
    if file.scheme != api.scheme or not f".{file.netloc}".endswith(f".{api.netloc}"):
        raise ThreadQAError("That file is kept outside Slack. Download it, and send me the file itself.")
    return address
