"""ColBERT's MaxSim (Khattab and Zaharia 2020): each question token takes its best match in the passage."""

from torch import Tensor

from qa_core.methods.late.base import LateInteraction
from qa_core.methods.layers import cosines, max_pool


class MaxSim(LateInteraction):
    WIDTH = 128

    def compare(self, question: Tensor, question_ids: Tensor, passage: Tensor, passage_ids: Tensor) -> Tensor:
        similarity = cosines(self.projection(passage), self.projection(question))
        return self.over_question(max_pool(similarity, passage_ids >= 0), question_ids)
