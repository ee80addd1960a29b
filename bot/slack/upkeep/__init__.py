"""Keeping the FAQ from Slack: saving answers, App Home, settings and uploads."""

from typing import Any

from slack_bolt import App


def register(app: App, services: Any) -> None:
    """Add the listeners."""
