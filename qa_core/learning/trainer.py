"""The training loop and its losses, for any torch model that scores candidates."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
import transformers
from huggingface_hub import try_to_load_from_cache
from torch import Tensor, nn

from qa_core.errors import ThreadQAError
from qa_core.learning.recipe import LossName
from qa_core.progress import Progress

Batch = TypeVar("Batch")
Loaded = TypeVar("Loaded")

WARM_UP = 0.1  # of the steps
HINGE_MARGIN, HINGE_RIVALS = 3.0, 16
CHUNK = 16  # texts of like length that are padded together


def device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def set_up(threads: int) -> None:
    """The libraries' advice to their own users would run through the progress bars."""
    torch.set_num_threads(threads)
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    logging.getLogger().addFilter(lambda record: record.module != "quantize")


def pretrained(load: Callable[[str], Loaded], name: str) -> Loaded:
    """From the copy that was downloaded for serving, if it is still there, so that training needs no network."""
    folder = Path(name).expanduser()
    cached = str(folder / "config.json") if folder.is_dir() else try_to_load_from_cache(name, "config.json")
    try:
        return load(str(Path(cached).parent) if isinstance(cached, str) else name)
    except OSError as error:
        raise ThreadQAError(
            f"Cannot load {name} to train it: {str(error).splitlines()[0]} Check that the model hub can be reached."
        ) from error


def freeze_below(transformer: nn.Module, trained_layers: int) -> None:
    """The embeddings and lower layers then cost a third as much, and keep what they know of the language."""
    transformer.requires_grad_(False)
    layers = max((part for part in transformer.modules() if isinstance(part, nn.ModuleList)), key=len)
    layers[-trained_layers:].requires_grad_(True)


def optimise(
    model: nn.Module,
    rates: Mapping[nn.Module, float],
    batches: Iterator[Batch],
    loss: Callable[[Batch], Tensor],
    steps: int,
    progress: Progress,
    task: str,
) -> None:
    """`rates` gives the peak learning rate of each part. Dropout stays off: on a CPU it costs more than it gains."""
    model.to(device()).eval()
    groups = [
        {"params": [weight for weight in part.parameters() if weight.requires_grad], "lr": rate}
        for part, rate in rates.items()
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=0, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (WARM_UP * steps + 1), (steps - step) / ((1 - WARM_UP) * steps))
    )
    for step in range(steps):
        progress(task, step, steps)
        loss(next(batches)).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    progress(task, steps, steps)
    model.cpu()


def ranking_loss(name: LossName, scores: Tensor, right: Tensor, wrong: Tensor) -> Tensor:
    """All are questions x candidates. Each right candidate is set against the wrong ones; the rest are ignored."""
    rivals = scores.masked_fill(~wrong, -1e4)
    if name == "hinge":
        hardest = rivals.topk(min(HINGE_RIVALS, rivals.shape[1])).values
        shortfalls = (HINGE_MARGIN - scores[:, :, None] + hardest[:, None, :]).relu()
        losses = shortfalls.sum(2) / wrong.sum(1, keepdim=True).clamp(1, HINGE_RIVALS)
    else:
        losses = nn.functional.softplus(rivals.logsumexp(1, keepdim=True) - scores)
    return ((losses * right).sum(1) / right.sum(1).clamp(min=1)).mean()


def in_chunks(
    run: Callable[[dict[str, Tensor]], Tensor], inputs: Sequence[Mapping[str, np.ndarray]], padding: Mapping[str, int]
) -> Tensor:
    """The output for each input, with little work spent on padding. `padding` names the inputs and fills them."""
    order = sorted(range(len(inputs)), key=lambda at: next(iter(inputs[at].values())).size)
    outputs = []
    for start in range(0, len(order), CHUNK):
        chunk = [inputs[at] for at in order[start : start + CHUNK]]
        padded = {
            name: nn.utils.rnn.pad_sequence([torch.from_numpy(each[name].ravel()) for each in chunk], True, filler)
            for name, filler in padding.items()
        }
        outputs.append(run({name: values.to(device()) for name, values in padded.items()}))
    return torch.cat(outputs)[np.argsort(order)]
