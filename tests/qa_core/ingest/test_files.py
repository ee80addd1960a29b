import subprocess
import sys

import pytest

from qa_core.ingest import files
from qa_core.ingest.reading import read_path


def ids(contents):
    return [document.id for document in contents.documents]


def test_a_folder_gives_ids_below_it_and_passes_over_clutter(write, folder, zipped):
    for name in ("hr/Leave.MD", ".git/notes.md", "~$lock.docx", "node_modules/x/README.md", "logo.png", "old.doc"):
        write(name, "Some text.")
    write("package.json", "{}")
    write("more.zip", zipped({"pay.md": "Monthly.", "__MACOSX/._pay.md": "junk"}))
    contents = read_path(folder)
    assert ids(contents) == ["hr/Leave.MD", "more.zip/pay.md"]
    assert [(skip.file, skip.failed) for skip in contents.skips] == [("old.doc", False)]


def test_links_do_not_lead_out_of_the_source(write, folder, tmp_path):
    (tmp_path / "secret.md").write_text("Secret.")
    (folder / "file.md").symlink_to(tmp_path / "secret.md")
    (folder / "up").symlink_to(tmp_path)
    (folder / "again.md").symlink_to(write("page.md", "Public."))
    (folder / "mounted.md").symlink_to(write("..data/mounted.md", "Public."))
    contents = read_path(folder)
    assert ids(contents) == ["mounted.md", "page.md"]
    assert [skip.file for skip in contents.skips] == ["file.md", "up"]


def test_archive_paths_do_not_lead_out(read, zipped):
    contents = read("a.zip", zipped({"../up.md": "Text.", "/root.md": "Text.", "fine.md": "Text."}))
    assert (ids(contents), len(contents.skips)) == (["fine.md"], 2)


def test_archives_nest_only_so_deep(read, zipped):
    archive = zipped({"page.md": "Text."})
    for _ in range(files.ARCHIVE_DEPTH):
        archive = zipped({"inner.zip": archive})
    assert "nested more than 3 deep" in read("a.zip", archive).skips[0].reason


@pytest.mark.parametrize(
    ("limit", "name", "cause"),
    [
        ("FILE_BYTES", "a.zip", "over the limit"),
        ("FILE_BYTES", "a.docx", "over the limit"),
        ("ARCHIVE_BYTES", "a.zip", "unpacks"),
    ],
)
def test_what_unpacks_to_too_much_is_refused(read, zipped, monkeypatch, limit, name, cause):
    monkeypatch.setattr(files, limit, 1000)
    assert cause in read(name, zipped({"page.md": "word " * 1000})).skips[0].reason


def test_a_huge_file_is_refused_unread(folder):
    with (folder / "big.txt").open("wb") as file:
        file.truncate(files.FILE_BYTES + 1)
    assert "over the limit of 200 MB" in read_path(folder).skips[0].reason


@pytest.mark.parametrize("suffix", ["pdf", "docx", "xlsx", "zip", "json", "jsonl", "csv", "md", "doc"])
def test_a_damaged_file_is_a_failure_with_a_reason(read, suffix):
    contents = read(f"broken.{suffix}", b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    assert contents.is_empty
    assert [(skip.file, skip.failed) for skip in contents.skips] == [(f"broken.{suffix}", True)]


def test_only_the_libraries_of_the_formats_met_are_loaded(write):
    script = "import sys, qa_core.ingest.reading as r; r.read_path(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, write("faq.csv", "q,a\nVPN?,Yes")], text=True)
    assert {"openpyxl", "pdfplumber", "mammoth", "lxml", "torch"}.isdisjoint(loaded.split())
