"""Rules for MAP01: fight, collect what is lacking, open a door that bars the way, and otherwise go to the exit."""

from __future__ import annotations

from typing import Any

State = dict[str, Any]


def _lacks(state: State, kind: str) -> bool:
    return bool(
        {
            "health": state["health"] < 60,
            "armor": state["armor"] < 50,
            "ammo": state["bullets"] < 30 and state["shells"] < 8,
            "shotgun": "shotgun" not in state["weapons"],
        }.get(kind)
    )


def _command(state: State) -> str:
    if state["enemies"] and state["bullets"] + state["shells"] > 0:
        return f"shoot_{state['enemies'][0]['number']}"
    door = state["door"]
    if door and not door["isLocked"] and (door["isInTheWay"] or "door" in state["reason"]):
        return "open_door"
    return next((f"collect_{item['number']}" for item in state["items"] if _lacks(state, item["kind"])), "exit")


def _weapon(state: State) -> str:
    if "shotgun" in state["weapons"] and state["shells"] > 0:
        return "keep" if state["slot"] == 3 else "shotgun"
    return "pistol" if state["bullets"] > 0 and state["slot"] != 2 else "keep"


def policy(state: State) -> dict[str, str]:
    return {"command": _command(state), "weapon": _weapon(state)}
