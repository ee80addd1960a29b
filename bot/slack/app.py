"""The Bolt app, whichever transport feeds it."""

import logging
import re
from typing import Any

from slack_bolt import App
from slack_bolt.authorization import AuthorizeResult

from bot.slack import upkeep
from bot.slack.asking import listeners
from bot.slack.client import LIBRARY_LOG
from bot.slack.delivery.attempts import describe
from bot.slack.services import Services

log = logging.getLogger(__name__)


def build_app(services: Services) -> App:
    identity, secret = services.identity, services.settings.signing_secret
    installation = AuthorizeResult(
        enterprise_id=identity.enterprise_id,
        team_id=identity.team_id,
        bot_user_id=identity.user_id,
        bot_id=identity.bot_id,
        bot_token=services.client.token,
    )
    app = App(
        name="threadqa",
        client=services.client,
        authorize=lambda: installation,
        signing_secret=secret.get_secret_value() if secret else None,
        request_verification_enabled=services.settings.app_token is None,
        # Otherwise Bolt acknowledges first, and a crash loses the question.
        process_before_response=True,
        attaching_conversation_kwargs_enabled=False,
        logger=LIBRARY_LOG,
    )
    listeners.register(app, services)  # first: Bolt tries each listener in turn, and most requests are messages
    upkeep.register(app, services)

    @app.event(re.compile("^member_(joined|left)_channel$"))
    def on_membership() -> None:
        services.directory.forget_members()

    @app.event("user_change")
    def on_user_change(event: dict[str, Any]) -> None:
        services.directory.update_person(event["user"])

    @app.event(re.compile(""))
    def on_other_event() -> None:
        """Slack would send an unacknowledged event again, and in the end switch the app's events off."""

    @app.error
    def on_error(error: Exception) -> None:
        log.error("A request from Slack was not acknowledged: %s", describe(error))

    return app
