"""Running an exported model. Texts run one at a time: there is no padding, and no score depends on a batch."""

import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np
import onnxruntime
from tokenizers import Encoding, Tokenizer

Item = TypeVar("Item")
Result = TypeVar("Result")

QUESTION_TOKENS = 64


class Session:
    def __init__(self, model: Path | bytes, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 3
        options.enable_mem_pattern = False  # planned per input shape, and every text has its own
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # The fused kernel is slower than the two that it replaces, by a tenth of a small model's whole time.
        self._session = onnxruntime.InferenceSession(
            model, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )

    def run(self, inputs: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        return self._session.run(None, inputs)


def usable_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 4)


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item], threads: int) -> list[Result]:
    """A text to each core, which is faster than every core on each text in turn."""
    return list(map(work, items) if threads == 1 or len(items) < 2 else _pool(threads).map(work, items))


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, "model")


def encode_pair(tokenizer: Tokenizer, question: str, text: str, limit: int) -> Encoding:
    """A long question keeps its end, where people ask; a long text keeps its start."""
    first, second = (tokenizer.encode(part, add_special_tokens=False) for part in (question, text))
    first.truncate(QUESTION_TOKENS, direction="left")
    second.truncate(limit - len(first) - tokenizer.num_special_tokens_to_add(is_pair=True))
    return tokenizer.post_process(first, second)


def pair_inputs(pair: Encoding) -> dict[str, np.ndarray]:
    return {"ids": np.array([pair.ids]), "types": np.array([pair.type_ids])}
