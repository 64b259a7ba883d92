"""Seeds the global generators of random, NumPy and PyTorch, and gives the scene and each player a stream of its own."""

from __future__ import annotations

import operator
import random
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any, ClassVar
from zlib import crc32

from tickgap import Timing
from tickgap.lazy import wait_for
from tickgap.user_files import Parts


@dataclass(eq=False)
class Generator:
    seed: Callable[[int], Any]
    get_state: Callable[[], Any]
    set_state: Callable[[Any], Any]
    is_same: Callable[[Any, Any], bool]
    holder: Stream | None = None


def _numpy_generator(module: Any) -> Generator:
    def get_state() -> Any:
        """With lists for arrays, which compare simply and which NumPy reads back twenty times as fast."""
        state = module.get_state(legacy=False)
        parts = {key: part.tolist() if hasattr(part, "tolist") else part for key, part in state["state"].items()}
        return {**state, "state": parts}

    return Generator(module.seed, get_state, module.set_state, operator.eq)


def _torch_generator(module: Any) -> Generator:
    def seed(number: int) -> None:
        """For each kind of device that has not started, PyTorch writes out the whole stack, unless that is limited."""
        usual = {"tracebacklimit": sys.tracebacklimit} if hasattr(sys, "tracebacklimit") else {}
        sys.tracebacklimit = 0
        try:
            module.manual_seed(number)
        finally:
            # Mostly there was none, and a limit of None is not the same to all who read it.
            del sys.tracebacklimit
            vars(sys).update(usual)

    return Generator(seed, module.get_rng_state, module.set_rng_state, module.equal)


GENERATORS = [Generator(random.seed, random.getstate, random.setstate, operator.eq)]
# tickgap imports neither, so each joins when the user's code imports it.
LIBRARIES: dict[str, Callable[[Any], Generator]] = {
    "numpy.random": _numpy_generator,
    "torch": _torch_generator,
}


class Stream:
    """One party's draws from the global generators, which another party's draws do not shift."""

    # The one whose code is running, and the one that holds every generator, if any does.
    running: ClassVar[Stream | None] = None
    sole_holder: ClassVar[Stream | None] = None

    def __init__(self, seed: int, purpose: str) -> None:
        self.seed = crc32(f"{purpose}:{seed}".encode())
        self.states: dict[Generator, Any] = {}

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
            Stream.sole_holder = None

    def take_all(self) -> None:
        Stream.running = self
        if Stream.sole_holder is not self:
            self.take(GENERATORS)
            Stream.sole_holder = self

    def watching(self, work: Callable[[], Any], used: list[Generator]) -> Any:
        """Does the work, and adds the generators that it drew from or seeded to `used`."""
        self.take_all()
        before = {generator: self.states.get(generator) for generator in GENERATORS}
        before.update({generator: generator.get_state() for generator, state in before.items() if state is None})
        value = work()
        for generator in GENERATORS:
            state = self.states[generator] = generator.get_state()
            if generator not in used and not (generator in before and generator.is_same(before[generator], state)):
                used.append(generator)
        release_all()
        return value


def release_all() -> None:
    """Spares the next stream from saving the generators' states, where nobody will need them or they are saved."""
    Stream.sole_holder = None
    for generator in GENERATORS:
        generator.holder = None


def _adopt(name: str) -> None:
    GENERATORS.append(LIBRARIES.pop(name)(sys.modules[name]))
    if Stream.running:
        Stream.running.take(GENERATORS[-1:])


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
                    _adopt(name)

            loader.exec_module = exec_module
        return spec


@contextmanager
def borrowed_generators() -> Iterator[None]:
    """For a run in the caller's process, whose own draws must go on as if there had been none."""
    Stream.running = None
    release_all()
    watch_imports()
    states = [(generator, generator.get_state()) for generator in GENERATORS]
    try:
        yield
    finally:
        sys.meta_path.remove(_ImportWatcher)
        for generator, state in states:
            generator.set_state(state)


def watch_imports() -> None:
    for name in [name for name in LIBRARIES if name in sys.modules]:
        _adopt(name)
    sys.meta_path.insert(0, _ImportWatcher)


class Player:
    """One episode's player. Its draws depend on the seed alone, so they are the same in every arm."""

    def __init__(self, start: Callable[[int], Parts], seed: int) -> None:
        self.stream = Stream(seed, "policy")
        self.stream.take_all()
        self.policy, self.takes_timing, self.hook = start(seed)
        self.hook_ms = 0.0

    def decide(self, observation: Any) -> Any:
        if Stream.sole_holder is not self.stream:
            self.stream.take_all()
        return self.policy(observation)

    def decide_with(self, observation: Any, timing: Timing) -> Any:
        self.stream.take_all()
        return self.policy(observation, timing=timing)

    def observe(self, observation: Any) -> None:
        if self.hook:
            self.stream.take_all()
            started = time.perf_counter()
            wait_for(self.hook(observation))
            self.hook_ms = 1000 * (time.perf_counter() - started)

    def take_hook_ms(self) -> float:
        """How long the hook took on the present tick, which counts toward one call."""
        hook_ms, self.hook_ms = self.hook_ms, 0.0
        return hook_ms
