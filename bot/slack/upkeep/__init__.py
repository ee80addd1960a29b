"""Keeping the FAQ from Slack: saving answers, App Home, settings and uploads."""

from functools import partial

from slack_bolt import App

from bot.slack.services import Services
from bot.slack.upkeep import listeners
from bot.slack.upkeep.editors import Editors
from bot.slack.upkeep.screens import Screens
from bot.slack.upkeep.uploads import offer_import


def register(app: App, services: Services) -> None:
    editors = Editors(services.directory)
    listeners.listen(app, services)
    services.queue.handlers |= Screens(services, editors).handlers()
    services.file_handlers.append(partial(offer_import, services, editors))
