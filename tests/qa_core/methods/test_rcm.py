import math

import pytest
import torch
from torch import nn

from qa_core import Settings
from qa_core.methods.rcm.chunks import LENGTH, Chunks
from qa_core.methods.rcm.heads import ChunkHeads, GatedRecurrence, Step, losses, returns
from qa_core.runtime.export import load_tokenizer


def step(holds, span_chance, belief, stride_chance):
    values = (-math.log(span_chance), math.log(belief / (1 - belief)), math.log(stride_chance))
    return Step(holds, *(torch.tensor(value, requires_grad=True) for value in values))


EPISODE = [step(False, 1, 0.2, 0.5), step(True, 0.5, 0.6, 0.25), step(True, 0.1, 0.9, 0.1)]


def test_a_chunk_returns_its_reward_as_far_as_it_is_believed_and_otherwise_the_next_ones():
    assert returns(EPISODE) == pytest.approx([0.8 * 0.34, 0.6 * 0.5 + 0.4 * 0.1, 0.1])


def test_the_three_losses():
    answer, scorer, policy = losses(EPISODE)
    assert answer.item() == pytest.approx(-math.log(0.5 * 0.1))
    assert scorer.item() == pytest.approx(-math.log(0.8 * 0.6 * 0.9))
    assert policy.item() == pytest.approx(-math.log(0.5) * 0.34 - math.log(0.25) * 0.1)
    policy.backward()
    assert EPISODE[1].span_loss.grad is EPISODE[1].chunk_logit.grad is None  # no gradient through the return


@torch.no_grad()
def test_gated_recurrence_starts_as_the_chunk_and_then_blends():
    gated = GatedRecurrence(1)
    gated.gates.weight[:], gated.gates.bias[:] = 0, torch.tensor([math.log(3), 0])
    first = gated(torch.tensor([[8.0]]), (torch.zeros(1, 1), torch.zeros(1, 1)))
    assert (first[0].item(), gated(torch.tensor([[4.0]]), first)[0].item()) == (8, pytest.approx(0.75 * 4 + 0.25 * 8))


@torch.no_grad()
def test_lstm_recurrence_carries_its_cell_from_chunk_to_chunk():
    heads, memory = ChunkHeads(nn.Linear(1, 2), "lstm"), torch.zeros(1, 2, 1)
    for weights in heads.recurrence.parameters():
        weights[:] = 0
    heads.recurrence.weight_ih[2] = 99  # so each gate is a half, and the input 1
    for cell in (0.5, 0.75):
        memory = heads(torch.ones(1, 3, 1), memory)[-1]
        assert memory.flatten().tolist() == pytest.approx([math.tanh(cell) / 2, cell])


def test_a_question_too_long_for_a_chunk_keeps_its_own_end_and_no_history():
    tokenizer = load_tokenizer(Settings().model_names()["reader"])
    chunks = Chunks(tokenizer, ["Earlier?", "So" + " very" * 100 + " long?"], "Text")
    assert tokenizer.decode(chunks.inputs(0)["ids"][0].tolist()).endswith("very long?Text")


def test_a_chunk_has_the_newest_questions_and_stays_within_the_text():
    tokenizer = load_tokenizer(Settings().model_names()["reader"])
    chunks = Chunks(tokenizer, ["Forgotten?", *["Who is she?"] * 30, "And then?"], "Begin" + " word" * 300 + " end")
    first, last = (chunks.inputs(start)["ids"][0].tolist() for start in (0, chunks.moved(128, 128)))
    assert len(first) == len(last) == LENGTH
    assert tokenizer.decode(first).startswith("And then? Who is she? Who")
    assert tokenizer.decode(first[chunks.lead :]).startswith("Begin word")
    assert "Forgotten" not in tokenizer.decode(first)
    assert tokenizer.decode(last).endswith("word end")
    assert chunks.moved(0, -16) == 0
    assert chunks.open_strides([0, 32, 16]) == [False, False, True, True, True]
    assert tokenizer.decode([last[chunks.place(chunks.last, (301, 301))[0]]]) == " end"
    assert chunks.place(0, (chunks.size - 1, chunks.size)) is None
