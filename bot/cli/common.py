"""What every command needs: the knowledge base, the terminal and progress bars."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import Progress as Bars

from qa_core.progress import Progress

if TYPE_CHECKING:
    from qa_core import KnowledgeBase, Settings

# Markup is off because what is printed holds users' text.
console = Console(markup=False, highlight=False, emoji=False)
errors = Console(markup=False, highlight=False, emoji=False, stderr=True, soft_wrap=True)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar on a terminal; elsewhere, a line for each task."""
    bars = Bars(console=errors, transient=True, redirect_stdout=False, disable=not errors.is_terminal)
    current, named = None, set()

    def report(task: str, done: int, total: int) -> None:
        nonlocal current
        if task != current:
            current = task
            for finished in bars.task_ids:
                bars.remove_task(finished)
            bars.add_task(task.replace("[", r"\["))
            if bars.disable and task not in named:
                named.add(task)
                errors.print(f"{task}...")
        bars.update(bars.task_ids[0], completed=done, total=total)
        if errors.is_terminal:
            # A bar left running would draw over the command's own output.
            bars.start() if done < total else bars.stop()

    try:
        yield report
    finally:
        if errors.is_terminal:
            bars.stop()


@contextmanager
def open_knowledge_base(settings: "Settings | None" = None) -> Iterator["KnowledgeBase"]:
    from qa_core import KnowledgeBase

    with progress_bars() as progress, KnowledgeBase(settings, progress=progress) as knowledge:
        yield knowledge
