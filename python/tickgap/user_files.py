"""Runs users' files in one process, each as if it were alone with its siblings."""

from __future__ import annotations

import inspect
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, NamedTuple

from tickgap.reads import reads


class Folder:
    """Two folders may each have a `model.py`. Whichever is entered last has its own under that name."""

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


@contextmanager
def borrowed_imports() -> Iterator[None]:
    """For a run in the caller's process. What its files import is forgotten, so that the next run reads them anew."""
    path, modules = list(sys.path), set(sys.modules)
    try:
        yield
    finally:
        for name in set(sys.modules) - modules:
            file = Path(getattr(sys.modules[name], "__dict__", {}).get("__file__") or "/")
            if any(file.parent in (folder, folder / name.split(".")[0]) for folder in Folder.known):
                del sys.modules[name]
        sys.path[:] = path
        Folder.known.clear()
        Folder.entered = None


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
        """A function may import, or unpickle, long after its file was loaded."""

        def call(*arguments: Any, **keywords: Any) -> Any:
            if self.folder.rivals:
                self.folder.enter()
            return function(*arguments, **keywords)

        return call


class Parts(NamedTuple):
    """What a policy has for one episode."""

    decide: Callable[..., Any]
    takes_timing: bool = False
    observe: Callable[[Any], Any] | None = None


class Loaded(NamedTuple):
    """A policy, as a file or an object gives it."""

    start: Callable[[int], Parts]
    decide_all: Callable[[Any], Any] | None = None
    """Answers stacked observations."""
    batches: str | None = None
    """When that is used: always, or on-request."""


def has_parameter(function: Callable[..., Any], name: str) -> bool:
    try:
        return name in inspect.signature(function).parameters
    except ValueError:  # as for a function written in C
        return False
