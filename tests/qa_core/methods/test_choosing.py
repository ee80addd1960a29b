"""Choosing, training and comparing methods with the real command."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from qa_core import KnowledgeBase, Settings
from qa_core.content import Block, Document, FaqEntry, Section
from qa_core.learning import training
from qa_core.store import model_versions

SHOP = Path(__file__).parents[3] / "fitting" / "data" / "shop"
CHOSEN = {"matcher": "anmm-1", "retriever": "drqa-tfidf", "late_interaction": "colbert", "reading": "drqa-reader"}
POLICY = "The workshop dog is called Biscuit. She sleeps behind the counter."
SERVED = """
import sys
from qa_core import KnowledgeBase
kb = KnowledgeBase()
reply = kb.ask("What is the workshop dog called?")
print(reply.candidates[0].source, *(stage.name for stage in reply.explanation.stages), sep=",")
print(*(name for name in sys.modules if name == "torch" or name.startswith("qa_core.methods.")))
"""


def served():
    done = subprocess.run([sys.executable, "-c", SERVED], capture_output=True, text=True, check=True)
    stages, modules = done.stdout.splitlines()
    return stages.split(","), set(modules.split()), done.stderr


@pytest.fixture
def shop(kb, add_knowledge, vote_on):
    entries, queries = (
        map(json.loads, (SHOP / name).read_bytes().splitlines()) for name in ("faq.jsonl", "queries.jsonl")
    )
    page = Document("dog", "The workshop", (Section((), (Block("paragraph", POLICY),)),))
    add_knowledge(
        kb, [FaqEntry(row["id"], tuple(row["questions"][:4]), f"See {row['id']}.") for row in entries], [page]
    )
    for number, row in enumerate([row for row in queries if row["sources"]][:30]):
        vote_on(kb, row["question"], row["sources"][0], f"person {number}")
    return kb


@pytest.fixture
def marked(tmp_path):
    turns = [{"question": "What is she called?", "answer": "Biscuit", "start": 27}]
    lines = (json.dumps({"text": f"{POLICY} She is {age}.", "turns": turns}) for age in range(40))
    (tmp_path / "marked.jsonl").write_text("\n".join(lines))
    return tmp_path / "marked.jsonl"


def test_chosen_methods_are_trained_gated_kept_and_served(shop, marked, run, monkeypatch):
    assert served()[1] == {"qa_core.methods.catalogue"}
    for stage, name in CHOSEN.items():
        monkeypatch.setenv(f"THREADQA_{stage.upper()}", name.upper())
    assert "Add --reading" in run("train").stderr

    monkeypatch.setattr("qa_core.learning.tune_encoder.tune_encoder", lambda *_: None)
    monkeypatch.setattr(training, "objection", lambda *_: "it lost")
    assert "run `threadqa models use 1`" in run("train", "--reading", marked, "--effort", 0.2).stdout
    with KnowledgeBase() as kb:
        assert len(kb.live.models().untrained()) == 3

    run("models", "use", 1)
    stages, modules, warnings = served()
    assert (stages[0], "late interaction" in stages, "read" in stages, warnings) == ("dog", True, True, "")
    assert {f"qa_core.methods.{name}.serving" for name in ("matchers", "late", "drqa")} < modules
    assert not {"torch", "qa_core.methods.rcm"} & modules
    assert model_versions.kept_reader(shop.database, Settings())

    monkeypatch.delenv("THREADQA_MATCHER")
    assert model_versions.live_trained(shop.database, Settings()) is None
    assert "THREADQA_MATCHER=anmm-1" in run("models", "use", 1).stderr


def test_a_reader_can_be_trained_without_votes_but_does_not_go_live_untested(kb, marked, run, monkeypatch):
    assert "Set THREADQA_READING" in run("train", "--reading", marked).stderr
    monkeypatch.setenv("THREADQA_READING", "drqa-reader")
    assert "too few votes to test it on" in run("train", "--reading", marked, "--effort", 0.1).stdout
    assert [line.split()[2] for line in run("models").stdout.splitlines() if line.startswith("1 ")] == ["kept"]


def test_compare_prints_each_method_beside_the_default_and_stores_no_model(shop, run):
    result = run("compare", "coil", "Retriever", "--effort", 0.1)
    rows = {name: cells for name, *cells in map(str.split, result.stdout.splitlines()[2:5])}
    assert list(rows) == ["bm25", "coil", "drqa-tfidf"]
    assert all(30 < float(cells[0]) <= 100 and 20 < float(cells[2]) <= 100 for cells in rows.values())
    assert (rows["bm25"][4], float(rows["coil"][5]) > 0) == ("–", True)
    with shop.database.read() as session:
        assert not model_versions.versions(session)


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["re3"], "hcan-deep"), (["reading"], "Add --reading"), (["re2"], "Too little to compare")]
)
def test_compare_says_what_is_missing(run, arguments, cause):
    result = run("compare", *arguments)
    assert (result.exit_code, cause in result.stderr) == (1, True)


def test_an_unknown_method_is_refused_with_the_known_ones(run, monkeypatch):
    monkeypatch.setenv("THREADQA_MATCHER", "colbert")
    assert "THREADQA_MATCHER is not valid: 'colbert' is not one of keyword-bert, re2" in run("ask", "Why?").stderr
