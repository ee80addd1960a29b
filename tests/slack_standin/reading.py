"""What a person would see in a message or a view."""

import re

_PING = re.compile(r"<(@\w+|![\w^]+)(?:\|[^>]*)?>")
_BARE_PING = re.compile(r"(?<!\w)@(here|channel|everyone)\b")


def nodes(tree):
    if isinstance(tree, dict):
        yield tree
    for child in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from nodes(child)


def text_of(surface):
    """Its blocks' words, or its text if it has no blocks."""
    if not surface.get("blocks"):
        return surface.get("text", "")
    pieces = []
    for node in nodes([surface.get("title"), surface["blocks"]]):
        if node.get("type") in ("text", "link"):
            pieces.append(node.get("text") or node["url"])
        elif node.get("type") in ("plain_text", "mrkdwn"):
            pieces.append("\n" + node["text"])
        elif "initial_value" in node:
            pieces.append("\n" + node["initial_value"])
        elif node.get("type", "").startswith("rich_text_"):
            pieces.append("\n")
    return "".join(pieces).strip()


def labels_of(surface):
    return [node["text"]["text"] for node in nodes(surface.get("blocks")) if node.get("type") == "button"]


def pings_of(message):
    """Whom it would notify."""
    pings = set(_PING.findall(message.get("text", "")))
    for node in nodes(message.get("blocks")):
        if node.get("type") == "mrkdwn":
            pings |= set(_PING.findall(node["text"]))
            pings |= set() if node.get("verbatim") else {f"!{name}" for name in _BARE_PING.findall(node["text"])}
        elif node.get("type") in ("user", "usergroup", "broadcast"):
            pings.add(f"@{node.get('user_id') or node.get('usergroup_id') or node['range']}")
    return pings
