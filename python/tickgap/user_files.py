"""Loads users' files into one process, while keeping modules of the same name in different folders apart."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

from tickgap.reads import reads


class Folder:
    """One folder's modules.

    Two folders may each have a `model.py`, and entering a folder makes its own the importable one.
    """

    known: ClassVar[dict[Path, Folder]] = {}
    entered: ClassVar[Folder | None] = None

    def __init__(self, path: Path) -> None:
        self.path = str(path)
        self.names = {entry.stem for entry in path.iterdir() if entry.suffix == ".py" or entry.is_dir()}
        self.set_aside: dict[str, ModuleType] = {}
        self.rivals: list[tuple[Folder, str]] = []
        for other in self.known.values():
            for name in self.names & other.names:
                self.rivals.append((other, name))
                other.rivals.append((self, name))
        self.known[path] = self
        sys.path.append(self.path)
        reads.add_folder(self.path)

    def enter(self) -> None:
        if Folder.entered is self:
            return
        Folder.entered = self
        for rival, name in self.rivals:
            rival.give_up(name)
        sys.modules.update(self.set_aside)
        self.set_aside.clear()
        if self.path in sys.path:
            sys.path.remove(self.path)
        sys.path.insert(0, self.path)

    def give_up(self, name: str) -> None:
        module = sys.modules.get(name)
        if module is None:
            return
        places = list(getattr(module, "__path__", []))
        if os.path.dirname(places[0] if places else module.__dict__.get("__file__", "")) == self.path:
            members = [member for member in sys.modules if member.startswith(f"{name}.")] if places else []
            self.set_aside.update({member: sys.modules.pop(member) for member in [name, *members]})


def _is_within(module: Any, name: str, folders: list[Path]) -> bool:
    """Whether it was imported from one of these folders, and not from a virtual environment that lies in one."""
    parts = getattr(module, "__dict__", {})
    place = Path(parts.get("__file__") or next(iter(parts.get("__path__") or []), "/"))
    top = name.split(".")[0]
    return any(place.parent == folder or folder / top in place.parents for folder in folders)


@contextmanager
def borrowed_imports() -> Iterator[None]:
    """Unloads what users' files import during a run in the caller's process, so that the next run sees edits."""
    path, modules, known = list(sys.path), set(sys.modules), Folder.known
    # Cached bytecode is matched by size and second alone, so it could hide an edit.
    writes_no_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    Folder.known, Folder.entered = {}, None
    importlib.invalidate_caches()
    try:
        yield
    finally:
        folders = [*Folder.known, Path.cwd()] if Folder.known else []
        for name in [name for name in set(sys.modules) - modules if _is_within(sys.modules[name], name, folders)]:
            del sys.modules[name]
        sys.path[:], sys.dont_write_bytecode = path, writes_no_bytecode
        Folder.known, Folder.entered = known, None


class UserFile:
    def __init__(self, path: str) -> None:
        self.path = path
        file = Path(path).resolve()
        self.folder = Folder.known.get(file.parent) or Folder(file.parent)
        # A name of its own, since a teacher and a policy may both be called policy.py.
        self.module = ModuleType(f"{file.stem.replace('.', '_')}_{id(self)}")
        self.module.__file__ = str(file)
        sys.modules[self.module.__name__] = self.module
        self.folder.enter()
        exec(compile(file.read_bytes(), str(file), "exec", dont_inherit=True), self.module.__dict__)

    def function(self, name: str) -> Callable[..., Any] | None:
        found = getattr(self.module, name, None)
        return self.among_siblings(found) if callable(found) else None

    def among_siblings(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Wraps a function to run with its folder's modules, since it may import or unpickle long after loading."""

        def call(*arguments: Any, **keywords: Any) -> Any:
            if self.folder.rivals:
                self.folder.enter()
            return function(*arguments, **keywords)

        # Keeps the signature, which is inspected later.
        vars(call)["__wrapped__"] = function
        return call
