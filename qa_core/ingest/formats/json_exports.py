"""JSON files: an AWS QnABot export, Zendesk articles, or a list of our own records."""

import json
from dataclasses import replace
from typing import Any

from qa_core.errors import ThreadQAError
from qa_core.ingest.contents import Contents, ReadOptions, Skip, SourceFile, clean
from qa_core.ingest.formats import records
from qa_core.ingest.formats.html_outline import html_outline, parse_html
from qa_core.ingest.links import Address
from qa_core.ingest.outline import read_outline


def read(file: SourceFile, options: ReadOptions) -> Contents:
    try:
        data = json.loads(file.text() or "null", strict=False)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            return records.read(file, options)
        raise ThreadQAError(f"It is not JSON: {error.msg} (line {error.lineno}). Correct it.") from None
    address = Address(file.name, options.base_url)
    match data:
        case {"qna": list(items)}:
            return _qnabot(items, address)
        case {"articles": [{"body": _}, *_] as articles}:
            return _zendesk(articles, address)
        case {"answer": _} | [{"answer": _} | {"id": _, "title": _, "text": _}, *_]:
            items = data if isinstance(data, list) else [data]
            return records.read_records(((f"item {number}", item) for number, item in enumerate(items, 1)), address)
    return Contents()


def _qnabot(items: list[Any], address: Address) -> Contents:
    found, skips = [], []
    for number, item in enumerate(items, 1):
        place, answer = f"item {item.get('qid', number)}", (item.get("alt") or {}).get("markdown") or item.get("a")
        if item.get("type") == "quiz" or item.get("q") == ["no_hits"]:
            skips.append(Skip(address.name, "It is a quiz or QnABot's own fallback.", place, failed=False))
        elif item.get("clientFilterValues"):
            skips.append(Skip(address.name, records.CLIENT_FILTER, place))
        elif "{{" in (answer or ""):
            skips.append(Skip(address.name, records.TEMPLATE, place))
        elif item.get("type") == "text":
            found.append((place, {"id": item.get("qid"), "text": item.get("passage")}))
        else:
            buttons = (item.get("r") or {}).get("buttons") or []
            prompts = [(button.get("text", ""), _qnabot_target(button.get("value", ""), items)) for button in buttons]
            found.append(
                (place, {"id": item.get("qid"), "questions": item.get("q"), "answer": answer, "prompts": prompts})
            )
    contents = records.read_records(found, address)
    contents.skips += skips
    return records.without_dead_prompts(contents)


def _qnabot_target(value: str, items: list[Any]) -> str:
    """A button names an item, or asks one of its questions."""
    if value.lower().startswith("qid::"):
        return value[len("qid::") :]
    return next((item.get("qid", "") for item in items if value in item.get("q", ())), "")


def _zendesk(articles: list[Any], address: Address) -> Contents:
    contents = Contents(withdrawn=True)
    for article in articles:
        if article.get("draft") or article.get("user_segment_id") or article.get("user_segment_ids"):
            reason = "It is a draft, or only some users may see it."
            contents.skips.append(Skip(address.name, reason, f"article {article['id']}", failed=False))
            continue
        page = replace(address, name=str(article["id"]), permalink=article.get("html_url"))
        parts = html_outline(parse_html(clean(article.get("body") or "")), page)
        labels = tuple(map(clean, article.get("label_names") or ()))
        contents.extend(read_outline(parts, page, title=clean(article["title"]), fallback_title="", keywords=labels))
    return contents
