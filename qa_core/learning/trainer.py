"""The training loop and its losses, for any torch model that scores candidates or spans."""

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
Inputs = Mapping[str, np.ndarray]  # of one text or pair, each 1 x tokens
Contest = Sequence[Inputs]  # the right pair first

WARM_UP = 0.1  # of the steps
HINGE_MARGIN, HINGE_RIVALS = 3.0, 16
LEVEL_SHARE = 0.3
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
    transformer.eval().requires_grad_(False)  # and no dropout: on a CPU it costs more than it gains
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
    """`rates` gives the peak learning rate of each part."""
    model.to(device())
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


def contest_loss(
    model: nn.Module,
    padding: Mapping[str, int],
    name: LossName,
    contests: Sequence[Contest],
    *,
    scale: float = 1.0,
    as_odds: bool = False,
) -> Tensor:
    """Each right pair must outscore its rivals. `as_odds` also sets the level of a new model's scores."""
    logits = scale * in_chunks(lambda chunk: model(**chunk)[0], [pair for each in contests for pair in each], padding)
    sizes = torch.tensor([len(contest) for contest in contests], device=logits.device)
    scores = nn.utils.rnn.pad_sequence(logits.split(sizes.tolist()), batch_first=True)
    places = torch.arange(scores.shape[1], device=logits.device).expand_as(scores)
    right, present = places == 0, places < sizes[:, None]
    loss = ranking_loss(name, scores, right, present & ~right)
    if as_odds:
        loss = loss + LEVEL_SHARE * nn.functional.binary_cross_entropy_with_logits(logits, right[present].float())
    return loss


def span_loss(starts: Tensor, ends: Tensor, answers: Sequence[tuple[int, int]]) -> Tensor:
    """For each text, minus the log chance of its answer's first and last token."""
    places = torch.tensor(answers, device=starts.device)
    return nn.functional.cross_entropy(torch.stack([starts, ends], -1), places, reduction="none").sum(1)


def padded(inputs: Sequence[Inputs], padding: Mapping[str, int]) -> dict[str, Tensor]:
    """One batch. `padding` names the inputs and fills them."""
    return {
        name: nn.utils.rnn.pad_sequence([torch.from_numpy(each[name][0]) for each in inputs], True, filler).to(device())
        for name, filler in padding.items()
    }


def in_chunks(
    run: Callable[[dict[str, Tensor]], Tensor], inputs: Sequence[Inputs], padding: Mapping[str, int]
) -> Tensor:
    """The output for each input, with little work spent on padding."""
    order = sorted(range(len(inputs)), key=lambda at: next(iter(inputs[at].values())).size)
    chunks = ([inputs[at] for at in order[start : start + CHUNK]] for start in range(0, len(order), CHUNK))
    return torch.cat([run(padded(chunk, padding)) for chunk in chunks])[np.argsort(order)]
