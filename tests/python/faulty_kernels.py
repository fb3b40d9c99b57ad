"""Kernels as people write them, each with one bug, and how often `explain` names it.

They share no code with the conventions. Run this file for the table in docs/results/suite.md.
"""

import sys
import time
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from onnx import helper

import halfpixel as hp

F32 = np.float32
SEEDS = 20


@dataclass
class Scaler:
    """A separable resize of NCHW, on flat buffers. A bug overrides one method."""

    x: np.ndarray
    sizes: tuple
    mode: str = "linear"
    rounding: str = "up"  # Or "even", or "fixed" for weights of 11 bits.

    def ratio(self, axis):
        return self.x.shape[2 + axis] / self.sizes[axis]

    def coordinate(self, axis):
        return (np.arange(self.sizes[axis]) + 0.5) * self.ratio(axis) - 0.5

    def split(self, c):
        return np.floor(c).astype(int), c - np.floor(c)

    def coefficient(self):
        return -0.75

    def weights(self, t):
        if self.mode == "linear":
            return [1 - t, t]
        a = self.coefficient()
        near = [((a + 2) * d - (a + 3)) * d * d + 1 for d in (t, 1 - t)]
        far = [a * (d - 1) * (d - 2) ** 2 for d in (1 + t, 2 - t)]
        return [far[0], *near, far[1]]

    def inside(self, axis, k, whole):
        return np.clip(k, 0, self.x.shape[2 + axis] - 1), 1

    def pick(self, c):
        return np.ceil(c - 0.5)

    def taps(self, axis):
        c = self.coordinate(axis)
        if self.mode == "nearest":
            return [(np.clip(self.pick(c).astype(int), 0, self.x.shape[2 + axis] - 1), c * 0 + 1)]
        whole, t = self.split(c)
        weights = self.weights(t)
        if self.rounding == "fixed" and self.x.dtype != F32:
            weights = [np.floor(w * 2048 + 0.5) / 2048 for w in weights]
        places = (self.inside(axis, whole + i + 1 - len(weights) // 2, whole) for i in range(4))
        return [(k, w * kept) for (k, kept), w in zip(places, weights, strict=False)]

    def address(self, n, c, y, x):
        _, channels, height, width = self.x.shape
        return ((n * channels + c) * height + y) * width + x

    def load(self, addresses):
        beyond = np.random.default_rng(0).integers(0, 100, 1 << 20).astype(self.x.dtype)
        return np.concatenate([self.x.ravel(), beyond])[addresses].astype(F32)

    def whole(self, v):
        return np.rint(v) if self.rounding == "even" else np.floor(v + 0.5)

    def narrow(self, v):
        limits = np.iinfo(self.x.dtype)
        return np.clip(self.whole(v), limits.min, limits.max).astype(self.x.dtype)

    def store(self, y):
        return y

    def run(self):
        n, c = (np.arange(length) for length in self.x.shape[:2])
        real = np.float64 if self.rounding == "fixed" and self.x.dtype != F32 else F32
        total = real(0)
        for rows, down in self.taps(0):
            row = real(0)
            for columns, across in self.taps(1):
                at = self.address(n[:, None, None, None], c[:, None, None], rows[:, None], columns)
                row = row + self.load(np.broadcast_to(at, (*self.x.shape[:2], *self.sizes))) * real(
                    across
                )
            total = total + row * real(down)[:, None]
        return self.store(total if self.x.dtype == F32 else self.narrow(total))

    def explain(self, y):
        return hp.explain_resize(self.x, y, sizes=self.sizes, axes=[2, 3], mode=self.mode)

    @classmethod
    def draw(cls, random, dtypes=(np.uint8, np.int8, F32), modes=("linear", "cubic")):
        shape = (*random.integers(1, 4, 2), *random.integers(9, 44, 2))
        x = random.integers(0, 256, shape, np.uint8)
        if random.random() < 0.3:  # Smooth, as a picture is.
            y, z = np.ogrid[: shape[2], : shape[3]]
            x = (x // 16 + 120 + 100 * np.sin(y / 3 + z / 5 + x[..., :1, :1])).astype(np.uint8)
        dtype = dtypes[random.integers(len(dtypes))]
        x = random.normal(size=shape).astype(F32) if dtype == F32 else x.view(dtype)
        sizes = tuple(map(int, random.integers(7, 72, 2)))
        return cls(x, sizes, random.choice(modes), random.choice(["up", "even", "fixed"]))


@dataclass
class Quantizer:
    x: np.ndarray
    scale: np.float32
    zero: np.generic

    def quotient(self):
        return self.x / self.scale

    def whole(self, v):
        return np.rint(v)

    def narrow(self, level):
        limits = np.iinfo(self.zero.dtype)
        return np.clip(level + int(self.zero), limits.min, limits.max).astype(self.zero.dtype)

    def store(self, y):
        return y

    def run(self):
        return self.store(self.narrow(self.whole(self.quotient()).astype(np.int64)))

    def explain(self, y):
        return hp.explain_quantize(self.x, y, self.scale, self.zero)

    @classmethod
    def draw(cls, random):
        scale = F32(
            2.0 ** -random.integers(2, 7) if random.random() < 0.5 else random.uniform(0.01, 0.2)
        )
        shape = (random.integers(3, 30), random.integers(9, 90))
        steps = random.uniform(-170, 170, shape)
        steps = np.where(random.random(shape) < 0.2, np.floor(steps) + 0.5, steps)
        zero = (
            np.int8(random.integers(-20, 20))
            if random.random() < 0.5
            else np.uint8(random.integers(100, 150))
        )
        return cls((steps * scale).astype(F32), scale, zero)


@dataclass
class Convolution:
    """QLinearConv of 3x3 with padding, which scales its sums in float32."""

    x: np.ndarray
    w: np.ndarray
    x_zero: np.uint8
    y_zero: np.uint8
    scales: list = field(default_factory=list)

    def data(self):
        return self.x.astype(np.int64)

    def padded(self, x):
        return np.pad(x - int(self.x_zero), [(0, 0), (0, 0), (1, 1), (1, 1)])

    def kernel(self):
        return self.w.astype(np.int64)

    def sums(self):
        windows = np.lib.stride_tricks.sliding_window_view(self.padded(self.data()), (3, 3), (2, 3))
        return np.einsum("nchwij,mcij->nmhw", windows, self.kernel())

    def whole(self, v):
        return np.rint(v)

    def narrow(self, level):
        return np.clip(level + int(self.y_zero), 0, 255).astype(np.uint8)

    def store(self, y):
        return y

    def run(self):
        sx, sw, sy = self.scales
        return self.store(
            self.narrow(self.whole(self.sums().astype(F32) * (sx * sw / sy)).astype(np.int64))
        )

    def explain(self, y):
        sx, sw, sy = self.scales
        inputs = [self.x, sx, self.x_zero, self.w, sw, np.int8(0), sy, self.y_zero]
        node = helper.make_node("QLinearConv", list("abcdefgh"), ["y"], pads=[1] * 4)
        return hp.explain(node, [np.asarray(each) for each in inputs], y)

    @classmethod
    def draw(cls, random):
        channels = random.integers(2, 9)
        x = random.integers(
            0, 256, (random.integers(1, 4), channels, *random.integers(5, 15, 2)), np.uint8
        )
        w = random.integers(-127, 128, (random.integers(2, 12), channels, 3, 3), np.int8)
        sx, sw = random.uniform(0.005, 0.02, 2)
        scales = [F32(it) for it in (sx, sw, sx * sw * 330 * np.sqrt(channels))]
        return cls(x, w, *random.integers(100, 150, 2, np.uint8), scales)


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
