"""A scene's description of its state and actions in text, for deciders, servers and the switch."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tickgap.channel import InputError
from tickgap.spaces import copy_of

FUNCTIONS = ("sentence", "commands", "questions", "situation")


class Words:
    """`owner` is a scene's file, or the function or class that makes it."""

    def __init__(self, owner: object) -> None:
        self.functions = {name: getattr(owner, name) for name in FUNCTIONS if callable(getattr(owner, name, None))}
        self.switch = getattr(owner, "SWITCH", {})
        self.action_names = getattr(owner, "ACTION_NAMES", [])

    def describe(self) -> dict[str, Any]:
        return {"functions": list(self.functions), "switch": self.switch if isinstance(self.switch, Mapping) else {}}

    def about(self, observation: Any) -> dict[str, Any]:
        said = {name: function(copy_of(observation)) for name, function in self.functions.items()}
        # Sent as pairs, since a JavaScript object would move numeric names to the front.
        if "commands" in said:
            said["commands"] = _pairs(said["commands"], "commands")
        if "questions" in said:
            said["questions"] = {key: _pairs(each, "questions") for key, each in dict(said["questions"]).items()}
        return said


def _pairs(offered: Any, function: str) -> list[tuple[str, Any]]:
    if not (isinstance(offered, Mapping) and offered):
        raise InputError(f"{function}() must offer a dict of descriptions by name, but gave {offered!r:.80}.")
    return [(str(name), description) for name, description in offered.items()]
