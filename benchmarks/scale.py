"""Speed and memory at size, on SQLite, through `KnowledgeBase`. benchmarks/filler.py says what is synthetic.

python -m benchmarks.scale size     # 100,000 passages and 10,000 FAQ entries
python -m benchmarks.scale steady   # 50,000 questions in a row
"""

import multiprocessing
import os
import random
import resource
import shutil
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer

from benchmarks import filler as filler_module
from benchmarks.filler import PASSAGES_A_DOCUMENT, Filler, fill
from qa_core import KnowledgeBase, Settings
from qa_core.content import digest
from qa_core.runtime.encoder import unit
from qa_core.search.vectors import EXACT_LIMIT, VectorIndex
from qa_core.store.changes import mark_changed
from qa_core.store.database import Database
from qa_core.store.knowledge import EntryRow
from qa_core.store.schema import MIGRATIONS

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def size(passages: int = 100_000, entries: int = 10_000, questions: int = 300, rebuild: bool = False) -> None:
    """Start, latency, memory, approximate search, and how soon an edit and a vote are live."""
    documents, chance = passages // PASSAGES_A_DOCUMENT, random.Random(0)
    with filled_copy(entries, documents, rebuild) as settings, KnowledgeBase(settings) as kb:
        print(f"start to first answer: {seconds_to_start(settings):.1f} s")
        kb.warm_up()
        filler, each = Filler(kb.live.models().encoder), range(questions // 3)
        groups = {
            "FAQ": [filler.faq_question(chance, entries) for _ in each],
            "document": [filler.document_question(chance, documents) for _ in each],
            "unanswerable": [filler.unanswerable_question(chance) for _ in each],
        }
        times = {name: [milliseconds_to_answer(kb, question) for question in groups[name]] for name in groups}
        for name, taken in (times | {"all": [one for group in times.values() for one in group]}).items():
            print(f"{name} questions: p50 {np.median(taken):.0f} ms, p95 {np.percentile(taken, 95):.0f} ms")
        print(f"peak memory while answering: {peak_megabytes():.0f} MB")
        time_an_edit(kb, filler)
        time_a_vote(kb, filler)
        print(f"peak memory, with the edit and the vote: {peak_megabytes():.0f} MB")
        compare_with_exact_search(kb, [question for group in groups.values() for question in group])


@app.command()
def steady(questions: int = 50_000, passages: int = 1_000, entries: int = 500, rebuild: bool = False) -> None:
    """Peak memory over questions that never repeat, in threads of two; one in fifty is about a document."""
    documents, chance = passages // PASSAGES_A_DOCUMENT, random.Random(0)
    with filled_copy(entries, documents, rebuild) as settings, KnowledgeBase(settings) as kb:
        kb.warm_up()
        filler, began = Filler(kb.live.models().encoder), time.perf_counter()
        kinds: Counter[str] = Counter()
        for number in range(1, questions + 1):
            text = filler.faq_question(chance, entries) if number % 50 else filler.document_question(chance, documents)
            kinds[kb.ask(f"{text[:-1]} {number}?", thread=f"thread-{number // 2}", user=f"U{number % 997}").kind] += 1
            if number % max(questions // 10, 1) == 0:
                taken = time.perf_counter() - began
                print(f"{number:,} questions, {taken:.0f} s: peak memory {peak_megabytes():.0f} MB", flush=True)
        print(f"replies: {dict(kinds)}")


@contextmanager
def filled_copy(entries: int, documents: int, rebuild: bool) -> Iterator[Settings]:
    """The original is kept in the cache folder for the next run."""
    recipe = [Path(filler_module.__file__), *sorted(MIGRATIONS.glob("versions/*.py"))]
    name = digest(str([entries, documents, Settings().model_names(), *map(Path.read_text, recipe)]))
    original = Settings().cache.expanduser() / "benchmarks" / f"{name[:12]}.db"
    if rebuild or not original.exists():
        began = time.perf_counter()
        # In another process, so that building does not count towards this one's peak memory.
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            pool.apply(build, (original, entries, documents))
        print(f"built {original} in {time.perf_counter() - began:.0f} s")
    print(f"{documents * PASSAGES_A_DOCUMENT:,} passages, {entries:,} entries: {original.stat().st_size / 1e6:.0f} MB")
    with TemporaryDirectory() as home:
        shutil.copy(original, Path(home, "threadqa.db"))
        yield Settings(home=Path(home), database_url=None)


def build(file: Path, entries: int, documents: int) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=file.parent) as home:
        with KnowledgeBase(Settings(home=Path(home), database_url=None)) as kb:
            fill(kb, entries, documents)
        Path(home, "threadqa.db").rename(file)


def seconds_to_start(settings: Settings) -> float:
    """Until the first answer, with every model loaded."""
    command = [str(Path(sys.executable).with_name("threadqa")), "ask", "--stream"]
    environment = os.environ | {"THREADQA_HOME": str(settings.home), "DATABASE_URL": ""}
    began = time.perf_counter()
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as stream:
        assert stream.stdin and stream.stdout
        print('{"question": "Why is the printer on fire?"}', file=stream.stdin, flush=True)
        assert "candidates" in stream.stdout.readline()
        return time.perf_counter() - began


def milliseconds_to_answer(kb: KnowledgeBase, question: str) -> float:
    began = time.perf_counter()
    kb.ask(question)
    return (time.perf_counter() - began) * 1000


def time_an_edit(kb: KnowledgeBase, filler: Filler) -> None:
    question, answer = filler.entry(0).questions[0], "This answer was edited a moment ago."
    with closing(Database(kb.settings)) as another_process, another_process.write() as session:
        session.get_one(EntryRow, 1).answer = answer
        mark_changed(session, "faq")
    report_when_live("an FAQ edit", kb, question, lambda: kb.live.current().faq.entries[1].entry.answer == answer)
    assert kb.ask(question).candidates[0].text == answer


def time_a_vote(kb: KnowledgeBase, filler: Filler) -> None:
    reply = kb.ask(f"Please, {filler.entry(1).questions[0]}")
    kb.vote(reply.answer_id, "U1", "up")
    report_when_live("a vote", kb, reply.question, lambda: reply.resolved in kb.live.current().learned.texts)


def report_when_live(change: str, kb: KnowledgeBase, question: str, is_live: Callable[[], bool]) -> None:
    began = time.perf_counter()
    slowest = milliseconds_to_answer(kb, question)
    while not is_live():
        time.sleep(0.05)
        slowest = max(slowest, milliseconds_to_answer(kb, question))
    print(f"{change}: live after {time.perf_counter() - began:.2f} s; slowest question meanwhile {slowest:.0f} ms")


def compare_with_exact_search(kb: KnowledgeBase, questions: list[str]) -> None:
    vectors = unit(kb.live.current().documents.index.whole)
    index = VectorIndex(vectors)
    found = [np.isin(np.argsort(vectors @ asked)[-10:], index.search(asked, 10)) for asked in kb.embed(questions)]
    note = "" if len(vectors) > EXACT_LIMIT else " (search is exact at this size)"
    print(f"vector search finds {np.mean(found):.1%} of the exact top ten{note}")


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


if __name__ == "__main__":
    app()
