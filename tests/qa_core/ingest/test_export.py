import csv
import io
import json

import pytest
from openpyxl import load_workbook

from qa_core.ingest.export import export_faq
from qa_core.ingest.reading import read_path

AWKWARD = [
    "=1+1",
    "'=quoted",
    "+44 20",
    "- a\n- b",
    "@here",
    ' "x", y; \\n ',
    "<p>人事部</p>",
    "007",
    "#N/A",
    "_x000D_",
]
RECORDS = [
    {
        "id": "01",
        "questions": ["=VPN?", "Tunnel, please"],
        "answer": "Yes",
        "link": "https://it.example",
        "page": "faq.md",
        "prompts": [["Mac, or not", "a0"]],
        "context_only": True,
        "always_person": True,
        "owner": "U1",
        "review_by": "2030-04-05",
        "collection": "it",
    },
    *({"id": f"a{number}", "questions": ["Same?"], "answer": answer} for number, answer in enumerate(AWKWARD)),
    {"synonyms": ["PTO", 'leave, "paid"']},
]


@pytest.fixture
def original(kb, write):
    path = write("original.jsonl", "\n".join(map(json.dumps, RECORDS)))
    kb.import_paths(path)
    return read_path(path)


@pytest.mark.parametrize("file_format", ["jsonl", "csv", "xlsx"])
def test_an_export_reads_back_the_same(kb, original, read, file_format):
    assert len(original.entries) == len(RECORDS) - 1
    assert read(f"again.{file_format}", export_faq(kb, file_format)) == original


def test_no_cell_is_a_formula(kb, original):
    cells = [cell for row in csv.reader(io.StringIO(export_faq(kb, "csv").decode())) for cell in row]
    assert "'=1+1" in cells
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
    sheet = load_workbook(io.BytesIO(export_faq(kb, "xlsx"))).active
    assert (sheet["C3"].value, sheet["C3"].data_type) == ("=1+1", "s")


def test_ids_that_sources_share_are_told_apart(kb, write, read):
    for name in ("it", "hr"):
        records = [{"id": 1, "questions": [name], "answer": "Pick.", "prompts": [["Go", "2"]]}]
        records.append({"id": 2, "questions": ["Go"], "answer": name})
        kb.import_paths(write(f"{name}.jsonl", "\n".join(map(json.dumps, records))))
    entries = {entry.id: entry for entry in read("all.jsonl", export_faq(kb)).entries}
    led_to = {entry.questions[0]: entries[entry.prompts[0].entry].answer for entry in entries.values() if entry.prompts}
    assert led_to == {"it": "it", "hr": "hr"}
