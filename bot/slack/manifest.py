"""What the app asks of Slack."""

from typing import Any

BOT_SCOPES = (
    "app_mentions:read",
    "channels:history",
    "channels:read",
    "chat:write",
    "commands",
    "files:read",
    "groups:history",
    "groups:read",
    "im:history",
    "im:read",
    "im:write",
    "mpim:history",
    "mpim:read",
    "reactions:read",
    "users:read",
)
BOT_EVENTS = (
    "app_home_opened",
    "app_mention",
    "member_joined_channel",
    "member_left_channel",
    "message.channels",
    "message.groups",
    "message.im",
    "message.mpim",
    "reaction_added",
    "reaction_removed",
    "user_change",
)
EVENTS_PATH = "/slack/events"


def app_manifest(name: str = "ThreadQA", command: str = "/ask", base_url: str | None = None) -> dict[str, Any]:
    """For Socket Mode, or for HTTP when `base_url` is given."""
    url = base_url and base_url.rstrip("/").removesuffix(EVENTS_PATH) + EVENTS_PATH
    request_url = {"request_url": url} if url else {}
    return {
        "display_information": {"name": name, "description": "Answers questions from the team's FAQ and documents"},
        "features": {
            "bot_user": {"display_name": name, "always_online": True},
            "app_home": {
                "home_tab_enabled": True,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": False,
            },
            "shortcuts": [
                {
                    "name": "Save as FAQ",
                    "type": "message",
                    "callback_id": "save_as_faq",
                    "description": "Turn this answer into an FAQ entry",
                }
            ],
            "slash_commands": [
                {
                    "command": command,
                    "description": "Ask a question that only you can see",
                    "usage_hint": "how do I reset my password?",
                    "should_escape": True,
                    **({"url": url} if url else {}),
                }
            ],
        },
        "oauth_config": {"scopes": {"bot": list(BOT_SCOPES)}},
        "settings": {
            "event_subscriptions": {"bot_events": list(BOT_EVENTS), **request_url},
            "interactivity": {"is_enabled": True, **request_url},
            "socket_mode_enabled": not url,
            "org_deploy_enabled": False,
            "token_rotation_enabled": False,
        },
    }
