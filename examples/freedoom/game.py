"""MAP01 in ViZDoom as a Gymnasium environment whose actions are commands."""

from __future__ import annotations

import contextlib
import os
import string
import tempfile
from pathlib import Path
from typing import Any, ClassVar

import gymnasium
import vizdoom
from executor import TICS_PER_TICK, Executor, cell_of
from level import LOCKED_DOORS, Level
from paths import Paths
from senses import ITEMS, TICS_PER_SECOND, UNITS_PER_METRE, Senses, Thing

WAD = Path(vizdoom.__file__).with_name("freedoom2.wad")
PATHS = Paths(Level(WAD, "MAP01"))
GAME_SECONDS, SKILL = 180, 3
MOST_ON_OFFER = 3
WEAPON_SLOTS = {"fist": 1, "pistol": 2, "shotgun": 3}
BUTTONS = ["MOVE_FORWARD_BACKWARD_DELTA", "MOVE_LEFT_RIGHT_DELTA", "TURN_LEFT_RIGHT_DELTA", "ATTACK", "USE"]
VARIABLES = {"health": "HEALTH", "armor": "ARMOR", "bullets": "AMMO2", "shells": "AMMO3", "slot": "SELECTED_WEAPON"}
NAME = gymnasium.spaces.Text(20, charset=f"{string.ascii_lowercase}{string.digits}_")


def _start_engine(folder: str) -> Any:
    game = vizdoom.DoomGame()
    game.set_doom_game_path(str(WAD))
    game.set_doom_config_path(os.path.join(folder, "vizdoom.ini"))
    game.set_doom_map("map01")
    game.set_doom_skill(SKILL)
    names = [*BUTTONS, *(f"SELECT_WEAPON{slot}" for slot in WEAPON_SLOTS.values())]
    game.set_available_buttons([getattr(vizdoom.Button, name) for name in names])
    game.set_screen_resolution(vizdoom.ScreenResolution.RES_320X240)
    game.set_screen_format(vizdoom.ScreenFormat.RGB24)
    game.set_labels_buffer_enabled(True)
    game.set_window_visible(False)
    # The engine makes a folder wherever it starts.
    with contextlib.ExitStack() as stack:
        stack.callback(os.chdir, os.getcwd())
        os.chdir(folder)
        game.init()
    return game


class Map01(gymnasium.Env[dict[str, Any], Any]):
    """The reward is the way gained toward the exit, in percent. A death restarts the level, but not the clock."""

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["rgb_array"]}  # type: ignore[misc]
    action_space = gymnasium.spaces.Dict(command=NAME, weapon=NAME)
    observation_space: gymnasium.Space[dict[str, Any]] = gymnasium.Space()

    def __init__(self) -> None:
        self.folder = tempfile.TemporaryDirectory(prefix="map01-")
        self.game = _start_engine(self.folder.name)

    def _read(self, name: str) -> float:
        return float(self.game.get_game_variable(getattr(vizdoom.GameVariable, name)))

    def _begin_life(self) -> None:
        self.game.set_seed((self.seed + 1_000_003 * self.totals["deaths"]) % 2**32)
        self.game.new_episode()
        self.senses = Senses(PATHS)
        self.executor = Executor(self.senses, self.explored)
        self.before_life = dict(self.totals)
        self._look()

    def _look(self) -> None:
        self.state = self.game.get_state()
        point = self._read("POSITION_X"), self._read("POSITION_Y")
        self.senses.update(self.tic, point, self._read("ANGLE"), self.state.labels)
        self.cells.add(cell_of(point))
        self.explored.add(cell_of(point))

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[dict[str, Any], dict[str, Any]]:
        super().reset(seed=seed)
        self.seed = int(self.np_random.integers(2**32)) if seed is None else seed
        self.tic, self.way = 0, 0.0
        self.cells: set[tuple[int, int]] = set()
        self.explored: set[tuple[int, int]] = set()
        self.totals = dict.fromkeys(["exited", "cells", "doors", "kills", "deaths"], 0)
        self._begin_life()
        assert self.senses.node
        self.whole_way = PATHS.units_to_exit[self.senses.node]
        return self._observe(), {}

    def step(self, action: dict[str, str]) -> tuple[dict[str, Any], float, bool, bool, dict[str, int]]:
        """`info` has what the step added to each total."""
        totals, before, way_before = self.totals, dict(self.totals), self.way
        choices = [
            name == action["weapon"] and slot != self._read("SELECTED_WEAPON") for name, slot in WEAPON_SLOTS.items()
        ]
        self.game.make_action([*self.executor.buttons(action["command"]), *choices], TICS_PER_TICK)
        self.tic += TICS_PER_TICK
        totals["kills"] = self.before_life["kills"] + int(self._read("KILLCOUNT"))
        totals["doors"] = self.before_life["doors"] + self.executor.doors_opened
        if not self.game.is_episode_finished():
            self._look()
        elif self.game.is_player_dead():
            totals["deaths"] += 1
            self._begin_life()
        else:
            totals["exited"], self.way = 1, 100
        totals["cells"] = len(self.cells)
        if self.senses.node:
            self.way = max(self.way, 99 * (1 - PATHS.units_to_exit[self.senses.node] / self.whole_way))
        info = {name: total - before[name] for name, total in totals.items()}
        is_over = self.tic >= GAME_SECONDS * TICS_PER_SECOND
        return self._observe(), self.way - way_before, totals["exited"] == 1, is_over, info

    def _observe(self) -> dict[str, Any]:
        senses, executor, door = self.senses, self.executor, self.senses.closed_door()

        # The way to an item may pass nearer ones, so the one that is being fetched stays first.
        items = senses.nearest(senses.items, len(senses.items))
        items.sort(key=lambda thing: executor.command != f"collect_{thing.number}")

        def described(thing: Thing) -> dict[str, Any]:
            metres = round(senses.distance(thing.point) / UNITS_PER_METRE)
            return {"number": thing.number, "name": thing.name, "kind": ITEMS.get(thing.name), "metres": metres}

        return {
            "x": senses.point[0],
            "y": senses.point[1],
            **{name: int(self._read(variable)) for name, variable in VARIABLES.items()},
            "kills": self.totals["kills"],
            "weapons": [name for name, slot in WEAPON_SLOTS.items() if self._read(f"WEAPON{slot}")],
            "enemies": [described(thing) for thing in senses.nearest(senses.enemies, MOST_ON_OFFER)],
            "items": [described(thing) for thing in items[:MOST_ON_OFFER]],
            "door": door and {"isLocked": door.special in LOCKED_DOORS, "isInTheWay": self._bars_the_way(door.back)},
            "exitMetres": senses.node and round(PATHS.units_to_exit[senses.node] / UNITS_PER_METRE),
            "command": executor.command,
            "status": executor.status,
            "reason": executor.reason,
        }

    def _bars_the_way(self, sector: int | None) -> bool:
        route = PATHS.route_to_exit(self.senses.node, 14) if self.senses.node else []
        return any(PATHS.door_at.get(node) == sector for node in route[1:])

    def render(self) -> Any:
        return self.state.screen_buffer

    def close(self) -> None:
        self.game.close()
        self.folder.cleanup()
