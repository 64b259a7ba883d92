"""The paper's bias toward collecting, taken to its end: it goes for any item that it knows of, unless it must fight."""

from __future__ import annotations

import oracle


def policy(state: oracle.State) -> dict[str, str]:
    answer = oracle.policy(state)
    if state["items"] and not answer["command"].startswith(("shoot", "open_door")):
        return {**answer, "command": f"collect_{state['items'][0]['number']}"}
    return answer
