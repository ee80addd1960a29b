"""Time and memory of `threadqa import` at several multiples of a folder, and of importing it again unchanged.

python benchmarks/importing.py FOLDER [--times 1 3 10]
"""

import argparse
import os
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

COMMAND = [sys.executable, "-c", "from bot.cli.main import main; main()", "import"]
TITLE = re.compile(r"^(title:[ \t]*[\"']?|# )(?![ \t]*$)", re.MULTILINE)


def multiply(folder: Path, target: Path, times: int) -> int:
    """Each copy's titles differ, since the same text would be embedded only once. Returns the number of pages."""
    pages = sorted(path for path in folder.rglob("*") if path.suffix == ".md")
    for copy in range(times):
        for page in pages:
            path = target / str(copy) / page.relative_to(folder).with_name(f"Team {copy} {page.name}")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(TITLE.sub(rf"\1Team {copy} ", page.read_text("utf-8"), count=1), "utf-8")
    return times * len(pages)


def timed_import(folder: Path, home: Path) -> tuple[float, float, int]:
    """Seconds, peak megabytes, and the vectors stored afterwards."""
    environment = os.environ | {"THREADQA_HOME": str(home), "DATABASE_URL": ""}
    start = time.perf_counter()
    process = subprocess.Popen([*COMMAND, str(folder)], env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"Importing {folder} failed.")
    with closing(sqlite3.connect(home / "threadqa.db")) as database:
        [vectors] = database.execute("SELECT count(*) FROM vectors").fetchone()
    return seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), vectors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of Markdown pages")
    parser.add_argument("--times", type=int, nargs="+", default=[1, 3, 10])
    arguments = parser.parse_args()
    print("| Pages | Texts embedded | Import, s | ms a page | Peak MB | Again, s | Embedded again |")
    print("| --- " * 7 + "|")
    with TemporaryDirectory() as scratch:
        warm_up = Path(scratch, "warm-up.md")  # so that no timing includes fetching the model
        warm_up.write_text("The office opens at nine.")
        timed_import(warm_up, Path(scratch, "home"))
        for times in arguments.times:
            folder, home = Path(scratch, f"pages-{times}"), Path(scratch, f"home-{times}")
            pages = multiply(arguments.folder, folder, times)
            seconds, megabytes, vectors = timed_import(folder, home)
            again, _, later = timed_import(folder, home)
            first = f"{pages} | {vectors} | {seconds:.1f} | {1000 * seconds / pages:.0f} | {megabytes:.0f}"
            print(f"| {first} | {again:.2f} | {later - vectors} |", flush=True)


if __name__ == "__main__":
    main()
