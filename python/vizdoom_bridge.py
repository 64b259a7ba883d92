"""Drives the user's own ViZDoom for src/live/vizdoom.ts. It chooses nothing: all buttons come from Node."""

from __future__ import annotations

import math
import os
import sys
import tempfile
import time
from typing import Any

from tickgap.channel import InputError, beat, serve

# In the order of their bits in an action.
BUTTONS = ("TURN_LEFT", "TURN_RIGHT", "ATTACK", "MOVE_LEFT", "MOVE_RIGHT", "MOVE_FORWARD", "MOVE_BACKWARD")
PRESSED = [[action >> bit & 1 for bit in range(len(BUTTONS))] for action in range(1 << len(BUTTONS))]
MONSTERS = {"Demon", "MarineChainsawVzd", "Zombieman", "ShotgunGuy", "ChaingunGuy"}
COUNTERS = {"hits": "HITCOUNT", "kills": "KILLCOUNT", "hitsTaken": "HITS_TAKEN", "damageTaken": "DAMAGE_TAKEN"}
# Bullets and shells, each with the number that every pickup is a multiple of.
ROUNDS = {"AMMO2": 10, "AMMO3": 8}
TICS_PER_SECOND = 35


class Bridge:
    def __init__(self) -> None:
        self.game: Any = None
        self.variables: Any = None
        self.rounds: dict[str, int] = {}
        self.shots = 0
        self.tic = 0
        self.read_at = 0.0

    def open(self, scene: str, paused: bool) -> str:
        """Starts the engine on its stock scenario, and gives its version."""
        try:
            import vizdoom
        except ImportError as error:
            raise InputError(
                f"{sys.executable} cannot import ViZDoom ({error}). Install it with `pip install vizdoom`, "
                "or name an interpreter that has it with --python."
            ) from None
        self.variables = vizdoom.GameVariable
        self.game = game = vizdoom.DoomGame()
        game.load_config(os.path.join(vizdoom.scenarios_path, scene.replace("-", "_") + ".cfg"))
        game.set_available_buttons([getattr(vizdoom.Button, name) for name in BUTTONS])
        game.set_mode(vizdoom.Mode.PLAYER if paused else vizdoom.Mode.ASYNC_PLAYER)
        game.set_window_visible(False)
        game.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
        game.set_objects_info_enabled(True)
        game.init()
        return str(vizdoom.__version__)

    def start(self, seed: int) -> dict[str, Any]:
        self._new_episode(seed)
        self.rounds = {name: int(self._read(name)) for name in ROUNDS}
        self.shots = self.tic = 0
        return self._frame()

    def act(self, buttons: int) -> dict[str, Any]:
        """In asynchronous mode this returns at the engine's next tic."""
        self.game.make_action(PRESSED[buttons])
        # The engine counts no shots. They are what the ammunition fell by, net of pickups.
        for name, pickup in ROUNDS.items():
            left = int(self._read(name))
            fall = self.rounds[name] - left
            self.shots += fall if fall >= 0 else fall % pickup
            self.rounds[name] = left
        return self._frame()

    def trace(self, seed: int, buttons: list[int]) -> list[dict[str, Any]]:
        """The frame before the first action and after each, until the episode or the buttons end."""
        frames = [self.start(seed)]
        for action in buttons:
            if frames[-1]["done"]:
                break
            frames.append(self.act(action))
            beat()
        return frames

    def measure(self, episodes: list[tuple[int, list[int]]]) -> dict[str, float]:
        """Times the least that a paused loop over ViZDoom does: read the state and its objects, and act."""
        ticks = 0
        began = time.perf_counter()
        for seed, buttons in episodes:
            self._new_episode(seed)
            for action in buttons:
                if self.game.is_episode_finished():
                    break
                self._monsters()
                self.game.make_action(PRESSED[action])
                ticks += 1
            beat()
        return {"ticks": ticks, "seconds": time.perf_counter() - began}

    def _new_episode(self, seed: int) -> None:
        self.game.set_seed(seed)
        self.game.new_episode()

    def _read(self, name: str) -> float:
        return float(self.game.get_game_variable(getattr(self.variables, name)))

    def _read_clock(self, done: bool) -> int:
        """A running engine sets its clock back once the player has left the map. The wall clock then stands in."""
        tic, now = int(self.game.get_episode_time()), time.monotonic()
        if done and tic < self.tic:
            # Both readings follow a tic closely, so only a little is rounded down.
            tic = self.tic + max(1, math.ceil((now - self.read_at) * TICS_PER_SECOND - 0.25))
        self.tic, self.read_at = tic, now
        return tic

    def _monsters(self) -> list[dict[str, Any]]:
        things = self.game.get_state().objects
        return [{"name": it.name, "x": it.position_x, "y": it.position_y} for it in things if it.name in MONSTERS]

    def _frame(self) -> dict[str, Any]:
        done = self.game.is_episode_finished()
        return {
            "done": done,
            "dead": self.game.is_player_dead(),
            "observation": {
                "tic": self._read_clock(done),
                "x": self._read("POSITION_X"),
                "y": self._read("POSITION_Y"),
                "angleDegrees": self._read("ANGLE"),
                "health": self._read("HEALTH"),
                "ammo": self._read("AMMO2"),
                "ready": self._read("ATTACK_READY") == 1,
                "monsters": [] if done else self._monsters(),
            },
            "counts": {"shots": self.shots, **{count: self._read(name) for count, name in COUNTERS.items()}},
            "totalReward": self.game.get_total_reward(),
        }


def main() -> None:
    bridge = Bridge()
    # The engine leaves its settings and a folder wherever it runs.
    with tempfile.TemporaryDirectory(prefix="tickgap-vizdoom-") as folder:
        os.chdir(folder)
        try:
            serve(bridge)
        finally:
            if bridge.game is not None:
                bridge.game.close()
            os.chdir(os.path.dirname(folder))


if __name__ == "__main__":
    main()
