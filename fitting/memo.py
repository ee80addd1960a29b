"""Remembers what the models returned, so that another pass over the same questions is quick."""

import pickle
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from unittest.mock import patch

import numpy as np

from qa_core.runtime.session import Session


@contextmanager
def remembered(file: Path) -> Iterator[None]:
    """Only for one set of models: they are told apart by their inputs alone."""
    known = pickle.loads(file.read_bytes()) if file.exists() else {}
    count, run = len(known), Session.run

    def run_once(session: Session, inputs: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        key = blake2b(b"".join(values.tobytes() for values in inputs.values()), digest_size=16).digest()
        if key not in known:
            outputs = run(session, inputs)
            if len(inputs) > 1:
                known[key] = outputs
            elif inputs["ids"].size <= 48:
                known[key] = [outputs[0], outputs[1].astype(np.float16)]
            return outputs
        return known[key]

    with patch.object(Session, "run", run_once):
        yield
    if len(known) > count:
        file.write_bytes(pickle.dumps(known))
