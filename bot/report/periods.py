"""Figures by day or by longer stretches, as the bars of a plot."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from qa_core.learning.insights import Figures

MOST_BARS, LEAST_BARS = 45, 7
GRID_LINES = 4


@dataclass(frozen=True)
class Period:
    start: date
    days: int
    figures: Figures

    @property
    def label(self) -> str:
        return f"{self.start.day} {self.start:%b}"


def periods(daily: Mapping[date, Figures], today: date) -> list[Period]:
    """From the first question to today, quiet days included. The last ends today, so it is as long as the rest."""
    span = max((today - min(daily, default=today)).days + 1, LEAST_BARS)
    size = 1 if span <= MOST_BARS else 7 * math.ceil(span / 7 / MOST_BARS)
    starts = [today - timedelta(days=back * size - 1) for back in range(math.ceil(span / size), 0, -1)]
    return [
        Period(start, size, Figures.total(daily.get(start + timedelta(days=day), Figures()) for day in range(size)))
        for start in starts
    ]


def grid_step(highest: int) -> int:
    """A round step, of which `GRID_LINES` reach the highest bar."""
    steps = (round(factor * 10**power) for power in range(12) for factor in (1, 2, 3, 5))
    return next(step for step in steps if step * GRID_LINES >= highest)
