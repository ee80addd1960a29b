import pytest
from sqlalchemy import update

from qa_core import KnowledgeBase
from qa_core.dialogue.readings import make_query
from qa_core.learning.lessons import contributors, current_lessons
from qa_core.ranking.retrieval import Scope
from qa_core.store.changes import mark_changed
from qa_core.store.knowledge import EntryRow

JARGON = "When does the eagle land?"


def lessons(kb):
    with kb.database.read() as session:
        return [(lesson.question, lesson.user, lesson.liked) for lesson in current_lessons(session)]


def answer(kb, question):
    reply = kb.ask(question)
    return reply.candidates[0].source if reply.kind == "answer" else None


def test_a_thumbs_up_teaches_a_running_server_until_it_is_taken_back(database_url, office, vote_on):
    with KnowledgeBase(office.settings) as server:
        assert answer(server, JARGON) is None
        turn = vote_on(office, JARGON, "payday", "ann")
        assert answer(server, JARGON) == "payday"
        assert server.ask("so when is the eagle landing").candidates[0].source == "payday"
        office.withdraw_vote(turn, "ann")
        assert answer(server, JARGON) is None


def test_a_learned_phrasing_is_not_shown_or_exported(office, vote_on, run):
    vote_on(office, JARGON, "payday", "ann", private=True)
    reply = office.ask("so when does it land, the bird?", user="bob")
    assert "payday" in [candidate.source for candidate in reply.candidates]
    assert "eagle" not in repr(reply) + run("export").stdout


def test_a_liked_passage_gains_and_a_disliked_one_loses(office):
    question = "What can I spend on a hotel room when travelling?"

    def confidence():
        return max(found.confidence for found in office.ask(question).candidates if "180 euros" in found.text)

    before, reply = confidence(), office.ask(question)
    rank = ["180 euros" in found.text for found in reply.candidates].index(True)
    office.vote(reply.answer_id, "ann", "up", rank=rank)
    assert confidence() > before
    office.vote(reply.answer_id, "ann", "down", rank=rank)
    assert confidence() < before


def test_a_follow_up_is_learned_as_it_was_understood(office):
    office.ask("How do I set up the VPN?", thread="t")
    reply = office.ask("and where do I download it?", thread="t")
    office.vote(reply.answer_id, "ann", "up")
    [(learned, _, _)] = lessons(office)
    assert "VPN" in learned


def test_a_person_has_one_say_however_often_they_ask(office, vote_on):
    for verdict in ("up", "up", "down"):
        vote_on(office, JARGON, "payday", "ann", verdict)
    assert lessons(office) == [(JARGON, "ann", False)]


def test_out_of_date_and_a_rewritten_answer_count_against_nothing(office, vote_on):
    for user, verdict in (("ann", "up"), ("bob", "down"), ("cy", "outdated")):
        vote_on(office, JARGON, "payday", user, verdict)
    assert [user for _, user, _ in lessons(office)] == ["ann", "bob"]
    with office.database.write() as session:
        session.execute(update(EntryRow).filter_by(key="payday").values(answer="On the last day of the month."))
        mark_changed(session, "faq")
    assert lessons(office) == [(JARGON, "ann", True)]


@pytest.mark.parametrize(("question", "source"), [("How can I reset my password?", "password"), (JARGON, "payday")])
def test_one_person_cannot_redirect_what_editors_or_others_answer(office, vote_on, question, source):
    vote_on(office, JARGON, "payday", "ann")
    for number in range(12):
        for wording in (question, f"{question} {number}"):
            vote_on(office, wording, "parking", "mallory")
            vote_on(office, wording, source, "mallory", "down")
    assert answer(office, question) == source


def test_several_people_can_correct_a_match_and_one_cannot_turn_it_back(office, vote_on):
    question = "I am locked out of the VPN account"
    wrong = office.ask(question).candidates[0].source
    right = {"password": "vpn", "vpn": "password"}[wrong]
    for user in ("ann", "bob", "cy"):
        vote_on(office, question, wrong, user, "down")
        vote_on(office, question, right, user)
    assert answer(office, question) == right
    for number in range(12):
        vote_on(office, f"{question}{'!' * number}", wrong, "mallory")
        vote_on(office, f"{question}{'!' * number}", right, "mallory", "down")
    assert answer(office, question) == right


def test_a_thumbs_down_on_a_neighbours_question_does_not_cost_an_answer_its_own(office, vote_on):
    def disliked(question):
        snapshot = office.live.current()
        matches = Scope(snapshot, snapshot.open_collections).matches(make_query(question, snapshot))
        return max(match.features.get("disliked", 0) for match in matches.values())

    vote_on(office, "How do I reset my router password?", "password", "ann", "down")
    assert disliked("How can I reset my password?") == 0
    assert disliked("how do i reset my router password") == pytest.approx(1, abs=0.5)


def test_contributors_are_voters_askers_and_their_threads(database_url, office):
    office.ask("When do we get paid?", user="bystander", thread="other")
    office.ask("How do I set up the VPN?", user="opener", thread="t")
    office.vote(office.ask("and where do I download it?", user="asker", thread="t").answer_id, "voter", "up")
    with office.database.read() as session:
        assert contributors(session) == {"opener", "asker", "voter"}
