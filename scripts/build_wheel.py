"""Builds the engine, and puts it and its dependencies into the wheel."""

from __future__ import annotations

import json
import runpy
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SOURCES = ["src", "scripts", "tsconfig.json", "package-lock.json"]
UNUSED = ["*.map", "*.d.ts", "*.d.cts", "*.d.mts"]


def notices_of(engine: Path, declared: str) -> str:
    """Each bundled package's licence and its text. A licence that pyproject.toml does not declare stops the build."""
    notices = []
    for manifest in sorted(engine.rglob("package.json")):
        folder = manifest.parent
        if (folder.parent.parent if folder.parent.name.startswith("@") else folder.parent).name != "node_modules":
            continue
        package = json.loads(manifest.read_text(encoding="utf-8"))
        licence = package.get("license") or package["licenses"][0]["type"]
        if licence not in declared.split(" AND "):
            raise RuntimeError(f"{package['name']} has the licence {licence}, which pyproject.toml does not declare.")
        files = [path for path in sorted(folder.iterdir()) if path.name.lower().startswith(("licen", "notice"))]
        texts = [path.read_text(encoding="utf-8") for path in files]
        notices.append("\n\n".join([f"{package['name']} {package['version']} ({licence})", *texts]))
    return f"\n\n{'=' * 80}\n\n".join(notices)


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

        def run_npm(command: str) -> None:
            subprocess.run([npm, *command.split(), "--no-audit", "--no-fund"], cwd=engine, check=True)

        run_npm("ci --ignore-scripts")
        run_npm("run build")
        # The wheel is pure. Optional packages are native speed-ups, and esbuild, which reads users' TypeScript, is
        # replaced by its own WebAssembly build.
        (engine / "node_modules/esbuild-wasm").rename(engine / "esbuild-wasm")
        run_npm("prune --omit=dev --omit=peer --omit=optional --ignore-scripts")
        shutil.rmtree(engine / "node_modules/esbuild")
        (engine / "esbuild-wasm").rename(engine / "node_modules/esbuild")
        shutil.rmtree(engine / "node_modules/.bin", ignore_errors=True)
        for pattern in UNUSED:
            for path in engine.rglob(pattern):
                path.unlink()
        for name in ["package.json", "node_modules", *shipped]:
            build_data["force_include"][str(engine / name)] = f"tickgap/engine/{name}"
        notices = engine / "THIRD-PARTY-LICENSES.txt"
        notices.write_text(notices_of(engine, self.metadata.core.license_expression), encoding="utf-8")
        build_data["extra_metadata"][str(notices)] = notices.name
