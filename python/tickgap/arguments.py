"""Converts Python arguments to the JSON that src/cli/python/arguments.ts reads."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Union

from tickgap.channel import InputError
from tickgap.engine import to_json
from tickgap.models import Policy, is_text
from tickgap.objects import Objects, name_of


class Latencies:
    """Measured latencies as a schedule, as in `Latencies([31.2, 58.0], "ms", scale=0.5)`. Settings are a log's."""

    def __init__(self, values: Iterable[float], unit: str, **settings: float | str) -> None:
        self.values, self.unit, self.settings = [float(value) for value in values], unit, settings

    def __repr__(self) -> str:
        return f"<{len(self.values)} latencies in {self.unit}>"


Schedule = Union[str, "os.PathLike[str]", Latencies, tuple[Iterable[float], str]]


def _is_pair(value: Any) -> bool:
    """Returns True for a pair of latencies and their unit."""
    if not (isinstance(value, tuple) and len(value) == 2):
        return False
    return isinstance(value[1], str) and isinstance(value[0], Iterable) and not is_text(value[0])


def read_schedule(value: Any) -> str | Latencies:
    if is_text(value):
        return str(os.fspath(value))
    if isinstance(value, Latencies):
        return value
    if _is_pair(value):
        return Latencies(*value)
    raise InputError('A schedule is a text such as "fixed:60ms", or latencies with their unit, as (latencies, "ms").')


def schedule_data(value: Any) -> Any:
    schedule = read_schedule(value)
    if isinstance(schedule, str):
        return schedule
    return {"latencies": list(map(repr, schedule.values)), "settings": {"unit": schedule.unit, **schedule.settings}}


def _seeds(value: Any) -> Any:
    if isinstance(value, str):
        return value
    if isinstance(value, range) and value.step == 1 and len(value) > 0:
        return {"first": value[0], "last": value[-1]}
    raise InputError(f"seeds takes a range of consecutive seeds, such as range(100), but found {value!r:.80}.")


def _listed(value: Any) -> Sequence[Any]:
    return value if isinstance(value, (list, tuple)) and not _is_pair(value) else [value]


class Arguments:
    """One call's options. In-memory data is written to `folder`, and scenes and policies are kept in `objects`."""

    def __init__(self, keywords: Mapping[str, Any], folder: Path) -> None:
        self.folder, self.objects = folder, Objects()
        self.scenes: list[str] = []
        self.options = {name: self._read(name, value) for name, value in keywords.items() if value is not None}

    def _read(self, name: str, value: Any) -> Any:
        if name == "seeds":
            return _seeds(value)
        if name == "idle":
            return value if isinstance(value, str) else to_json(value)
        if name == "on_skip" and callable(value):
            return self.objects.add(name_of(value) or name, value)
        if name in ("teacher", "thinker"):
            return self._policy(value)
        if isinstance(value, Mapping) and name == "scene":
            return [self._scene(each, task) for task, each in value.items()]
        if isinstance(value, Mapping) and name == "schedule":
            return [{"label": str(label), "schedule": schedule_data(each)} for label, each in value.items()]
        if isinstance(value, Mapping) and name == "policy":
            return [
                {**self._policy(each), "label": str(label)} for label, own in value.items() for each in _listed(own)
            ]
        read: dict[str, Callable[[Any], Any]] = {
            "scene": self._scene,
            "policy": self._policy,
            "schedule": schedule_data,
            "impose": schedule_data,
            "file": self._table,
        }
        if name not in read:
            return value
        items = [read[name](each) for each in _listed(value)]
        return items[0] if len(items) == 1 else items

    def _scene(self, scene: Any, task: str = "") -> str:
        if is_text(scene):
            return str(os.fspath(scene))
        if not callable(scene):
            raise InputError(
                "scene takes a name, or a function that makes an environment, such as "
                f'lambda: gymnasium.make("CartPole-v1"), but found {scene!r:.80}.'
            )
        name = "".join(letter if letter.isascii() and letter.isalnum() else "_" for letter in task)
        self.scenes.append(self.objects.add(name or name_of(scene) or "scene", scene))
        return self.scenes[-1]

    def _policy(self, given: Any) -> dict[str, Any]:
        policy = given if isinstance(given, Policy) else Policy(given)
        if policy.is_written():
            source = os.fspath(policy.model)
        else:
            name = ("" if is_text(policy.model) else name_of(policy.model)) or "policy"
            source = self.objects.add(name, policy)
        schedule = None if policy.schedule is None else schedule_data(policy.schedule)
        return {"source": source, "settings": policy.settings(), "schedule": schedule}

    def _table(self, table: Any) -> Any:
        if not hasattr(table, "to_csv"):
            return table
        copies = len(list(self.folder.glob("table*.csv")))
        path = self.folder / f"table{f'-{copies + 1}' if copies else ''}.csv"
        table.to_csv(path, index=any(table.index.names))
        return path
