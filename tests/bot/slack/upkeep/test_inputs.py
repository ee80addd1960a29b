from hypothesis import given, settings
from hypothesis import strategies as st

from bot.slack.upkeep import inputs

PIECES = st.tuples(st.sampled_from(["word", "語", "🚲", " ", "\n", "\n\n", "\n    ", "a b"]), st.integers(1, 1500))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(PIECES, max_size=5))
def test_a_long_text_fits_its_inputs_and_comes_back_whole(pieces):
    text = "".join(piece * times for piece, times in pieces).strip()
    parts = {block["block_id"]: block["element"].get("initial_value", "") for block in inputs.long_text("a", "A", text)}
    assert all(len(part.encode("utf-16-le")) <= 2 * 3000 and len(name) <= 255 for name, part in parts.items())
    assert inputs.Form({name: {name: {"value": part}} for name, part in parts.items()}).text("a") == text
