"""A strict stand-in for Slack: a real HTTP and WebSocket server on loopback, and people who use it."""

from tests.slack_standin.people import Slack
from tests.slack_standin.reading import labels_of, pings_of, text_of
from tests.slack_standin.workspace import BOT, TEAM

__all__ = ["BOT", "TEAM", "Slack", "labels_of", "pings_of", "text_of"]
