"""The per-user folder of exported models."""

import os
import re
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from filelock import FileLock

from qa_core.content import digest
from qa_core.errors import ThreadQAError
from qa_core.progress import Progress
from qa_core.settings import Role

EXPORT_FORMAT = 1  # raise it when an export's inputs or outputs change
TASK = "Downloading and preparing the models (once, a minute or two)"


def model_identity(name: str) -> str:
    """A hub name stands for itself; a folder, for the files that it holds now."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        return name
    files = sorted(file for file in folder.iterdir() if file.is_file())
    stamps = [(file.name, file.stat().st_size, int(file.stat().st_mtime)) for file in files]
    return f"{folder.resolve().name}@{digest(str(stamps))[:12]}"


def exported_models(names: Mapping[Role, str], cache: Path, progress: Progress) -> dict[Role, Path]:
    """The folder of each model. Missing ones are all made now, so that no later question needs the network."""
    root = cache.expanduser() / f"models-{EXPORT_FORMAT}"
    folders = {role: root / re.sub(r"[^\w.@-]+", "--", f"{role}/{model_identity(names[role])}") for role in names}
    if not all(folder.exists() for folder in folders.values()):
        try:
            root.mkdir(parents=True, exist_ok=True)
            progress(TASK, 0, len(folders))
            with FileLock(root / "export.lock"):
                _export({role: folder for role, folder in folders.items() if not folder.exists()}, names, progress)
        except OSError as error:
            raise ThreadQAError(
                f"Cannot write the models: {error}. Set THREADQA_CACHE to a folder with room."
            ) from error
        progress(TASK, len(folders), len(folders))
    return folders


def _export(missing: Mapping[Role, Path], names: Mapping[Role, str], progress: Progress) -> None:
    """In another process, so that this one never holds torch. A folder appears whole or not at all."""
    if not missing:
        return
    with TemporaryDirectory(dir=next(iter(missing.values())).parent) as scratch, TemporaryFile("w+") as log:
        jobs = [f"{role}={os.path.expanduser(names[role])}" for role in missing]  # noqa: PTH111 - may be a hub name
        command = [sys.executable, "-P", "-m", "qa_core.runtime.export", scratch, *jobs]
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log, text=True
        ) as child:
            assert child.stdout
            for done, (role, folder) in enumerate(missing.items()):
                progress(TASK, done, len(missing))
                if f"exported {role}\n" not in child.stdout:
                    child.wait()
                    log.seek(0)
                    cause = (log.read().strip() or f"The export ended with status {child.returncode}.").splitlines()[-1]
                    raise ThreadQAError(f"Cannot prepare the {role} {names[role]}. {cause}")
                (Path(scratch) / role).rename(folder)
