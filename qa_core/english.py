"""What the product knows of general English."""

import math
from functools import cache

from qa_core.ranking.weights import DATA
from qa_core.text import stem, stems

FUNCTION_WORDS = frozenset(
    stems(
        """a about again all also am an and another any anyone anything are aren as at be been being but by can
        cannot could couldn d did didn do does doesn doing don each else for from get got had has hasn have haven
        having he her here hers him his how i if im in into is isn it its just kindly know let like ll m many
        may me might mine much must my myself need of on one or other our ours please pls re really s shall she
        should so some someone something such t tell than that the their them then there these they this those to
        too u us ve very want was wasn way we were what whats when where whether which while who whom whose why
        will with would you your yours"""
    )
)


@cache
def _background() -> tuple[int, dict[str, int]]:
    total, *rows = (DATA / "background.tsv").read_text(encoding="utf-8").splitlines()
    counts = (row.split("\t") for row in rows)
    return int(total), {term: int(count) for count, terms in counts for term in terms.split()}


def background_idf(term: str) -> float:
    """How rare a stem is outside the team."""
    total, counts = _background()
    return math.log(total / (counts.get(term, 0) + 1))


def is_common(word: str) -> bool:
    return stem(word) in _background()[1]
