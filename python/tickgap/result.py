from __future__ import annotations

import csv
import html
import io
import json
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from tickgap.arguments import Latencies
from tickgap.engine import ask
from tickgap.recommended import Recommended, label_to_deploy
from tickgap.table import rows_of

if TYPE_CHECKING:
    import pandas

    from tickgap.models import Policy

RESULT_FILE, EPISODES_FILE, KEPT_FILE = "result.json", "episodes.csv", "kept"
NAME_COLUMNS = ("arm", "schedule", "task", "variant", "model", "sameAs")


def _read_cell(is_name: bool, text: str) -> Any:
    if text == "":
        return None
    # The apostrophe only keeps a spreadsheet from running a name.
    return text.removeprefix("'") if is_name else json.loads(text)


class Result:
    """What a command found. Printing it gives the command's text, and a notebook shows its report."""

    def __init__(self, outcome: dict[str, Any], folder: Path) -> None:
        self.verdict: str = outcome["verdict"]
        """The verdict, in a few sentences."""
        self.details: str = outcome["details"]
        """Every figure, as text."""
        self._text: str = outcome["text"]
        self._files = {path.name: path.read_bytes() for path in (folder / "files").iterdir()}
        self._kept = (folder / KEPT_FILE).read_bytes()

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        return dict(json.loads(self._files[RESULT_FILE]))

    def __getitem__(self, key: str) -> Any:
        return self.to_dict()[key]

    @property
    def warnings(self) -> list[str]:
        return list(self["warnings"])

    @property
    def passed(self) -> bool:
        """Whether every claim of `require` holds."""
        if "passed" not in self.to_dict():
            raise AttributeError('Nothing was required of this run. Give require="speedGain<5", for example.')
        return bool(self["passed"])

    @property
    def episodes(self) -> pandas.DataFrame:
        """One row for each episode, as in episodes.csv. It needs pandas."""
        import pandas

        if EPISODES_FILE not in self._files:
            raise AttributeError("This command scores no episodes.")
        # pandas' own reader rounds numbers in some versions, and takes a policy called None for a missing value.
        names, *rows = csv.reader(io.StringIO(self._files[EPISODES_FILE].decode()))
        # A key of `info` may be called task too.
        named = [name in NAME_COLUMNS and (f"{name}.last" not in names or f"count.{name}" in names) for name in names]
        columns = {name: [_read_cell(named[at], row[at]) for row in rows] for at, name in enumerate(names)}
        return pandas.DataFrame(columns)

    @property
    def table(self) -> pandas.DataFrame:
        """The figures as one flat table, with `_low` and `_high` columns for each interval. It needs pandas."""
        import pandas

        return pandas.DataFrame(rows_of(self.to_dict()))

    def _ask(self, method: str, **given: Any) -> Any:
        with TemporaryDirectory(prefix="tickgap-") as folder:
            Path(folder, KEPT_FILE).write_bytes(self._kept)
            return ask(method, folder=folder, **given)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes the result, its episodes and its report. A file that holds anything else is never overwritten."""
        self._ask("save", out=folder)

    def __repr__(self) -> str:
        return "\n".join([self._text, *(f"warning: {warning}" for warning in self.warnings)])

    def _repr_html_(self) -> str:
        """In a frame, so that the page's styles and the notebook's leave each other alone."""
        page = html.escape(self._ask("report"))
        style = "width:100%;height:720px;border:0"
        return f'<div><iframe title="tickgap" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe></div>'


class TimeResult(Result):
    @property
    def latencies(self) -> Latencies:
        """The timed calls, which serve as a schedule."""
        rows = csv.DictReader(io.StringIO(self._files[Path(self["log"]).name].decode()))
        return Latencies((float(row["latency_ms"]) for row in rows), "ms")


class ForecastResult(Result):
    policy: Policy
    """The policy with its forecaster, for any command or a `Controller`."""


class CureResult(Result):
    def __init__(self, outcome: dict[str, Any], folder: Path, objects: dict[str, Any]) -> None:
        super().__init__(outcome, folder)
        found = self.to_dict()
        self.recommendations = {
            label: Recommended(own["recommended"], objects) for label, own in found["policies"].items()
        }
        """Each policy's recommendation, by label."""
        self.recommended = self.recommendations[label_to_deploy(found)]
        """The recommendation for the policy that scores best today. It has `policy` and `controller()`."""
