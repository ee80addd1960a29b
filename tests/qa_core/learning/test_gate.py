import pytest

from qa_core.learning.exam import Mark, Question, paper
from qa_core.learning.examples import Example
from qa_core.learning.gate import Sitting, objection
from qa_core.search.query import Target

RIGHT = frozenset([Target("entry", 1)])
ANSWERABLE, UNANSWERABLE = Question(Example("?", RIGHT), 1.0), Question(Example("?", frozenset()), 1.0)


def sitting(right=80, merit=0.8, misleading=0, remembered=30):
    exam = [Mark(ANSWERABLE, at < right, at < 50, merit if at < right else 0.3, []) for at in range(100)]
    exam += [Mark(UNANSWERABLE, False, at < misleading, 0.0, []) for at in range(25)]
    return Sitting(exam, [Mark(ANSWERABLE, at < remembered, False, 0.5, []) for at in range(40)])


@pytest.mark.parametrize(
    ("new", "reason"),
    [
        (sitting(), "not clearly better"),
        (sitting(merit=0.7), "not clearly better"),
        (sitting(right=81), "not clearly better"),
        (sitting(right=76, merit=0.95), "first less often"),
        (sitting(right=90, misleading=15), "more wrong answers"),
        (sitting(right=90, remembered=24), "no votes"),
    ],
)
def test_what_is_turned_down(new, reason):
    assert reason in objection(new, sitting(), 0.9)


@pytest.mark.parametrize(
    "new", [sitting(right=86), sitting(merit=0.85), sitting(right=86, remembered=29, misleading=1)]
)
def test_a_clear_gain_goes_live_despite_noise_elsewhere(new):
    assert objection(new, sitting(), 0.9) is None


def test_one_person_cannot_fill_the_exam():
    voters = ["mallory"] * 200 + [f"person {number}" for number in range(40)]
    questions = paper([Example(str(at), RIGHT, voters=frozenset([voter])) for at, voter in enumerate(voters)])
    loud = sum(question.weight for question in questions if "mallory" in question.example.voters)
    assert loud < sum(question.weight for question in questions) / 4
