from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Told of long work: the task's name, the steps done and the steps in all."""


def silent(task: str, done: int, total: int) -> None:
    """Report nothing."""
