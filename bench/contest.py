"""One row: finds each peer's best form, checks everyone's output, and races them."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np

import halfpixel as hp
from bench import exact, floor
from bench.peers import Offers, Peer
from bench.rows import Array, ResizeRow, random_inputs
from bench.timing import LONG_TURN_SECONDS, Form, race, take_turn

_CHECKED_OUTPUTS = 100
# How far from the answer the same filter, loosely rounded, may land on the probe.
_TOLERANCE = {"uint8": 2, "float16": 0.5, "float32": 0.05}
_TRIAL_IMAGES = 8

rng = np.random.default_rng()


def ours(row: ResizeRow, threads: int) -> Form:
    options = {"sizes": row.target, "axes": tuple(row.axes), "threads": threads, **row.attributes}
    y = row.new_output()
    return Form(lambda x: partial(hp.resize, x, out=y, **options))


def checked_answer(row: ResizeRow, form: Form, x: Array, samples: int = _CHECKED_OUTPUTS) -> Array:
    answer = form.result(x).copy()
    exact.check(row, x, answer, rng, samples)
    return answer


def _fastest(row: ResizeRow, forms: Mapping[str, Form], threads: int) -> str:
    """Tries each form up to three times, dropping those that are far behind."""
    best = dict.fromkeys(forms, np.inf)
    for _ in range(3):
        if len(best) == 1:
            break
        inputs = random_inputs(row, rng)[:_TRIAL_IMAGES]
        best = {name: min(best[name], take_turn(forms[name], inputs, threads)) for name in best}
        best = {name: time for name, time in best.items() if time < 3 * min(best.values())}
        if min(best.values()) > LONG_TURN_SECONDS:
            break
    return min(best, key=best.__getitem__)


def _same_filter(
    offers: Offers, probe: Array, answer: Array
) -> tuple[dict[str, Form], dict[str, str]]:
    """The forms that apply the row's filter, and why each of the others was left out."""
    forms, reasons = {}, {}
    for name, build in offers.items():
        try:
            form = build()
            result = form.result(probe)
        except Exception as error:  # Each peer refuses with its own types; the report shows them.
            reasons[name] = "refused: " + " ".join(str(error).split())[-160:]
            continue
        distance = np.abs(result.astype(np.float32) - answer).max()
        if distance <= _TOLERANCE[probe.dtype.name]:
            forms[name] = form
        else:
            reasons[name] = f"another filter: off by {distance:.3g}"
    return forms, reasons


def run(row: ResizeRow, peers: Mapping[str, Peer], threads: int, seconds: float) -> dict[str, Any]:
    our_form, floors = ours(row, threads), floor.forms(row, threads)
    forms = {"halfpixel": our_form, "floor": floors[_fastest(row, floors, threads)]}
    x = random_inputs(row, rng)[0]
    answer = checked_answer(row, our_form, x)
    # Mid-range values, on which peers that clip between passes still show their filter.
    probe = rng.integers(64, 192, x.shape, np.uint8).astype(row.dtype)
    probe_answer = our_form.result(probe).copy()
    entries, excluded = {}, {}
    for peer, offer in peers.items():
        candidates, reasons = _same_filter(offer(row, threads), probe, probe_answer)
        if not candidates:
            excluded[peer] = reasons or {"": "it takes no such tensor"}
            continue
        name = _fastest(row, candidates, threads)
        forms[peer] = candidates[name]
        inexact = float(np.mean(forms[peer].result(x) != answer))
        entries[peer] = {"form": name, "inexact": inexact, "forms_left_out": reasons}
    if peers and not entries:
        raise RuntimeError(f"no peer applies the filter of row {row.number}: {excluded}")
    timings = race(forms, partial(random_inputs, row, rng), threads, seconds)
    fastest = min(entries, key=lambda peer: timings[peer].milliseconds, default=None)
    return {
        "row": row.number,
        "description": str(row),
        "threads": threads,
        "ours": asdict(timings["halfpixel"]),
        "floor": asdict(timings["floor"]),
        "peers": {peer: entry | asdict(timings[peer]) for peer, entry in entries.items()},
        "excluded": excluded,
        "fastest": fastest,
        "ratio": fastest and timings[fastest].milliseconds / timings["halfpixel"].milliseconds,
    }
