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
    # While a thread generates a case, the event loop waits this long after every read and write.
    sys.setswitchinterval(0.001)


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """For imports. What they make is frozen, so that no later collection searches it either."""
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
