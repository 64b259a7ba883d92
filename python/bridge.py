"""Serves one worker thread its Python scene and policies. Files in src/loaders/python make the requests."""

from __future__ import annotations

import os
import pickle
import struct
import sys
from base64 import b64decode
from collections.abc import Callable
from typing import Any

from tickgap import Chunk
from tickgap.channel import InputError, beat, serve
from tickgap.randomness import Stream, seeded_player, watch_imports
from tickgap.reads import reads
from tickgap.scene import Episode, Scene
from tickgap.spaces import copy_of, from_json
from tickgap.user_files import load_policy

# Nothing says when a player's episode is over, so only each policy's newest players are kept.
KEPT_PLAYERS = 4

Player = Callable[[Any], Any]


def _begin_loading() -> None:
    """A file may draw as it loads, as an untrained network does, and every worker must get the same."""
    reads.begin_work()
    Stream(0, "loading").take_all()


class Bridge:
    episode: Episode
    follower: Player

    def __init__(self) -> None:
        self.scene: Scene | None = None
        self.policies: dict[str, Callable[[int], Player]] = {}
        self.players: dict[str, dict[int, Player]] = {}

    def open_scene(self, name: str) -> dict[str, Any]:
        _begin_loading()
        self.scene = Scene(name)
        return self.scene.describe()

    def set_idle(self, action: Any) -> None:
        assert self.scene
        idle = self.scene.idle = self.scene.read_action(action, "the action")
        self.policies["idle"] = lambda seed: lambda observation: idle

    def load_policy(self, source: str) -> None:
        _begin_loading()
        self.policies[source] = load_policy(source)

    def _begin(self, start: dict[str, Any] | None) -> None:
        if start:
            assert self.scene
            reads.begin_work()
            self.episode = Episode(self.scene, **start)
            beat()

    def follow(self, source: str, block: dict[str, Any], start: dict[str, Any] | None = None) -> dict[str, Any]:
        """Plays a block of the timeline with a policy of this process."""
        self._begin(start)
        if start:
            self.follower = seeded_player(self.policies[source], start["seed"])
        self.episode.follow(
            self.follower, struct.iter_unpack("4i", b64decode(block["ticks"])), block["idlesAfterChunk"]
        )
        return self.episode.progress()

    def step(
        self, actions: list[dict[str, Any]], observe: bool, send: bool, start: dict[str, Any] | None = None
    ) -> dict[str, Any]:
        """Plays the ticks up to the next observation, for a policy that decides elsewhere."""
        self._begin(start)
        episode = self.episode
        for action in actions:
            if "exact" in action:
                episode.step(pickle.loads(bytes.fromhex(action["exact"])))
            else:
                episode.step(episode.scene.read_action(action.get("value")))
            if episode.done:
                return episode.progress()
        observation = episode.observe() if observe else None
        return {**episode.progress(), "observation": observation if send else None}

    def start_player(self, source: str, player: int, seed: int) -> None:
        players = self.players.setdefault(source, {})
        if len(players) == KEPT_PLAYERS:
            del players[min(players)]
        if not self.scene:
            reads.begin_work()
        players[player] = seeded_player(self.policies[source], seed)

    def decide(self, source: str, player: int, given: dict[str, Any] | None = None) -> dict[str, Any]:
        """Answers the given observation, or else the present one of this process's episode."""
        policy = self.players[source].get(player)
        if policy is None:
            raise InputError(f"{source} can play at most {KEPT_PLAYERS} episodes at once.")
        if given is None:
            decision = policy(copy_of(self.episode.observation))
        else:
            space = getattr(self.scene.env, "observation_space", None) if self.scene else None
            decision = policy(from_json(space, given.get("observation")))
        if self.scene:
            decision = self.scene.read_decision(decision)
        actions = decision.actions if isinstance(decision, Chunk) else [decision]
        return {
            "chunk": isinstance(decision, Chunk),
            "actions": actions,
            # JSON forgets an array's precision, so the action itself goes along for when it comes back.
            "exact": [pickle.dumps(action).hex() for action in actions] if self.scene else [],
        }


if __name__ == "__main__":
    # Last, so that `gym:module:ID` and a project's own packages are found, and hide nothing that is installed.
    sys.path.append(os.getcwd())
    reads.install()
    watch_imports()
    bridge = Bridge()
    serve(bridge, reads.take)
    if bridge.scene and hasattr(bridge.scene.env, "close"):
        bridge.scene.env.close()
