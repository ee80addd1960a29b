"""The text of a Slack message, exported or live, as a plain question or as Markdown."""

import html
import re
from collections.abc import Callable, Iterator
from typing import Any

NameOf = Callable[[str], str]

_BRACKETS = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_CODE = re.compile(r"(```.+?```|`[^`\n]+`)", re.DOTALL)
# Brackets are passed over whole: an address may hold any of the marks.
_EMPHASIS = re.compile(r"<[^<>]*>|(?<![\w*_~\\/])([*_~])(?=\S)((?:<[^<>]*>|(?!\1)[^\n<]){1,1000}+)(?<=\S)\1(?![^\W_])")
_EMOJI = re.compile(r"(?<![\w:])(?::(?:[a-z0-9_+'-]*[a-z][a-z0-9_+'-]*|[+-]1|100):)+(?![\w:])")
_ENTITY = re.compile(r"&(?:amp|lt|gt);")
_BULLET = re.compile(r"^( *)[•◦▪■]\ufe0e? ", re.MULTILINE)
_MARKDOWN_MARKS = {"*": "**", "_": "*", "~": "~~"}


def message_text(message: dict[str, Any]) -> str:
    """A person's words are in `text`. An app's may be in its blocks or attachments, with `text` a mere summary."""
    text = message.get("text") or ""
    if text and not message.get("bot_id"):
        return text
    parts = _texts(message.get("blocks", []))
    return "\n".join(parts) or "\n".join(filter(None, [text, *_texts(message.get("attachments", []))]))


def to_plain(text: str, name_of: NameOf) -> str:
    def prose(part: str) -> str:
        part = _EMOJI.sub("", _emphasis(part, dict.fromkeys(_MARKDOWN_MARKS, "")))
        return _BRACKETS.sub(lambda match: _label(match, name_of), part)

    pieces = _CODE.split(text)
    pieces[::2] = map(prose, pieces[::2])
    pieces[1::2] = (_BRACKETS.sub(lambda match: _label(match, name_of), code.strip("`")) for code in pieces[1::2])
    return " ".join(_unescape("".join(pieces)).split())


def to_markdown(text: str, name_of: NameOf) -> str:
    def link(match: re.Match[str]) -> str:
        if match[1][0] in "@#!":
            return _label(match, name_of)
        if not match[2]:
            return f"<{match[1]}>"
        label = re.sub(r"([\[\]])", r"\\\1", match[2])
        return f"[{label}]({match[1].replace('(', '%28').replace(')', '%29')})"

    def prose(part: str) -> str:
        # Markdown would take these for escapes and headings.
        part = re.sub(r"(?m)\\(?=[^\w\s])|^(?=#+ )", lambda match: "\\" + match[0], part)
        return _BULLET.sub(r"\1- ", _BRACKETS.sub(link, _emphasis(part, _MARKDOWN_MARKS)))

    def code(part: str) -> str:
        part = _BRACKETS.sub(lambda match: _label(match, name_of), part)
        return "\n```\n" + part[3:-3].strip("\n") + "\n```\n" if part.startswith("```") else part

    pieces = _CODE.split(text)
    pieces[::2] = map(prose, pieces[::2])
    pieces[1::2] = map(code, pieces[1::2])
    return _unescape("".join(pieces)).strip()


def _unescape(text: str) -> str:
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text)


def _emphasis(text: str, marks: dict[str, str]) -> str:
    def remark(match: re.Match[str]) -> str:
        return marks[match[1]] + _emphasis(match[2], marks) + marks[match[1]] if match[1] else match[0]

    return _EMPHASIS.sub(remark, text)


def _label(match: re.Match[str], name_of: NameOf) -> str:
    target, label = match[1], match[2]
    if target[0] in "@#" and len(target) > 1:
        return target[0] + (label or name_of(target[1:]))
    if target[0] == "!":
        return label or "@" + target[1:].partition("^")[0]
    return label or target


def _texts(node: Any) -> Iterator[str]:
    if isinstance(node, list):
        for child in node:
            yield from _texts(child)
    elif isinstance(node, str):
        yield node
    elif isinstance(node, dict) and node.get("type") in (
        "rich_text_section",
        "rich_text_quote",
        "rich_text_preformatted",
    ):
        yield "".join(map(_rich_element, node.get("elements", ())))
    elif isinstance(node, dict) and node.get("type") not in ("actions", "button", "context", "image"):
        for field in ("pretext", "title", "text", "value", "fields", "elements", "blocks"):
            yield from _texts(node.get(field))


def _rich_element(element: dict[str, Any]) -> str:
    if element.get("type") == "user":
        return f"<@{element['user_id']}>"
    text = html.escape(element.get("text", ""), quote=False)
    if element.get("type") == "link":
        return f"<{element['url']}|{text}>" if text else f"<{element['url']}>"
    return text
