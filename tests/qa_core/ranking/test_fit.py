import numpy as np
import pytest

from qa_core.ranking.fit import Race, fit_weights
from qa_core.ranking.hit import Hit
from qa_core.ranking.scoring import calibrate, rank
from qa_core.search.query import Target


def test_the_fit_finds_the_telling_feature_and_calibrates():
    chance, races = np.random.default_rng(0), []
    for _ in range(600):
        signal, noise = chance.normal(size=(2, 4))
        features = [{"signal": a, "noise": b, "bias": 1.0} for a, b in zip(signal, noise, strict=True)]
        right = np.argmax(2 * signal + chance.gumbel(size=4))
        races.append(
            Race(
                [Hit(Target("passage", at), features[at]) for at in range(4)],
                [at == right for at in range(4)],
            )
        )
    weights = fit_weights(races[:400], {}, pull=1.0)
    assert weights["retrieved"]["passage"]["signal"] == pytest.approx(2, abs=0.4)
    assert weights["retrieved"]["passage"].get("noise", 0) == pytest.approx(0, abs=0.2)

    outcomes = []
    for race in races[400:]:
        ranked = rank(weights, "retrieved", race.hits)
        calibrate(weights, ranked)
        outcomes.append((ranked[0].confidence, race.right[ranked[0].target.id]))
    claimed, achieved = np.mean(outcomes, axis=0)
    assert claimed == pytest.approx(achieved, abs=0.07)
