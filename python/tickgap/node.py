"""Finds Node and the engine, and is the `tickgap` command."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

LEAST_VERSION = 20
ADVICE = (
    f"tickgap needs Node {LEAST_VERSION} or later on the PATH. Get it from https://nodejs.org, "
    "or with `conda install -c conda-forge nodejs`."
)


def script(name: str) -> str:
    """Returns the path of an engine script: inside the package in a wheel, and two folders up in a clone."""
    package = Path(__file__).resolve().parent
    engine = package / "engine" if (package / "engine").is_dir() else package.parents[1]
    return str(engine / "dist" / "cli" / f"{name}.js")


@cache
def find_node() -> str:
    node = shutil.which("node")
    if node is None:
        raise RuntimeError(ADVICE)
    version = subprocess.run([node, "--version"], capture_output=True, text=True).stdout.strip()
    major = version.removeprefix("v").split(".")[0]
    if not major.isdigit() or int(major) < LEAST_VERSION:
        raise RuntimeError(f"{node} is version {version or 'unknown'}. {ADVICE}")
    return node


def environment() -> dict[str, str]:
    return {"TICKGAP_PYTHON": sys.executable, **os.environ}


def main() -> None:
    try:
        node = find_node()
    except RuntimeError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    os.execve(node, [node, script("bin"), *sys.argv[1:]], environment())
