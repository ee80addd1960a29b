import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from qa_core.content import Block
from qa_core.ingest.answer_markdown import to_markdown

VPN, LAPTOP = "How do I get VPN access?", "Can I keep my laptop?"


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("help.md", "## {}\n\n{}\n\n"),
        ("help.md", "**{}**\n\n{}\n\n"),
        ("help.md", "**{}**\n{}\n\n"),
        ("help.md", "**Q:** {}\n**A:** {}\n\n"),
        ("help.txt", "Q: {}\nA: {}\n"),
        ("help.txt", "{}\n{}\n\n"),
        ("help.html", "<details><summary>{}</summary><p>{}</p></details>"),
        ("help.html", "<dl><dt>{}</dt><dd>{}</dd></dl>"),
        ("help.html", "<button aria-expanded=false>{}</button><div hidden>{}</div>"),
        ("help.html", "<table><tr><th>Question<th>Answer<tr><td>{}<td>{}</table>"),
    ],
)
def test_a_page_of_questions_gives_entries_and_stays_a_document(read, name, layout):
    contents = read(name, layout.format(VPN, "Ask the desk.") + layout.format(LAPTOP, "No."))
    assert [(entry.questions, entry.answer, entry.page) for entry in contents.entries] == [
        ((VPN,), "Ask the desk.", name),
        ((LAPTOP,), "No.", name),
    ]
    assert [document.id for document in contents.documents] == [name]


def test_the_answer_keeps_lists_and_links(read):
    page = f"# FAQ\n## {VPN}\nUse [the portal](https://it.example):\n1. Sign in\n   - with MFA\n2. Wait"
    [entry] = read("faq.md", page, base_url="https://wiki.example/").entries
    assert entry.answer == "Use [the portal](https://it.example):\n\n1. Sign in\n    - with MFA\n2. Wait"
    assert entry.id == "faq.md#how-do-i-get-vpn-access"
    assert entry.link == "https://wiki.example/faq/#how-do-i-get-vpn-access"


@pytest.mark.parametrize(
    "section",
    [
        "## Questions?\nWrite to us.",
        "## What's next?\nWait.",
        "## How does it work?\nWell.",
        "## Who is eligible?\nEverybody.",
        "## Use the printers?\nTap your badge.",
        "Q: Director and Staff",
        f"## {LAPTOP}\n{'Long words. ' * 200}",
        f"## {LAPTOP}\nIt depends.\n### Contractors\nNo.",
        f"## Berlin\n### {LAPTOP}\nYes.\n## Lisbon\n### {LAPTOP}\nNo.",
    ],
)
def test_what_needs_its_page_is_no_entry(read, section):
    contents = read("faq.md", f"# Laptop FAQ\n## {VPN}\nAsk the desk.\n\n{section}")
    assert [entry.questions for entry in contents.entries] == [(VPN,)]


def test_a_question_among_ordinary_headings_must_name_the_topic(read):
    sections = ("Address", "Hours", "Parking", "Where do people eat lunch?", "Who runs the Lisbon site?")
    page = "# Lisbon\n" + "".join(f"## {heading}\nSee the desk.\n" for heading in sections)
    assert [entry.questions for entry in read("lisbon.md", page).entries] == [("Who runs the Lisbon site?",)]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"*_`\\<>[]()#-&;~ ", "word", "amp"]), max_size=12))
def test_plain_text_stays_plain_in_an_answer(pieces):
    text = " ".join(f"a{''.join(pieces)}".split())
    [inline] = MarkdownIt().enable("strikethrough").parseInline(to_markdown([Block("paragraph", text)]))
    assert [(token.type, token.content) for token in inline.children] == [("text", text)]
