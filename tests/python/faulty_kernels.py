"""The kernels of sound_kernels.py, each with one bug, and how often `explain` names it.

Run this file for the table in docs/results/suite.md.
"""

import sys
import time
from collections import Counter
from dataclasses import dataclass

import numpy as np

from sound_kernels import F32, Convolution, Quantizer, Scaler

SEEDS = 20


@dataclass(frozen=True)
class Bug:
    name: str
    cause: str | None  # None if it has no name.
    kernel: type
    options: dict

    def trial(self, seed):
        """The explanation; or None if the bug changes nothing there."""
        sound = self.kernel.__base__.draw(np.random.default_rng(seed), **self.options)
        y = self.kernel(**vars(sound)).run()
        return None if np.array_equal(y, sound.run(), equal_nan=True) else sound.explain(y)


def bug(name, cause, base, options=None, **methods):
    return Bug(name, cause, type(name, (base,), methods), options or {})


def padded(length, unit):
    return -(-length // unit) * unit


def at_pitch(row, plane=None):
    def address(self, n, c, y, x):
        pitch = row(self)
        planes = plane(self) if plane else self.x.shape[2] * pitch
        return (n * self.x.shape[1] + c) * planes + y * pitch + x

    return address


def written_at_pitch(unit):
    def store(self, y):
        rows = y.reshape(-1, y.shape[-1])
        buffer = np.zeros((len(rows), padded(y.shape[-1], unit)), y.dtype)
        buffer[:, : y.shape[-1]] = rows
        return buffer.ravel()[: y.size].reshape(y.shape)

    return store


def holding(mask, value, where):
    def store(self, y):
        bits = y.copy().view(f"u{y.itemsize}")
        lane = where(bits)
        lane[...] = lane | mask if value else lane & ~bits.dtype.type(mask)
        return bits.view(y.dtype)

    return store


def in_tiles(size, axes):
    def inside(self, axis, k, whole):
        n = self.x.shape[2 + axis]
        start = np.clip(whole, 0, n - 1) // size * size
        low, high = (start, np.minimum(start + size, n) - 1) if axis in axes else (0, n - 1)
        return np.clip(k, low, high), 1

    return inside


def in_tail(lanes, faulty, base):
    def whole(self, v):
        return np.where(
            np.arange(v.shape[-1]) >= v.shape[-1] // lanes * lanes, faulty(v), base.whole(self, v)
        )

    return whole


def length_of(self, axis):
    return self.x.shape[2 + axis]


BYTES = {"dtypes": (np.uint8, np.int8)}
LINEAR = {"modes": ("linear",)}
CUBIC = {"modes": ("cubic",)}
NEAREST = {"modes": ("nearest",)}
ANY_MODE = {"modes": ("nearest", "linear", "cubic")}

# These were at hand while the search was written.
KNOWN = [
    bug(
        "no half pixel",
        "other-attribute",
        Scaler,
        coordinate=lambda s, a: np.arange(s.sizes[a]) * s.ratio(a),
    ),
    bug(
        "corners",
        "other-attribute",
        Scaler,
        coordinate=lambda s, a: np.linspace(0, length_of(s, a) - 1, s.sizes[a]),
    ),
    bug("a is -0.5", "other-attribute", Scaler, CUBIC, coefficient=lambda s: -0.5),
    bug("nearest floors", "other-attribute", Scaler, NEAREST, pick=lambda s, c: np.floor(c)),
    bug("H's ratio for W", "swapped-axes", Scaler, ANY_MODE, ratio=lambda s, a: Scaler.ratio(s, 0)),
    bug(
        "ratios exchanged",
        "swapped-axes",
        Scaler,
        ANY_MODE,
        ratio=lambda s, a: Scaler.ratio(s, 1 - a),
    ),
    bug(
        "rows padded to 4",
        "wrong-stride",
        Scaler,
        ANY_MODE,
        address=at_pitch(lambda s: padded(s.x.shape[3], 4)),
    ),
    bug(
        "H as the pitch",
        "wrong-stride",
        Scaler,
        address=at_pitch(lambda s: s.x.shape[2], lambda s: s.x[0, 0].size),
    ),
    bug(
        "the output's planes",
        "wrong-stride",
        Scaler,
        address=at_pitch(lambda s: s.x.shape[3], lambda s: s.sizes[0] * s.sizes[1]),
    ),
    bug("output rows padded to 8", "wrong-stride", Scaler, store=written_at_pitch(8)),
    bug(
        "batch ignored",
        "wrong-plane",
        Scaler,
        ANY_MODE,
        address=lambda s, n, c, y, x: Scaler.address(s, 0 * n, c, y, x),
    ),
    bug("channels reversed", "wrong-plane", Scaler, store=lambda s, y: y[:, ::-1]),
    bug(
        "int8 as uint8",
        "signedness",
        Scaler,
        {"dtypes": (np.int8,)},
        load=lambda s, at: Scaler.load(s, at) % 256,
        narrow=lambda s, v: np.clip(s.whole(v), 0, 255).astype(np.uint8).view(np.int8),
    ),
    bug(
        "uint8 through char",
        "signedness",
        Scaler,
        {"dtypes": (np.uint8,)},
        load=lambda s, at: (Scaler.load(s, at) + 128) % 256 - 128,
    ),
    bug("seam every 16 columns", "tile-seam", Scaler, inside=in_tiles(16, [1])),
    bug("tiles of 8", "tile-seam", Scaler, inside=in_tiles(8, [0, 1])),
    bug(
        "bit 0 of lane 7",
        "stuck-bit",
        Scaler,
        BYTES,
        store=holding(1, 1, lambda y: y.reshape(-1)[7::16]),
    ),
    bug("bit 4 low", "stuck-bit", Scaler, BYTES, store=holding(16, 0, lambda y: y)),
    bug("casts", "truncation", Scaler, BYTES, whole=lambda s, v: np.trunc(v)),
    bug("tail shifts", "truncation", Scaler, BYTES, whole=in_tail(16, np.floor, Scaler)),
    bug(
        "cubic wraps",
        "overflow",
        Scaler,
        BYTES | CUBIC,
        narrow=lambda s, v: s.whole(v).astype(np.int64).astype(s.x.dtype),
    ),
    bug(
        "(int) of a negative",
        "edge-handling",
        Scaler,
        LINEAR,
        split=lambda s, c: (c.astype(int), c - c.astype(int)),
    ),
    bug(
        "zeros beyond",
        "edge-handling",
        Scaler,
        inside=lambda s, a, k, w: (
            np.clip(k, 0, length_of(s, a) - 1),
            (k >= 0) & (k < length_of(s, a)),
        ),
    ),
    bug(
        "last rows dropped",
        "unwritten-output",
        Scaler,
        store=lambda s, y: y * (np.arange(y.shape[2]) < y.shape[2] // 4 * 4)[:, None],
    ),
    bug(
        "roundf",
        "tie-rule",
        Quantizer,
        whole=lambda s, v: np.sign(v) * np.floor(np.abs(v).astype(float) + 0.5),
    ),
    bug(
        "no clamp",
        "overflow",
        Quantizer,
        narrow=lambda s, q: (q + int(s.zero)).astype(s.zero.dtype),
    ),
    bug("tail casts", "truncation", Quantizer, whole=in_tail(8, np.trunc, Quantizer)),
    bug(
        "no zero point",
        "ignores-zero-point",
        Quantizer,
        narrow=lambda s, q: Quantizer.narrow(s, q - int(s.zero)),
    ),
    bug(
        "pads with 0",
        "edge-handling",
        Convolution,
        padded=lambda s, x: np.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)]) - int(s.x_zero),
    ),
    bug(
        "weights as uint8",
        "signedness",
        Convolution,
        kernel=lambda s: s.w.view(np.uint8).astype(np.int64),
    ),
    bug(
        "first batch item",
        "wrong-plane",
        Convolution,
        data=lambda s: np.broadcast_to(s.x[:1], s.x.shape).astype(np.int64),
    ),
    bug(
        "sums in int16",
        "accumulator-width",
        Convolution,
        sums=lambda s: Convolution.sums(s).astype(np.int16),
    ),
    bug("bit 2 of channel 1", "stuck-bit", Convolution, store=holding(4, 1, lambda y: y[:, 1::4])),
]

# These were written once it was finished, and it has not been changed for them.
LATER = [
    bug(
        "half pixel not taken back",
        "other-attribute",
        Scaler,
        coordinate=lambda s, a: (np.arange(s.sizes[a]) + 0.5) * s.ratio(a),
    ),
    bug(
        "step in 8.8",
        "fixed-point-coordinate",
        Scaler,
        ratio=lambda s, a: (length_of(s, a) << 8) // s.sizes[a] / 256,
    ),
    bug("W's ratio for H", "swapped-axes", Scaler, ANY_MODE, ratio=lambda s, a: Scaler.ratio(s, 1)),
    bug(
        "rows padded to 32",
        "wrong-stride",
        Scaler,
        ANY_MODE,
        address=at_pitch(lambda s: padded(s.x.shape[3], 32)),
    ),
    bug(
        "channel never advances",
        "wrong-plane",
        Scaler,
        ANY_MODE,
        address=lambda s, n, c, y, x: Scaler.address(s, n, 0 * c, y, x),
    ),
    bug("bands of 4 rows", "tile-seam", Scaler, inside=in_tiles(4, [0])),
    bug(
        "index modulo the length",
        "edge-handling",
        Scaler,
        inside=lambda s, a, k, w: (k % length_of(s, a), 1),
    ),
    bug(
        "bit 6 of every fourth byte",
        "stuck-bit",
        Scaler,
        BYTES,
        store=holding(64, 0, lambda y: y.reshape(-1)[2::4]),
    ),
    bug(
        "no loop for the last columns",
        "unwritten-output",
        Scaler,
        store=lambda s, y: y * (np.arange(y.shape[3]) < y.shape[3] // 8 * 8),
    ),
    bug(
        "adds a half and casts",
        "truncation",
        Quantizer,
        whole=lambda s, v: np.trunc(v + F32(0.5)),
    ),
    bug(
        "symmetric clamp",
        "saturation-range",
        Quantizer,
        store=lambda s, y: np.maximum(y, -127) if y.dtype == np.int8 else y,
    ),
    bug(
        "activations through char",
        "signedness",
        Convolution,
        data=lambda s: s.x.view(np.int8).astype(np.int64),
    ),
    bug("shifts and does not round", "truncation", Convolution, whole=lambda s, v: np.floor(v)),
]


def spoiling(change):
    def store(self, y):
        random = np.random.default_rng(y.size)
        with np.errstate(all="ignore"):
            values = change(y.astype(float), random, 1 if y.dtype != F32 else 0.02)
        if y.dtype != F32:
            values = np.clip(np.rint(values), np.iinfo(y.dtype).min, np.iinfo(y.dtype).max)
        return values.astype(y.dtype)

    return store


def replacing(y, where, values):
    return np.where(where, values, y)


def column(y):
    return np.arange(y.shape[-1])


_NAMELESS = {
    "noise": lambda y, r, step: y + r.normal(size=y.shape) * 3 * step,
    "one element": lambda y, r, step: (
        y + 9 * step * (np.arange(y.size) == r.integers(y.size)).reshape(y.shape)
    ),
    "sparse": lambda y, r, step: y + step * 5 * (r.random(y.shape) < 0.01),
    "gain": lambda y, r, step: y * 0.93,
    "offset": lambda y, r, step: y + 3 * step,
    "mirrored": lambda y, r, step: y[..., ::-1],
    "smeared": lambda y, r, step: 0.8 * y + 0.2 * np.roll(y, 3, -1),
    "stale tail": lambda y, r, step: replacing(
        y, column(y) >= y.shape[-1] - 2, r.permuted(y, axis=-1)
    ),
    "neighbours exchanged": lambda y, r, step: y[..., np.minimum(column(y) ^ 1, y.shape[-1] - 1)],
    "ramp": lambda y, r, step: y + column(y) * step / 4,
}
NAMELESS = [
    bug(f"{name}, {base.__name__}", None, base, options, store=spoiling(change))
    for name, change in _NAMELESS.items()
    for base, options in ((Scaler, ANY_MODE), (Quantizer, None), (Convolution, None))
]


def outcome_of(bug, explanation):
    if not explanation.fits:
        return "unexplained"
    return "true" if explanation.fits[0].causes[0].name == bug.cause else "false"


def tally(bugs, seeds, report=None):
    counts = Counter()
    for each in bugs:
        own, started = Counter(), time.perf_counter()
        for seed in seeds:
            if (explanation := each.trial(seed)) is not None:
                own[outcome := outcome_of(each, explanation)] += 1
                if report and outcome == "false":
                    report(f"  {each.name}, seed {seed}: {explanation.causes}")
        if report:
            report(f"{each.name}: {dict(own)}, {time.perf_counter() - started:.1f} s")
        counts += own
    return counts


if __name__ == "__main__":
    print(
        "| kernels | count | outputs that differ | true | false | unexplained |\n"
        + "|---" * 6
        + "|"
    )
    for title, bugs in (("At hand", KNOWN), ("Written later", LATER), ("With no name", NAMELESS)):
        counts = tally(bugs, range(SEEDS), lambda line: print(line, file=sys.stderr))
        figures = (counts.total(), counts["true"], counts["false"], counts["unexplained"])
        print(f"| {title} | {len(bugs)} | " + " | ".join(map(str, figures)) + " |")
