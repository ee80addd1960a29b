"""The files of a source: a file, a folder or a ZIP archive, with the archives inside them."""

import io
import os
import re
import shutil
import stat
import tempfile
import zipfile
from collections.abc import Collection
from contextlib import ExitStack
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from qa_core.errors import ThreadQAError
from qa_core.ingest.contents import Skip, SourceFile, clean

MEGABYTE = 1_000_000
FILE_BYTES = 200 * MEGABYTE
ARCHIVE_BYTES = 5000 * MEGABYTE  # unpacked, with the archives inside it
ARCHIVE_FILES = 200_000
ARCHIVE_DEPTH = 3
_IGNORED = re.compile(r"(?:^|/)(?:\.|~\$|(?:__MACOSX|node_modules|__pycache__)(?:/|$))")
_NOTION_PART = re.compile(r"(?i)(?:^|/)[^/]*Part-\d+\.zip$")
_NOTION_FOLDER = re.compile(r"^Export-[0-9a-f-]{36}/")


class Listing(ExitStack):
    """Its files can be read until it is closed."""

    def __init__(self, path: Path, *, name: str | None = None, leave_out: Collection[Path] = ()) -> None:
        super().__init__()
        self.files: dict[str, SourceFile] = {}
        self.skips: list[Skip] = []
        self.unseen: list[str] = []  # what starts with one of these could not be listed, so is not known to be gone
        self._root, self._leave_out = path, leave_out
        self._bytes = self._members = 0
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises where it may not look)
            self._fail(name or path.name, "", "There is no such file or folder. Check the path.")
        elif path.is_dir():
            self._add_folder(path, "")
        else:
            self._add_file(path, name or path.name, "")

    def _fail(self, name: str, prefix: str, reason: str) -> None:
        self.skips.append(Skip(name, reason))
        self.unseen.append(prefix)

    def _add_folder(self, folder: Path, prefix: str) -> None:
        try:
            children = sorted(folder.iterdir())
            kinds = [child.lstat().st_mode for child in children]
        except OSError as error:
            self._fail(prefix or folder.name, prefix, f"{error.strerror}. Check the folder's permissions.")
            return
        for child, kind in zip(children, kinds, strict=True):
            name = prefix + clean(child.name)
            if _IGNORED.search(child.name) or child in self._leave_out:
                continue
            if stat.S_ISDIR(kind):
                self._add_folder(child, name + "/")
            elif stat.S_ISREG(kind):
                self._add_file(child, name, name + "/")
            elif stat.S_ISLNK(kind):
                self._add_link(child, name)

    def _add_link(self, link: Path, name: str) -> None:
        target = Path(os.path.realpath(link))
        if not target.is_relative_to(self._root):
            self.skips.append(Skip(name, "It links to a place outside the source. Import that itself.", failed=False))
        elif _IGNORED.search(target.relative_to(self._root).as_posix()) and target.is_file():
            # Any other target is found under its own name. Kubernetes mounts files this way.
            self._add_file(target, name, name + "/")

    def _add_file(self, path: Path, name: str, archive_prefix: str) -> None:
        if name.lower().endswith(".zip"):
            self._bytes = self._members = 0
            self._add_archive(path, name, archive_prefix, 1)
        else:
            self.files[name] = SourceFile(name, partial(_read_file, path))

    def _add_archive(self, origin: Path | IO[bytes], name: str, prefix: str, depth: int) -> None:
        try:
            archive = self.enter_context(zipfile.ZipFile(origin))
            members = sorted((info for info in archive.infolist() if not info.is_dir()), key=lambda info: info.filename)
            self._bytes += sum(info.file_size for info in members)
            self._members += len(members)
            if self._bytes > ARCHIVE_BYTES or self._members > ARCHIVE_FILES:
                limit = f"{ARCHIVE_BYTES // MEGABYTE:,} MB or {ARCHIVE_FILES:,} files"
                raise ThreadQAError(f"It unpacks to more than {limit}. Unpack it and import the folder.")
            for info in members:
                self._add_member(archive, info, prefix, depth)
        except ThreadQAError as error:
            self._fail(name, prefix, str(error))
        except Exception as error:  # zipfile and its codecs raise many kinds
            self._fail(name, prefix, f"It cannot be opened as a ZIP archive ({error}). Export it again.")

    def _add_member(self, archive: zipfile.ZipFile, info: zipfile.ZipInfo, prefix: str, depth: int) -> None:
        path = PurePosixPath(clean(info.filename).replace("\\", "/"))
        name = prefix + _NOTION_FOLDER.sub("", str(path))
        if path.is_absolute() or ".." in path.parts or stat.S_ISLNK(info.external_attr >> 16):
            self.skips.append(Skip(name, "It is a link, or its path leads out of the archive.", failed=False))
        elif _IGNORED.search(str(path)):
            return
        elif info.flag_bits & 1:
            raise ThreadQAError("It is protected by a password. Unpack it and import the folder.")
        elif path.suffix.lower() != ".zip":
            self.files[name] = SourceFile(name, partial(_read_member, archive, info))
        elif depth >= ARCHIVE_DEPTH:
            self._fail(name, name + "/", f"Archives are nested more than {ARCHIVE_DEPTH} deep. Unpack it first.")
        else:
            unpacked = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            with archive.open(info) as packed:
                shutil.copyfileobj(packed, unpacked)
            self._add_archive(unpacked, name, prefix if _NOTION_PART.search(name) else name + "/", depth + 1)


def open_package(file: SourceFile) -> IO[bytes]:
    """A Word or Excel file is an archive too, and its text may unpack to far more than its size."""
    data = io.BytesIO(file.read())
    if not zipfile.is_zipfile(data):
        raise ThreadQAError(f"It has a password, is damaged or is not a {file.suffix} file. Save a plain copy of it.")
    with zipfile.ZipFile(data) as package:
        _check_size(sum(info.file_size for info in package.infolist() if "/media/" not in info.filename))
    return data


def _check_size(size: int) -> None:
    if size > FILE_BYTES:
        raise ThreadQAError(
            f"It holds {size // MEGABYTE:,} MB, over the limit of {FILE_BYTES // MEGABYTE} MB. Split it."
        )


def _read_file(path: Path) -> bytes:
    _check_size(path.stat().st_size)
    return path.read_bytes()


def _read_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    _check_size(info.file_size)
    with archive.open(info) as member:
        return member.read(info.file_size)
