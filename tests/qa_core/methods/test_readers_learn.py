"""The real training and serving of each reader, on texts whose answers any reader can learn to find."""

import random
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from transformers import AutoTokenizer, BertConfig, BertForQuestionAnswering

from qa_core import Settings
from qa_core.learning.recipe import Recipe
from qa_core.methods.catalogue import METHODS
from qa_core.methods.rcm import training
from qa_core.methods.rcm.chunks import Chunks
from qa_core.methods.reading_data import ReadingExample, token_span
from qa_core.progress import silent

NAMES = ["anna", "peter", "maria", "john", "laura", "david", "emma", "james"]
FILLER = ["tree", "river", "stone", "cloud", "road"]


@pytest.fixture(scope="module")
def tiny_reader(tmp_path_factory):
    torch.manual_seed(0)
    folder, sizes = tmp_path_factory.mktemp("reader"), {"hidden_size": 32, "intermediate_size": 32}
    BertForQuestionAnswering(BertConfig(num_hidden_layers=2, num_attention_heads=1, **sizes)).save_pretrained(folder)
    AutoTokenizer.from_pretrained(Settings().model_names()["encoder"]).save_pretrained(folder)
    tokenizer = training.load_tokenizer(str(folder))
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def f1(reader, examples):
    return np.mean([e.f1(reader.score(e.questions[-1], e.questions, e.text).best_span()) for e in examples])


def test_drqa_learns_to_find_what_follows_the_word_that_was_asked_about(tiny_reader):
    chance = random.Random(0)

    def example():
        facts = [(name, str(chance.randrange(10, 99))) for name in chance.sample(NAMES, 4)]
        text, (name, _) = " ".join(f"{name} is {age} ." for name, age in facts), chance.choice(facts)
        start = text.index(name) + len(f"{name} is ")
        return ReadingExample(text, (f"how old {name}",), (start, start + 2))

    models = {"encoder": Settings().model_names()["encoder"]}
    material = SimpleNamespace(reading=[example() for _ in range(100)], models=models, recipe=Recipe(), progress=silent)
    reader = METHODS["drqa-reader"].load({"encoder": tiny_reader}, 1, METHODS["drqa-reader"].train(material))
    assert f1(reader, [example() for _ in range(30)]) > 0.9


def test_rcm_learns_the_answer_its_chunk_and_the_strides_that_reach_it(tiny_reader, monkeypatch):
    chance = random.Random(0)

    def example():
        before = " ".join(chance.choices(FILLER, k=chance.randrange(400, 500)))
        return ReadingExample(f"{before} anna {'road ' * 60}", ("Hello?", "Who?"), (len(before) + 1, len(before) + 5))

    for rate in ("READER_RATE", "RECURRENCE_RATE", "HEAD_RATE"):
        monkeypatch.setattr(training, rate, 0.01)
    tutor, unseen = training.Tutor(str(tiny_reader), [example() for _ in range(60)], 1.0, silent, 1), example()
    for name in ("rcm-gated", "rcm-lstm"):
        reader = METHODS[name].load({"reader": tiny_reader}, 1, tutor.learn_chunking(METHODS[name]))
        chunks = Chunks(tutor.tokenizer, unseen.questions, unseen.text)
        visits, answer = reader.visits(chunks), token_span(chunks.offsets, unseen.span)
        assert chunks.place(max(visits, key=lambda visit: visit.belief).start, answer)
        assert f1(reader, [example() for _ in range(10)]) > 0.75
