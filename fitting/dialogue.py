"""Fits the follow-up gate and the choice of words to carry.

Data: CANARD (Elgohary et al. 2019, CC BY-SA 4.0), TREC CAsT 2020 and 2021 (MIT), and our model-written threads.
"""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from fitting.datasets import Dataset, json_lines
from qa_core.dialogue.history import Exchange
from qa_core.dialogue.resolver import message_features, word_features
from qa_core.ingest.reading import read_path
from qa_core.ranking.fit import fit_linear, logistic_loss
from qa_core.ranking.weights import Linear
from qa_core.runtime.encoder import Encoder
from qa_core.text import stems

DIALOGUES = 300  # from each public source
UNANSWERED = 0.35  # the share of turns whose answer is hidden, as when the bot had none
SWITCH_WEIGHT = 0.6  # of a made-up change of topic, beside a follow-up


@dataclass(frozen=True)
class Turn:
    question: str
    rewrite: str
    title: str = ""
    answer: str = ""


def public_dialogues(training: Path) -> Iterator[list[list[Turn]]]:
    rows = json_lines(training / "canard-questions.jsonl")
    yield [list(map(Turn, row["questions"], row["rewrites"])) for row in rows[:DIALOGUES]]

    answered = []
    for _, group in groupby(json_lines(training / "canard-with-answers.jsonl"), lambda row: row["dialogue"]):
        rows = list(group)
        title, answers = " / ".join(rows[0]["history"][:2]), [*rows[-1]["history"][3::2], ""]
        answered.append(
            [Turn(row["question"], row["rewrite"], title, text) for row, text in zip(rows, answers, strict=False)]
        )
    yield answered[:DIALOGUES]

    topics = [topic for file in sorted(training.glob("cast-*.json")) for topic in json.loads(file.read_bytes())]
    yield [
        [
            Turn(turn["raw_utterance"], turn["manual_rewritten_utterance"], "", turn.get("passage", "")[:200])
            for turn in topic["turn"]
        ]
        for topic in topics
    ]


def own_dialogues(dataset: Dataset) -> list[list[Turn]]:
    """A change of topic starts a new one."""
    titles: dict[str, str] = {}
    for contents in map(read_path, dataset.inputs):
        titles |= {entry.id: entry.questions[0] for entry in contents.entries}
        titles |= {document.id: document.title for document in contents.documents}
    dialogues: list[list[Turn]] = []
    for row in json_lines(dataset.queries):
        if row["turn"] != "follow-up":
            dialogues.append([])
        title = titles[row["sources"][0]] if row["sources"] else ""
        dialogues[-1].append(Turn(row["question"], row["rewrite"], title, "".join(row.get("answers", [])[:1])))
    return dialogues


def fit_dialogue(training: Path, own: Sequence[Dataset], encoder: Encoder) -> Linear:
    chance = random.Random(0)
    examples: dict[str, list[tuple[dict[str, float], bool, float]]] = {"continues": [], "carry": []}
    sources = [(dialogues, 1.0) for dialogues in public_dialogues(training)]
    for dialogues, share in [*sources, *((own_dialogues(dataset), 1.5) for dataset in own)]:
        follow_ups = sum(len(turns) - 1 for turns in dialogues)
        weight = share * 300 / follow_ups
        for first, *later in dialogues:
            history = [_exchange(first.rewrite, first.rewrite, first, chance)]
            for turn in later:
                options, wanted = word_features(turn.question, history), set(stems(turn.rewrite))
                carried = [word for word in options if set(stems(word)) <= wanted]
                examples["carry"] += [(features, word in carried, weight) for word, features in options.items()]
                examples["continues"].append((message_features(turn.question, history, encoder), True, weight))
                history.append(_exchange(turn.question, f"{turn.question} ({' '.join(carried)})", turn, chance))
            other = chance.choice([turns[0] for turns in dialogues if turns[0] is not first])
            features = message_features(other.rewrite, history[: chance.randint(1, len(history))], encoder)
            examples["continues"].append((features, False, SWITCH_WEIGHT * weight * follow_ups / len(dialogues)))

    model: Linear = {}
    for name, found in examples.items():
        rows, labels, weights = zip(*found, strict=True)
        model |= fit_linear([({name: 1.0}, row) for row in rows], logistic_loss(labels, weights), {}, 0.5, [name])
    # Our data has too few people saying so for this to be learned.
    model["continues"]["new_topic"] = -6.0
    return model


def _exchange(question: str, resolved: str, turn: Turn, chance: random.Random) -> Exchange:
    shown = ("", "") if chance.random() < UNANSWERED else (turn.title, turn.answer)
    return Exchange(question, resolved, question != resolved, *shown)
