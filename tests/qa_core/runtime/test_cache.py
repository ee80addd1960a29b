import os
import socket
import subprocess
import sys

import pytest

from qa_core import ThreadQAError
from qa_core.progress import silent
from qa_core.runtime.cache import exported_models, model_identity

ANSWER = """
import sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and sys.exit("network used"))
from qa_core import KnowledgeBase
reply = KnowledgeBase().ask("What is the monthly limit on a company credit card?")
print(reply.candidates[0].span, sorted({"torch", "transformers", "huggingface_hub", "alembic"} & set(sys.modules)))
"""


def test_with_the_models_cached_it_answers_without_torch_or_the_network(company):
    environment = os.environ | {"THREADQA_HOME": str(company.settings.home)}
    done = subprocess.run([sys.executable, "-c", ANSWER], env=environment, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("$4,000 []\n", "")


def test_an_unreachable_hub_is_one_clear_message_and_leaves_no_half_model(tmp_path, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        with pytest.raises(ThreadQAError, match=r"model hub can be reached.*THREADQA_READER") as raised:
            exported_models({"reader": "deepset/tinyroberta-squad2"}, tmp_path / "cache", silent)
    assert "\n" not in str(raised.value)
    assert not [path for path in (tmp_path / "cache").glob("*/*") if path.is_dir()]


def test_a_folder_whose_weights_change_is_another_model(tmp_path):
    (tmp_path / "model.safetensors").write_bytes(b"one")
    before = model_identity(str(tmp_path))
    (tmp_path / "model.safetensors").write_bytes(b"other")
    assert model_identity(str(tmp_path)) != before


def test_an_export_that_strays_from_its_original_is_refused():
    import numpy as np
    import torch

    from qa_core.runtime.quantize import export_int8

    class Outlier(torch.nn.Module):
        """One huge activation leaves int8 no range for the others."""

        def __init__(self):
            super().__init__()
            torch.manual_seed(0)
            self.table, self.layer = torch.nn.Embedding(20, 8), torch.nn.Linear(8, 8)
            self.table.weight.data[:, 0], self.layer.weight.data[:, 0] = 1e6, 0

        def forward(self, ids):
            return (self.layer(self.table(ids)),)

    with pytest.raises(ThreadQAError, match="strays"):
        export_int8(Outlier(), [{"ids": np.arange(20)[None]}])
