"""COIL (Gao et al. 2021): a question token matches only the same token, as well as its context does."""

from torch import Tensor

from qa_core.methods.late.base import LateInteraction
from qa_core.methods.layers import NEVER, cosines, mean_pool


class Coil(LateInteraction):
    WIDTH = 32

    def compare(self, question: Tensor, question_ids: Tensor, passage: Tensor, passage_ids: Tensor) -> Tensor:
        same = question_ids[:, :, None] == passage_ids[:, None]
        best = cosines(self.projection(question), self.projection(passage)).masked_fill(~same, NEVER).max(-1).values
        # This encoder pools by the mean, which so stands in for the paper's first token.
        asked, said = mean_pool(question, question_ids >= 0), mean_pool(passage, passage_ids >= 0)
        whole = cosines(asked[:, None], said[:, None])[:, 0, 0]
        return whole + self.over_question(best * (best > NEVER), question_ids)
