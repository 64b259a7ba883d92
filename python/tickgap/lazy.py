"""JAX, and PyTorch on a GPU, return before their work is done. A call's time ends only when its result can be read."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tickgap import Chunk

# The cheapest way to wait comes first.
WAYS_TO_READ = ("block_until_ready", "cpu", "numpy", "__array__", "tolist")


def wait_for(value: Any) -> None:
    if isinstance(value, Chunk):
        wait_for(value.rows[-1])
    elif isinstance(value, (Mapping, list, tuple)):
        for part in value.values() if isinstance(value, Mapping) else value:
            wait_for(part)
    elif type(value).__module__ not in ("numpy", "builtins"):
        for name in WAYS_TO_READ:
            if hasattr(value, name):
                getattr(value, name)()
                return
