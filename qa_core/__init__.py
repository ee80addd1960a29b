"""Question answering over a team's FAQ and documents."""

from typing import TYPE_CHECKING, Any

from qa_core.errors import ThreadQAError
from qa_core.reply import Candidate, Reply
from qa_core.settings import Settings

if TYPE_CHECKING:
    from qa_core.engine import KnowledgeBase

__all__ = ["Candidate", "KnowledgeBase", "Reply", "Settings", "ThreadQAError"]


def __getattr__(name: str) -> Any:
    # Loaded when asked for, so that `threadqa --help` does not wait for the runtime.
    if name == "KnowledgeBase":
        from qa_core.engine import KnowledgeBase

        return KnowledgeBase
    raise AttributeError(name)
