"""Downloads and exports models: `python -m qa_core.runtime.export FOLDER ROLE=NAME...`, run by `cache.py`."""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer
from transformers import AutoModelForQuestionAnswering, AutoModelForSequenceClassification, AutoTokenizer

from qa_core.errors import ThreadQAError
from qa_core.faq.keyword_bert import KeywordBert
from qa_core.faq.matcher import matcher_inputs
from qa_core.runtime.graphs import EncoderGraph, ReaderGraph, RerankerGraph
from qa_core.runtime.quantize import export_int8
from qa_core.runtime.session import pair_inputs

_QUESTIONS = ("How do I reset my password?", "who approves travel", "When is payday if the 25th is a Sunday?")
_TEXTS = (
    "Open the account page, choose Reset password and follow the link that arrives by email.",
    "Your manager approves travel.",
    "Salaries are paid on the 25th of each month. When that falls on a weekend, they are paid on the Friday before.",
)
PROBES = [(question, text) for question in _QUESTIONS for text in _TEXTS]


def load_encoder(name: str) -> Any:
    return SentenceTransformer(name, device="cpu", model_kwargs={"dtype": "float32"})


def load_reranker(name: str) -> Any:
    return AutoModelForSequenceClassification.from_pretrained(name, attn_implementation="eager", dtype="float32")


def load_reader(name: str) -> Any:
    return AutoModelForQuestionAnswering.from_pretrained(name, attn_implementation="eager", dtype="float32")


def load_tokenizer(name: str) -> Tokenizer:
    tokenizer = AutoTokenizer.from_pretrained(name).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def export_encoder(model: Any, tokenizer: Tokenizer) -> bytes:
    return export_int8(EncoderGraph(model), [{"ids": np.array([tokenizer.encode(text).ids])} for text in _TEXTS])


def export_matcher(model: KeywordBert, tokenizer: Tokenizer) -> bytes:
    examples = [matcher_inputs(tokenizer, *pair, lambda text: [(0, len(text) // 2)]) for pair in PROBES]
    return export_int8(model, examples)


def export(role: str, name: str, folder: Path) -> None:
    if not Path(name).is_dir():
        hf_hub_download(name, "config.json")  # with no hub, this gives up once; the loaders would for each file
    tokenizer = load_tokenizer(name)
    pairs = [pair_inputs(tokenizer.encode(*pair)) for pair in PROBES]
    folder.mkdir()
    if role == "encoder":
        encoder = load_encoder(name)
        (folder / "prompts.json").write_text(json.dumps(encoder.prompts))
        model = export_encoder(encoder, tokenizer)
    elif role == "reranker":
        model = export_int8(RerankerGraph(load_reranker(name)), pairs)
    elif role == "matcher":
        model = export_matcher(KeywordBert(load_reranker(name)), tokenizer)
    else:
        model = export_int8(ReaderGraph(load_reader(name)), pairs)
    (folder / "model.onnx").write_bytes(model)
    tokenizer.save(str(folder / "tokenizer.json"))


def main(folder: str, *jobs: str) -> None:
    for role, name in (job.split("=", 1) for job in jobs):
        setting = f"THREADQA_{'RERANKER' if role == 'matcher' else role.upper()}"
        try:
            export(role, name, Path(folder, role))
        except ThreadQAError as error:
            sys.exit(str(error))
        except Exception as error:
            cause = " ".join(str(error).split())[:200]
            sys.exit(
                f"Check the name and that the model hub can be reached, or set {setting} to a folder "
                f"that holds the model. ({type(error).__name__}: {cause})"
            )
        print(f"exported {role}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
