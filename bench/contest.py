"""One row: finds each peer's best form, checks everyone's output, and races them."""

import math
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np

from bench import exact, floor
from bench.ours import ours
from bench.peers import Offers, Peer
from bench.release import Release
from bench.rows import Array, ResizeRow, random_inputs
from bench.timing import LONG_TURN_SECONDS, Form, race, take_turn

_CHECKED_OUTPUTS = 100
# How far from the answer the same filter, loosely rounded, may land on the probe.
_TOLERANCE = {"uint8": 2, "float16": 0.5, "float32": 0.05}
_TRIAL_IMAGES = 8

rng = np.random.default_rng()


def checked_answer(row: ResizeRow, form: Form, x: Array, samples: int = _CHECKED_OUTPUTS) -> Array:
    answer = form.result(x).copy()
    exact.check(row, x, answer, rng, samples)
    return answer


def probe_like(x: Array) -> Array:
    """Mid-range values, on which peers that clip between passes still show their filter."""
    return rng.integers(64, 192, x.shape, np.uint8).astype(x.dtype)


def filter_objection(result: Array, answer: Array) -> str | None:
    """Of a peer's result on the probe."""
    return distance_objection(np.abs(result.astype(np.float32) - answer).max(), answer.dtype.name)


def distance_objection(distance: float, type_name: str) -> str | None:
    same_filter = distance <= _TOLERANCE[type_name]
    return None if same_filter else f"another filter: off by {distance:.3g}"


@dataclass(frozen=True)
class Contest:
    number: int
    description: str
    ours: Form
    floors: Mapping[str, Form]
    new_inputs: Callable[[], list[Array]]
    # One input, and our answer for it, which has been checked.
    x: Array
    answer: Array
    # Why a peer's form does not compute what the row asks for, if it does not.
    objection: Callable[[Form], str | None]
    release: Form | None = None

    def run(self, peers: Mapping[str, Offers], threads: int, seconds: float) -> dict[str, Any]:
        forms = {"halfpixel": self.ours, "floor": self.floors[self._fastest(self.floors, threads)]}
        if self.release:
            forms["release"] = self.release
        entries, excluded = {}, {}
        for peer, offers in peers.items():
            candidates, reasons = self._admit(offers)
            if not candidates:
                excluded[peer] = reasons or {"": "it takes no such tensor"}
                continue
            name = self._fastest(candidates, threads)
            forms[peer] = candidates[name]
            differs = forms[peer].result(self.x) != self.answer
            inexact = int(differs.sum()) / math.prod(differs.shape)
            entries[peer] = {"form": name, "inexact": inexact, "forms_left_out": reasons}
        # At a random size, every peer's nearest may take another pixel somewhere.
        if peers and not entries and not self.release:
            raise RuntimeError(f"no peer computes row {self.number}: {excluded}")
        timings = race(forms, self.new_inputs, threads, seconds)
        fastest = min(entries, key=lambda peer: timings[peer].milliseconds, default=None)
        return {
            "row": self.number,
            "description": self.description,
            "threads": threads,
            "ours": asdict(timings["halfpixel"]),
            "floor": asdict(timings["floor"]),
            **({"release": asdict(timings["release"])} if self.release else {}),
            "peers": {peer: entry | asdict(timings[peer]) for peer, entry in entries.items()},
            "excluded": excluded,
            "fastest": fastest,
            "ratio": fastest and timings[fastest].milliseconds / timings["halfpixel"].milliseconds,
        }

    def _fastest(self, forms: Mapping[str, Form], threads: int) -> str:
        """Tries each form up to three times, dropping those that are far behind."""
        best = dict.fromkeys(forms, np.inf)
        for _ in range(3):
            if len(best) == 1:
                break
            inputs = self.new_inputs()[:_TRIAL_IMAGES]
            best = {name: min(best[name], take_turn(forms[name], inputs, threads)) for name in best}
            best = {name: time for name, time in best.items() if time < 3 * min(best.values())}
            if min(best.values()) > LONG_TURN_SECONDS:
                break
        return min(best, key=best.__getitem__)

    def _admit(self, offers: Offers) -> tuple[dict[str, Form], dict[str, str]]:
        """The forms that compute the row, and why each of the others was left out."""
        forms, reasons = {}, {}
        for name, build in offers.items():
            try:
                form = build()
                reason = self.objection(form)
            except (
                Exception
            ) as error:  # Each peer refuses with its own types; the report shows them.
                reason = "refused: " + " ".join(str(error).split())[-160:]
            if reason is None:
                forms[name] = form
            else:
                reasons[name] = reason
        return forms, reasons


def run(
    row: ResizeRow,
    peers: Mapping[str, Peer],
    threads: int,
    seconds: float,
    release: Release | None = None,
) -> dict[str, Any]:
    form, x = ours(row, threads), random_inputs(row, rng)[0]
    answer = checked_answer(row, form, x)
    probe = probe_like(x)
    probe_answer = form.result(probe).copy()

    def objection(rival: Form) -> str | None:
        return filter_objection(rival.result(probe), probe_answer)

    new_inputs, floors = partial(random_inputs, row, rng), floor.forms(row, threads)
    earlier = release.form(row, x, answer) if release else None
    entry = Contest(row.number, str(row), form, floors, new_inputs, x, answer, objection, earlier)
    return entry.run({name: peer(row, threads) for name, peer in peers.items()}, threads, seconds)
