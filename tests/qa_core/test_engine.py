import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select

from qa_core import KnowledgeBase, Settings, ThreadQAError
from qa_core.content import Block, Document, FaqEntry, Section
from qa_core.search import live
from qa_core.search.snapshot import Snapshot
from qa_core.store.conversations import TurnRow, VoteRow
from qa_core.store.knowledge import CollectionRow, ensure_collection

PAY = FaqEntry("pay", ("When is payday?",), "The 25th of each month.")
VPN = FaqEntry("vpn", ("How do I get VPN access?",), "Ask in the portal.")


def page(key, text):
    return Document(key, "Bonuses", (Section((), (Block("paragraph", text),)),))


def votes(kb):
    with kb.database.read() as session:
        return [
            tuple(row)
            for row in session.execute(select(VoteRow.user, VoteRow.rank, VoteRow.verdict).order_by(VoteRow.user))
        ]


def test_a_turn_and_its_votes_are_stored(database_url, kb, add_knowledge):
    add_knowledge(kb, [PAY, VPN], [page("bonus", "Bonuses are paid in March.")])
    reply = kb.ask("when's payday", thread="t")
    assert kb.stored_reply(reply.answer_id).candidates == reply.candidates
    kb.vote(reply.answer_id, "ann", "down")
    kb.vote(reply.answer_id, "ann", "up")
    kb.vote(reply.answer_id, "bob", "down", source=reply.candidates[1].source)
    assert votes(kb) == [("ann", 0, "up"), ("bob", 1, "down")]
    kb.withdraw_vote(reply.answer_id, "ann", verdict="down")
    kb.withdraw_vote(reply.answer_id, "bob", rank=1)
    assert votes(kb) == [("ann", 0, "up")]
    later = kb.ask("is it monthly?", thread="t")
    assert "payday" in later.resolved
    kb.delete_turn(reply.answer_id)
    assert kb.stored_reply(later.answer_id).resolved == "is it monthly?"
    assert (votes(kb), kb.stored_reply(reply.answer_id)) == ([], None)


def test_asking_again_under_one_id_repeats_the_reply_unless_the_question_was_edited(database_url, kb, add_knowledge):
    add_knowledge(kb, [PAY, VPN])
    first = kb.ask("When is payday?", answer_id="m1")
    kb.vote("m1", "ann", "up")
    assert kb.ask("When is payday?", answer_id="m1").candidates == first.candidates
    assert len(votes(kb)) == 1
    assert kb.ask("How do I get VPN access?", answer_id="m1").candidates[0].source == "vpn"
    assert votes(kb) == []


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (" \n", "empty"),
        ("word " * 1000, "limit is 4,000"),
        ("🎉🎉", "only emoji"),
        (":tada: 1️⃣", "only emoji"),
        ("?", "symbols"),
    ],
)
def test_a_bad_question_gets_a_clear_refusal(company, question, message):
    with pytest.raises(ThreadQAError, match=message):
        company.ask(question)


def test_an_empty_knowledge_base_says_how_to_fill_it(kb):
    with pytest.raises(ThreadQAError, match=r"empty.*threadqa import"):
        kb.ask("When is payday?")


def test_a_bad_vote_names_what_is_wrong(company):
    answer_id = company.ask("When is payday?").answer_id
    with pytest.raises(ThreadQAError, match="no answer 'nope'"):
        company.vote("nope", "ann", "up")
    with pytest.raises(ThreadQAError, match="no candidate 'nope'"):
        company.vote(answer_id, "ann", "up", source="nope")
    with pytest.raises(ThreadQAError, match="not 'sideways'"):
        company.vote(answer_id, "ann", "sideways")


@pytest.mark.parametrize("question", ["Who won the 1998 World Cup?", "Is there a gym discount?", "asdf qwer", "ﾞ ™"])
def test_what_is_not_known_is_not_answered(company, question):
    assert company.ask(question).kind != "answer"


def test_the_precision_wanted_moves_the_line(company):
    def kind(precision):
        with KnowledgeBase(company.settings.model_copy(update={"precision": precision})) as knowledge:
            return knowledge.ask("printer trouble").kind

    assert kind(0.3) == "answer" != kind(0.995)


def test_a_bad_setting_names_its_variable(monkeypatch):
    monkeypatch.setenv("THREADQA_PRECISION", "90")
    with pytest.raises(ThreadQAError, match="THREADQA_PRECISION"):
        Settings()


def test_restricted_text_neither_appears_nor_crowds_out_the_open_answer(kb, add_knowledge):
    with kb.database.write() as session:
        ensure_collection(session, "board")
        session.get(CollectionRow, "board").restricted = True
    secrets = [
        page(f"secret-{number}", f"When is the bonus paid? The bonus is paid on day {number}.") for number in range(70)
    ]
    add_knowledge(kb, [FaqEntry("secret", ("When is the bonus paid?",), "Never.")], secrets, collection="board")
    add_knowledge(kb, [VPN], [page("open", "Bonuses are paid in March.")])
    reply = kb.ask("When is the bonus paid?")
    assert (reply.kind, reply.candidates[0].source) == ("answer", "open")
    assert "secret" not in repr(reply)
    assert kb.ask("When is the bonus paid?", collections=["board"]).candidates[0].source.startswith("secret")
    assert kb.ask("When is the bonus paid?", collections=[]).candidates == ()


def test_questions_from_many_threads_are_all_stored_and_answered_alike(kb, add_knowledge):
    add_knowledge(kb, [PAY, VPN], [page("bonus", "Bonuses are paid in March.")])
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(lambda number: kb.ask("When are bonuses paid?", thread=str(number)), range(18)))
    assert len({reply.candidates for reply in replies}) == 1
    with kb.database.read() as session:
        assert session.scalar(select(func.count()).select_from(TurnRow)) == 18


def test_a_large_index_is_rebuilt_beside_the_questions_not_in_their_way(kb, add_knowledge, settings, monkeypatch):
    monkeypatch.setattr(live, "SMALL", 0)
    add_knowledge(kb, [PAY])
    kb.warm_up()
    started, allowed, load = threading.Event(), threading.Event(), Snapshot.load

    def slow_load(*arguments):
        started.set()
        assert allowed.wait(60)
        return load(*arguments)

    monkeypatch.setattr(Snapshot, "load", slow_load)
    with KnowledgeBase(settings) as editor:
        add_knowledge(editor, [VPN])
    assert started.wait(60)
    assert [found.source for found in kb.ask("How do I get VPN access?").candidates] == ["pay"]
    allowed.set()
    kb.live.refresh()
    assert kb.ask("How do I get VPN access?").candidates[0].source == "vpn"
