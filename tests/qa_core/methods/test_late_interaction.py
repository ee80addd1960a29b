from functools import partial

import numpy as np
import pytest
import torch

from qa_core.learning.trainer import contest_loss, optimise
from qa_core.methods.catalogue import METHODS
from qa_core.methods.late.training import PADDING
from qa_core.progress import silent

WIDTH = 130


def pair(question, question_ids, passage, passage_ids):
    def vectors(rows):
        return np.pad(np.array(rows, np.float32), ((0, 0), (0, WIDTH - len(rows[0]))))[None]

    ids = {"question_ids": np.array([question_ids]), "passage_ids": np.array([passage_ids])}
    return {"question": vectors(question), "passage": vectors(passage)} | ids


def compared(name, inputs):
    model = METHODS[name].build(torch.diag(torch.arange(WIDTH, 0, -1.0)))
    return model.compare(**{key: torch.from_numpy(values) for key, values in inputs.items()}).item()


EXAMPLE = pair([[1, 0], [0, 1]], [7, 8], [[0.6, 0.8], [1, 0], [0, 1]], [7, 9, -1])


def test_maxsim_gives_each_question_token_its_best_match_but_never_padding():
    assert compared("colbert", EXAMPLE) == pytest.approx((1 + 0.8) / 2)


def test_coil_matches_only_the_same_token_and_adds_the_whole_texts_cosine():
    whole = (0.5 * 0.8 + 0.5 * 0.4) / (0.5**0.5 * 0.8**0.5)
    assert compared("coil", EXAMPLE) == pytest.approx(whole + (0.6 + 0) / 2)


@pytest.mark.parametrize("name", ["colbert", "coil"])
def test_it_learns_to_ignore_loud_noise(name):
    chance = np.random.default_rng(0)

    def noisy(meaning):
        return [np.concatenate([meaning, 3 * chance.normal(size=4), np.zeros(WIDTH - 12)])]

    def contests(count):
        meanings = chance.normal(size=(count, 3, 8))
        return [[pair(noisy(each[0]), [1], noisy(said), [1]) for said in each] for each in meanings]

    unseen = contests(60)
    model = METHODS[name].build(torch.tensor(np.concatenate([each["passage"][0] for one in unseen for each in one])))
    loss = partial(contest_loss, model, PADDING, "cross-entropy")
    before = loss(unseen).item()
    optimise(model, {model: 0.05}, iter(lambda: contests(8), None), loss, 60, silent, "")
    assert loss(unseen).item() < before * 0.7
