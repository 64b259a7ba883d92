"""Checks a policy's decisions against the action space, and makes private copies of them."""

from __future__ import annotations

from math import isnan
from typing import Any

from tickgap import Chunk
from tickgap.channel import InputError
from tickgap.spaces import SHORT_ARRAY, OutsideSpace, action_reader, is_continuous, is_kind

POLICY_ACTION = "The policy's action"
CHUNK_ADVICE = (
    "If these are actions for successive ticks, return tickgap.Chunk(actions), or in TypeScript chunk(actions)."
)


class Actuated:
    """The system that a policy's actions go to: a scene, or the robot behind a controller."""

    # How many episodes a vector environment holds.
    lanes: int | None = None

    def __init__(self, space: Any, observation_space: Any) -> None:
        self.space, self.observation_space = space, observation_space
        self.is_float_box = is_kind(space, "Box") and is_continuous(space)
        # An action whose components all lie in this range is inside the space, which allows a quick check.
        self.inner_bounds = (float(space.low.max()), float(space.high.min())) if self.is_float_box else (0, 0)
        # Steps are checked against the bounds only after an action has left them, since most policies never do.
        self.strays: list[bool] = []
        self.reader = action_reader(space, self._note_stray)
        self.period_ticks = 1
        self.idle: Any = None

    def attribute(self, name: str) -> Any:
        """Returns an attribute of the environment, if there is an environment."""

    def _note_stray(self) -> None:
        self.strays[:] = [True]

    def read_action(self, value: Any, whose: str = POLICY_ACTION) -> Any:
        try:
            return self.reader(value)
        except OutsideSpace as how:
            advice = CHUNK_ADVICE if whose == POLICY_ACTION and self._holds_actions(value) else how
            raise InputError(f"{whose} {value!r:.200} is outside the action space {self.space}. {advice}") from None

    def _holds_actions(self, value: Any) -> bool:
        """Returns True if the value's first item is an action."""
        shape = getattr(value, "shape", None)
        if shape and len(shape) > 1 and tuple(shape[1:]) == getattr(self.space, "shape", None):
            return bool(shape[0] > 1)
        try:
            self.reader(value[0])
            return not isinstance(value, str) and len(value) > 1
        except (OutsideSpace, LookupError, TypeError):
            return False

    def read_decision(self, value: Any) -> Any:
        if not isinstance(value, Chunk):
            return self.read_action(value)
        rows = value.rows
        if hasattr(rows, "detach") and self.is_float_box:
            import numpy as np

            rows = np.array(rows.tolist(), self.space.dtype)
        return Chunk(self._read_rows(rows) or map(self.read_action, value.actions))

    def read_decisions(self, values: Any) -> list[Any]:
        return self._read_rows(values) or [self.read_decision(value) for value in values]

    def _read_rows(self, rows: Any) -> list[Any] | None:
        """Checks a whole array of actions in one operation, if all of them are inside the space."""
        space = self.space
        if type(rows).__name__ != "ndarray" or rows.shape[1:] != getattr(space, "shape", None):
            return None
        if rows.dtype.kind == "f" and self.is_float_box:
            if rows.size <= SHORT_ARRAY:
                numbers, (low, high) = rows.ravel().tolist(), self.inner_bounds
                if low <= min(numbers) and max(numbers) <= high and not isnan(sum(numbers)):
                    return list(rows.copy())
            cast = rows.astype(space.dtype, copy=False)
            return list(rows.copy()) if ((cast >= space.low) & (cast <= space.high)).all() else None
        if rows.dtype.kind in "biu" and is_kind(space, "Discrete"):
            is_within = space.start <= rows.min() and rows.max() < space.start + space.n
            return list(rows.astype(int).tolist()) if is_within else None
        return None
