"""Notes the files that users' code imports or reads, and its packages' versions, for src/io/reads.ts."""

from __future__ import annotations

import hashlib
import os
import platform
import stat
import sys
import sysconfig
import time
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from typing import Any

from tickgap.objects import FOLDER_VARIABLE

SYSTEM_FOLDERS = [
    "/bin",
    "/dev",
    "/etc",
    "/lib",
    "/lib64",
    "/nix",
    "/proc",
    "/run",
    "/sbin",
    "/sys",
    "/usr",
    "/Library",
    "/System",
]
# Settings and credentials, and caches that libraries rewrite as they please.
HOME_FOLDERS = [
    ".aws",
    ".config",
    ".netrc",
    ".ssh",
    ".cache/fontconfig",
    ".cache/matplotlib",
    ".cache/huggingface/token",
]
PACKAGE_FOLDERS = {"site-packages", "dist-packages"}
# The clock that Linux stamps files with, which lags the precise one.
COARSE_CLOCK = 5


def _file_clock_ns() -> int:
    return time.clock_gettime_ns(COARSE_CLOCK) if sys.platform == "linux" else time.time_ns()


def _version_of(name: str, module: Any) -> str | None:
    version = vars(module).get("__version__")
    if isinstance(version, str):
        return str(version)
    from importlib import metadata

    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


class Reads:
    def __init__(self) -> None:
        home = os.path.expanduser("~")
        foreign = [
            *SYSTEM_FOLDERS,
            *(os.path.join(home, name) for name in HOME_FOLDERS),
            *(sys.prefix, sys.base_prefix, sysconfig.get_path("stdlib")),
            os.path.dirname(os.path.dirname(__file__)),
            *filter(None, [os.environ.get(FOLDER_VARIABLE)]),
        ]
        # Whether each folder holds the user's own files. A file belongs to the nearest listed folder above it.
        self.folders = {place(folder): False for folder in foreign for place in (os.path.abspath, os.path.realpath)}
        self.folders[os.getcwd()] = True
        self.stamps: dict[str, tuple[int, ...]] = {}
        self.since_ns = _file_clock_ns()
        self.files: list[tuple[str, str]] = []
        self.modules: set[str] = set()
        self.module_count = 0

    def install(self) -> None:
        sys.addaudithook(self._hear)
        get_code = SourceFileLoader.get_code

        # Cached bytecode is matched by size and second alone, so it may not be the source that is hashed.
        def get_fresh_code(loader: SourceFileLoader, fullname: str) -> Any:
            if not self._is_users(os.path.abspath(loader.path)):
                return get_code(loader, fullname)
            return loader.source_to_code(loader.get_data(loader.path), loader.path)

        SourceFileLoader.get_code = get_fresh_code  # type: ignore[method-assign,assignment]

    def add_folder(self, path: str) -> None:
        self.folders[path] = True

    def begin_work(self) -> None:
        """Marks the start of a job. A file that is written after this and then read is output, and is not hashed."""
        self.since_ns = _file_clock_ns()

    def take(self) -> dict[str, Any] | None:
        """Returns the files and packages that were first read since the last call."""
        packages = self._new_packages() if len(sys.modules) != self.module_count else []
        files, self.files = self.files, []
        return {"files": files, "packages": packages} if files or packages else None

    def _new_packages(self) -> list[tuple[str, str]]:
        found = [] if self.modules else [("Python", platform.python_version())]
        self.module_count = len(sys.modules)
        for name, module in list(sys.modules.items()):
            if "." in name or name.startswith("_") or name in self.modules:
                continue
            self.modules.add(name)
            place = getattr(module, "__dict__", {}).get("__file__") or ""
            version = PACKAGE_FOLDERS.intersection(place.split(os.sep)) and _version_of(name, module)
            if version:
                found.append((name, version))
        return found

    def _is_users(self, path: str) -> bool:
        while path not in self.folders:
            path, name = os.path.split(path)
            if name in PACKAGE_FOLDERS or name == ".env":
                return False
            if not name:
                return True
        return self.folders[path]

    def _hear(self, event: str, details: tuple[Any, ...]) -> None:
        if event == "open":
            path, _, flags = details
            if not flags & (os.O_WRONLY | os.O_CREAT):
                self._note(path)
        elif event == "import":
            self._note(details[1])
        elif event == "ctypes.dlopen":
            self._note(details[0])

    def _note(self, given: Any) -> None:
        # A file that cannot be read is for the user's own call to report.
        with suppress(OSError, TypeError, ValueError):
            path = os.path.abspath(os.fsdecode(given))
            if not self._is_users(path):
                return
            status = os.stat(path)
            stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            if self.stamps.get(path) == stamp or not stat.S_ISREG(status.st_mode):
                return
            self.stamps[path] = stamp
            if self.since_ns <= status.st_mtime_ns <= time.time_ns():
                return
            digest = hashlib.sha256()
            with open(path, "rb") as file:
                while piece := file.read(1 << 20):
                    digest.update(piece)
            self.files.append((path, digest.hexdigest()))


reads = Reads()
