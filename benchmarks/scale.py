"""Speed and memory at size, on SQLite, through `threadqa serve` and the stand-in. Linux only.

python -m benchmarks.scale size     # 100,000 passages and 10,000 FAQ entries
python -m benchmarks.scale steady   # 50,000 questions in a row

benchmarks/filler.py says what is synthetic.
"""

import random
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer

from benchmarks import filler as filler_module
from benchmarks.filler import PASSAGES_A_DOCUMENT, Filler, fill
from benchmarks.slack_rig import Rig, open_rig
from bot.slack.delivery.queue import JobQueue
from qa_core import KnowledgeBase, Settings
from qa_core.content import digest
from qa_core.runtime.encoder import unit
from qa_core.search.vectors import EXACT_LIMIT, VectorIndex
from qa_core.store.changes import mark_changed
from qa_core.store.knowledge import EntryRow
from qa_core.store.schema import MIGRATIONS
from tests.slack_standin import text_of
from tests.slack_standin.process import BotProcess

WAVE = 200  # questions at once

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def size(passages: int = 100_000, entries: int = 10_000, questions: int = 300, rebuild: bool = False) -> None:
    """Start, latency, memory, approximate search, and how soon an edit and a vote are live."""
    documents, chance = passages // PASSAGES_A_DOCUMENT, random.Random(0)
    with filled_rig(entries, documents, rebuild) as rig:
        filler, each = Filler(rig.kb.live.models().encoder), range(questions // 3)
        groups = {
            "FAQ": [filler.faq_question(chance, entries) for _ in each],
            "document": [filler.document_question(chance, documents) for _ in each],
            "unanswerable": [filler.unanswerable_question(chance) for _ in each],
        }
        began = time.perf_counter()
        with BotProcess(rig.slack, rig.environment) as bot:
            ask(rig, "Why is the printer on fire?")
            print(f"start to first reply: {time.perf_counter() - began:.1f} s")
            times = {name: [ask(rig, question)[1] for question in groups[name]] for name in groups}
            for name, taken in (times | {"all": [one for group in times.values() for one in group]}).items():
                print(f"{name} questions: p50 {np.median(taken):.0f} ms, p95 {np.percentile(taken, 95):.0f} ms")
            print(f"peak memory while answering: {peak_megabytes(bot):.0f} MB")
            time_an_edit(rig, filler)
            print(f"peak memory, with the edit: {peak_megabytes(bot):.0f} MB")
        time_a_vote(rig.kb, filler)
        compare_with_exact_search(rig.kb, [question for group in groups.values() for question in group])


@app.command()
def steady(questions: int = 50_000, passages: int = 1_000, entries: int = 500, rebuild: bool = False) -> None:
    """Peak memory over questions that never repeat, in threads of two; one in fifty is about a document."""
    documents, chance = passages // PASSAGES_A_DOCUMENT, random.Random(0)
    with filled_rig(entries, documents, rebuild) as rig, BotProcess(rig.slack, rig.environment) as bot:
        filler, queue = Filler(rig.kb.live.models().encoder), JobQueue(rig.kb.database)

        def question(number: int) -> str:
            text = filler.faq_question(chance, entries) if number % 50 else filler.document_question(chance, documents)
            return f"{text[:-1]} {number}?"

        for done in range(WAVE, questions + 1, WAVE):
            texts = [question(number) for number in range(done - WAVE, done)]
            rig.ask_at_once(texts[1::2], under=rig.ask_at_once(texts[::2]))
            rig.wait_for_acknowledgements()
            while queue.depth():
                time.sleep(0.1)
            if done % max(questions // 10, WAVE) < WAVE:
                replies = len(rig.slack.calls_to("chat.postMessage"))
                print(f"{done:,} questions, {replies:,} replies: peak memory {peak_megabytes(bot):.0f} MB", flush=True)


@contextmanager
def filled_rig(entries: int, documents: int, rebuild: bool) -> Iterator[Rig]:
    """The original is kept in the cache folder for the next run."""
    recipe = [Path(filler_module.__file__), *sorted(MIGRATIONS.glob("versions/*.py"))]
    name = digest(str([entries, documents, Settings().model_names(), *map(Path.read_text, recipe)]))
    original = Settings().cache.expanduser() / "benchmarks" / f"{name[:12]}.db"
    if rebuild or not original.exists():
        began = time.perf_counter()
        build(original, entries, documents)
        print(f"built {original} in {time.perf_counter() - began:.0f} s")
    print(f"{documents * PASSAGES_A_DOCUMENT:,} passages, {entries:,} entries: {original.stat().st_size / 1e6:.0f} MB")
    with TemporaryDirectory() as home, open_rig(f"sqlite:///{shutil.copy(original, home)}") as rig:
        yield rig


def build(file: Path, entries: int, documents: int) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=file.parent) as home:
        with KnowledgeBase(Settings(home=Path(home), database_url=None)) as kb:
            fill(kb, entries, documents)
        Path(home, "threadqa.db").rename(file)


def ask(rig: Rig, question: str) -> tuple[str, float]:
    """The reply, and the milliseconds from the message to it."""
    [message] = rig.ask_at_once([question])
    [reply] = rig.slack.wait_for(lambda: rig.slack.replies(message))
    return text_of(reply), 1000 * (float(reply["ts"]) - float(message["ts"]))


def time_an_edit(rig: Rig, filler: Filler) -> None:
    answer = "This answer was edited a moment ago."
    with rig.kb.database.write() as session:
        session.get_one(EntryRow, 1).answer = answer
        mark_changed(session, "faq")
    began, words, slowest = time.perf_counter(), "", 0.0
    while answer not in words:
        time.sleep(0.05)
        words, taken = ask(rig, filler.entry(0).questions[0])
        slowest = max(slowest, taken)
    print(f"an FAQ edit: live after {time.perf_counter() - began:.2f} s; slowest question meanwhile {slowest:.0f} ms")


def time_a_vote(kb: KnowledgeBase, filler: Filler) -> None:
    """In this process, as no reply need show that one vote has been learned."""
    reply = kb.ask(f"Please, {filler.entry(1).questions[0]}")
    kb.vote(reply.answer_id, "U1", "up")
    began = time.perf_counter()
    while reply.resolved not in kb.live.current().learned.texts:
        time.sleep(0.01)
    print(f"a vote: live after {time.perf_counter() - began:.2f} s")


def compare_with_exact_search(kb: KnowledgeBase, questions: list[str]) -> None:
    vectors = unit(kb.live.current().documents.index.whole)
    index = VectorIndex(vectors)
    found = [np.isin(np.argsort(vectors @ asked)[-10:], index.search(asked, 10)) for asked in kb.embed(questions)]
    note = "" if len(vectors) > EXACT_LIMIT else " (search is exact at this size)"
    print(f"vector search finds {np.mean(found):.1%} of the exact top ten{note}")


def peak_megabytes(bot: BotProcess) -> float:
    status = Path(f"/proc/{bot.process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


if __name__ == "__main__":
    app()
