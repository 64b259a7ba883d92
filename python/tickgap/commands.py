"""The commands as functions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, cast

from tickgap import keywords
from tickgap.arguments import Arguments
from tickgap.call import Call, in_notebook
from tickgap.channel import InputError
from tickgap.models import Policy, is_text
from tickgap.result import CureResult, ForecastResult, Result, TimeResult

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from typing_extensions import Unpack


@contextmanager
def _arguments(given: Mapping[str, Any], known: Any) -> Iterator[Arguments]:
    names = sorted(known.__annotations__)
    for name in given.keys() - {"file", "files", *names}:
        raise TypeError(f"{known.__name__.lower()}() has no keyword {name}. It has {', '.join(names)}.")
    with TemporaryDirectory(prefix="tickgap-") as folder:
        yield Arguments(given, Path(folder))


def _call(command: str, arguments: Arguments) -> dict[str, Any]:
    objects, options = arguments.objects, arguments.options
    if objects.by_source and options.get("queue"):
        raise InputError("Objects cannot go to other machines. Give the scene and the policies as files.")
    if options.get("threads", 1) != 1:
        for source in objects.by_source:
            objects.pickle(source, arguments.folder)
    elif options.get("replay"):
        # The replay is rendered in another process. If the scene cannot be pickled, the report says so.
        for source in arguments.scenes:
            with suppress(InputError):
                objects.pickle(source, arguments.folder)
    is_called_here = objects.by_source and options.get("threads", 1) == 1
    request = {"command": command, "keywords": options, "hasObjects": bool(objects.by_source)}
    return Call(arguments.folder, objects if is_called_here else None).run(request)


def _run(command: str, given: Mapping[str, Any], known: Any) -> Result:
    with _arguments(given, known) as arguments:
        if "replay" in known.__annotations__:
            arguments.options.setdefault("replay", in_notebook() or "out" in arguments.options)
        outcome = _call(command, arguments)
        if command == "cure":
            return CureResult(outcome, arguments.folder, arguments.objects.by_source)
        return Result(outcome, arguments.folder)


def split(**options: Unpack[keywords.Split]) -> Result:
    """Splits each policy's real-time loss into the cost of latency and the cost of worse decisions."""
    return _run("split", options, keywords.Split)


def sweep(**options: Unpack[keywords.Sweep]) -> Result:
    """Runs the split over a range of schedules, and finds each policy's latency budget."""
    return _run("sweep", options, keywords.Sweep)


def cure(**options: Unpack[keywords.Cure]) -> CureResult:
    """Finds the cheapest change that wins back what latency costs, and confirms it. It needs no teacher."""
    return cast(CureResult, _run("cure", options, keywords.Cure))


def play(**options: Unpack[keywords.Play]) -> Result:
    """Plays one policy on one schedule."""
    return _run("play", options, keywords.Play)


def explain(**options: Unpack[keywords.Explain]) -> Result:
    """Finds which disagreements with the teacher cost how much."""
    return _run("explain", options, keywords.Explain)


def forecast(**options: Unpack[keywords.Forecast]) -> ForecastResult:
    """Trains a forecaster for a frozen policy, and saves it as `out`. The result's `policy` plays with it."""
    with _arguments(options, keywords.Forecast) as arguments:
        result = ForecastResult(_call("forecast", arguments), arguments.folder)
    given = options.get("policy")
    if isinstance(given, Mapping):
        [given] = given.values()
    policy = given if isinstance(given, Policy) else Policy(given)
    result.policy = replace(policy, forecast=result["file"], rollout=result.to_dict().get("rollout"), schedule=None)
    return result


def live(**options: Unpack[keywords.Live]) -> Result:
    """Plays a controller against the simulator on the wall clock, and checks the emulator's prediction."""
    return _run("live", options, keywords.Live)


def fidelity(files: Any = (), **options: Unpack[keywords.Fidelity]) -> Result:
    """Checks that the emulator reproduces recordings of live play."""
    return _run("fidelity", {"files": [files] if is_text(files) else files, **options}, keywords.Fidelity)


def switch(**options: Unpack[keywords.Switch]) -> Result:
    """Plays the System Switch: a fast actor, and a slow thinker that is asked only when a gate opens."""
    return _run("switch", options, keywords.Switch)


def analyze(file: Any, **options: Unpack[keywords.Analyze]) -> Result:
    """Splits the loss in episodes that were played elsewhere: a DataFrame, a path, or a list of ARM@SCHEDULE=FILE."""
    return _run("analyze", {"file": file, **options}, keywords.Analyze)


def time(**options: Unpack[keywords.Time]) -> TimeResult:
    """Measures a policy's own latency. The result's `latencies` serve as a schedule, and `out` names a log to write."""
    with _arguments(options, keywords.Time) as arguments:
        arguments.options.setdefault("out", arguments.folder / "latency.csv")
        return TimeResult(_call("time", arguments), arguments.folder)


def export(**options: Unpack[keywords.Export]) -> dict[str, NDArray[Any]]:
    """Returns one round of training data with hindsight labels, as arrays by name.

    `policy` is the learner, and without one the teacher plays.
    """
    import numpy as np

    with _arguments(options, keywords.Export) as arguments:
        file = arguments.options.setdefault("out", arguments.folder / "decisions.npz")
        _call("export", arguments)
        with np.load(file) as arrays:
            return dict(arrays)
