import uuid
from datetime import timedelta

from sqlalchemy import update

from qa_core import Reply
from qa_core.content import FaqEntry
from qa_core.learning.gaps import unanswered
from qa_core.learning.insights import Figures, daily_figures, figures, flagged_outdated, most_disliked
from qa_core.learning.visibility import View
from qa_core.store.base import now
from qa_core.store.conversations import TurnRow
from qa_core.store.knowledge import CollectionRow, EntryRow
from qa_core.store.turns import save_turn

GYM = ("Is there a gym in the building?", "Does the building have a gym?", "is there a gym we can use")


def miss(kb, question, **where):
    save_turn(kb.database, Reply(uuid.uuid4().hex, "none", (), question, question), None, **{"private": False} | where)


def listed(kb, **view):
    return {question for gap in unanswered(kb, View(**view)) for question in gap.questions}


def test_figures_by_day_and_for_a_period(database_url, office, vote_on):
    old = office.ask("When do we get paid?", private=True).answer_id
    office.vote(old, "ann", "up")
    office.vote(old, "bob", "down")
    miss(office, "Who won the 1966 World Cup?")
    vote_on(office, "wages?", "vpn", "ann", "down")
    with office.database.write() as session:
        session.execute(update(TurnRow).filter_by(id=old).values(created_at=now() - timedelta(days=9)))
    with office.database.read() as session:
        recent = Figures(suggested=1, missed=1, unhelpful=1)
        assert list(daily_figures(session, View()).values()) == [Figures(answered=1, helpful=1), recent]
        assert figures(session, View(since=now() - timedelta(days=7))) == recent
        assert figures(session, View()).helpfulness == 0.5
        assert figures(session, View(collections=[])) == Figures(missed=1)


def test_votes_count_against_an_answer_until_it_is_rewritten(database_url, office, vote_on):
    for user in ("ann", "bob"):
        vote_on(office, "wages?", "payday", user, "down")
        vote_on(office, "vpn?", "vpn", user, "outdated")
    office.vote(office.ask("How much may a hotel cost a night?").answer_id, "ann", "down")
    with office.database.write() as session:
        assert [(each.source, each.down) for each in most_disliked(session, View())] == [("payday", 2), ("travel", 1)]
        assert [(each.source, each.outdated) for each in flagged_outdated(session, View())] == [("vpn", 2)]
        session.execute(update(EntryRow).values(answer="Rewritten."))
        assert [each.source for each in most_disliked(session, View())] == ["travel"]
        assert flagged_outdated(session, View()) == []


def test_unanswered_questions_are_grouped_ranked_and_leave_once_answered(office, add_knowledge):
    for question in ("Can I bring my dog?", *GYM, GYM[0]):
        miss(office, question)
    office.ask("When do we get paid?")
    gym, dog = unanswered(office, View())
    assert (gym.count, set(gym.questions), dog.questions) == (4, set(GYM), ("Can I bring my dog?",))
    add_knowledge(office, [FaqEntry("gym", GYM[:1], "Yes, the gym is in the basement of the building.")])
    assert unanswered(office, View()) == [dog]


def test_private_and_restricted_questions_are_not_listed(database_url, office, add_knowledge, vote_on):
    add_knowledge(office, [FaqEntry("merger", ("Who is buying us?",), "Globex.")], collection="board")
    with office.database.write() as session:
        session.execute(update(CollectionRow).filter_by(name="board").values(restricted=True, channels=["CBOARD"]))
    miss(office, "Can I bring my dog?", channel="CHELP")
    miss(office, "Is therapy covered?", channel="D1", private=True, thread="t")
    miss(office, "and for my son?", channel="CHELP", thread="t")
    miss(office, "Will there be layoffs?", channel="CBOARD")
    vote_on(office, "What is the price?", "merger", "ann", "down", channel="COTHER")

    assert listed(office) == {"Can I bring my dog?"}
    assert listed(office, channels=[]) == set()
    both = ["general", "board"]
    assert listed(office, collections=both, channels=["CBOARD"]) == {"Will there be layoffs?"}
    assert listed(office, collections=both) == {"Can I bring my dog?", "Will there be layoffs?", "What is the price?"}
    with office.database.read() as session:
        assert most_disliked(session, View()) == []
        assert [each.source for each in most_disliked(session, View(both))] == ["merger"]
