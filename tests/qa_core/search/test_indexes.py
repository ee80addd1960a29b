import numpy as np
import pytest

from qa_core.runtime.encoder import unit
from qa_core.search import vectors
from qa_core.search.ridge import neighbour_weights
from qa_core.search.terms import K1, B, TermIndex


def test_bm25_equals_a_plain_implementation():
    chance = np.random.default_rng(0)
    texts = [chance.integers(1, 30, chance.integers(1, 40)).astype(np.uint32) for _ in range(50)]
    terms, weights = np.array([3, 17, 99], np.uint32), np.array([0.5, 0.3, 0.2])
    average = np.mean([len(text) for text in texts])
    expected = [
        sum(
            weight * list(text).count(term) / (list(text).count(term) + K1 * (1 - B + B * len(text) / average))
            for term, weight in zip(terms, weights, strict=True)
        )
        for text in texts
    ]
    index = TermIndex(texts)
    np.testing.assert_allclose(index.scores(terms, weights), expected, rtol=1e-5)
    assert index.texts_with(terms).tolist() == [sum(term in text for text in texts) for term in terms]


@pytest.mark.parametrize("exact_limit", [10_000, 10])
def test_vector_search_finds_the_nearest_among_those_allowed(monkeypatch, exact_limit):
    monkeypatch.setattr(vectors, "EXACT_LIMIT", exact_limit)
    points = unit(np.random.default_rng(0).normal(size=(500, 32)))
    allowed = np.arange(500) % 7 == 3
    exact = [row for row in np.argsort(-points @ points[0]) if allowed[row]]
    found = vectors.VectorIndex(points).search(points[0], 10, allowed)
    assert allowed[found].all()
    assert len(set(found) & set(exact[:10])) >= (10 if exact_limit > 500 else 9)


def test_copies_of_a_phrasing_share_one_vote():
    near, far = unit(np.array([[1.0, 0.2], [1.0, -0.6]]))
    neighbours = np.array([near, *[far] * 20])
    weights = neighbour_weights(neighbours, neighbours @ np.array([1.0, 0.0]))
    assert weights[0] > weights[1:].sum()
