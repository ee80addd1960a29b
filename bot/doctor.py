"""Checks on a set-up. Each problem comes with its remedy."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Literal, NamedTuple

from slack_sdk.errors import SlackApiError
from sqlalchemy.exc import DBAPIError

from bot.operations.settings import OperationSettings
from bot.slack.client import SlackClient, identify, refusal, require_transport, socket_url
from bot.slack.delivery.jobs import RetryLater, Unavailable
from bot.slack.directory import Directory
from bot.slack.manifest import BOT_SCOPES
from bot.slack.settings import SlackSettings
from bot.slack.upkeep.channel_settings import joined_channels
from bot.slack.upkeep.editors import EditorSettings
from qa_core import KnowledgeBase, Settings, ThreadQAError
from qa_core.curation.channels import configured_channels
from qa_core.curation.collections import Contents, list_collections
from qa_core.curation.curator import Curator
from qa_core.progress import Progress
from qa_core.store.changes import mark_changed

Status = Literal["ok", "warning", "problem", "skipped"]
Results = Iterator[tuple[Status, str]]


class Finding(NamedTuple):
    topic: str
    status: Status
    text: str


def examine(progress: Progress) -> Iterator[Finding]:
    with ExitStack() as stack:
        doctor = _Doctor(stack, progress)
        working: set[str] = set()
        for topic, needs, check in doctor.checks():
            if missing := [need for need in needs if need not in working]:
                yield Finding(topic, "skipped", f"Fix first: {', '.join(missing)}.")
                continue
            findings = [Finding(topic, *result) for result in _explained(check)]
            if all(finding.status != "problem" for finding in findings):
                working.add(topic)
            yield from findings


def _explained(check: Callable[[], Results]) -> Results:
    try:
        yield from check()
    except ThreadQAError as error:
        yield "problem", str(error)
    except SlackApiError as error:
        yield "problem", f"Slack refused the look-up ({refusal(error)}). Check the scopes, and reinstall the app."
    except (Unavailable, RetryLater) as error:
        yield "problem", f"Slack did not answer ({error}). Try again in a minute."


class _Doctor:
    def __init__(self, stack: ExitStack, progress: Progress) -> None:
        self._stack, self._progress = stack, progress

    def checks(self) -> list[tuple[str, tuple[str, ...], Callable[[], Results]]]:
        """Each with the checks whose results it uses."""
        return [
            ("Settings", (), self._check_settings),
            ("Database", ("Settings",), self._check_database),
            ("Knowledge", ("Database",), self._check_knowledge),
            ("Models", ("Database",), self._check_models),
            ("Bot token", ("Settings",), self._check_bot_token),
            ("Connection", ("Bot token",), self._check_connection),
            ("Scopes", ("Bot token",), self._check_scopes),
            ("Channels", ("Database", "Bot token"), self._check_channels),
            ("Editors", ("Bot token",), self._check_editors),
        ]

    def _check_settings(self) -> Results:
        self._settings, self._slack, self._editors = Settings(), SlackSettings(), EditorSettings().editors
        OperationSettings()
        yield "ok", "The environment's values are valid."

    def _check_database(self) -> Results:
        self._kb = self._stack.enter_context(KnowledgeBase(self._settings, progress=self._progress))
        try:
            with self._kb.database.write() as session:
                mark_changed(session, "votes")
                session.rollback()
        except DBAPIError as error:
            cause = str(error.orig).splitlines()[0]
            raise ThreadQAError(f"Cannot write to {self._kb.database}: {cause}. Check its permissions.") from None
        yield "ok", f"Can write to {self._kb.database}."

    def _check_knowledge(self) -> Results:
        collections = self._collections()
        entries, documents = sum(held.entries for held in collections), sum(held.documents for held in collections)
        if entries or documents:
            yield "ok", f"FAQ entries: {entries:,}. Documents: {documents:,}."
        else:
            yield "warning", "The bot knows nothing yet. Run `threadqa import PATH`, or send it a file in Slack."
        for row, _, _ in collections:
            if row.restricted and not row.channels:
                yield "warning", f"{row.name!r} answers nobody. Run `threadqa collections set NAME --only-in CHANNEL`."

    def _check_models(self) -> Results:
        self._kb.live.models().load(matcher=True, documents=True)
        self._kb.embed(["Does the encoder run?"])
        yield "ok", f"Loaded from {self._settings.cache}."
        for waiting in self._kb.live.models().untrained():
            yield "warning", waiting

    def _check_bot_token(self) -> Results:
        self._client = SlackClient(self._slack)
        self._identity = identify(self._client)
        yield "ok", f"The bot is {self._identity.user_id} in the workspace {self._identity.team_id}."

    def _check_connection(self) -> Results:
        require_transport(self._slack)
        if self._slack.app_token:
            socket_url(self._client, self._slack.app_token.get_secret_value())
            yield "ok", "Socket Mode: Slack accepts SLACK_APP_TOKEN."
        else:
            yield "ok", "HTTP: SLACK_SIGNING_SECRET is set. Only a request from Slack can show that it is right."

    def _check_scopes(self) -> Results:
        headers = {name.lower(): value for name, value in self._client.auth_test().headers.items()}
        granted = headers.get("x-oauth-scopes", "").replace(",", " ").split()
        if missing := [scope for scope in BOT_SCOPES if scope not in granted]:
            yield (
                "problem",
                f"Missing: {', '.join(missing)}. Add them under OAuth & Permissions, and reinstall the app.",
            )
        else:
            yield "ok", f"All {len(BOT_SCOPES)} are granted."

    def _check_channels(self) -> Results:
        joined = {channel["id"]: channel["name"] for channel in joined_channels(self._client)}
        invite = "Type /invite and the bot's name in that channel."
        if joined:
            yield "ok", f"The bot is in {', '.join(f'#{name}' for name in joined.values())}."
        else:
            yield "warning", f"The bot is in no channel, such as your help channel. {invite}"
        with self._kb.database.read() as session:
            configured = configured_channels(session)
        wanted = {row.id: "has settings" for row in configured if row.mode != "off"}
        wanted |= {id: f"may read {row.name!r}" for row, _, _ in self._collections() for id in row.channels}
        for id in sorted(wanted.keys() - joined.keys()):
            yield "problem", f"{id} {wanted[id]}, but the bot is not in it. {invite}"
        for row in configured:
            if row.mode == "off" and row.id in joined:
                yield "warning", f"#{joined[row.id]} is off. Run `threadqa channels set {row.id} --mode mention`."

    def _check_editors(self) -> Results:
        directory, accepted = Directory(self._client, self._identity), []
        remedy = "Correct THREADQA_EDITORS."
        for id in sorted(self._editors):
            try:
                person = directory.person(id)
            except SlackApiError as error:
                yield "problem", f"Slack does not know {id} ({refusal(error)}). {remedy}"
                continue
            if person.is_outsider:
                yield "problem", f"{id} is a guest, from another organisation or deactivated, so cannot edit. {remedy}"
            else:
                accepted.append(person.name)
        yield "ok", ", ".join(["Workspace admins and owners", *accepted]) + "."

    def _collections(self) -> list[Contents]:
        with self._kb.database.read() as session:
            return list_collections(Curator(self._kb, "doctor"), session)
