import json
import shutil

import pytest

from bot.cli.asking import EXAMPLE
from qa_core.learning.examples import answer_key
from qa_core.search.query import Target

PAYDAY = {"questions": ["When is payday?"], "answer": "Salaries are paid on the 25th of each month."}


def write_faq(file, *entries):
    file.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    return file


@pytest.fixture
def doubled(kb, tmp_path):
    copy = shutil.copytree(EXAMPLE, tmp_path / "copy")
    for folder in (EXAMPLE, copy):
        kb.import_paths(folder / "faq.jsonl", folder / "docs")
    return kb


def test_a_second_import_from_elsewhere_changes_no_answer(company, doubled):
    for question in ("I forgot my password", "How many weeks of parental leave does a birth parent get?"):
        once, twice = (kb.ask(question) for kb in (company, doubled))

        assert twice.kind == once.kind == "answer"
        assert twice.candidates[0].text == once.candidates[0].text
        assert twice.candidates[0].confidence == pytest.approx(once.candidates[0].confidence, abs=0.1)
        assert len({candidate.text for candidate in twice.candidates}) == len(twice.candidates)


def test_a_copy_of_a_passage_is_no_wrong_answer_in_training(doubled):
    snapshot = doubled.live.current()
    keys = [answer_key(Target("passage", stored.id), snapshot) for stored in snapshot.documents.passages]

    assert keys[: len(keys) // 2] == keys[len(keys) // 2 :]
    assert len(set(keys)) > 10


def test_another_version_of_a_section_is_a_wrong_answer_in_training(kb, tmp_path):
    (folder := tmp_path / "docs").mkdir()
    details = "\n\n".join(
        f"Rule {number} says that {'you must ask your manager first and ' * 9}wait." for number in range(6)
    )
    for year, days in ((2025, 20), (2026, 25)):
        (folder / f"{year}.md").write_text(f"# Leave\n\n## Holidays\n\nYou get {days} days a year.\n\n{details}\n")
    kb.import_paths(folder)

    snapshot = kb.live.current()
    passages = snapshot.documents.passages
    keys = {(stored.source, answer_key(Target("passage", stored.id), snapshot)) for stored in passages}

    assert len(passages) > 2
    assert len(keys) == len({key for _, key in keys}) == 2


def test_a_copy_brings_its_further_phrasings(kb, tmp_path):
    longer = PAYDAY | {"questions": [*PAYDAY["questions"], "When does the eagle land?"]}
    kb.import_paths(write_faq(tmp_path / "old.jsonl", PAYDAY), write_faq(tmp_path / "new.jsonl", longer))

    reply = kb.ask("When does the eagle land?")

    assert (reply.kind, len(reply.candidates)) == ("answer", 1)


def test_what_else_does_not_give_the_copy(kb, tmp_path):
    kb.import_paths(write_faq(tmp_path / "old.jsonl", PAYDAY), write_faq(tmp_path / "new.jsonl", PAYDAY))

    assert kb.ask("When is payday?", thread="t").kind == "answer"
    assert not kb.ask("what else?", thread="t").candidates


@pytest.mark.parametrize(
    "change",
    [{"answer": "Salaries are paid on the 28th of each month."}, {"link": "https://example.com/uk"}],
)
def test_entries_that_tell_different_things_stay_rivals(kb, tmp_path, change):
    kb.import_paths(write_faq(tmp_path / "old.jsonl", PAYDAY), write_faq(tmp_path / "new.jsonl", PAYDAY | change))

    assert len(kb.ask("When is payday?").candidates) == 2


def test_shared_text_is_cited_from_the_page_that_was_asked_about(kb, tmp_path):
    (folder := tmp_path / "docs").mkdir()
    for country in ("Canada", "Germany", "Japan"):
        (folder / f"{country}.md").write_text(
            f"# Working in {country}\n\n## Laptops\n\nLaptops are replaced every year.\n"
        )
    kb.import_paths(folder)

    reply = kb.ask("How often are laptops replaced in Germany?")

    assert [candidate.source for candidate in reply.candidates] == ["Germany.md"]
