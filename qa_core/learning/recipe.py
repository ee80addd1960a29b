from dataclasses import dataclass
from typing import Literal

Negatives = Literal["dynamic", "static", "random"]
LossName = Literal["cross-entropy", "hinge"]


@dataclass(frozen=True)
class Recipe:
    negatives: Negatives = "dynamic"
    loss: LossName = "cross-entropy"
    effort: float = 1.0  # scales the limits on each model's training steps
