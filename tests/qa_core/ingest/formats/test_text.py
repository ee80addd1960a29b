import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qa_core.ingest.formats.text import text_blocks

PARAGRAPH = (
    "Laptops are replaced every three years, or sooner if the help desk in Lisbon finds that a repair would cost more "
    "than half the price of a new one. Ask for a replacement through the portal, and tell your manager before Friday."
)


def texts(text):
    return [block.text for block in text_blocks(text)]


@pytest.mark.parametrize("width", [60, 72, 80, 100])
def test_a_wrapped_paragraph_is_one_block(width):
    assert texts(textwrap.fill(PARAGRAPH, width)) == [PARAGRAPH]


def test_lines_that_were_broken_on_purpose_stay_apart():
    lines = ["Bring these:", "Your passport", "A signed contract", "Phone: 555 0100"]
    assert texts("\n".join(lines)) == lines


def test_a_line_that_stops_in_mid_phrase_goes_on():
    assert texts("Read the\nTravel Guide and visit your\nstate\nor city office.") == [
        "Read the Travel Guide and visit your state or city office."
    ]


def test_lists_are_marked_and_nested():
    text = "Steps:\n1) Open the portal\n   - sign in\n     with your badge\n2) Pick a date\n\n* Done"
    assert texts(text) == ["Steps:", "1. Open the portal", "  • sign in with your badge", "2. Pick a date", "• Done"]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(["word", "Name", "12", "3.", "-", "é", "休暇", ".", "?", ":", " ", " ", "\n", "\t"])))
def test_no_word_is_lost_or_changed(pieces):
    def letters(text):
        return "".join(character if character.isalnum() else " " for character in text).split()

    assert letters(" ".join(texts("".join(pieces)))) == letters("".join(pieces))


def test_a_text_file_has_a_title_and_headings(read, outline):
    text = "Office guide\n\nWelcome.\n\nParking\n-------\nUse level 2.\n\nBIKES\n\nUse the rack.\n"
    assert read("guide.txt", text).documents[0].title == "Office guide"
    assert outline("guide.txt", text) == {
        "": ["Welcome."],
        "Parking": ["Use level 2."],
        "Parking / BIKES": ["Use the rack."],
    }


@pytest.mark.parametrize("text", ["Відпустка: 24 дні", "Meals: £25 or €30", "Ask Zoë 👩‍🔧 ✅", "恒编匪涝"])
def test_short_utf8_is_never_taken_for_a_code_page(outline, text):
    assert outline("note.txt", text) == {"": [text]}


def test_control_characters_are_dropped(outline):
    assert outline("note.txt", "휴가\x08정책\x00") == {"": ["휴가 정책"]}
