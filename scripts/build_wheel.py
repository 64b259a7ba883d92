"""Builds the engine, and puts it and its dependencies into the wheel."""

from __future__ import annotations

import json
import runpy
import shutil
import subprocess
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SOURCES = ["src", "scripts", "tsconfig.json", "package-lock.json"]
UNUSED = ["*.map", "*.d.ts", "*.d.cts", "*.d.mts"]


class EngineHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        runpy.run_path(str(root / "python/tickgap/node.py"))["find_node"]()
        npm = shutil.which("npm")
        if npm is None:
            raise RuntimeError("Building tickgap needs npm, which comes with Node from https://nodejs.org.")
        if version == "editable":
            subprocess.run([npm, "ci"], cwd=root, check=True)
            return
        # In a copy, so that a clone keeps its own node_modules.
        self.scratch = TemporaryDirectory()
        engine = Path(self.scratch.name)
        shipped = {path.split("/")[0] for path in json.loads((root / "package.json").read_text())["files"]}
        for name in [*SOURCES, "package.json", *shipped - {"dist"}]:
            if (root / name).is_dir():
                shutil.copytree(root / name, engine / name, ignore=shutil.ignore_patterns("__pycache__", "*.pt"))
            else:
                shutil.copy(root / name, engine)
        for command in ("ci --ignore-scripts", "run build", "prune --omit=dev --omit=peer --ignore-scripts"):
            subprocess.run([npm, *command.split(), "--no-audit", "--no-fund"], cwd=engine, check=True)
        shutil.rmtree(engine / "node_modules/.bin", ignore_errors=True)
        for pattern in UNUSED:
            for path in engine.rglob(pattern):
                path.unlink()
        for name in ["package.json", "node_modules", *shipped]:
            build_data["force_include"][str(engine / name)] = f"tickgap/engine/{name}"
        # esbuild, which reads users' TypeScript, is a native program.
        build_data["tag"] = f"py3-none-{sysconfig.get_platform().replace('-', '_').replace('.', '_')}"
        build_data["pure_python"] = False
