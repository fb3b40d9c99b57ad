"""Interleaved timing. It knows nothing of what it times."""

import gc
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bench.rows import Array

Call = Callable[[], Any]

_LEAST_ROUNDS = 5
_TURN_SECONDS = 0.004
LONG_TURN_SECONDS = 1.0
_IDLE_WINDOW_SECONDS = 0.011  # Other threads' CPU time advances once a scheduler tick.


def _host_seconds(call: Call, count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        call()
    return (time.perf_counter() - start) / count


@dataclass(frozen=True)
class Form:
    """One way to ask a contestant for a result."""

    # Untimed: puts an input in the contestant's own container, and returns the call to time.
    load: Callable[[Array], Call]
    # Untimed: turns what that call returned into an array in the row's layout.
    unpack: Callable[[Any], Array] = np.asarray
    # Makes a call so many times, and gives the mean time.
    seconds: Callable[[Call, int], float] = _host_seconds

    def result(self, x: Array) -> Array:
        return self.unpack(self.load(x)())


@dataclass(frozen=True)
class Timing:
    milliseconds: float  # The median.
    spread: float  # The interquartile range over the median.
    rounds: int

    @staticmethod
    def of(seconds: Sequence[float]) -> "Timing":
        low, median, high = statistics.quantiles(seconds, n=4, method="inclusive")
        return Timing(median * 1e3, (high - low) / median, len(seconds))


def _wait_for_idle_pools() -> None:
    """Pools spin after their work, which would take cores from the next contestant."""
    for _ in range(500):
        before = time.process_time()
        time.sleep(_IDLE_WINDOW_SECONDS)
        if time.process_time() - before < _IDLE_WINDOW_SECONDS / 10:
            return
    raise RuntimeError("a thread pool never went idle, so the times would be unfair")


def _each_once(form: Form, inputs: Sequence[Array]) -> float:
    """A long turn is cut short and scaled up: OpenVINO prepares for a second or two at each new
    shape in its Pillow modes, whatever the layout or type, so 200 images would take minutes.
    """
    seconds, seen = 0.0, 0
    while seen < len(inputs) and seconds < LONG_TURN_SECONDS:
        seconds += form.seconds(form.load(inputs[seen]), 1)
        seen += 1
    return seconds * len(inputs) / seen


def take_turn(form: Form, inputs: Sequence[Array], threads: int) -> float:
    """Seconds for all the inputs. A lone input is warmed up and repeated; several are seen once."""
    if threads > 1:
        _wait_for_idle_pools()
    if len(inputs) > 1:
        return _each_once(form, inputs)
    call = form.load(inputs[0])
    estimate = form.seconds(call, 1)
    if estimate < _TURN_SECONDS:
        estimate = form.seconds(call, 1)
    return form.seconds(call, max(1, int(_TURN_SECONDS / estimate)))


def race_rounds(
    forms: Mapping[str, Form],
    new_inputs: Callable[[], Sequence[Array]],
    threads: int,
    seconds: float,
) -> dict[str, list[float]]:
    """Seconds by round. Each has new inputs, and gives every form a turn, in a new order."""
    samples: dict[str, list[float]] = {name: [] for name in forms}
    rng = np.random.default_rng()
    deadline, rounds = time.perf_counter() + seconds, 0
    gc.disable()
    try:
        while rounds < _LEAST_ROUNDS or time.perf_counter() < deadline:
            inputs = new_inputs()
            for name in rng.permutation(list(forms)):
                samples[name].append(take_turn(forms[name], inputs, threads))
            rounds += 1
    finally:
        gc.enable()
    return samples


def race(
    forms: Mapping[str, Form],
    new_inputs: Callable[[], Sequence[Array]],
    threads: int,
    seconds: float,
) -> dict[str, Timing]:
    samples = race_rounds(forms, new_inputs, threads, seconds)
    return {name: Timing.of(values) for name, values in samples.items()}
