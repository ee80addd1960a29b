import math
from functools import partial

import numpy as np
import pytest
import torch

from qa_core.learning.trainer import contest_loss, optimise, padded
from qa_core.methods.catalogue import METHODS, alternatives
from qa_core.methods.matchers import anmm, har, hcan, mcan, re2
from qa_core.methods.matchers.base import WIDTH
from qa_core.methods.matchers.training import PADDING
from qa_core.methods.words import IDF_UNIT, KEYWORD, OTHER_WORD
from qa_core.progress import silent
from qa_core.runtime.quantize import export_int8
from qa_core.runtime.session import Session

WORDS, TOPICS = 60, 6


def rows(ids, sentences=0, idf=3, kinds=OTHER_WORD):
    return np.stack(np.broadcast_arrays(ids, kinds, sentences, np.multiply(idf, IDF_UNIT)), -1)[None].astype(np.int64)


def built(name, table=None):
    return METHODS[name].build(torch.randn(WORDS, 32) if table is None else table)


def words(model, *arguments, **options):
    return model.words(torch.from_numpy(rows(*arguments, **options)))


def contests(chance, count):
    """The right entry shares the question's topic word. The other words are noise."""

    def text(topic, length):
        return rows(chance.permutation([topic, *chance.integers(TOPICS, WORDS, length)]), np.arange(length + 1) // 3)

    made = []
    for _ in range(count):
        topics = chance.permutation(TOPICS)[:3]
        question = text(topics[0], chance.integers(0, 2))
        made.append([{"question": question, "entry": text(topic, chance.integers(1, 5))} for topic in topics])
    return made


@pytest.mark.parametrize("name", alternatives("matcher"))
def test_it_learns_and_serves_what_it_learned(name):
    model, chance = built(name), np.random.default_rng(0)
    unseen = contests(chance, 40)
    loss = partial(contest_loss, model, PADDING, "cross-entropy", as_odds=True)
    before = loss(unseen).item()
    optimise(model, {model: model.RATE}, iter(lambda: contests(chance, 5), None), loss, 120, silent, "")
    assert loss(unseen).item() < before * 0.6

    pairs = [pair for contest in unseen for pair in contest]
    session = Session(export_int8(model, pairs[:9], transformer=False), threads=1)
    served = np.array([session.run(pair)[0][0] for pair in pairs])
    assert (served.reshape(-1, 3).argmax(1) == 0).mean() > 0.8
    with torch.no_grad():
        alone = torch.cat([model(**padded([pair], PADDING))[0] for pair in pairs[:9]])
        torch.testing.assert_close(model(**padded(pairs[:9], PADDING))[0], alone, atol=1e-4, rtol=1e-4)


def test_re2_feeds_each_block_the_embeddings_and_the_earlier_blocks():
    embedding, first, second = (torch.tensor([[[value]]]) for value in (7.0, 1.0, 3.0))
    assert re2.augmented_residual(embedding, []).tolist() == [[[7]]]
    assert re2.augmented_residual(embedding, [first]).tolist() == [[[1, 7]]]
    assert re2.augmented_residual(embedding, [first, second])[0, 0].tolist() == pytest.approx([4 / 2**0.5, 7])


def test_hcan_weighs_each_terms_best_and_mean_share_by_idf():
    products = torch.tensor([[[math.log(3), 0.0], [0.0, 0.0]]])  # so the terms' shares are 3/4, 1/2 and 1/4, 1/2
    everything = torch.ones(1, 2, dtype=torch.bool)
    found = hcan.relevance(products, everything, everything, torch.tensor([[3.0, 1.0]]))
    assert found[0].tolist() == pytest.approx([(3 * 0.75 + 0.5) / 4, (3 * 0.625 + 0.375) / 4])


@pytest.mark.parametrize(("encoder", "reach"), [("deep", [2, 3, 4]), ("wide", [3, 4, 5]), ("contextual", range(8))])
def test_each_hcan_encoder_spreads_a_word_its_own_way(encoder, reach):
    model = built(f"hcan-{encoder}")
    one, other = (model.encode(words(model, [1, 2, 3, 4, fifth, 6, 7, 8]))[-1][0] for fifth in (5, 9))
    assert ((one - other).abs().amax(-1) > 1e-6).nonzero().flatten().tolist() == list(reach)


def test_har_reads_sentences_apart_so_their_order_is_nothing_to_it():
    model = built("har")
    vectors, mask = har.by_sentence(words(model, [1, 2, 3, 4, 5], [0, 0, 1, 1, 1]))
    assert mask.sum(1).tolist() == [2, 3, 0, 0, 0]
    assert vectors[1, :3].equal(model.table.weight[3:6])

    def score(ids, sentences):
        return model.match(words(model, [1, 9]), words(model, ids, sentences)).item()

    assert score([1, 2, 3, 4, 5], [0, 0, 1, 1, 1]) == pytest.approx(score([3, 4, 5, 1, 2], [0, 0, 0, 1, 1]), abs=1e-6)
    assert score([1, 2, 3, 4, 5], [0, 0, 1, 1, 1]) != pytest.approx(score([1, 2, 3, 4, 5], [0, 0, 0, 1, 1]), abs=1e-6)


@torch.no_grad()
def test_mix_weighs_each_similarity_by_idf_kind_and_position():
    model = built("mix")
    model.by_kind[KEYWORD, OTHER_WORD], model.by_position[0, 1] = 5, 7
    channels = model.channels(words(model, [4, 9], idf=6, kinds=KEYWORD), words(model, [8, 4, 2], idf=3))
    assert channels.shape == (1, 27, 2, 3)
    assert channels[0, :3, 0, 1].tolist() == pytest.approx([6 * 3 / 9, 5, 7])  # the same word: a cosine of 1
    assert channels[0, 14, 0, 1].abs() < 6  # but not the same bigram


@torch.no_grad()
def test_mcans_factorisation_machine_weighs_every_pair_of_inputs():
    machine = mcan.FactorisationMachine(3)
    machine.linear.weight[:], machine.linear.bias[:], machine.factors[:] = 1, 0, 0
    machine.factors[:, 0] = torch.tensor([1, 2, 3])
    assert machine(torch.tensor([1.0, 1, 2])).item() == pytest.approx(4 + (1 * 2) + (1 * 3) * 2 + (2 * 3) * 2)


@torch.no_grad()
@pytest.mark.parametrize("compression", ["sum", "dense", "fm"])
def test_mcan_casts_four_attentions_to_twelve_scalars(compression):
    model, own, other = built(f"mcan-{compression}"), torch.ones(1, 1, WIDTH), torch.full((1, 1, WIDTH), 3.0)
    mask = torch.ones(1, 1, dtype=torch.bool)
    cast = model.cast(own, other, mask, mask)[0, 0]
    # A word alone attends to itself, except in alignment, where it attends to the other text's word.
    views = [view for found in (own, own, other, own) for view in (torch.cat([found, own], -1), found, found - 1)]
    compressors = [compress for casts in model.casts for compress in casts]
    assert cast.tolist() == pytest.approx([each(view).item() for each, view in zip(compressors, views, strict=True)])
    assert compression != "sum" or (cast / WIDTH**0.5).tolist() == [2, 1, 0, 2, 1, 0, 4, 3, 2, 2, 1, 0]


@torch.no_grad()
def test_anmm_sums_cosines_by_value_and_gates_the_questions_words():
    table = torch.tensor([[1.0, 0], [0.6, 0.8], [0.6, -0.8], [0, 1]])
    model = built("anmm-1", table)
    found = anmm.binned(words(model, [0]), words(model, [1, 0, 2]))[0, 0]
    assert {at: round(found[at].item(), 3) for at in found.nonzero().flatten().tolist()} == {23: 1.2, 29: 1}

    model.strength.weight[:], model.strength.bias[:], model.gate.weight[:] = 0, 0, 0
    model.strength.weight[0, -1], model.gate.weight[0, 0] = math.log(9), math.log(3) * 2**0.5
    score = model.match(words(model, [0, 3]), words(model, [0]))
    assert ((score - model.shift) / model.scale).item() == pytest.approx(0.75 * 0.9 + 0.25 * 0.5)


@torch.no_grad()
def test_anmm_2_has_a_second_layer_over_the_bins():
    model = built("anmm-2")
    first, _, second = model.strength
    first.weight[:], first.bias[:], second.weight[:], second.bias[:] = 0, 0, 0, 0
    first.weight[:2, -1], second.weight[0, :2] = torch.tensor([math.log(3), 0]), torch.tensor([4.0, -6])
    score = model.match(words(model, [5]), words(model, [5]))
    assert ((score - model.shift) / model.scale).item() == pytest.approx(0.5)  # sigmoid(4 x 3/4 - 6 x 1/2)
