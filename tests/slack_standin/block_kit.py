"""Block Kit's documented limits. A breach raises Invalid."""

import json

from tests.slack_standin.reading import nodes

_CHOOSERS = {"static_select", "multi_static_select", "radio_buttons", "checkboxes", "overflow"}
_PICKERS = {f"{many}{what}_select" for many in ("", "multi_") for what in ("users", "conversations", "channels")}
_CONTROLS = _CHOOSERS | _PICKERS | {"button", "datepicker"}
_INPUTS = (_CONTROLS - {"button", "overflow"}) | {"plain_text_input", "url_text_input"}
_FIELDS = {
    "section": {"text", "fields", "accessory", "expand"},
    "header": {"text"},
    "divider": set(),
    "context": {"elements"},
    "actions": {"elements"},
    "rich_text": {"elements"},
    "input": {"label", "element", "hint", "optional", "dispatch_action"},
}


class Invalid(Exception):
    pass


def require(holds, problem):
    if not holds:
        raise Invalid(problem)


def check_blocks(blocks, most=50):
    require(isinstance(blocks, list) and len(blocks) <= most, f"more than {most} blocks")
    _unique([block["block_id"] for block in blocks if "block_id" in block], "block_id")
    for block in blocks:
        kind = block.get("type")
        require(kind in _FIELDS, f"unknown block {kind}")
        require(set(block) <= _FIELDS[kind] | {"type", "block_id"}, f"unknown field among {sorted(block)}")
        _length(block.get("block_id", "x"), 255, "block_id")
        _CHECKS[kind](block)


def check_view(view, kind):
    require(view.get("type") == kind, f"the view is not a {kind}")
    require(len(json.dumps(view)) <= 250_000, "view too large")
    require(len(view.get("private_metadata", "")) <= 3000, "private_metadata too long")
    require(len(view.get("callback_id", "")) <= 255, "callback_id too long")
    check_blocks(view.get("blocks"), 100)
    if kind == "modal":
        for name in ("title", *({"submit", "close"} & set(view))):
            _text(view.get(name), 24, plain=True)
        require("submit" in view or all(block["type"] != "input" for block in view["blocks"]), "inputs need a submit")


def shown_length(blocks):
    return sum(
        len(value) for node in nodes(blocks) for key in ("text", "url") if isinstance(value := node.get(key), str)
    )


def _length(value, most, name):
    require(isinstance(value, str) and 1 <= len(value) <= most, f"{name} must have 1 to {most} characters")


def _count(items, most, name):
    require(isinstance(items, list) and 1 <= len(items) <= most, f"{name} must number 1 to {most}")


def _unique(values, name):
    require(len(set(values)) == len(values), f"repeated {name}")


def _text(text, most, plain=False):
    require(
        isinstance(text, dict) and text.get("type") in (("plain_text",) if plain else ("plain_text", "mrkdwn")),
        "bad text object",
    )
    require(
        set(text) <= {"type", "text", "emoji" if text["type"] == "plain_text" else "verbatim"}, "unknown text field"
    )
    _length(text.get("text"), most, "text")


def _element(element, allowed):
    kind = element.get("type")
    require(kind in allowed, f"{kind} is not allowed here")
    require(None not in element.values(), f"null field in a {kind}")
    for name, most in (("action_id", 255), ("value", 2000), ("url", 3000)):
        _length(element.get(name, "x"), most, name)
    require(len(element.get("initial_value", "")) <= element.get("max_length", 3000) <= 3000, "text input too long")
    if "placeholder" in element:
        _text(element["placeholder"], 150, plain=True)
    if "confirm" in element:
        for name, most in (("title", 100), ("text", 300), ("confirm", 30), ("deny", 30)):
            _text(element["confirm"].get(name), most)
    if kind == "button":
        _text(element.get("text"), 75, plain=True)
        require(element.get("style", "primary") in ("primary", "danger"), "unknown button style")
    if kind in _CHOOSERS:
        _options(element, {"overflow": 5, "radio_buttons": 10, "checkboxes": 10}.get(kind, 100))


def _options(element, most):
    options = element.get("options")
    _count(options, most, "options")
    for option in options:
        _text(option.get("text"), 75, plain=element["type"] not in ("radio_buttons", "checkboxes"))
        _length(option.get("value"), 150, "an option's value")
        if "description" in option:
            _text(option["description"], 75)
    require(element.get("initial_options") != [], "initial_options is empty")
    for initial in element.get("initial_options") or filter(None, [element.get("initial_option")]):
        require(initial in options, "the initial option is not among the options")


def _section(block):
    require("text" in block or "fields" in block, "a section needs text or fields")
    if "text" in block:
        _text(block["text"], 3000)
    if "fields" in block:
        _count(block["fields"], 10, "fields")
    for field in block.get("fields", ()):
        _text(field, 2000)
    if "accessory" in block:
        _element(block["accessory"], _CONTROLS)


def _context(block):
    _count(block.get("elements"), 10, "context elements")
    for element in block["elements"]:
        _text(element, 3000)


def _actions(block):
    _count(block.get("elements"), 25, "actions")
    _unique([element["action_id"] for element in block["elements"] if "action_id" in element], "action_id")
    for element in block["elements"]:
        _element(element, _CONTROLS)


def _input(block):
    _text(block.get("label"), 2000, plain=True)
    if "hint" in block:
        _text(block["hint"], 2000, plain=True)
    _element(block.get("element", {}), _INPUTS)


def _rich_text(block):
    require(block.get("elements"), "empty rich text")
    for part in block["elements"]:
        if part.get("type") == "rich_text_list":
            require(part.get("style") in ("bullet", "ordered") and 0 <= part.get("indent", 0) <= 8, "bad list")
            require(all(item.get("type") == "rich_text_section" for item in part["elements"]), "bad list item")
            _rich_text(part)
            continue
        require(part.get("type") in ("rich_text_section", "rich_text_quote", "rich_text_preformatted"), "bad part")
        require(part.get("elements"), "empty rich text part")
        for word in part["elements"]:
            needed = {"text": "text", "link": "url", "user": "user_id", "channel": "channel_id", "emoji": "name"}
            require(word.get(needed.get(word.get("type"))), f"empty or unknown {word.get('type')} element")
            require(set(word.get("style", ())) <= {"bold", "italic", "strike", "code"}, "unknown style")


_CHECKS = {
    "section": _section,
    "header": lambda block: _text(block.get("text"), 150, plain=True),
    "divider": lambda block: None,
    "context": _context,
    "actions": _actions,
    "input": _input,
    "rich_text": _rich_text,
}
