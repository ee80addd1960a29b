import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qa_core import ThreadQAError
from qa_core.methods.reading_data import ReadingExample, hold_out, read_examples

TEXT = "Zoë met Ann. Ann is seven."
QAS = [
    {"question": "Who met Ann?", "answers": [{"text": "Zoë", "answer_start": 0}]},
    {"question": "How old is Ann?", "answers": [{"text": "seven", "answer_start": 20}]},
    {"question": "Where?", "answers": []},
]
QUAC_QAS = [*QAS[:2], QAS[2] | {"answers": [{"text": "CANNOTANSWER", "answer_start": 27}], "followup": "n"}]
TURNS = [
    {"question": "Who met Ann?", "answer": "Zoë", "start": 0},
    {"question": "How old is Ann?", "answer": "seven", "start": 20},
    {"question": "Where?", "answer": None, "start": None},
]
COQA = {
    "story": TEXT,
    "questions": [{"input_text": each["question"]} for each in QAS],
    "answers": [
        {"input_text": "Zoë", "span_start": 0, "span_end": 11},
        {"input_text": "7", "span_start": 20, "span_end": 25},
        {"input_text": "unknown", "span_start": -1, "span_end": -1},
    ],
}


def squad(context, qas):
    return {"data": [{"paragraphs": [{"context": context, "qas": qas}]}]}


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "file.json").write_text(text, encoding)
    return read_examples([tmp_path / "file.json"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("records", "history"),
    [
        ([squad(TEXT, QAS)], 1),
        ([squad(f"{TEXT} CANNOTANSWER", QUAC_QAS)], 3),
        ([{"text": TEXT, "turns": TURNS}, {"text": "", "turns": []}], 3),
        ([{"data": [COQA]}], 3),
    ],
)
def test_every_format_gives_the_same_answers(tmp_path, records, history, encoding):
    found = read(tmp_path, "\r\n\r\n".join(json.dumps(record, ensure_ascii=False) for record in records), encoding)
    assert [each.span and each.text[slice(*each.span)] for each in found] == ["Zoë", "seven", None]
    assert found[-1].questions == ("Who met Ann?", "How old is Ann?", "Where?")[-history:]


def test_a_single_coqa_turn_keeps_its_history_and_a_yes_is_its_rationale(tmp_path):
    turn = {"question": "Is she seven?", "answer": "yes", "span_start": 13, "span_end": 25}
    record = {"story": TEXT, "history_turns": [{"question": "Who?"}], "target_turn": turn}
    assert read(tmp_path, json.dumps({"data": [record]})) == [ReadingExample(TEXT, ("Who?", "Is she seven?"), (13, 25))]


@pytest.mark.parametrize("start", [12, "12"])
def test_an_answer_counted_a_little_off_is_found_nearby(tmp_path, start):
    qas = [{"question": "Who is seven?", "answers": [{"text": "Ann", "answer_start": start}]}]
    assert read(tmp_path, json.dumps(squad(TEXT, qas)))[0].span == (13, 16)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("question,answer", "Expecting value"),
        ('{"id": "wifi"}', "has no 'story'"),
        (json.dumps(squad("Nobody.", QAS)), "'Zoë' is not in its text"),
        (json.dumps(squad(None, QAS)), "'Zoë' is not in its text"),
        (json.dumps(squad(TEXT, QAS)).replace("20", '"N/A"'), 'position is "N/A", not a number'),
        (json.dumps(squad(TEXT, QAS[2:])), "no question with a marked answer"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(ThreadQAError, match=cause):
        read(tmp_path, text)


JUNK = st.sampled_from([None, -5, 99, 1.5, "", " ", [], {}, ["x"]])


@settings(max_examples=120, derandomize=True, deadline=None)
@given(st.sampled_from(["input_text", "span_start", "span_end", "story", "question"]), JUNK)
def test_a_damaged_record_is_refused_or_gives_usable_examples(tmp_path_factory, key, junk):
    record = json.loads(json.dumps(COQA))
    {"story": record, "question": record["questions"][0]}.get(key, record["answers"][1])[
        key.replace("question", "input_text")
    ] = junk
    try:
        found = read(tmp_path_factory.getbasetemp(), json.dumps(record))
    except ThreadQAError:
        return
    for each in found:
        assert each.text.strip() and " ".join(each.questions)
        assert each.span is None or each.text[slice(*each.span)].strip()


def test_no_text_is_both_trained_and_tested_on():
    training, test = hold_out([ReadingExample(f"text {at // 3}", ("?",), (0, 4)) for at in range(300)])
    assert 30 < len(test) < 90
    assert not {each.text for each in training} & {each.text for each in test}
