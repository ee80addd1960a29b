import pytest

from qa_core.ranking.hit import Hit
from qa_core.ranking.scoring import calibrate, rank_with_votes
from qa_core.search.query import Target

WEIGHTS = {
    "retrieved": {"passage": {"cosine": 10.0, "vote_lead": 6.0}},
    "retrieved_confidence": {"passage": {"share": 3.0, "learned_ridge": 2.0}, "rich_faq": {}},
}


def ranked(*candidates):
    """Each is its cosine and, if it has votes, how much of the question they explain."""
    hits = [
        Hit(Target("passage", at), {"cosine": cosine, "learned_ridge": voted or 0}, likes=3 * bool(voted))
        for at, (cosine, voted) in enumerate(candidates)
    ]
    hits = rank_with_votes(WEIGHTS, hits)
    calibrate(WEIGHTS, hits)
    return hits


def order(*candidates):
    return [hit.target.id for hit in ranked(*candidates)]


def test_merely_having_votes_does_not_beat_a_better_match():
    assert order((0.60, None), (0.57, 0.4), (0.55, 0.4)) == [0, 1, 2]


def test_votes_that_fit_the_question_better_than_the_others_do_win():
    assert order((0.60, None), (0.57, 0.1), (0.55, 0.6)) == [2, 0, 1]


def test_a_few_votes_on_other_questions_put_a_near_twin_first_but_make_it_no_surer():
    before, after = ranked((0.60, None), (0.60, None)), ranked((0.60, 0.1), (0.60, 0.6))

    assert after[0].target.id == 1
    assert after[0].confidence == pytest.approx(before[0].confidence)
