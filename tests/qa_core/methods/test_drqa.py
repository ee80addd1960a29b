import math
import random
from itertools import pairwise

import numpy as np
import pytest
import torch

from qa_core import KnowledgeBase, Settings
from qa_core.content import Block, Document, FaqEntry, Section
from qa_core.methods.catalogue import METHODS
from qa_core.methods.drqa.retriever import HashedTfIdf
from qa_core.methods.drqa.serving import FLAG, reader_inputs
from qa_core.runtime.models import Models
from qa_core.text import hashed, stems


def terms(text):
    return hashed(term for sentence in text.split(".") for term in (*stems(sentence), ""))


def test_the_retriever_scores_unigrams_and_bigrams_by_the_papers_weights():
    texts = ["red fox red", "fox red", "red. fox", "red the fox", *["other"] * 6]
    products, _ = HashedTfIdf(list(map(terms, texts))).products(terms("the red fox"))
    word, bigram = math.log(6.5 / 4.5), math.log(9.5 / 1.5)
    once = (math.log(2) * word) ** 2
    first = math.log(2) * math.log(3) * word**2 + once + (math.log(2) * bigram) ** 2
    assert products.tolist() == pytest.approx([first, *[2 * once] * 3, *[0] * 6], rel=1e-5)


def test_the_retriever_agrees_with_a_plain_count():
    chance, vocabulary = random.Random(0), [f"w{number}" for number in range(30)]
    texts = [chance.choices(vocabulary, k=chance.randrange(12)) for _ in range(40)]
    index = HashedTfIdf([hashed(text) for text in texts])
    counted = [[*text, *pairwise(text)] for text in texts]

    def weight(gram, grams):
        holding = sum(gram in other for other in counted)
        return math.log1p(grams.count(gram)) * max(0, math.log((40 - holding + 0.5) / (holding + 0.5)))

    for text, asked in zip(texts[:10], counted, strict=False):
        expected = [sum(weight(gram, asked) * weight(gram, grams) for gram in set(asked)) for grams in counted]
        np.testing.assert_allclose(index.products(hashed(text))[0], expected, rtol=1e-4)


def test_the_retriever_needs_no_training_and_learns_of_what_is_imported(settings, add_knowledge):
    with KnowledgeBase(settings.model_copy(update={"retriever": "drqa-tfidf"})) as kb:
        add_knowledge(kb, [FaqEntry("wifi", ("How do I join the wifi?",), "Pick Acme-Guest.")])
        assert kb.ask("how to join wifi").candidates[0].source == "wifi"
        pages = [
            Document(key, "", (Section((), (Block("paragraph", f"The {key} room is on floor {floor}."),)),))
            for floor, key in enumerate(("zorblat", "quillon", "mail", "server"))
        ]
        add_knowledge(kb, documents=pages)
        assert "floor 1" in kb.ask("Where is the quillon room?").candidates[0].text
        assert isinstance(kb.live.current().documents.index.retriever, HashedTfIdf)


def test_the_reader_flags_exact_lower_case_and_stem_matches():
    inputs, offsets = reader_inputs(Models(Settings()).encoder.tokenizer, "Who walks Paris?", "Paris who walked 7")
    assert offsets.tolist() == [[0, 5], [6, 9], [10, 16], [17, 18]]
    assert (inputs["features"][0, 1:] / FLAG).tolist() == [
        [1, 1, 1, 0.25, 1, 0],
        [0, 1, 1, 0.25, 0, 0],
        [0, 0, 1, 0.25, 0, 0],
        [0, 0, 0, 0.25, 0, 1],
    ]


@torch.no_grad()
def test_the_reader_aligns_each_word_with_the_question():
    model = METHODS["drqa-reader"].build(torch.eye(2))
    model.align[0].weight[:], model.align[0].bias[:] = torch.eye(2), 0
    asked, mask = torch.tensor([[[1.0, 0], [0, 1], [9, 9]]]), torch.tensor([[True, True, False]])
    assert model.aligned(torch.tensor([[[math.log(3), 0]]]), asked, mask)[0, 0].tolist() == pytest.approx([0.75, 0.25])
