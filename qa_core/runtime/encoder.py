import json
from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path

import numpy as np
from tokenizers import Encoding, Tokenizer

from qa_core.runtime.session import Session
from qa_core.text import Span

TEXT_TOKENS = 256


def unit(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype(np.float32, copy=False)
    return vectors / np.maximum(np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None], 1e-9)


class Encoder:
    """Unit vectors for questions and passages. `name` changes whenever the vectors would."""

    def __init__(self, folder: Path, trained: bytes | None = None) -> None:
        self.name = folder.name + (f"+{blake2b(trained, digest_size=6).hexdigest()}" if trained else "")
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.enable_truncation(TEXT_TOKENS)
        self._prompts = json.loads((folder / "prompts.json").read_text())
        self._session = Session(trained or folder / "model.onnx", threads=1)
        # A thread's last question, and a section's heading, come again soon.
        self.question = lru_cache(maxsize=512)(self._question)

    def _question(self, text: str) -> np.ndarray:
        vector, _ = self._run(self.tokenizer.encode((self._prompts.get("query") or "") + text))
        return unit(vector)

    def passage(self, text: str, parts: Sequence[Span]) -> np.ndarray:
        """The text's vector, then one for each part. Parts are pooled from the same pass, so they cost nothing."""
        prompt = self._prompts.get("document") or ""
        encoding = self.tokenizer.encode(prompt + text)
        vector, tokens = self._run(encoding)
        starts = np.array([start - len(prompt) if end > start else -1 for start, end in encoding.offsets])
        pooled = [tokens[(starts >= start) & (starts < end)].sum(0) for start, end in parts]
        return unit(np.stack([vector, *(part if part.any() else vector for part in pooled)]))

    def tokens(self, text: str) -> np.ndarray:
        return self._run(self.tokenizer.encode(text))[1]

    def _run(self, encoding: Encoding) -> tuple[np.ndarray, np.ndarray]:
        vector, tokens = self._session.run({"ids": np.array([encoding.ids])})
        return vector[0], tokens[0]
