"""A result's figures as flat rows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

Row = dict[str, Any]


def _flat(figures: Mapping[str, Any]) -> Row:
    """An interval becomes three columns. Lists of names become text, and whatever else is nested is left out."""
    row: Row = {}
    for name, value in figures.items():
        if isinstance(value, Mapping) and "estimate" in value:
            row.update({name: value["estimate"], f"{name}_low": value["low"], f"{name}_high": value["high"]})
        elif isinstance(value, list) and all(isinstance(item, str) for item in value):
            row[name] = ", ".join(value)
        elif not isinstance(value, (Mapping, list)):
            row[name] = value
    return row


def _cure_rows(result: Mapping[str, Any]) -> Iterator[Row]:
    for policy, own in result["policies"].items():
        named = {"policy": policy, "schedule": own["schedule"]}
        today = {key: own.get(key) for key in ("loss", "improvement", "actionChange") if key in own}
        yield {**named, "variant": "paused", **_flat({"score": own["paused"]})}
        yield {**named, "variant": "today", **_flat({"score": own["now"], **today})}
        yield {**_flat(own["recommended"]), **named, "variant": "recommended"}
        for cure in own["cures"]:
            yield {**named, "variant": cure["name"], **_flat({key: cure[key] for key in cure if key != "name"})}
        for task, scores in own.get("tasks", {}).items():
            for variant, key in (("paused", "paused"), ("today", "now"), ("recommended", "recommended")):
                yield {**named, "variant": variant, "task": task, **_flat({"score": scores[key]})}


def _split_rows(result: Mapping[str, Any]) -> Iterator[Row]:
    for named, part in [({}, result), *(({"task": task}, own) for task, own in result.get("tasks", {}).items())]:
        for split in part["splits"]:
            for policy, own in split["policies"].items():
                yield {"policy": policy, **named, **_flat(split), **_flat(own["scores"]), **_flat(own)}


def rows_of(result: Mapping[str, Any]) -> list[Row]:
    command = result["plan"]["command"]
    if command == "cure":
        return list(_cure_rows(result))
    if "predictions" in result:
        return [{"policy": policy, **_flat(own)} for policy, own in result["predictions"].items()]
    if "splits" in result:
        return list(_split_rows(result))
    if command == "play":
        named = {"policy": result["policy"], "schedule": result["schedule"]}
        tasks = [{**named, "task": task, **_flat({"score": own})} for task, own in result.get("tasks", {}).items()]
        return [{**named, **_flat(result["metrics"])}, *tasks]
    return [_flat(result)]
