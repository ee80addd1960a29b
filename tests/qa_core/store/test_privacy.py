import subprocess
from datetime import timedelta

import pytest
from sqlalchemy import update

from qa_core.store.base import now
from qa_core.store.conversations import TurnRow
from qa_core.store.vectors import question_digest
from tests.storage.team import ANNS_QUESTION, BOBS_QUESTION, VPN, contents, populate


@pytest.fixture
def team(kb):
    populate(kb)
    return kb


def make_old(kb, days, *turns):
    with kb.database.write() as session:
        session.execute(update(TurnRow).where(TurnRow.id.in_(turns)).values(created_at=now() - timedelta(days=days)))


def learned(kb):
    return {(lesson.question, lesson.user) for lesson in kb.live.refresh().learned.lessons}


def on_disk(kb):
    # Through another process: closing the file in this one would drop SQLite's locks.
    return subprocess.run(["cat", *kb.settings.home.iterdir()], capture_output=True, check=True).stdout


def test_forgetting_leaves_no_trace_in_any_table(database_url, team, run):
    traces = ("UANN", "Zebulon", question_digest(ANNS_QUESTION))
    assert all(trace in str(contents(team.database)) for trace in traces)
    said = run("forget", "UANN").stdout
    assert "questions: 1, votes: 2, drafts: 1" in said and "Models retired: 1" in said
    assert [trace for trace in traces if trace in str(contents(team.database))] == []


def test_forgetting_keeps_what_is_other_peoples(database_url, team, run):
    run("forget", "UANN")
    found = contents(team.database)
    assert {name: len(found[name]) for name in ("turns", "votes", "drafts", "revisions", "slack_replies")} == {
        "turns": 2,
        "votes": 2,
        "drafts": 1,
        "revisions": 2,
        "slack_replies": 1,
    }
    assert learned(team) == {(BOBS_QUESTION, "UBOB"), ("How many days of leave do we get?", "UBOB")}


def test_a_forgotten_editors_work_stays_protected_and_their_role_is_pointed_out(team, run):
    assert "still named as an owner" in run("forget", "UBOB").stdout
    (vpn,) = [entry for entry in contents(team.database)["entries"] if entry["key"] == "vpn"]
    assert (vpn["answer"], vpn["edited_by"]) == (VPN, "forgotten")


def test_words_carried_into_another_persons_follow_up_go_too(database_url, team, run):
    team.ask("What is the Zebulon allowance?", thread="t", user="UANN")
    follow_up = team.ask("Does it carry over?", thread="t", user="UBOB")
    team.vote(follow_up.answer_id, "UBOB", "up")
    assert "zebulon" in follow_up.resolved.lower()
    run("forget", "UANN")
    assert "zebulon" not in str(contents(team.database)).lower()
    assert team.stored_reply(follow_up.answer_id).question == "Does it carry over?"


def test_erased_text_does_not_linger_in_the_files(team, run):
    make_old(team, 91, "leave-turn")
    assert b"Zebulon" in on_disk(team) and b"leave do we get" in on_disk(team)
    run("forget", "UANN")
    assert b"Zebulon" not in on_disk(team)
    run("expire")
    assert b"leave do we get" not in on_disk(team)


def test_forgetting_a_stranger_changes_nothing_and_says_so(team, run):
    before = contents(team.database)
    assert "Found nothing by @ann" in run("forget", "@ann").stdout
    assert contents(team.database) == before


def test_old_text_expires_but_learned_phrasings_stay(database_url, team, run):
    make_old(team, 91, "wifi-turn", "leave-turn")
    make_old(team, 89, "vpn-turn")
    assert "erased: 2" in run("expire").stdout
    found = contents(team.database)
    assert {turn["question"] for turn in found["turns"]} == {turn["resolved"] for turn in found["turns"]}
    assert {turn["question"] for turn in found["turns"]} == {"", BOBS_QUESTION}
    assert len(found["votes"]) == 4
    assert "leave do we get" not in str(found)
    assert {question for question, _ in learned(team)} == {ANNS_QUESTION, BOBS_QUESTION}
    assert "erased: 0" in run("expire").stdout


def test_an_expired_thread_can_go_on(team, run):
    make_old(team, 91, "wifi-turn")
    run("expire")
    assert team.ask("How do I set up the VPN?", thread="CHELP:1.0").candidates[0].source == "vpn"


def test_an_expired_phrasing_still_goes_with_its_message_or_its_asker(team, run):
    make_old(team, 91, "wifi-turn", "vpn-turn")
    run("expire")
    team.delete_turn("vpn-turn")
    run("forget", "UANN")
    assert not {question for question, _ in learned(team)} & {ANNS_QUESTION, BOBS_QUESTION}


def test_the_time_is_a_setting(team, run, monkeypatch):
    make_old(team, 8, "wifi-turn")
    monkeypatch.setenv("THREADQA_RETENTION_DAYS", "0")
    assert "THREADQA_RETENTION_DAYS is not valid" in run("expire").stderr
    monkeypatch.setenv("THREADQA_RETENTION_DAYS", "7")
    assert "older than 7 days erased: 1" in run("expire").stdout
