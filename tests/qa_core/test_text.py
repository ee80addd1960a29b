import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qa_core.text import sentence_spans, stems, without_markdown, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Café, RÉSUMÉ!", ["cafe", "resume"]),
        ("Відпустка: 24 дні", ["відпустка", "24", "дні"]),
        ("人事部にVPN", ["人事", "事部", "部に", "vpn"]),
        ("छुट्टी कब है", ["छुट्टी", "कब", "है"]),
        ("ＶＰＮ", ["vpn"]),
    ],
)
def test_words_in_any_script(text, expected):
    assert words(text) == expected


def test_stems_keep_stop_words():
    assert stems("Who opens IT") == ["who", "open", "it"]


def test_sentences_do_not_end_at_abbreviations_or_list_numbers():
    text = '1. Ask Dr. Ng, e.g. On Monday. It costs $3.50. "Really?" Yes。はい'
    found = [text[start:end] for start, end in sentence_spans(text)]
    assert found == ["1. Ask Dr. Ng, e.g. On Monday.", "It costs $3.50.", '"Really?"', "Yes。", "はい"]


@settings(derandomize=True, max_examples=200, database=None)
@given(st.text('aB1.?!。") \n'))
def test_sentences_hold_all_the_text_once(text):
    parts = [text[start:end] for start, end in sentence_spans(text)]
    assert all(part.strip() for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())


def test_markdown_loses_its_addresses_but_not_its_words():
    assert without_markdown("Open **[the portal](https://a.example/b)** and run `x`") == "Open the portal and run x"
