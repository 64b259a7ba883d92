"""Freedoom 2's MAP01 as a scene for the switch: 180 s at skill 3, in words. It needs `pip install vizdoom`."""

from __future__ import annotations

from typing import Any

from executor import TICS_PER_TICK
from game import GAME_SECONDS, PATHS, WEAPON_SLOTS, Map01
from senses import TICS_PER_SECOND

State = dict[str, Any]

TICK = f"{1000 * TICS_PER_TICK / TICS_PER_SECOND}ms"
IDLE = {"command": "wait", "weapon": "keep"}
LAG = 0
SWITCH = {
    "instructions": "You play Doom. Stay alive, and reach the level's exit.",
    "basics": "Shoot enemies before they hurt you. Collect health or ammunition only when you lack it. A closed door "
    "opens with open_door, unless it is locked and needs a key. Explore when you are lost, and else go to the exit.",
    "game": f"{GAME_SECONDS}s",
    "explore": "explore",
    "walls": PATHS.walls,
}
RANKS = ["first", "second", "third"]

make_env = Map01


def _level(amount: int, low: int) -> str:
    return "none" if amount == 0 else "low" if amount < low else "fine"


def sentence(state: State) -> str:
    door = state["door"]
    weapon = next((name for name, slot in WEAPON_SLOTS.items() if slot == state["slot"]), "other")
    parts = [
        f"health {_level(state['health'], 60)} {state['health']}",
        f"armor {_level(state['armor'], 50)}",
        f"bullets {_level(state['bullets'], 30)}",
        f"shells {_level(state['shells'], 8)}",
        f"holding {weapon}, shotgun {'owned' if 'shotgun' in state['weapons'] else 'missing'}",
        f"enemies {len(state['enemies'])}",
        door
        and f"door closed, {'locked' if door['isLocked'] else 'unlocked'}, "
        + ("bars the way" if door["isInTheWay"] else "aside"),
        state["exitMetres"] is not None and f"exit {state['exitMetres']} m",
        f"last command {state['command']} {state['status']} {state['reason']}".rstrip(),
    ]
    return " | ".join(part for part in parts if part)


def commands(state: State) -> dict[str, str]:
    is_armed = state["bullets"] + state["shells"] > 0
    return {
        **{
            f"shoot_{enemy['number']}": f"shoot the {rank} enemy, {enemy['name']}, {enemy['metres']} m away"
            for rank, enemy in zip(RANKS, state["enemies"] if is_armed else [])
        },
        **{
            f"collect_{item['number']}": f"collect {item['kind']}, {rank} item, {item['metres']} m away"
            for rank, item in zip(RANKS, state["items"])
        },
        **({"open_door": "open the closed door"} if state["door"] else {}),
        "exit": "go to the exit",
        "approach": "go toward the exit, but stop at a closed door",
        **({"retreat": "retreat without firing"} if state["enemies"] else {}),
        "explore": "explore new ground",
        "wait": "wait here",
    }


def questions(state: State) -> dict[str, dict[str, str]]:
    return {"weapon": {"keep": "keep this weapon", **{name: f"switch to the {name}" for name in state["weapons"]}}}


def situation(state: State) -> State:
    names = ("x", "y", "health", "kills", "command", "status")
    return {**{name: state[name] for name in names}, "enemy_in_sight": bool(state["enemies"])}
