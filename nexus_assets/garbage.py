"""Spare a command the garbage collector's searches."""

import atexit
import gc


def collect_less() -> None:
    """Imports make many objects and little garbage, and none of it matters once the process is ending."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
