"""The process that holds one worker thread's Python scene and policies."""

import atexit
import os
import sys

from tickgap.bridge import Bridge
from tickgap.channel import serve
from tickgap.leaving import leave_quickly
from tickgap.objects import PickledObjects
from tickgap.randomness import watch_imports
from tickgap.reads import reads

if __name__ == "__main__":
    # Last, so that `gym:module:ID` and a project's own packages are found, and hide nothing that is installed.
    sys.path.append(os.getcwd())
    # First, so that it runs after all the handlers of users' code.
    atexit.register(leave_quickly)
    reads.install()
    watch_imports()
    bridge = Bridge(PickledObjects())
    serve(bridge, reads.take)
    bridge.close()
