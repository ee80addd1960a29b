import numpy as np
import pytest
import torch

from qa_core.learning.trainer import HINGE_MARGIN, in_chunks, ranking_loss

SCORES = torch.tensor([[2.0, 1.0, -4.0, 9.0]])
RIGHT, WRONG = torch.tensor([[True, False, False, False]]), torch.tensor([[False, True, True, False]])


def test_the_losses_are_the_textbooks_and_ignore_unjudged_candidates():
    expected = torch.nn.functional.cross_entropy(SCORES[:, :3], torch.tensor([0]))
    assert ranking_loss("cross-entropy", SCORES, RIGHT, WRONG).item() == pytest.approx(expected.item())
    assert ranking_loss("hinge", SCORES, RIGHT, WRONG).item() == pytest.approx((HINGE_MARGIN - 1) / 2)


@pytest.mark.parametrize("loss", ["cross-entropy", "hinge"])
def test_a_question_with_no_rival_teaches_nothing(loss):
    assert ranking_loss(loss, SCORES, RIGHT, WRONG & False).item() == 0


def test_chunks_come_back_in_order():
    inputs = [{"ids": np.ones((1, length), np.int64)} for length in np.random.default_rng(0).integers(1, 30, 50)]
    sums = in_chunks(lambda chunk: chunk["ids"].sum(1), inputs, {"ids": 0})
    assert sums.tolist() == [each["ids"].size for each in inputs]
