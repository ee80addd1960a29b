import torch
from torch import Tensor, nn

from qa_core.methods.layers import mean_pool, principal_axes


class LateInteraction(nn.Module):
    """Compares a question's token vectors with a passage's, through a projection that starts as their main axes."""

    WIDTH: int

    def __init__(self, sample: Tensor) -> None:
        super().__init__()
        self.projection = nn.Linear(sample.shape[1], self.WIDTH, bias=False)
        self.projection.weight.data.copy_(principal_axes(sample, self.WIDTH))
        self.scale = nn.Parameter(torch.tensor(15.0))

    def forward(self, question: Tensor, question_ids: Tensor, passage: Tensor, passage_ids: Tensor) -> tuple[Tensor]:
        """A logit. Padding has the id -1."""
        return (self.scale * self.compare(question, question_ids, passage, passage_ids),)

    def compare(self, question: Tensor, question_ids: Tensor, passage: Tensor, passage_ids: Tensor) -> Tensor:
        raise NotImplementedError

    @staticmethod
    def over_question(best: Tensor, question_ids: Tensor) -> Tensor:
        """The papers' sum, divided by the question's length, which changes no order."""
        return mean_pool(best[..., None], question_ids >= 0)[:, 0]
