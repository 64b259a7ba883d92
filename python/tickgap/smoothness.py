from __future__ import annotations

from typing import Any

import numpy as np

from tickgap.client import Client, Rules
from tickgap.numeric_parts import Layout

SQUARED_CHANGE = "actions:squaredChange"
KEPT_ACTIONS = 4096


class CountingChanges(Client):
    """A client that sums the squared change between successive actions, averaged over their components."""

    def __init__(self, idle: Any, rules: Rules) -> None:
        super().__init__(idle, rules)
        self.played: list[Any] = []
        self.total = 0.0

    def step(self) -> Any:
        action = Client.step(self)
        self.played.append(action)
        if len(self.played) == KEPT_ACTIONS:
            self.squared_change()
        return action

    def squared_change(self) -> float:
        if type(self.idle) is np.ndarray:
            rows = np.array(self.played, float).reshape(-1, self.idle.size)
        else:
            layout = Layout.of(self.idle)
            rows = np.empty((len(self.played), layout.size))
            for row, action in zip(rows, self.played):
                layout.fill(row, action)
        self.total += float(np.square(np.diff(rows, axis=0)).sum()) / max(1, rows.shape[1])
        del self.played[:-1]
        return self.total
