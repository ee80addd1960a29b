"""One real training, on the bicycle shop's FAQ and questions, which every test here then looks at."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from qa_core import KnowledgeBase, Settings
from qa_core.content import FaqEntry
from qa_core.learning import training
from qa_core.learning.examples import wording
from qa_core.learning.pairs import PairMaker
from qa_core.ranking.weights import load_weights
from qa_core.runtime.models import Models
from qa_core.store import model_versions
from qa_core.store.model_versions import VersionRow
from qa_core.store.vectors import VectorRow

SHOP = Path(__file__).parents[3] / "fitting" / "data" / "shop"


def rows(name):
    return [json.loads(line) for line in (SHOP / name).read_text().splitlines()]


def upside_down(settings):
    """A live version that any training beats."""
    weights = load_weights()
    weights["retrieved"] = {part: {"cosine": -1.0} for part in weights["retrieved"]}
    weights["retrieved_confidence"] = {part: {"bias": 9.0} for part in weights["retrieved"]}
    figures = dict.fromkeys(("top1", "merit", "precision", "recall", "unvoted_top1"), 0.0)
    return VersionRow(
        base=model_versions.base_identity(settings),
        verdict="Went live: the weights.",
        parts=["weights"],
        figures={"votes": 0, "held_out": 0, "before": figures, "after": figures},
        exam_share=0.2,
        weights=weights,
        live=True,
        kept=True,
    )


@pytest.fixture(scope="module")
def done(tmp_path_factory, add_knowledge, vote_on):
    seen = SimpleNamespace(settings=Settings(home=tmp_path_factory.mktemp("trained")))
    contenders = training.Training.contenders

    def watched(run):
        seen.trial, seen.pool, seen.contenders = run.trial, run.trial.pool(), contenders(run)
        return seen.contenders

    with KnowledgeBase(seen.settings) as kb, pytest.MonkeyPatch.context() as patch:
        entries = [FaqEntry(row["id"], tuple(row["questions"][:4]), f"See {row['id']}.") for row in rows("faq.jsonl")]
        add_knowledge(kb, entries)
        for number, row in enumerate([row for row in rows("queries.jsonl") if row["sources"]][:90]):
            vote_on(kb, row["question"], row["sources"][0], f"person {number % 15}")
        with kb.database.write() as session:
            session.add(upside_down(seen.settings))
        patch.setenv("THREADQA_HOME", str(seen.settings.home))
        patch.setattr(training.Training, "contenders", watched)
        seen.result = CliRunner().invoke(app, ["train", "--effort", "0.03"], catch_exceptions=False)
        kb.database.scrub()
        yield seen


@pytest.fixture
def trained(done, settings):
    shutil.copytree(done.settings.home, settings.home)
    with KnowledgeBase(settings) as kb:
        yield kb


def test_a_better_model_goes_live_and_is_listed(done, trained, run, tmp_path):
    assert done.result.exit_code == 0
    assert "Version 2 is live" in done.result.stdout
    assert "Training the encoder" in done.result.stderr
    assert [each.parts[-2:] for each in done.contenders] == [
        ["weights"],
        ["encoder", "weights"],
        ["matcher", "weights"],
    ]
    assert trained.ask("where is my parcel, it has not arrived").candidates[0].source == "order-status"
    assert [line.split()[0] for line in run("models").stdout.splitlines() if " live " in line[:30]] == ["2"]
    run("report", tmp_path / "report.html")
    assert "Version 2, <b>live</b>" in (tmp_path / "report.html").read_text()


def test_held_out_questions_are_neither_trained_on_nor_phrasings(done):
    held = {wording(example.question) for example in (*done.trial.held.exam, *done.trial.held.tuning)}
    snapshot = done.trial.without_held_out(done.contenders[1].trained)
    known = [*snapshot.faq.phrasings.texts, *snapshot.learned.texts, *(text.words for text in done.pool.texts)]
    assert len(held) > 40
    assert not held & set(map(wording, known))


def test_both_models_learn_in_the_form_that_serves(done):
    pool, maker = done.pool, PairMaker(done.pool)
    contests = [maker.contest(row, "dynamic") for row in maker.anchors[::3]]
    contests = [contest for contest in contests if len(contest) > 1]

    def leads(models):
        cosines, logits = [], []
        for (question, right), (_, wrong), *_ in contests:
            vectors = [models.encoder.question(text) for text in (question, right.text, wrong.text)]
            cosines.append(vectors[0] @ (vectors[1] - vectors[2]))
            logits.append(-np.diff(models.matcher.score(question, [right, wrong], pool.snapshot.keywords))[0])
        return np.array([np.mean(cosines), np.mean(np.tanh(logits))])

    both = replace(done.contenders[2].trained, encoder=done.contenders[1].trained.encoder)
    assert (leads(Models(done.settings, both)) > leads(Models(done.settings)) + 0.01).all()


def test_a_running_server_switches_model_and_vectors_together_and_back(done, trained, run):
    def consistent():
        snapshot = trained.live.current()
        stored = snapshot.faq.phrasings.rows[0][:384]
        assert stored @ snapshot.models.encoder.question(snapshot.faq.phrasings.texts[0]) > 0.999 * np.linalg.norm(
            stored
        )
        return snapshot.models.encoder.name

    assert "Version 0" in run("models", "use", 0).stdout
    shipped = consistent()
    with trained.database.write() as session:
        row = session.get(VersionRow, 2)
        row.encoder = done.contenders[1].trained.encoder
    run("models", "use", 2)
    assert consistent() != shipped
    assert "Version 1 is live" in run("models", "rollback").stdout
    assert consistent() == shipped
    run("models", "rollback")
    assert "nothing to roll back" in run("models", "rollback").stderr
    assert "not kept" in run("models", "use", 7).stderr


def test_the_same_models_again_are_turned_down(done, trained, run, monkeypatch):
    encoder, matcher = done.contenders[1].trained.encoder, done.contenders[2].trained.matcher
    monkeypatch.setattr("qa_core.learning.tune_encoder.tune_encoder", lambda *_: encoder)
    monkeypatch.setattr("qa_core.learning.tune_matcher.tune_matcher", lambda *_: matcher)
    result = run("train")
    assert (result.exit_code, "Kept the live models" in result.stdout) == (0, True)
    with trained.database.read() as session:
        assert [(row.id, row.live, row.kept) for row in model_versions.versions(session)][:2] == [
            (3, False, False),
            (2, True, True),
        ]


def test_an_interrupted_training_leaves_nothing(done, trained, run, monkeypatch):
    def state():
        with trained.database.read() as session:
            encoders = {row.model for row in session.query(VectorRow.model).distinct()}
            return [(row.id, row.live) for row in model_versions.versions(session)], encoders

    def interrupt(*_):
        raise KeyboardInterrupt

    with trained.database.write() as session:
        assert model_versions.retire_models_trained_on(session, "person 3") == 1
    before = state()
    monkeypatch.setattr("qa_core.learning.tune_encoder.tune_encoder", lambda *_: done.contenders[1].trained.encoder)
    monkeypatch.setattr("qa_core.learning.tune_matcher.tune_matcher", interrupt)
    assert run("train").exit_code == 130
    assert state() == before == ([(2, False), (1, False)], {Models(trained.settings).encoder.name})


@pytest.mark.parametrize("empty", [True, False])
def test_too_little_data_changes_nothing(request, run, empty):
    kb = request.getfixturevalue("kb" if empty else "office")
    result = run("train")
    assert (result.exit_code, result.stdout[:22]) == (0, "Too little to train on")
    with kb.database.read() as session:
        assert not model_versions.versions(session)


def test_one_training_at_a_time(database_url, kb, run):
    with kb.database.lock("train"):
        assert "Another training is running" in run("train").stderr
