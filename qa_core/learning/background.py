"""A training at low priority: `python -m qa_core.learning.background`, run by `auto.py`."""

import os
import sys
import threading

from pydantic import SecretStr

from qa_core import KnowledgeBase, Settings, ThreadQAError
from qa_core.learning.training import train


def main() -> None:
    """Standard input gives the settings, then the database's URL, which would show in a list of processes."""
    os.nice(19)
    settings, url = Settings.model_validate_json(input()), input()
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    try:
        with KnowledgeBase(settings.model_copy(update={"database_url": SecretStr(url) if url else None})) as kb:
            print(train(kb).summary)
    except ThreadQAError as error:
        print(error)
        sys.exit(1)


def _end_with_the_server() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    main()
