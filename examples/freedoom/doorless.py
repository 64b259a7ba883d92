"""An actor with one blind spot: it plays as the oracle does, but waits at a closed door that bars its way."""

from __future__ import annotations

import oracle


def policy(state: oracle.State) -> dict[str, str]:
    answer = oracle.policy(state)
    return {**answer, "command": "wait"} if answer["command"] == "open_door" else answer
