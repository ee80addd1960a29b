import json
import math
from dataclasses import replace

import pytest

from qa_core import pipeline
from qa_core.ranking.weights import load_weights
from qa_core.runtime.models import Models, Trained


@pytest.mark.parametrize(
    ("confidence", "fitted_here", "settled"),
    [(0.9, False, True), (0.8, False, False), (0.8, True, True), (0.6, True, False)],
)
def test_only_confidence_fitted_on_the_teams_questions_is_trusted_down_to_the_line(
    company, tmp_path, confidence, fitted_here, settled
):
    weights = load_weights()
    always = {"bias": math.log(confidence / (1 - confidence))}
    weights["retrieved_confidence"] = dict.fromkeys(weights["retrieved_confidence"], always)
    (file := tmp_path / "weights.json").write_text(json.dumps(weights))
    models = Models(
        company.settings.model_copy(update={"weights": file}), Trained(weights=weights) if fitted_here else None
    )
    snapshot = replace(company.live.current(), models=models)

    reply = pipeline.answer("How do I reset my password?", [], snapshot, snapshot.open_collections)

    assert ("rerank" not in [stage.name for stage in reply.explanation.stages]) is settled
