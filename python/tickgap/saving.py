"""Writes a result's files so that nothing else is overwritten, and so that a failure leaves none of them cut short."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

from tickgap.channel import InputError

RESULT_FILE, JOURNAL_FILE = "result.json", "unfinished.jsonl"
OUTPUT_FILE = re.compile(r"result\.json|unfinished\.jsonl|episodes\.csv|report\.html|report-[a-z\d-]+\.svg")


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {(error.strerror or str(error)).lower()}.") from None


def check_unused(folder: Path, inputs: Mapping[str, bytes]) -> None:
    """Refuses, before a run of objects, a folder that its result could not be saved in."""
    with _writing(folder):
        existing = next(each for each in (folder, *folder.absolute().parents) if each.exists())
        TemporaryFile(dir=existing).close()
        paths = list(folder.iterdir()) if folder.exists() else []
        taken = [path for path in paths if OUTPUT_FILE.fullmatch(path.name)]
        taken += [path for path in paths if path.name in inputs and path.read_bytes() != inputs[path.name]]
    if taken:
        raise InputError(
            f"{folder} holds {taken[0].name} of a run, and nothing can show that these objects are the same. "
            "Choose another folder, or delete that one."
        )


def save_files(folder: Path, files: Mapping[str, bytes]) -> None:
    # The result goes last, since its presence means that the run is whole.
    paths = {folder / name: files[name] for name in sorted(files, key=RESULT_FILE.__eq__)}
    with _writing(folder):
        if (folder / JOURNAL_FILE).exists() or any(
            path.exists() and path.read_bytes() != paths[path] for path in paths
        ):
            raise InputError(f"{folder} holds another run. Choose another folder, or delete that one.")
        folder.mkdir(parents=True, exist_ok=True)
        drafts = {path: path.with_name(f"{path.name}.tickgap-{os.getpid()}.tmp") for path in paths}
        try:
            for path, draft in drafts.items():
                draft.write_bytes(paths[path])
            for path, draft in drafts.items():
                draft.replace(path)
        finally:
            for draft in drafts.values():
                draft.unlink(missing_ok=True)
