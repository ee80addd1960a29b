import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.slack.asking.rendering import render
from bot.slack.asking.replies import ReplyRow
from bot.slack.text.blocks import escape_within
from bot.slack.text.markdown import markdown_lines
from bot.slack.text.rich import rich_text
from qa_core.content import Link, Prompt
from qa_core.ingest.formats.mrkdwn import to_markdown, to_plain
from qa_core.reply import Candidate, Reply
from tests.slack_standin import labels_of, pings_of, text_of
from tests.slack_standin.web_api import check_message

ROW = ReplyRow(channel="CHELP", user="UANN", repeats_question=True)
NAMES = {"UBOB": "bob", "CHR": "hr"}


def parts(markdown):
    return rich_text(markdown_lines(markdown))["elements"]


def shown(markdown):
    return text_of({"blocks": [rich_text(markdown_lines(markdown))]})


def rendered(*candidates, kind="answer", question="Why?", **more):
    content = render(Reply("id", kind, candidates, question, f"{question}!", **more), ROW)
    return {"text": escape_within(content.text, 4000), "blocks": content.blocks}


def candidate(text, title="Title", **more):
    return Candidate("source", text, 0.9, title, "general", "version", **more)


def test_styles_and_links_are_kept_and_other_marks_stay_literal():
    [paragraph] = parts(
        "**Open** [the _portal_](https://it.example/?a=1&b=2), run `rm *.tmp`, 2 * 3 < 7, see https://b.example."
    )

    assert paragraph["elements"] == [
        {"type": "text", "text": "Open", "style": {"bold": True}},
        {"type": "text", "text": " "},
        {"type": "link", "url": "https://it.example/?a=1&b=2", "text": "the "},
        {"type": "link", "url": "https://it.example/?a=1&b=2", "text": "portal", "style": {"italic": True}},
        {"type": "text", "text": ", run "},
        {"type": "text", "text": "rm *.tmp", "style": {"code": True}},
        {"type": "text", "text": ", 2 * 3 < 7, see "},
        {"type": "link", "url": "https://b.example"},
        {"type": "text", "text": "."},
    ]


def test_numbering_goes_on_after_a_nested_list_and_code():
    found = parts("1. one\n   - inner\n2. two\n   ```\n   ls -l\n   ```\n3. three")

    assert [(part.get("style"), part.get("indent"), part.get("offset")) for part in found] == [
        ("ordered", 0, None),
        ("bullet", 1, None),
        ("ordered", 0, 1),
        (None, None, None),
        ("ordered", 0, 2),
    ]
    assert found[3] == {"type": "rich_text_preformatted", "elements": [{"type": "text", "text": "ls -l"}]}


def test_a_narrow_table_is_a_grid_and_a_wide_one_a_list():
    assert shown("| City | Cap |\n|-|-|\n| Amsterdam | 180 |") == "City       Cap\n---------  ---\nAmsterdam  180"
    assert shown(f"| City | Note |\n|-|-|\n| Oslo | {'x' * 70} |") == f"City: Oslo; Note: {'x' * 70}"


def test_emoji_are_shown_but_not_in_code():
    assert [word["type"] for word in parts(":tada: a:b:c `:x:`")[0]["elements"]] == ["emoji", "text", "text"]


def test_a_relative_link_keeps_its_words():
    assert parts("[form](../form.md)")[0]["elements"] == [{"type": "text", "text": "form"}]


def test_a_long_answer_ends_with_a_sentence_and_leads_to_the_rest():
    text = text_of(rendered(candidate("This sentence is whole. " * 900, entry_id=1, link="https://wiki.example")))

    assert "This sentence is whole.\n\n… Read the rest" in text


def test_a_conflict_shows_both_sources_each_with_its_votes():
    message = rendered(candidate("Ten days.", "Old policy"), candidate("Twelve days.", "New policy"), conflict=True)

    assert all(
        words in text_of(message) for words in ("disagree", "Ten days.", "Old policy", "Twelve days.", "New policy")
    )
    assert labels_of(message).count("Helpful") == 2


@pytest.mark.parametrize(
    ("mrkdwn", "plain", "markdown"),
    [
        ("*Ask* <@UBOB> in <#CHR> :wave:", "Ask @bob in #hr", "**Ask** @bob in #hr :wave:"),
        ("_see <https://a.example|the wiki>_", "see the wiki", "*see [the wiki](https://a.example)*"),
        ("a &lt; b &amp;&amp; snake_case_name at 10:30:15", *["a < b && snake_case_name at 10:30:15"] * 2),
        ("run ```rm *a* -r```", "run rm *a* -r", "run \n```\nrm *a* -r\n```"),
        ("• one\n• two", "• one • two", "- one\n- two"),
        ("<https://a.example/_x_/y?_b_=1>", "https://a.example/_x_/y?_b_=1", "<https://a.example/_x_/y?_b_=1>"),
    ],
)
def test_slacks_markup_is_read(mrkdwn, plain, markdown):
    assert (to_plain(mrkdwn, NAMES.get), to_markdown(mrkdwn, NAMES.get)) == (plain, markdown)


PIECES = [
    "word ",
    "End. ",
    "\n",
    "\n\n",
    "- ",
    "1. ",
    "  ",
    "> ",
    "# ",
    "```",
    "`",
    "**",
    "_",
    "|a|b|\n|-|-|\n",
    "|",
    "&",
    "😀",
]
PIECES += [
    "<!channel>",
    "@here ",
    "<@UBOB>",
    "[x](https://a.example)",
    "![](https://a.example)",
    "[](x)",
    "https://a.example/",
]
TEXTS = st.builds(
    lambda pieces, times: "".join(pieces) * times,
    st.lists(st.sampled_from(PIECES), max_size=12),
    st.sampled_from([1, 1, 150]),
)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(TEXTS, TEXTS, st.sampled_from([None, 1]), st.sampled_from(["answer", "suggest"]))
def test_any_stored_text_fits_slacks_limits_and_pings_only_the_asker(text, other, entry_id, kind):
    found = candidate(
        text,
        other,
        entry_id=entry_id,
        section=text,
        span=text[2:9],
        span_start=2,
        link=f"https://a.example/{other}",
        links=(Link("word", f"https://a.example/{other}"),),
        prompts=(Prompt(other, "entry"),) * 30,
    )
    message = rendered(found, found, kind=kind, question=other, conflict=True, follow_up=True, suggestions=2)

    check_message(message, 4000)
    assert pings_of(message) <= {"@UANN"}
    assert len(to_plain(text, str)) <= len(text)
