import io
import zipfile

import pytest

from qa_core.ingest.contents import ReadOptions
from qa_core.ingest.reading import read_path


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "docs").mkdir()
    return tmp_path / "docs"


@pytest.fixture
def write(folder):
    def write(name, content):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(write):
    return lambda name, content, **options: read_path(write(name, content), ReadOptions(**options))


@pytest.fixture
def outline(read):
    """A document as {"Heading / Subheading": [text of each block]}."""

    def outline(name, content, **options):
        contents = read(name, content, **options)
        assert contents.skips == []
        found = {}
        for section in contents.documents[0].sections:
            found.setdefault(" / ".join(section.headings), []).extend(block.text for block in section.blocks)
        return found

    return outline


@pytest.fixture
def zipped():
    def zipped(members):
        with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return data.getvalue()

    return zipped
