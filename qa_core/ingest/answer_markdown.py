"""Blocks, written as the Markdown of an FAQ answer."""

import re
from collections.abc import Sequence
from itertools import groupby

from qa_core.content import Block

_MARKUP = re.compile(
    r"[*`]|(?<!\w)_|_(?!\w)|\\(?=[^\w\s]|_)|<(?=[A-Za-z/!])|\](?=\()|^[#>+-](?=[\s#])|~(?=~)|&(?=#?\w+;)"
)
_URL = re.compile(r"(https?://\S+)")


def to_markdown(blocks: Sequence[Block]) -> str:
    runs = groupby(blocks, key=lambda block: block.kind in ("item", "row"))
    return "\n\n".join(("\n" if is_list else "\n\n").join(map(_block_markdown, run)) for is_list, run in runs)


def _block_markdown(block: Block) -> str:
    if block.kind == "code":
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", block.text)), default=0))
        return f"{fence}\n{block.text}\n{fence}"
    done, rest = "- " if block.kind == "row" else "", block.text
    if item := block.kind == "item" and re.match(r"( *)(•|\d+\.) ", rest):
        done, rest = f"{item[1] * 2}{item[2].replace('•', '-')} ", rest[item.end() :]
    for label, url in block.links:
        before, found, after = rest.partition(label)
        if found and label != url:
            target = url.replace("(", "%28").replace(")", "%29")
            done, rest = f"{done}{_escaped(before)}[{_escaped(label)}]({target})", after
    return done + _escaped(rest)


def _escaped(text: str) -> str:
    pieces = _URL.split(text)
    pieces[::2] = [_MARKUP.sub(r"\\\g<0>", piece) for piece in pieces[::2]]
    return "".join(pieces)
