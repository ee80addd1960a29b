import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qa_core.content import Link
from qa_core.ingest.contents import ReadOptions, SourceFile
from qa_core.ingest.formats import markdown
from qa_core.ingest.reading import read_path

PAGE = """---
title: Leave &amp; pay
keywords: [PTO, holiday]
---
Read **this** first.<!-- not this -->

## Kinds {#kinds-of-leave}

1. Annual
   - paid
2. Sick

| Kind | Days |
| --- | --- |
| Annual | 25 |

**Carrying over**

Up to `5` days.

```sh
echo ${{ secrets.TOKEN }}
```

<details><summary>Abroad</summary>
Ask *first*.
</details>

See the [form](../forms/leave.md#top) or the [law](https://law.example/leave).
"""


def test_structure_is_kept_and_markup_is_not(outline):
    assert outline("leave.md", PAGE) == {
        "": ["Read this first."],
        "Kinds": ["1. Annual", "  • paid", "2. Sick", "Kind: Annual; Days: 25", "See the form or the law."],
        "Kinds / Carrying over": ["Up to 5 days.", "echo ${{ secrets.TOKEN }}"],
        "Kinds / Abroad": ["Ask first."],
    }


def test_front_matter_and_links(write, folder):
    write("hr/leave.md", PAGE)
    [linked] = read_path(folder, ReadOptions("https://wiki.example/")).documents
    [bare] = read_path(folder).documents
    assert (linked.id, linked.title, linked.keywords) == ("hr/leave.md", "Leave & pay", ("PTO", "holiday"))
    assert linked.sections[1].link == "https://wiki.example/hr/leave/#kinds-of-leave"
    law = Link("law", "https://law.example/leave")
    assert linked.sections[-1].blocks[0].links == (Link("form", "https://wiki.example/forms/leave/#top"), law)
    assert bare.sections[-1].blocks[0].links == (law,)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('{% alert "Heads up!" "warning" %}\nLock it.\n{% endalert %}', ["Heads up!", "Lock it."]),
        ('{% slack_channel "help-it" %} can help.', ["#help-it can help."]),
        ('See [the rules]({% page "/rules" %}).{% include "footer.html" %}', ["See the rules."]),
        ("Shown.{% comment %}Hidden.{% endcomment %}", ["Shown."]),
        ("{{< note >}}Save first.{{< /note >}}", ["Save first."]),
        ('!!! tip "Quick way"\n    Press F5.', ["Quick way", "Press F5."]),
        (":::note\nPress F5.\n:::", ["Press F5."]),
        ("> [!NOTE]\n> Press F5.", ["Press F5."]),
        ("<aside>\n💡 Press **F5**.\n\n</aside>", ["💡 Press F5."]),
        ("Mail <your name>@example.org.", ["Mail <your name>@example.org."]),
        ("Dear {{ name }}, hello.{: .lead}", ["Dear [name], hello."]),
        ("You get ~~20~~ 25<sup>1</sup> days.[^a]\n\n[^a]: Pro rata.", ["You get 25¹ days.", "1. Pro rata."]),
        ("Mind the gap.** See \\[the map](/map).", ["Mind the gap. See the map."]),
        ("![chart](chart.png) Sales rose.", ["Sales rose."]),
        ("Intro.\n\n## Closed on Fridays", ["Intro.", "Closed on Fridays"]),
    ],
)
def test_words_stay_and_debris_goes(outline, source, expected):
    assert outline("page.md", source) == {"": expected}


def test_an_unpublished_page_is_left_out(read):
    contents = read("plan.md", "---\ndraft: true\n---\nSecret plan.")
    assert contents.documents == []
    assert not contents.skips[0].failed


def test_broken_front_matter_is_named(read):
    assert "front matter" in read("page.md", "---\ntitle: [oops\n---\nText.").skips[0].reason


TOKENS = ["word", "Q: ", "A: ", "?", " ", "\n", "\n\n", "# ", "- ", "1. ", "**", "`", "```", "|", "|-|-|", "[", "](x)"]
TOKENS += ["<table>", "<tr>", "<td>", "<li>", "<summary>", "</details>", "<br>", "{%", "%}", "{{", "}}", "---"]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(TOKENS), max_size=30))
def test_any_mixture_of_markup_gives_whole_blocks(tokens):
    file = SourceFile("page.md", ("Start.\n\n" + "".join(tokens)).encode)
    [document] = markdown.read(file, ReadOptions()).documents
    blocks = [block for section in document.sections for block in section.blocks]
    assert blocks[0].text == "Start."
    assert all(block.text.strip() and (block.kind == "code" or "\n" not in block.text) for block in blocks)
