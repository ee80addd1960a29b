import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from qa_core.content import Block, Document, Link, Section
from qa_core.documents.passages import PASSAGE_CHARACTERS, SENTENCE_CHARACTERS, Passage, split_passages
from qa_core.documents.quotes import QUOTE_CHARACTERS, quote, with_context
from qa_core.documents.reader import Extract

PIECES = ["Word ", "word ", "end. ", "Next: ", "x" * 300, "long clause, " * 30, "\n", "休暇。"]
blocks = st.builds(
    Block,
    st.sampled_from(["paragraph", "item", "row", "code"]),
    st.lists(st.sampled_from(PIECES), max_size=25).map("".join),
)
seeded = settings(derandomize=True, max_examples=120, database=None, deadline=None)


def passages_of(*blocks, headings=()):
    return split_passages(Document("page", "Page", (Section(headings, blocks),)))


def best(passage, sentence):
    return np.eye(len(passage.sentences))[sentence]


@seeded
@given(st.lists(blocks, max_size=8))
def test_passages_keep_all_the_text_in_order_and_within_limits(blocks):
    passages = passages_of(*blocks)
    kept = iter("".join(passage.text for passage in passages))
    assert all(character in kept for block in blocks for character in "".join(block.text.split()))
    for passage in passages:
        assert len(passage.text) <= PASSAGE_CHARACTERS + 2 * SENTENCE_CHARACTERS
        assert all(0 < end - start <= SENTENCE_CHARACTERS for (start, end), _ in passage.sentences)
        assert (passage.terms() == 0).sum() == 2 + len(passage.sentences) > 2
        assert Passage.from_json(passage.to_json()) == passage


@seeded
@given(st.lists(blocks, max_size=5), st.integers(0, 99))
def test_a_quote_fits_and_holds_its_span_and_the_best_sentence(blocks, pick):
    passages = passages_of(*blocks)
    for before, passage, after in zip([None, *passages], passages, [*passages[1:], None], strict=False):
        chosen = pick % len(passage.sentences)
        span = passage.sentences[chosen][0]
        found = quote(passage, "what?", best(passage, chosen), Extract(span, 5.0, 1.0, best(passage, chosen)))
        found = with_context(found, passage, before, after, "")
        assert len(found.text) <= QUOTE_CHARACTERS
        assert found.text[slice(*found.span)].strip() == passage.text[slice(*span)].strip()


def test_a_passage_never_spans_two_sections():
    sections = tuple(Section((name,), (Block("paragraph", f"About {name}."),)) for name in ("Leave", "Travel"))
    passages = split_passages(Document("page", "Handbook", sections))
    assert [passage.search_text for passage in passages] == [
        "Handbook / Leave\nAbout Leave.",
        "Handbook / Travel\nAbout Travel.",
    ]


def test_every_part_of_a_long_list_and_its_quote_have_the_lead_in():
    items = [Block("item", f"• Item {number} of the things that you may claim back") for number in range(40)]
    passages = passages_of(Block("paragraph", "You may claim:"), *items)
    assert len(passages) > 2
    assert all(passage.text.startswith("You may claim:\n• Item") for passage in passages)
    text = quote(passages[-1], "what?", best(passages[-1], -1), None).text
    assert text.startswith("You may claim:\n")
    assert text.endswith(items[-1].text)


def test_a_link_stays_with_its_words():
    text = "Filler sentence here. " * 50 + "Use the portal."
    first, *_, last = passages_of(Block("paragraph", text, (Link("portal", "https://a.example"),)))
    assert not first.blocks[0].links
    assert last.blocks[0].links == (Link("portal", "https://a.example"),)


def test_a_short_introduction_goes_on_into_its_subsection_but_not_into_another_section():
    [intro] = passages_of(Block("paragraph", "Leave helps."), headings=("Leave",))
    [below] = passages_of(Block("paragraph", "You get 20 days."), headings=("Leave", "Amount"))
    [beside] = passages_of(Block("paragraph", "Fly economy."), headings=("Travel",))
    alone = quote(intro, "what?", best(intro, 0), None)
    assert with_context(alone, intro, beside, below, "").text == "Leave helps.\nAmount\nYou get 20 days."
    assert with_context(alone, intro, beside, beside, "").text == "Leave helps."
