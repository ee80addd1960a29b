import pytest

from bot.cli.asking import EXAMPLE
from qa_core import KnowledgeBase, Settings


@pytest.fixture(scope="session")
def company(tmp_path_factory):
    """The example company. Tests ask it questions and change nothing else."""
    with KnowledgeBase(Settings(home=tmp_path_factory.mktemp("company"), database_url=None)) as knowledge:
        knowledge.import_paths(EXAMPLE / "faq.jsonl", EXAMPLE / "docs", base_url="https://handbook.example.com")
        yield knowledge
