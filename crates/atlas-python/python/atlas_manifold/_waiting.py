"""Waiting for a fit in a way that Ctrl-C ends at once."""

import inspect
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event, current_thread, main_thread
from typing import TypeVar

Result = TypeVar("Result")


def level_of_caller() -> int:
    """The `stacklevel` that puts a warning at the first line outside this package."""
    level, frame = 0, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    return level


def interruptibly(
    work: Callable[[Mapping[str, object]], Result], settings: Mapping[str, object]
) -> Result:
    """`work(settings)`, on a thread that keeps its arrays alive until it hears that it is to stop.

    Some steps of a large fit take seconds, and the caller need not wait for one to end.
    """
    notes: list[str] = []
    job = {**settings, "warn": notes.append}
    # Only the main thread hears Ctrl-C, and once that has ended no executor takes work.
    hears_signals = current_thread() is main_thread() and main_thread().is_alive()
    result = _on_a_thread(work, job) if hears_signals else work(job)
    for note in notes:
        warnings.warn(note, stacklevel=level_of_caller())
    return result


def _on_a_thread(
    work: Callable[[Mapping[str, object]], Result], settings: Mapping[str, object]
) -> Result:
    stop, executor = Event(), ThreadPoolExecutor(1)
    try:
        future = executor.submit(work, {**settings, "stop": stop})
        # A wait without a timeout does not hear every signal on every system.
        while not wait([future], timeout=0.05).done:
            pass
        return future.result()
    finally:
        stop.set()
        executor.shutdown(wait=False)
