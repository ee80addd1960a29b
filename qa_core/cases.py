"""Reading a team's own test questions."""

from collections.abc import Iterator
from pathlib import Path

import regex
from pydantic import TypeAdapter, ValidationError

from qa_core.errors import ThreadQAError
from qa_core.evaluation import Case
from qa_core.ingest.contents import SourceFile
from qa_core.ingest.formats.delimited import table_rows

_COLUMNS = {"question": "question", "q": "question", "source": "sources", "answer": "answers", "thread": "thread"}
_CASE = TypeAdapter(Case)


def read_cases(file: Path) -> list[Case]:
    try:
        text = SourceFile(file.name, file.read_bytes).text()
    except OSError as error:
        raise ThreadQAError(f"Cannot read {file}: {error.strerror}. Check the path.") from error
    cases = list(_from_json(text, file) if text.lstrip().startswith("{") else _from_table(text, file))
    if all(case.sources is None for case in cases):
        raise ThreadQAError(f"{file} has no question with `sources`. List each one's right ids, or none for no answer.")
    return cases


def _from_json(text: str, file: Path) -> Iterator[Case]:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                yield _CASE.validate_json(line)
        except ValidationError as error:
            problem = error.errors()[0]
            field = "".join(f"{name}: " for name in problem["loc"][:1])
            raise ThreadQAError(f"{file}, line {number}: {field}{problem['msg']}. Correct the line.") from None


def _from_table(text: str, file: Path) -> Iterator[Case]:
    rows = iter(table_rows(text, lambda rows: any(map(_header, rows))))
    names = next(filter(None, map(_header, rows)), None)
    if names is None:
        raise ThreadQAError(f"{file} has no header with `question` and `sources`. Add one.")
    for row in rows:
        cells = {name: cell.strip() for name, cell in zip(names, row, strict=False)}
        if cells.get("question") and not _header(row):
            sources = tuple(filter(None, regex.split(r"\s*[|;\n]\s*", cells.get("sources", ""))))
            answers = tuple(filter(None, regex.split(r"\s*[|\n]\s*", cells.get("answers", ""))))
            yield Case(cells["question"], sources, answers, cells.get("thread") or None)


def _header(row: list[str]) -> list[str | None] | None:
    names = [_COLUMNS.get(cell.strip().lower().removesuffix("s")) for cell in row]
    return names if "question" in names and "sources" in names else None
