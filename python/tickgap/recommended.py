"""The deployment that `cure` recommends, ready to take away. It needs no Node."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tickgap.channel import InputError
from tickgap.models import SETTINGS, Policy
from tickgap.objects import is_object

if TYPE_CHECKING:
    from tickgap.controller import Controller


class Recommended:
    def __init__(self, found: Mapping[str, Any], objects: Mapping[str, Any]) -> None:
        """`found` is the `recommended` of a result's JSON, and `objects` are what it names as `object:`."""
        self.changes: list[str] = list(found["changes"])
        self.effort: str = found["effort"]
        self.confirmed: bool = found["confirmed"]
        self.enough: bool = found["enough"]
        self.score: dict[str, float] = found["score"]
        self.gain: dict[str, float] = found["gain"]
        self.schedule: str = found["schedule"]
        self._objects = objects
        self._settings = {
            re.sub("[A-Z]", lambda upper: f"_{upper[0].lower()}", key): value
            for key, value in found["controller"].items()
        }
        self._policy = self._settings.pop("policy")

    @classmethod
    def load(cls, folder: str | os.PathLike[str], model: Any = None, label: str | None = None) -> Recommended:
        """From a folder that `cure` has saved. Give the `model` if it was an object, or its file has moved."""
        try:
            result = json.loads(Path(folder, "result.json").read_text())
            found = result["policies"][label or label_to_deploy(result)]["recommended"]
        except (OSError, ValueError, LookupError):
            raise InputError(f"{folder} holds no result.json of a cure with that recommendation.") from None
        policy = found["controller"]["policy"]
        saved = Path(folder, Path(policy["settings"].get("forecast", "")).name)
        if saved.is_file():
            policy["settings"]["forecast"] = str(saved)
        return cls(found, {} if model is None else {policy["source"]: model})

    @property
    def policy(self) -> Policy:
        """Returns the policy with the recommended client and forecaster."""
        source, settings = self._policy["source"], self._policy["settings"]
        if is_object(source) and source not in self._objects:
            raise InputError("The policy was an object, so give it again: Recommended.load(folder, model).")
        if "://" in source and source not in self._objects:
            raise InputError("The policy is a server, so give your client's call: Recommended.load(folder, call).")
        given = self._objects.get(source, source)
        own = {
            name: value for name, value in settings.items() if name in Policy.__dataclass_fields__ and name != "model"
        }
        cleared: dict[str, Any] = dict.fromkeys((*SETTINGS, "forecast", "schedule"))
        return replace(given if isinstance(given, Policy) else Policy(given), **{**cleared, **own})

    @property
    def settings(self) -> dict[str, Any]:
        """Returns the keywords of `Controller` for this deployment."""
        return {**self._settings, "on_skip": self._objects.get(self._settings["on_skip"], self._settings["on_skip"])}

    def controller(self, **others: Any) -> Controller:
        """Builds the controller. `others` are further keywords, such as `record`, and override the recommended ones."""
        from tickgap.controller import Controller

        settings = {**self.settings, **others}
        if isinstance(settings["on_skip"], str) and is_object(settings["on_skip"]):
            raise InputError("The waiting rule was a function, so give it again as on_skip.")
        return Controller(self.policy, **settings)

    def __repr__(self) -> str:
        status = "confirmed" if self.confirmed else "not confirmed"
        return f"<Recommended: {' + '.join(self.changes)}, {status}>" if self.changes else "<Recommended: no change>"


def label_to_deploy(result: Mapping[str, Any]) -> str:
    return str(result["deploy"]["policy"] if "deploy" in result else next(iter(result["policies"])))
