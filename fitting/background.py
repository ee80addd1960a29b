"""Builds qa_core/data/background.tsv: how many general texts have each stem.

Data: SQuAD 1.1 and 2.0, Natural Questions and CANARD (CC BY-SA), and TREC CAsT (MIT).
"""

import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from qa_core.text import stems

MIN_TEXTS = 3


def general_texts(training: Path) -> Iterator[str]:
    for file in sorted(training.glob("squad*.json")):
        for article in json.loads(file.read_bytes())["data"]:
            for paragraph in article["paragraphs"]:
                yield " ".join([paragraph["context"], *(asked["question"] for asked in paragraph["qas"])])
    with gzip.open(training / "nq-gold-passages.jsonl.gz") as lines:
        for row in map(json.loads, lines):
            yield " ".join([row["question"], *(passage["text"] for passage in row["ctxs"][:1])])
    for row in map(json.loads, (training / "canard-questions.jsonl").read_bytes().splitlines()):
        yield " ".join(row["rewrites"])
    for file in sorted(training.glob("cast-*.json")):
        for topic in json.loads(file.read_bytes()):
            yield from (f"{turn['raw_utterance']} {turn.get('passage', '')}" for turn in topic["turn"])


def write_background(training: Path, file: Path) -> None:
    """The number of texts, then a line for each count with the stems that have it."""
    texts = set(general_texts(training))
    by_count = defaultdict(list)
    for term, count in sorted(Counter(term for text in texts for term in set(stems(text))).items()):
        if count >= MIN_TEXTS:
            by_count[count].append(term)
    rows = [f"{count}\t{' '.join(terms)}" for count, terms in sorted(by_count.items(), reverse=True)]
    file.write_text("\n".join([str(len(texts)), *rows, ""]), encoding="utf-8")
