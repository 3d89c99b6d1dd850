"""Python's own settings, in a process that is all ours. The library leaves a caller's process as it is."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def tune_interpreter() -> None:
    # Our matrices are small: more BLAS threads only burn CPU.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make very many objects, and searching those for garbage finds none.
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
    # After every read and write, the event loop waits this long for each thread that is at work.
    # Windows waits in whole milliseconds, and would round anything less to none.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.00025)


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """For imports. What they make is frozen, so that the next collections pass over it too."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def existing_objects_frozen() -> Iterator[None]:
    """For a run. Searching all that was imported for garbage would hold up the event loop."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()
