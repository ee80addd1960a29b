"""Regular expressions for short texts, with `regex`'s syntax."""

from functools import partial

import regex


class Pattern:
    """Keeps Python's global lock. `regex` lets it go at each match, and under load that costs more than matching."""

    def __init__(self, source: str, *, ignore_case: bool = False) -> None:
        compiled = regex.compile(source, regex.IGNORECASE if ignore_case else 0)
        self.match = partial(compiled.match, concurrent=False)
        self.search = partial(compiled.search, concurrent=False)
        self.findall = partial(compiled.findall, concurrent=False)
        self.finditer = partial(compiled.finditer, concurrent=False)
        self.split = partial(compiled.split, concurrent=False)
        self.sub = partial(compiled.sub, concurrent=False)
