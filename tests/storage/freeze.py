"""Keep a database of the current format for later versions to open: `python -m tests.storage.freeze`.

Run it once for each new migration, and never again for one that was released.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from qa_core import KnowledgeBase, Settings
from qa_core.store.backup import back_up
from qa_core.store.schema import REVISIONS
from tests.storage.team import populate

if __name__ == "__main__":
    file = Path(__file__).with_name(f"format-{REVISIONS[-1]}.db.gz")
    with TemporaryDirectory() as home, KnowledgeBase(Settings(home=home, database_url=None)) as kb:
        populate(kb)
        file.unlink(missing_ok=True)
        print(f"Saved {back_up(kb.database, file)} rows to {file}")
