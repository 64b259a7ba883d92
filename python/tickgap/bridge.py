"""Serves one worker thread its Python scene and policies. Files in src/loaders/python make the requests."""

from __future__ import annotations

import gc
import pickle
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from tickgap import Chunk, Timing
from tickgap.adapter import Context, Loaded, Parts, has_parameter
from tickgap.batch import Batch
from tickgap.channel import InputError, as_bytes, beat
from tickgap.lazy import wait_for
from tickgap.models import Source, load, open_source
from tickgap.objects import PREFIX, Objects, is_object
from tickgap.randomness import Player, Stream, Watch, adopt_devices
from tickgap.reads import reads
from tickgap.scene import Episode, Scene
from tickgap.spaces import copy_of, from_json
from tickgap.user_files import UserFile

# Nothing says when a player's episode is over, so only the players that each policy used last are kept.
KEPT_PLAYERS = 4
RARER_COLLECTIONS = 1000


@contextmanager
def _loading() -> Iterator[None]:
    """A file may draw as it loads, as an untrained network does, and every worker must get the same."""
    reads.begin_work()
    adopt_devices()
    Stream(0, "loading").enter()
    # Importing a framework makes little garbage, and looking for it as often as usual takes a quarter of the time.
    usual = gc.get_threshold()
    gc.set_threshold(usual[0] * RARER_COLLECTIONS)
    try:
        yield
    finally:
        if gc.get_freeze_count() == 0:
            # Moves all that was loaded to the oldest generation, without the two rounds that would get it there.
            gc.freeze()
            gc.unfreeze()
        if gc.get_threshold()[0] == usual[0] * RARER_COLLECTIONS:
            gc.set_threshold(usual[0])


def _ms_since(started: float) -> float:
    return 1000 * (time.perf_counter() - started)


class Bridge:
    episode: Episode
    follower: Player
    watch: Watch

    def __init__(self, objects: Objects) -> None:
        self.objects = objects
        self.scene: Scene | None = None
        self.policies: dict[str, Callable[[int], Parts]] = {}
        self.players: dict[str, dict[int, Player]] = {}
        self.loaded: dict[str, Loaded] = {}
        self.sources: dict[str, Source] = {}
        self.contexts: list[Context] = []
        self.copies: list[Scene] = []
        self.maps: dict[str, UserFile] = {}
        # What came before the present observation, if that is the first to be asked about.
        self.opening: list[Any] = []

    def open_scene(self, name: str, reading: dict[str, Any]) -> dict[str, Any]:
        with _loading():
            self.scene = Scene(name, self.objects, **reading)
        return self.scene.describe()

    def set_timing(self, idle: Any, period_ticks: int) -> None:
        assert self.scene
        self.scene.period_ticks = period_ticks
        action = self.scene.idle = self.scene.read_action(idle, "the action")
        self.policies["idle"] = lambda seed: Parts(lambda observation: action)

    def load_policy(
        self, source: str, memory: int = 0, has_client: bool = False, normalize: str | None = None
    ) -> dict[str, Any]:
        """Gives the policy's name in this process, and what the engine must know of it."""
        context = Context(source.removeprefix(PREFIX), self.scene, memory > 0, has_client, normalize)
        self.contexts.append(context)
        with _loading():
            if source not in self.sources:
                self.sources[source] = open_source(self.objects.get(source) if is_object(source) else source)
            loaded = load(self.sources[source], context)
        name = f"{source}#{len(self.contexts)}"
        self.loaded[name], self.policies[name] = loaded, loaded.start
        if memory > 0:
            from tickgap.memory import remembering

            assert self.scene
            self.policies[name] = remembering(loaded.start, self.scene, memory)
        return {
            "name": name,
            "batches": None if memory else loaded.batches,
            "settings": loaded.settings,
            "mayHideQueue": loaded.may_hide_queue,
            "warnings": context.warnings,
            "isCorrected": context.is_corrected,
        }

    def begin_batch(self, source: str, seeds: list[int], fingerprint: bool) -> None:
        decide_all = self.loaded[source].decide_all
        assert self.scene and decide_all
        while len(self.copies) < len(seeds) - 1:
            with _loading():
                self.copies.append(self.scene.copy())
        reads.begin_work()
        self.watch = Watch()
        self.batch = Batch([self.scene, *self.copies], seeds, fingerprint, decide_all)

    def follow_batch(self, blocks: list[tuple[int, str]]) -> dict[str, Any]:
        return self.batch.follow(blocks)

    def play_batch(self, orders: list[Any]) -> dict[str, Any]:
        return self.batch.play(orders)

    def must_repeat(self) -> bool:
        """Whether the latest batch drew from a generator that it did not hold."""
        return self.watch.saw_first_use()

    def load_map(self, source: str) -> dict[str, bool]:
        with _loading():
            file = self.maps[source] = UserFile(source)
        to_server = file.function("to_server")
        return {
            "toServer": bool(to_server),
            "fromServer": bool(file.function("from_server")),
            "timing": bool(to_server) and has_parameter(file.module.to_server, "timing"),
        }

    def _map(self, source: str, name: str, value: Any, **keywords: Any) -> dict[str, Any]:
        function, started = self.maps[source].function(name), time.perf_counter()
        assert function
        return {"value": as_bytes(function(value, **keywords)), "tookMs": _ms_since(started)}

    def to_server(
        self, source: str, given: dict[str, Any] | None = None, timing: dict[str, Any] | None = None
    ) -> dict[str, Any]:
        keywords = {"timing": self._decode_timing(timing)} if timing else {}
        return self._map(source, "to_server", self._decode_observation(given), **keywords)

    def from_server(self, source: str, reply: Any = None) -> dict[str, Any]:
        return self._map(source, "from_server", reply)

    def shoot(self, actions: list[dict[str, Any]], start: dict[str, Any] | None = None) -> Any:
        """Takes these steps in a scene that renders, and gives the picture of where they end."""
        if start:
            with _loading():
                self.scene = Scene(start["name"], self.objects, **start["reading"], renders=True)
            self._begin({"seed": start["seed"], "fingerprint": False})
        for action in actions:
            if not self.episode.done:
                self.episode.step(self._decode_action(action))
        return self.picture()

    def picture(self) -> Any:
        return as_bytes(self.episode.scene.picture())

    def counts(self) -> dict[str, float]:
        return self.episode.tally.counts()

    def _begin(self, start: dict[str, Any] | None, can_repeat: bool = False) -> None:
        if start:
            assert self.scene
            reads.begin_work()
            adopt_devices()
            self.episode = Episode(self.scene, **start, can_repeat=can_repeat)
            beat()

    def follow(
        self, source: str, block: str, awaited: list[int] | None = None, start: dict[str, Any] | None = None
    ) -> dict[str, Any]:
        """Plays a block of the timeline with a policy of this process."""
        if start:
            self.watch = Watch()
            self._begin(start, can_repeat=True)
            self.follower = Player(self.policies[source], start["seed"], can_repeat=True)
        player, episode = self.follower, self.episode
        if player.takes_timing or player.hook:
            return {"outgrowsBlocks": True}
        decide, read_action = player.decide, episode.scene.read_action
        episode.scene.awaited = 0
        for ask, _ in enumerate(episode.follow(block)):
            beat()
            if awaited:
                episode.scene.awaited = awaited[ask]
            decision = decide(episode.observe())
            if isinstance(decision, Chunk):
                return {"outgrowsBlocks": True}
            episode.pending.append(read_action(decision))
        return {"mustRepeat": True} if episode.done and self.watch.saw_first_use() else episode.progress()

    def _decode_action(self, action: dict[str, Any]) -> Any:
        if "exact" in action:
            return pickle.loads(bytes.fromhex(action["exact"]))
        value = action.get("value")
        if "dtype" in action:
            import numpy as np

            value = np.array(value, action["dtype"])
        return self.scene.read_action(value) if self.scene else value

    def _decode_timing(self, timing: dict[str, Any]) -> Timing:
        action, *pending = map(self._decode_action, timing["actions"])
        return Timing(timing["tick"], timing["delay"], action, pending)

    def _decode_observation(self, given: dict[str, Any] | None) -> Any:
        """The given one, or else the present one of this process's episode."""
        if given is None:
            return copy_of(self.episode.observation)
        space = getattr(self.scene.env, "observation_space", None) if self.scene else None
        return from_json(space, given.get("observation"))

    def step(
        self, actions: list[dict[str, Any]], observe: bool, send: bool, each: bool, start: dict[str, Any] | None = None
    ) -> dict[str, Any]:
        """Plays the ticks up to the next observation, for a policy that decides elsewhere. `each` sends them all."""
        self._begin(start)
        episode = self.episode
        passed = [as_bytes(episode.observation)] if each and start else []
        for action in actions:
            if episode.unseen is not None:
                episode.unseen.append(copy_of(episode.observation))
            episode.step(self._decode_action(action))
            if episode.done:
                return {**episode.progress(), "passed": passed}
            if each:
                passed.append(as_bytes(episode.observation))
        observation = episode.observe() if observe else None
        if observe:
            self.opening, episode.unseen = episode.unseen or [], None
        if not (observe and send):
            return {**episode.progress(), "passed": passed, "observation": None}
        seen = {"observation": as_bytes(observation), "words": episode.scene.words.about(observation)}
        return {**episode.progress(), "passed": passed, **seen, "earned": episode.tally.total_reward}

    def start_player(self, source: str, player: int, seed: int) -> dict[str, bool]:
        players = self.players.setdefault(source, {})
        if len(players) == KEPT_PLAYERS:
            del players[next(iter(players))]
        if not self.scene:
            reads.begin_work()
        started = players[player] = Player(self.policies[source], seed)
        if self.scene and started.hook:
            self.episode.hooks.append(started.observe)
            for observation in [*self.opening, self._decode_observation(None)]:
                started.observe(copy_of(observation))
        return {"takesTiming": started.takes_timing, "isShownEveryTick": bool(started.hook and not self.scene)}

    def _player(self, source: str, player: int) -> Player:
        if player not in self.players[source]:
            raise InputError(f"{source} can play at most {KEPT_PLAYERS} episodes at once.")
        used = self.players[source][player] = self.players[source].pop(player)
        return used

    def observe(self, source: str, player: int, observation: Any = None) -> None:
        self._player(source, player).observe(observation)

    def decide(
        self,
        source: str,
        player: int,
        given: dict[str, Any] | None = None,
        timing: dict[str, Any] | None = None,
        awaited: int = 0,
    ) -> dict[str, Any]:
        if self.scene:
            self.scene.awaited = awaited
        policy, observation = self._player(source, player), self._decode_observation(given)
        known = self._decode_timing(timing) if timing else None
        started = time.perf_counter()
        decision = policy.decide_with(observation, known) if known else policy.decide(observation)
        wait_for(decision)
        took_ms = _ms_since(started) + policy.take_hook_ms()
        if self.scene:
            decision = self.scene.read_decision(decision)
        actions = decision.actions if isinstance(decision, Chunk) else [decision]
        return {
            "chunk": isinstance(decision, Chunk),
            "actions": actions,
            "tookMs": took_ms,
            # JSON forgets an array's precision, so the action itself goes along for when it comes back.
            "exact": [pickle.dumps(action).hex() for action in actions] if self.scene else [],
        }

    def close(self) -> None:
        for context in self.contexts:
            for module in context.training:
                module.training = True
        for scene in [self.scene, *self.copies]:
            if scene and hasattr(scene.env, "close"):
                scene.env.close()
