"""Static-site template tags (Liquid, Jinja, Hugo, MDX, admonitions), replaced by the words they stand for."""

import re
import textwrap
from collections.abc import Mapping
from typing import Any

_CODE = r"(?P<code>^[ \t]*(?P<fence>`{3,}|~{3,})[^`\n]*\n.*?(?:^[ \t]*(?P=fence)|\Z)|`[^`\n]+`)"
_RAW = r"\{%-?\s*raw\s*-?%\}(?P<raw>.*?)(?:\{%-?\s*endraw\s*-?%\}|\Z)"
_COMMENT = r"\{%-?\s*comment\s*-?%\}.*?(?:\{%-?\s*endcomment\s*-?%\}|\Z)|\{#\s[^{}]*#\}|\{/\*[^{}]*\*/\}"
_TAG = r"\{%-?(?P<tag>[^{}]*?)-?%\}|\{\{[<%](?P<shortcode>[^{}]*?)[>%]\}\}|\{\{-?(?P<value>[^{}]*?)-?\}\}"
_ATTRIBUTES = r"\{:[^{}\n]*\}|(?<=\))\{ ?[.#]?[\w-]+(?:=[^{}\n]*| ?)\}|^\[\[?_?TOC_?\]\]?$"
_MODULE = r"^import [^\n]+ from ['\"][^\n]+$"
_BOX_OPENING = r"(?P<opening></summary>|<(?:aside|div|details)\b[^<>]*>)[ \t]*\n(?=[^\s<])"
_CALLOUT = r"^[ \t]*:{3,}[ ]?\w*\[?(?P<callout>[^\n\]]*)\]?$|(?<=^> )\[![A-Za-z]+\]"
_ADMONITION = r'^(?:!!!|\?\?\?\+?|===)(?: [\w-]+)*(?: "(?P<title>[^\n]*)")?\n(?P<body>(?:\n*(?: {4}|\t)[^\n]*)+)'
_TEMPLATE = re.compile(
    "|".join((_CODE, _RAW, _COMMENT, _TAG, _ATTRIBUTES, _MODULE, _BOX_OPENING, _CALLOUT, _ADMONITION)),
    re.DOTALL | re.MULTILINE,
)
_RAW_MARK = re.compile(r"\{%-?\s*(?:end)?raw\s*-?%\}")
_ARGUMENT = re.compile(r"""(?:(\w+)\s*[=:]\s*)?(?:"([^"]*)"|'([^']*)')""")
_ADDRESS_TAGS = {"page", "link", "download", "ref", "relref", "url", "post_url", "asset"}
_SILENT_TAGS = re.compile(
    r"/|end|if|els|unless|case|when|for|assign|set|capture|extends|highlight|.*(image|icon|figure)"
)
_WORDED = ("title", "heading", "header", "summary", "label", "text", "content", "caption")


def expand_templates(source: str, variables: Mapping[str, Any]) -> str:
    def expand(match: re.Match[str]) -> str:
        if match["code"]:
            return _RAW_MARK.sub("", match[0])
        if match["opening"]:  # without a blank line, the Markdown inside would be left as it is
            return f"{match['opening']}\n\n"
        if match["body"]:
            body = expand_templates(textwrap.dedent(match["body"]), variables)
            return f"{match['title'] or ''}\n\n{body}"
        if match["value"] is not None:
            return _value(match["value"].strip(), variables)
        if tag := match["tag"] or match["shortcode"]:
            return _tag(tag.strip())
        return match["raw"] or (f"{match['callout']}\n" if match["callout"] else "")

    return _TEMPLATE.sub(expand, source)


def _tag(tag: str) -> str:
    name, rest = [*tag.split(maxsplit=1), "", ""][:2]
    arguments = [(key, double or single) for key, double, single in _ARGUMENT.findall(rest)]
    first = next((value for key, value in arguments if not key), "")
    if name in _ADDRESS_TAGS:
        target = (first or rest).strip().replace(" ", "%20")
        return target if ":" in target or name in ("ref", "relref") else "/" + target.lstrip("/")
    if _SILENT_TAGS.match(name):
        return ""
    if "channel" in name and first:
        channel = "#" + first.lstrip("#")
        label = arguments[1][1].lstrip("#") if len(arguments) > 1 else ""
        return f"{label} ({channel})" if label and label.lower() != channel[1:] else channel.replace("#", "&#35;")
    if re.search("mail|user|mention|handle|phone", name):
        return first
    words = [value for key, value in arguments if key in _WORDED]
    if name not in ("include", "render", "partial") and (" " in first or first[:1].isupper()):
        words.insert(0, first)
    return "".join(f"{text}\n\n" for text in words)


def _value(expression: str, variables: Mapping[str, Any]) -> str:
    if literal := _ARGUMENT.match(expression):
        return literal[2] or literal[3] or ""
    name = expression.partition("|")[0].strip().removeprefix("page.")
    if isinstance(value := variables.get(name), str | int | float):
        return str(value)
    # Not the site's own variable, so a blank for the reader to fill in.
    return f"\\[{name}\\]" if re.fullmatch(r"[\w -]+", name) and "url" not in name.lower() else ""
