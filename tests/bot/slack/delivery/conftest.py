import pytest

from qa_core import Settings


@pytest.fixture
def settings(settings, database_url, monkeypatch):
    """Every test here runs on both databases."""
    monkeypatch.setenv("DATABASE_URL", database_url)
    return Settings()
