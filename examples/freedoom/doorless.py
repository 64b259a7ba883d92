"""An actor with one blind spot: it plays as the oracle does, but never opens a door."""

from __future__ import annotations

import oracle


def policy(state: oracle.State) -> dict[str, str]:
    answer = oracle.policy(state)
    return {**answer, "command": "approach"} if answer["command"] in ("exit", "open_door") else answer
