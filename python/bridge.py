"""The process that holds one worker thread's Python scene and policies."""

import atexit
import gc
import io
import os
import sys
from contextlib import suppress

from tickgap.bridge import Bridge
from tickgap.channel import serve
from tickgap.objects import PickledObjects
from tickgap.randomness import watch_imports
from tickgap.reads import reads


def flush_files() -> None:
    """Flushes open files. The process has one second to exit, and with PyTorch the garbage collector may be slower."""
    for each in gc.get_objects():
        if type(each) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with suppress(OSError, ValueError):
                each.flush()


if __name__ == "__main__":
    # Last, so that `gym:module:ID` and a project's own packages are found, and hide nothing that is installed.
    sys.path.append(os.getcwd())
    # First, so that it runs after all the handlers of users' code.
    atexit.register(flush_files)
    reads.install()
    watch_imports()
    bridge = Bridge(PickledObjects())
    serve(bridge, reads.take)
    bridge.close()
