"""Serves one worker thread its Python scenes and policies. Files in src/loaders/python make the requests."""

from __future__ import annotations

import gc
import pickle
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tickgap import Chunk, Timing
from tickgap.adapter import Context, Loaded, Parts, has_parameter
from tickgap.askers import Ask, ask_each, ask_together, rolling
from tickgap.channel import InputError, as_bytes
from tickgap.client import Client, Rules
from tickgap.foresight import Foresight
from tickgap.lane import Lane, hand_out
from tickgap.lazy import wait_for
from tickgap.loop import Playing, Relay, play
from tickgap.models import Source, load, open_source
from tickgap.objects import PREFIX, Objects, is_object
from tickgap.randomness import Player, Stream, Watch, adopt_devices
from tickgap.reads import reads
from tickgap.scene import Episode, Scene
from tickgap.spaces import copy_of, from_json
from tickgap.tally import Tally
from tickgap.user_files import UserFile
from tickgap.worlds import Foreseen, Singles, Vector

# The engine does not report when a player's episode ends, so only each policy's most recent players are kept.
KEPT_PLAYERS = 4
RARER_COLLECTIONS = 1000


@contextmanager
def _loading() -> Iterator[None]:
    """Seeds the generators while a file loads, so that a randomly initialised network is equal on every worker."""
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
    """Holds one `Stage` for each scene. A suite's tasks share this process, and so share loaded files and models."""

    def __init__(self, objects: Objects) -> None:
        self.objects = objects
        self.sources: dict[str, Source] = {}
        self.stages: dict[int, Stage] = {}

    def on_stage(self, stage: int, method: str, arguments: dict[str, Any]) -> Any:
        if stage not in self.stages:
            self.stages[stage] = Stage(self.objects, self.sources)
        return getattr(self.stages[stage], method)(**arguments)

    def close(self) -> None:
        for stage in self.stages.values():
            stage.close()


class Stage:
    """One scene and the policies that play in it. The scene is None if it runs outside Python."""

    playing: Playing
    lanes: list[Lane]
    relay: Relay
    filmed: Episode

    def __init__(self, objects: Objects, sources: dict[str, Source]) -> None:
        self.objects, self.sources = objects, sources
        self.scene: Scene | None = None
        self.players: dict[str, dict[int, Player]] = {}
        self.loaded: dict[str, Loaded] = {}
        # The same policies without memory=, for controllers, which keep the memory themselves.
        self.plain: dict[str, Loaded] = {}
        self.forecasters: list[Any] = []
        self.contexts: list[Context] = []
        self.copies: list[Scene] = []
        self.maps: dict[str, UserFile] = {}

    def open_scene(self, name: str, reading: dict[str, Any]) -> dict[str, Any]:
        with _loading():
            self.scene = Scene(name, self.objects, **reading)
        return self.scene.describe()

    def set_timing(self, idle: Any, period_ticks: int) -> None:
        assert self.scene
        self.scene.period_ticks = period_ticks
        action = self.scene.idle = self.scene.read_action(idle, "the action")
        self.loaded["idle"] = self.plain["idle"] = Loaded(lambda seed: Parts(lambda observation: action))

    def load_policy(
        self, source: str, memory: int = 0, has_client: bool = False, normalize: str | None = None
    ) -> dict[str, Any]:
        """Loads a policy. Returns its name in this process, and the facts that the engine needs."""
        context = Context(source.removeprefix(PREFIX), self.scene, memory > 0, has_client, normalize)
        self.contexts.append(context)
        with _loading():
            if source not in self.sources:
                self.sources[source] = open_source(self.objects.get(source) if is_object(source) else source)
            loaded = load(self.sources[source], context)
        name = f"{source}#{len(self.contexts)}"
        self.plain[name] = loaded
        if memory > 0:
            from tickgap.memory import remembering

            assert self.scene
            loaded = loaded._replace(start=remembering(loaded.start, self.scene, memory), batches=None)
        self.loaded[name] = loaded
        return {
            "name": name,
            "batches": loaded.batches,
            "settings": loaded.settings,
            "mayHideQueue": loaded.may_hide_queue,
            "warnings": context.warnings,
            "isCorrected": context.is_corrected,
        }

    def play(
        self,
        seeds: list[int],
        blocks: list[str | None],
        rules: dict[str, Any],
        fingerprint: bool,
        policy: dict[str, Any] | None = None,
        foresight: dict[str, Any] | None = None,
        noise: float | None = None,
        counts_changes: bool = False,
    ) -> dict[str, Any]:
        """Starts these episodes and plays until the engine is needed, which without a policy is at every request."""
        self.playing = self._playing(
            seeds, blocks, self._rules(rules), fingerprint, policy, self._foresight(foresight), noise, counts_changes
        )
        return self.resume()

    def _rules(self, given: dict[str, Any]) -> Rules:
        assert self.scene
        rules = Rules(**given)
        if isinstance(rules.on_skip, str) and is_object(rules.on_skip):
            return rules._replace(on_skip=self.scene.waiting_function(rules.on_skip))
        return rules

    def play_live(
        self, source: str, rules: dict[str, Any], pacing: dict[str, Any], limits: dict[str, Any], **others: Any
    ) -> dict[str, Any]:
        from tickgap.clocked import Limits
        from tickgap.online import Pacing
        from tickgap.wall_clock import play_on_the_clock

        assert self.scene
        reads.begin_work()
        timing: dict[str, Any] = {"rules": self._rules(rules), "pacing": Pacing(**pacing), "limits": Limits(**limits)}
        others["foresight"] = self._foresight(others.get("foresight"))
        return play_on_the_clock(self.scene, self.plain[source], **timing, **others)

    def resume(self, reply: Any = None) -> dict[str, Any]:
        return self.playing.send(reply)

    def abandon(self) -> dict[str, Any]:
        """Stops the episodes early, and returns their outcomes so far."""
        self.playing.close()
        return {"outcomes": [lane.outcome() for lane in self.lanes]}

    def _playing(
        self,
        seeds: list[int],
        blocks: list[str | None],
        rules: Rules,
        fingerprint: bool,
        policy: dict[str, Any] | None,
        foresight: Foresight | None,
        noise: float | None,
        counts_changes: bool,
    ) -> Playing:
        scene = self.scene
        assert scene
        while not scene.lanes and len(self.copies) < len(seeds) - 1:
            with _loading():
                self.copies.append(scene.copy())
        explorers: list[Any] = []
        if noise is not None:
            from tickgap.exploring import Exploring

            explorers = [Exploring(scene, rules, seed, noise) for seed in seeds]
        counters: list[Any] = []
        if counts_changes:
            from tickgap.smoothness import SQUARED_CHANGE, CountingChanges

            counters = [CountingChanges(scene.idle, rules) for _ in seeds]
        reads.begin_work()
        watch, can_repeat = Watch(), policy is not None
        clients = explorers or counters or [Client(scene.idle, rules) for _ in seeds]
        lanes = self.lanes = [
            Lane(place, seed, client, Tally(scene.counts), fingerprint)
            for place, (seed, client) in enumerate(zip(seeds, clients))
        ]
        real = Vector(scene, lanes, can_repeat) if scene.lanes else Singles([scene, *self.copies], lanes, can_repeat)
        world = Foreseen(real, foresight) if foresight else real
        hand_out(lanes, blocks)
        ask: Ask | Relay
        if policy is None:
            ask = self.relay = Relay(world, scene, self._decode_action)
            for lane in lanes:
                self.relay.watch(lane)
        else:
            loaded = self.loaded[policy["source"]]
            if policy["isBatched"]:
                ask = ask_together(world, lanes, loaded, scene)
            else:
                ask = ask_each(world, lanes, loaded, scene, policy["wrappers"])
            if foresight:
                ask = rolling(ask, foresight, scene.period_ticks)
        for lane in lanes:
            if isinstance(world, Foreseen):
                world.watch(lane)
            if explorers:
                explorers[lane.place].watch(lane)
        yield from play(world, lanes, ask)
        if can_repeat and watch.saw_first_use():
            yield {"mustRepeat": True}
        outcomes = [lane.outcome() for lane in lanes]
        for outcome, counter in zip(outcomes, counters):
            outcome["counts"][SQUARED_CHANGE] = counter.squared_change()
        for outcome, explorer in zip(outcomes, explorers):
            outcome["transitions"] = explorer.transitions()
        yield {"outcomes": outcomes, "passed": [] if policy else self.relay.take_passed()}

    def load_forecaster(self, file: Any) -> int:
        from tickgap.forecaster import Forecaster

        self.forecasters.append(Forecaster(file.tobytes()))
        return len(self.forecasters) - 1

    def _foresight(self, given: dict[str, Any] | None) -> Foresight | None:
        return Foresight(**{**given, "forecaster": self.forecasters[given["forecaster"]]}) if given else None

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
        keywords = {} if timing is None else {"timing": self._decode_timing(timing)}
        return self._map(source, "to_server", self._decode_observation(given), **keywords)

    def from_server(self, source: str, reply: Any = None) -> dict[str, Any]:
        return self._map(source, "from_server", reply)

    def shoot(self, actions: list[dict[str, Any]], start: dict[str, Any] | None = None) -> Any:
        """Plays these actions in a rendering copy of the scene, and returns the last frame."""
        if start:
            with _loading():
                self.scene = Scene(start["name"], self.objects, **start["reading"], renders=True)
            reads.begin_work()
            self.filmed, self.is_filmed = Episode(self.scene, start["seed"], Tally(self.scene.counts)), False
        for action in actions:
            self.is_filmed = self.is_filmed or self.filmed.step(self._decode_action(action))
        return self.picture()

    def picture(self) -> Any:
        assert self.scene
        return as_bytes(self.scene.picture())

    def counts(self) -> dict[str, float]:
        return self.filmed.tally.counts()

    def _decode_action(self, action: dict[str, Any]) -> Any:
        if "exact" in action:
            return pickle.loads(bytes.fromhex(action["exact"]))
        value = action.get("value")
        if "dtype" in action:
            import numpy as np

            value = np.array(value, action["dtype"])
        return self.scene.read_action(value) if self.scene else value

    def _decode_timing(self, timing: dict[str, Any]) -> Timing:
        """Decodes the timing in a request. An empty one stands for the timing of the current episode."""
        if not timing:
            return self.relay.lane.timing()
        action, *pending = map(self._decode_action, timing["actions"])
        return Timing(timing["tick"], timing["delay"], action, pending)

    def _decode_observation(self, given: dict[str, Any] | None) -> Any:
        """Decodes the observation in a request. Without one, returns the current episode's observation."""
        if given is None:
            return copy_of(self.relay.observation)
        return from_json(self.scene and self.scene.observation_space, given.get("observation"))

    def start_player(self, source: str, player: int, seed: int) -> dict[str, bool]:
        players = self.players.setdefault(source, {})
        if len(players) == KEPT_PLAYERS:
            del players[next(iter(players))]
        if not self.scene:
            reads.begin_work()
        started = players[player] = Player(self.loaded[source].start, seed)
        return {"takesTiming": started.takes_timing, "isShownEveryTick": bool(started.hook)}

    def _player(self, source: str, player: int) -> Player:
        if player not in self.players[source]:
            raise InputError(f"{source} can play at most {KEPT_PLAYERS} episodes at once.")
        used = self.players[source][player] = self.players[source].pop(player)
        return used

    def observe(self, source: str, player: int, given: dict[str, Any]) -> None:
        self._player(source, player).observe(self._decode_observation(given))

    def decide(
        self,
        source: str,
        player: int,
        given: dict[str, Any] | None = None,
        timing: dict[str, Any] | None = None,
        awaited: int = 0,
    ) -> dict[str, Any]:
        if self.scene:
            self.scene.awaited = lambda: awaited
        policy, observation = self._player(source, player), self._decode_observation(given)
        known = None if timing is None else self._decode_timing(timing)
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
            # JSON loses an array's dtype, so the pickled action is sent too, and is restored when the engine returns
            # it.
            "exact": [pickle.dumps(action).hex() for action in actions] if self.scene else [],
        }

    def close(self) -> None:
        for context in self.contexts:
            for module in context.training:
                module.training = True
        for scene in [self.scene, *self.copies]:
            if scene:
                scene.close()
