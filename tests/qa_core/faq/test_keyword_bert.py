import numpy as np
import pytest
import torch

from qa_core import Settings
from qa_core.content import FaqEntry
from qa_core.faq.keyword_bert import KeywordBert, keyword_mask
from qa_core.faq.keywords import Keywords
from qa_core.faq.matcher import Shortlisted, matcher_inputs
from qa_core.runtime.export import PROBES, load_reranker, load_tokenizer
from qa_core.runtime.models import Models


def word(wanted):
    return lambda text: [(text.index(wanted), text.index(wanted) + len(wanted))] if wanted in text else []


@pytest.fixture(scope="module")
def pretrained():
    name = Settings().model_names()["matcher"]
    return load_reranker(name).eval(), load_tokenizer(name)


def test_each_text_attends_to_the_others_keywords_in_both_directions():
    sides, keywords = torch.tensor([[0, 1, 1, 0, 2, 2, 0]]), torch.tensor([[0, 0, 1, 0, 1, 0, 0]])
    assert keyword_mask(sides, keywords)[0].nonzero().tolist() == [[1, 4], [2, 4], [4, 2], [5, 2]]


def test_a_text_with_no_keywords_is_attended_to_whole():
    mask = keyword_mask(torch.tensor([[1, 1, 2, 2, -1]]), torch.tensor([[1, 0, 0, 0, 0]]))
    assert mask[0].nonzero().tolist() == [[0, 2], [0, 3], [1, 2], [1, 3], [2, 0], [3, 0]]


@torch.no_grad()
def test_untrained_it_scores_as_the_reranker_and_keywords_count_once_the_fusion_does(pretrained):
    reranker, tokenizer = pretrained
    model = KeywordBert(reranker).eval()
    one, other = (
        {name: torch.from_numpy(values) for name, values in matcher_inputs(tokenizer, *PROBES[0], word(text)).items()}
        for text in ("password", "eset")
    )
    assert tokenizer.decode(one["ids"][one["keywords"] == 1].tolist()) == "password password"
    expected = reranker(input_ids=one["ids"], token_type_ids=one["types"]).logits.item()
    assert model(**one)[0].item() == pytest.approx(expected, abs=1e-3)
    model.fusion.weight.normal_(generator=torch.Generator().manual_seed(0))
    assert model(**one)[0].item() != pytest.approx(model(**other)[0].item(), abs=1e-2)


@torch.no_grad()
def test_the_int8_models_follow_the_original_whatever_their_batch(pretrained):
    reranker, tokenizer = pretrained
    models, question, texts = Models(Settings()), PROBES[0][0], [text for _, text in PROBES[:3]]
    pairs = [tokenizer.encode(question, text) for text in texts]
    expected = [
        reranker(torch.tensor([pair.ids]), token_type_ids=torch.tensor([pair.type_ids])).logits.item() for pair in pairs
    ]
    together = models.reranker.score(question, texts)
    np.testing.assert_allclose(together, expected, atol=1.0)
    entries = [Shortlisted([""], FaqEntry("", (), text)) for text in texts]
    np.testing.assert_allclose(models.matcher.score(question, entries, Keywords([], [])), expected, atol=1.0)
    assert together.tolist() == [models.reranker.score(question, [text])[0] for text in texts]
