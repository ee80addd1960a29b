"""The fitted linear models: model -> part -> feature -> weight. `fitting/` makes those that ship."""

import json
import math
from collections.abc import Mapping
from itertools import repeat
from operator import mul
from pathlib import Path

from qa_core.errors import ThreadQAError

Linear = dict[str, dict[str, float]]
Weights = dict[str, Linear]

DATA = Path(__file__).parents[1] / "data"


def load_weights(file: Path | None = None) -> Weights:
    try:
        return json.loads((file or DATA / "weights.json").read_bytes())
    except (OSError, ValueError) as error:
        raise ThreadQAError(f"Cannot read the weights: {error}. Correct or unset THREADQA_WEIGHTS.") from error


def dot(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    return sum(map(mul, map(weights.get, features, repeat(0.0)), features.values()))


def blended(model: Linear, blend: Mapping[str, float], features: Mapping[str, float]) -> float:
    return sum(share * dot(model[part], features) for part, share in blend.items() if share)


def sigmoid(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)
