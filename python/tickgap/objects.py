"""Scenes and policies that a caller has in memory. The engine knows each as `object:NAME`."""

from __future__ import annotations

import os
import pickle
import re
import sys
from pathlib import Path
from typing import Any

from tickgap.channel import InputError

PREFIX = "object:"
FOLDER_VARIABLE = "TICKGAP_OBJECTS"


def is_object(source: str) -> bool:
    return source.startswith(PREFIX)


def name_of(value: Any) -> str:
    """Returns a short name for an object, from its function's or class's name."""
    name = getattr(value, "__name__", type(value).__name__)
    return name if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) else ""


class Objects:
    """The registry of objects in the caller's own process."""

    def __init__(self) -> None:
        self.by_source: dict[str, Any] = {}

    def add(self, name: str, value: Any) -> str:
        source, copies = PREFIX + name, 1
        while source in self.by_source:
            copies += 1
            source = f"{PREFIX}{name}{copies}"
        self.by_source[source] = value
        return source

    def get(self, source: str) -> Any:
        return self.by_source[source]

    def pickle(self, source: str, folder: Path) -> None:
        """Pickles the objects for worker processes: notebook functions by value, and modules by their import paths."""
        import cloudpickle

        try:
            pickled = cloudpickle.dumps(self.by_source[source])
        except Exception as error:
            name = source.removeprefix(PREFIX)
            raise InputError(f"{name} cannot be sent to another process ({error}). Leave threads out.") from error
        (folder / f"{source.removeprefix(PREFIX)}.pickle").write_bytes(pickle.dumps((sys.path, pickled)))


class PickledObjects(Objects):
    """The registry of objects in a worker process, read from the caller's pickle."""

    def get(self, source: str) -> Any:
        folder = os.environ.get(FOLDER_VARIABLE)
        if folder is None:
            raise InputError(f"{source} was an object in a Python program, so only that program can play it.")
        file = Path(folder, f"{source.removeprefix(PREFIX)}.pickle")
        if not file.exists():
            raise InputError(f"{source.removeprefix(PREFIX)} cannot be pickled, and so cannot leave its process.")
        paths, pickled = pickle.loads(file.read_bytes())
        sys.path += [path for path in paths if path not in sys.path]
        return pickle.loads(pickled)
