import logging

import pytest

from qa_core.learning.auto import RetrainSettings, is_due, retrain_if_due
from qa_core.store.model_versions import VersionRow, base_identity, retire_models_trained_on


@pytest.fixture
def voted(office, vote_on, monkeypatch):
    monkeypatch.setenv("THREADQA_TRAIN_AFTER_VOTES", "2")
    for user in ("ann", "bob"):
        assert not retrain_if_due(office)
        vote_on(office, "When does the eagle land?", "payday", user)
    return office


def test_enough_votes_start_a_training_in_another_process(database_url, voted, caplog, monkeypatch):
    monkeypatch.delenv("DATABASE_URL")
    with caplog.at_level(logging.INFO, "qa_core.learning.auto"):
        assert retrain_if_due(voted)
    assert "Too little to train on" in caplog.text
    assert ": 0 questions" not in caplog.text


def test_a_setting_turns_it_off(voted, monkeypatch):
    monkeypatch.setenv("THREADQA_AUTO_TRAIN", "false")
    assert not retrain_if_due(voted)


def test_votes_count_from_the_last_training_unless_that_was_erased(voted):
    made = {"verdict": "", "parts": ["weights"], "figures": {}, "exam_share": 0.2, "people": ["ann"], "kept": True}
    with voted.database.write() as session:
        session.add(VersionRow(base=base_identity(voted.settings), **made))
    assert not is_due(voted, RetrainSettings())
    with voted.database.write() as session:
        retire_models_trained_on(session, "ann")
    assert is_due(voted, RetrainSettings())
