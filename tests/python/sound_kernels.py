"""Kernels as people write them, in steps that a bug can replace.

They share no code with the conventions.
"""

from dataclasses import dataclass, field

import numpy as np
from onnx import helper

import halfpixel as hp

F32 = np.float32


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
