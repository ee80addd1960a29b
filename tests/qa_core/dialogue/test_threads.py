import pytest

from qa_core import KnowledgeBase
from qa_core.content import FaqEntry
from qa_core.dialogue.small_talk import is_small_talk, without_pleasantries


def test_a_follow_up_is_resolved_from_its_own_thread_after_a_restart(company):
    company.ask("How big is the learning budget?", thread="learning")
    company.ask("How long is parental leave?", thread="parents")
    with KnowledgeBase(company.settings) as restarted:
        learning, parents = (restarted.ask("and for contractors?", thread=name) for name in ("learning", "parents"))
        alone = restarted.ask("and for contractors?", thread="new")
    assert learning.follow_up
    assert "learning budget" in learning.resolved
    assert "Contractors have no learning budget" in learning.candidates[0].text
    assert "learning" not in parents.resolved
    assert parents.candidates[0].source == "parental-leave.md"
    assert (alone.follow_up, alone.resolved) == (False, "and for contractors?")


def test_a_follow_up_to_an_faq_answer_reaches_the_documents(company):
    assert company.ask("How do I submit an expense claim?", thread="cross").candidates[0].source == "submit-expense"
    best = company.ask("what if it is rejected?", thread="cross").candidates[0]
    assert "you can appeal" in best.text


def test_a_new_topic_carries_nothing(company):
    company.ask("How big is the learning budget?", thread="switch")
    reply = company.ask("How do I book a meeting room?", thread="switch")
    assert (reply.follow_up, reply.resolved) == (False, "How do I book a meeting room?")
    assert (reply.kind, reply.candidates[0].source) == ("answer", "meeting-rooms")


@pytest.mark.parametrize("question", ["What can I not claim as an expense?", "How do I set up the VPN?"])
def test_what_else_does_not_repeat_the_last_answer(company, question):
    first = company.ask(question, thread=question)
    more = company.ask("What else?", thread=question)
    assert first.kind != "none"
    assert more.follow_up
    assert not set(first.candidates[0].text.splitlines()) & set(more.candidates[0].text.splitlines())


def test_words_from_a_restricted_answer_are_not_carried_elsewhere(kb, add_knowledge):
    add_knowledge(kb, [FaqEntry("deal", ("What is Project Falcon?",), "The purchase of Acme.")], collection="board")
    add_knowledge(kb, [FaqEntry("pay", ("When is payday?",), "The 25th.")])
    kb.ask("What is Project Falcon?", thread="t", collections=["board", "general"])
    assert "Falcon" in kb.ask("when is it?", thread="t", collections=["board", "general"]).resolved
    assert kb.ask("who runs it?", thread="t", collections=["general"]).resolved == "who runs it?"


@pytest.mark.parametrize(
    "text", ["thanks!", "Ok, got it", "that worked, thank you so much", "will do", "🙏", "hi team"]
)
def test_small_talk(text):
    assert is_small_talk(text)


@pytest.mark.parametrize(
    "text", ["thanks, and for contractors?", "is that ok", "no VPN", "it never works", "not working"]
)
def test_not_small_talk(text):
    assert not is_small_talk(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hi all! Quick question: when is payday? Thanks!", "when is payday?"),
        ("hiring freeze?", "hiring freeze?"),
        ("morning shift hours", "morning shift hours"),
        ("hello", "hello"),
    ],
)
def test_pleasantries_are_left_out(text, expected):
    assert without_pleasantries(text) == expected
