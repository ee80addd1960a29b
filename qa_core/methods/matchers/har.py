"""HAR (Zhu et al. 2019): each sentence attends to the question; words are pooled to sentences, and those to one."""

import torch
from torch import Tensor, nn

from qa_core.methods.layers import AttentionPool, BiLstm, Trilinear, attended, dense
from qa_core.methods.matchers.base import WIDTH, WordMatcher, Words

SENTENCES, SENTENCE_TOKENS = 5, 16


def by_sentence(text: Words) -> tuple[Tensor, Tensor]:
    """The vectors and their mask, with a row of the batch for each sentence of each text."""
    numbers, places = (torch.arange(count, device=text.ids.device) for count in (SENTENCES, SENTENCE_TOKENS))
    lengths = ((text.sentences[:, None] == numbers[:, None]) & text.mask[:, None]).long().sum(-1, keepdim=True)
    mask = places < lengths
    tokens = ((lengths.cumsum(1) - lengths + places) * mask).flatten(1)
    vectors = text.vectors.gather(1, tokens[..., None].expand(-1, -1, text.vectors.shape[-1]))
    return vectors.reshape(-1, SENTENCE_TOKENS, text.vectors.shape[-1]), mask.flatten(0, 1)


class Har(WordMatcher):
    def __init__(self, table: Tensor) -> None:
        super().__init__(table)
        self.encoder, self.norm, self.affinity = BiLstm(self.word_width, WIDTH), nn.LayerNorm(WIDTH), Trilinear(WIDTH)
        self.pool_question = AttentionPool(WIDTH)
        self.pool_words, self.pool_sentences = AttentionPool(4 * WIDTH), AttentionPool(4 * WIDTH)
        self.project = dense(4 * WIDTH, WIDTH)
        self.predict = nn.Sequential(dense(WIDTH, WIDTH), nn.Linear(WIDTH, 1))

    def match(self, question: Words, entry: Words) -> Tensor:
        asked = self.norm(self.encoder(question.vectors, question.mask))
        vectors, mask = by_sentence(entry)
        tokens = self.norm(self.encoder(vectors, mask))
        each_asked, each_mask = (_for_each_sentence(values) for values in (asked, question.mask))

        affinity = self.affinity(tokens, each_asked)
        to_question = attended(affinity, each_asked, each_mask)
        and_back = attended(affinity, attended(affinity.transpose(1, 2), tokens, mask), each_mask)
        tokens = torch.cat([tokens, to_question, tokens * to_question, tokens * and_back], -1)

        sentences = self.pool_words(tokens, mask).reshape(-1, SENTENCES, 4 * WIDTH)
        document = self.pool_sentences(sentences, mask[:, 0].reshape(-1, SENTENCES))
        return self.predict(self.project(document) * self.pool_question(asked, question.mask))


def _for_each_sentence(values: Tensor) -> Tensor:
    return torch.stack([values] * SENTENCES, 1).flatten(0, 1)
