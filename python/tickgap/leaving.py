"""Ends our own Python process without the collector's last rounds, which with PyTorch take up to a second."""

from __future__ import annotations

import gc
import io
import sys
from contextlib import suppress

BUFFERED = {io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom}


def leave_quickly() -> None:
    """What users' code has written is kept: open files are flushed, and what a module holds is still finalised."""
    for file in [each for each in gc.get_objects() if type(each) in BUFFERED]:
        with suppress(OSError, ValueError):
            file.flush()
    # Python empties the modules that are alive at its end, and a frozen list that holds itself keeps them all alive.
    modules: list[object] = list(sys.modules.values())
    modules.append(modules)
    gc.freeze()
