"""The report: one HTML page with no script, which loads nothing from anywhere."""

from datetime import timedelta
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from bot.report.periods import GRID_LINES, grid_step, periods
from bot.report.trainings import MEASURES, trainings
from qa_core import KnowledgeBase
from qa_core.learning import insights
from qa_core.learning.gaps import unanswered
from qa_core.learning.visibility import View
from qa_core.store.base import now
from qa_core.text import without_markdown

LISTED = 10
SIGNATURE = '<meta name="generator" content="ThreadQA">'


def render_report(kb: KnowledgeBase, days: int) -> str:
    """It is made to be passed around, so it holds nothing private and nothing from a restricted collection."""
    made = now()
    view = View(since=made.replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=days - 1))
    with kb.database.read() as session:
        daily = insights.daily_figures(session, view)
        disliked = insights.most_disliked(session, view, LISTED)
        outdated = insights.flagged_outdated(session, View(), LISTED)
    bars = periods(daily, made.date())
    templates = Environment(loader=PackageLoader("bot.report", ""), autoescape=True, undefined=StrictUndefined)
    templates.filters |= {"without_markdown": without_markdown, "number": "{:,}".format}
    return templates.get_template("report.html").render(
        signature=SIGNATURE,
        made=made,
        days=days,
        total=insights.Figures.total(daily.values()),
        periods=bars,
        grid_lines=GRID_LINES,
        grid_step=grid_step(max(bar.figures.asked for bar in bars)),
        gaps=unanswered(kb, view, LISTED),
        disliked=disliked,
        outdated=outdated,
        trainings=trainings(kb),
        measures=MEASURES,
    )


def is_report(file: Path) -> bool:
    try:
        with file.open("rb") as page:
            return SIGNATURE.encode() in page.read(500)
    except OSError:
        return False
