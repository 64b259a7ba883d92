"""Gives the scene and each player a stream of its own from the global generators of random, NumPy and PyTorch.

Changing streams costs more than a cheap step, so that is done only for generators that somebody is known to use. An
episode in which another one turns out to have been used is played again.
"""

from __future__ import annotations

import operator
import random
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any, ClassVar
from zlib import crc32

from tickgap import Timing
from tickgap.adapter import Parts
from tickgap.lazy import wait_for


@dataclass(eq=False)
class Generator:
    seed: Callable[[int], Any]
    get_state: Callable[[], Any]
    set_state: Callable[[Any], Any]
    is_same: Callable[[Any, Any], bool]
    holder: Stream | None = None


def _numpy_generator(module: Any) -> Generator:
    def get_state() -> Any:
        """Returns the state with lists for arrays.

        Lists compare simply, and NumPy restores them twenty times as fast.
        """
        state = module.get_state(legacy=False)
        parts = {key: part.tolist() if hasattr(part, "tolist") else part for key, part in state["state"].items()}
        return {**state, "state": parts}

    return Generator(module.seed, get_state, module.set_state, operator.eq)


def _torch_generator(torch: Any) -> Generator:
    if not _lent_states:
        # In a process of our own, a network may be made on a GPU that has not started yet.
        torch.manual_seed(0)
    return Generator(torch.default_generator.manual_seed, torch.get_rng_state, torch.set_rng_state, torch.equal)


def _device_generator(torch: Any, device: Any) -> Generator:
    def is_same(one: Any, other: Any) -> bool:
        return all(map(torch.equal, one, other))

    if device is torch.mps:
        return Generator(device.manual_seed, device.get_rng_state, device.set_rng_state, torch.equal)
    return Generator(device.manual_seed_all, device.get_rng_state_all, device.set_rng_state_all, is_same)


GENERATORS = [Generator(random.seed, random.getstate, random.setstate, operator.eq)]
USED: list[Generator] = []
# tickgap imports neither library, so each generator is added when the user's code imports it.
LIBRARIES: dict[str, Callable[[Any], Generator]] = {
    "numpy.random": _numpy_generator,
    "torch": _torch_generator,
}
# Reading a GPU's generator would initialise the GPU, so it is added only after user code has done that.
DEVICES = ["cuda", "xpu", "mps"]
# For each run in the caller's process, from the outermost in: the states to put back.
_lent_states: list[dict[Generator, Any]] = []
_lending = threading.RLock()


class Stream:
    """The generator state of the scene or of one player, isolated so that the other's draws do not shift it."""

    # The stream whose code is running now. The global generators hold its state.
    running: ClassVar[Stream | None] = None

    def __init__(self, seed: int, purpose: str, can_repeat: bool = False) -> None:
        """With `can_repeat`, generators that no code is known to use are left to a `Watch`, which is faster."""
        self.seed = crc32(f"{purpose}:{seed}".encode())
        self.states: dict[Generator, Any] = {}
        self.generators = USED if can_repeat else GENERATORS

    def take(self, generators: Sequence[Generator]) -> None:
        for generator in generators:
            if generator.holder is self:
                continue
            if generator.holder:
                generator.holder.states[generator] = generator.get_state()
            if generator in self.states:
                generator.set_state(self.states[generator])
            else:
                generator.seed(self.seed)
            generator.holder = self

    def enter(self) -> None:
        Stream.running = self
        if self.generators:
            self.take(self.generators)


class Watch:
    """Notices the first use of a generator, during work that can be repeated."""

    def __init__(self) -> None:
        adopt_devices()
        self.states = {generator: generator.get_state() for generator in GENERATORS if generator not in USED}
        self.known = len(GENERATORS)

    def saw_first_use(self) -> bool:
        """Returns True if the work drew from an unseeded generator, and so must be repeated."""
        adopt_devices()
        used = [each for each, state in self.states.items() if not each.is_same(state, each.get_state())]
        used += GENERATORS[self.known :]
        USED.extend(generator for generator in used if generator not in USED)
        return bool(used)


def _adopt(generator: Generator) -> None:
    GENERATORS.append(generator)
    for states in _lent_states:
        states[generator] = generator.get_state()
    if Stream.running:
        Stream.running.take([generator])


def _adopt_library(name: str) -> None:
    _adopt(LIBRARIES.pop(name)(sys.modules[name]))


def adopt_devices() -> None:
    if "torch" in LIBRARIES:
        return
    torch = sys.modules["torch"]
    for name in list(DEVICES):
        device = getattr(torch, name, None)
        if device is None or (name == "mps" and not torch.backends.mps.is_available()):
            DEVICES.remove(name)
        elif name == "mps" or device.is_initialized():
            DEVICES.remove(name)
            _adopt(_device_generator(torch, device))


class _ImportWatcher:
    """Seeds a library as soon as it is imported, since the same call may go on to draw from it."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in LIBRARIES else None
        loader: Any = spec and spec.loader
        if loader:
            execute = loader.exec_module

            def exec_module(module: Any) -> None:
                execute(module)
                if name in LIBRARIES and hasattr(module, "seed"):
                    _adopt_library(name)

            loader.exec_module = exec_module
        return spec


@contextmanager
def borrowed_generators() -> Iterator[None]:
    """Saves and restores the global generators, so that a run in the caller's process does not shift its draws.

    The generators are shared by the whole process, so a run on another thread waits for this one to end.
    """
    with _lending:
        outer, holders = Stream.running, {generator: generator.holder for generator in GENERATORS}
        Stream.running = None
        _lent_states.append({generator: generator.get_state() for generator in GENERATORS})
        for generator in GENERATORS:
            generator.holder = None
        watch_imports()
        adopt_devices()
        try:
            yield
        finally:
            sys.meta_path.remove(_ImportWatcher)
            for generator, state in _lent_states.pop().items():
                generator.set_state(state)
                generator.holder = holders.get(generator)
            Stream.running = outer
            if not _lent_states:
                USED.clear()


def watch_imports() -> None:
    for name in [name for name in LIBRARIES if name in sys.modules]:
        _adopt_library(name)
    sys.meta_path.insert(0, _ImportWatcher)


class Player:
    """One episode's player. Its draws depend on the seed alone, so they are the same in every arm."""

    def __init__(self, start: Callable[[int], Parts], seed: int, can_repeat: bool = False) -> None:
        self.stream = Stream(seed, "policy", can_repeat)
        self.stream.enter()
        self.policy, self.takes_timing, self.hook = start(seed)
        self.hook_ms = 0.0

    def decide(self, observation: Any) -> Any:
        if Stream.running is not self.stream:
            self.stream.enter()
        return self.policy(observation)

    def decide_with(self, observation: Any, timing: Timing) -> Any:
        self.stream.enter()
        return self.policy(observation, timing=timing)

    def observe(self, observation: Any) -> None:
        if self.hook:
            self.stream.enter()
            started = time.perf_counter()
            wait_for(self.hook(observation))
            self.hook_ms = 1000 * (time.perf_counter() - started)

    def take_hook_ms(self) -> float:
        """Returns the time that the `observe` hook took on this tick, which is added to one call's latency."""
        hook_ms, self.hook_ms = self.hook_ms, 0.0
        return hook_ms
