import random
from datetime import date, timedelta

import lxml.html

from bot.report.periods import GRID_LINES, MOST_BARS, grid_step, periods
from qa_core.content import FaqEntry
from qa_core.learning.insights import Figures

MARKUP = '<script>alert(1)</script><img src="x">'


def test_the_report_stands_alone_and_shows_only_what_may_be_shared(kb, add_knowledge, run, tmp_path):
    add_knowledge(kb, [FaqEntry("payday", ("When do we get paid?",), f"On the 25th. {MARKUP}")])
    kb.vote(kb.ask("When do we get paid?").answer_id, "UANN", "down")
    kb.vote(kb.ask(f"Is there a gym? {MARKUP}").answer_id, "UANN", "down")
    kb.ask("Is therapy covered?", private=True)
    assert run("report", tmp_path / "report.html").exit_code == 0

    page = lxml.html.parse(tmp_path / "report.html").getroot()
    text = " ".join(page.text_content().split())
    assert "3questions" in text
    assert f"Is there a gym? {MARKUP}" in text
    assert f"payday: On the 25th. {MARKUP}" in text
    assert "therapy" not in text and "UANN" not in text
    assert len(page.xpath("//svg")) == 2
    assert page.xpath("//script | //img | //link | //*[@src or @href]") == []


def test_a_report_replaces_only_an_earlier_report(run, tmp_path):
    assert [run("report", tmp_path / "report.html").exit_code for _ in range(2)] == [0, 0]
    (tmp_path / "notes.html").write_text("mine")
    assert "not an earlier report" in run("report", tmp_path / "notes.html").stderr
    assert (tmp_path / "notes.html").read_text() == "mine"
    assert "Cannot write" in run("report", tmp_path / "missing" / "report.html").stderr


def test_the_bars_hold_every_question_and_fit_the_plot():
    chance, today = random.Random(0), date(2027, 3, 1)
    for span in (1, 7, 45, 46, 90, 400, 3650):
        daily = {today - timedelta(days=chance.randrange(span)): Figures(chance.randrange(900)) for _ in range(50)}
        bars = periods(daily, today)
        highest = max(bar.figures.asked for bar in bars)
        assert len(bars) <= MOST_BARS
        assert Figures.total(bar.figures for bar in bars) == Figures.total(daily.values())
        assert highest <= grid_step(highest) * GRID_LINES <= 2 * highest
