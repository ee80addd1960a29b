import json
from datetime import date

from qa_core.content import FaqEntry, Prompt


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_entries_documents_and_synonyms(read):
    entry = {"id": 7, "questions": ["VPN?"], "answer": " *As*\nwritten ", "prompts": [["More", "8"]]}
    contents = read(
        "kb.jsonl",
        lines(
            entry | {"review_by": "2030-04-25"},
            {"id": "d", "title": "", "text": "# Not a *heading*\n\nSecond."},
            {"synonyms": ["PTO", "paid time off"]},
        ),
    )
    prompts = (Prompt("More", "8"),)
    assert contents.entries == [FaqEntry("7", ("VPN?",), entry["answer"], prompts=prompts, review_by=date(2030, 4, 25))]
    assert [block.text for block in contents.documents[0].sections[0].blocks] == ["# Not a *heading*", "Second."]
    assert contents.synonyms == [["PTO", "paid time off"]]


def test_entries_with_one_answer_are_not_merged(read):
    answer = "Write to the help desk, which answers within a day."
    contents = read("kb.jsonl", lines(*({"id": key, "questions": [key], "answer": answer} for key in "ab")))
    assert [entry.id for entry in contents.entries] == ["a", "b"]


def test_a_faulty_record_is_skipped_with_its_line(read):
    good = {"id": "a", "questions": ["Where?"], "answer": "Here."}
    contents = read("kb.jsonl", lines(good, good, good | {"id": "b", "answer": " "}, [1]))
    assert len(contents.entries) == 1
    assert [skip.place for skip in contents.skips] == ["line 2", "line 3", "line 4"]
    assert "already used on line 1" in contents.skips[0].reason
    assert "no answer" in contents.skips[1].reason


def test_a_file_that_was_cut_short_gives_nothing(read):
    contents = read("kb.jsonl", lines({"questions": ["Where?"], "answer": "Here."}) + '{"questions": ["Wh')
    assert contents.entries == []
    assert "Line 2 is not JSON" in contents.skips[0].reason


def test_what_a_database_refuses_is_dropped(read):
    contents = read("kb.jsonl", lines({"questions": ["Why\x00?"], "answer": "So\ud83d."}))
    assert (contents.entries[0].questions, contents.entries[0].answer) == (("Why?",), "So.")
