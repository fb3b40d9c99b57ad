"""The 8-bit profiles against Pillow's time, on one thread.

Every picture has a size that has not been seen before, so planning is timed too. Both sides
allocate their outputs. Putting a picture in the layout that a profile's package takes, or in a
Pillow image, is not timed.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from PIL import Image

import halfpixel as hp
from bench.contest import rng
from bench.rows import Array
from bench.timing import Call, Form, race

LIMIT = 3

_SIZES = [
    ((375, 500), (224, 224)),
    ((1080, 1920), (360, 640)),
    ((2000, 3000), (512, 768)),
    ((480, 640), (1080, 1440)),
]
_FILTERS = {"nearest": "NEAREST", "linear": "BILINEAR", "cubic": "BICUBIC"}
_PILLOW_MODES = {1: "L", 3: "RGB", 4: "CMYK"}
_QUANTIZED = {"x_scale": 0.5, "x_zero_point": 7, "y_scale": 0.5, "y_zero_point": 7}


@dataclass(frozen=True)
class _Kernel:
    profile: str
    layout: str = "NHWC"  # Or NCHW; or "view", which is NCHW with the strides of NHWC.
    modes: tuple[str, ...] = ("nearest", "linear")
    options: dict[str, Any] = field(default_factory=dict)

    def form(self, target: tuple[int, int], mode: str) -> Form:
        def load(x: Array) -> Call:
            x, sizes = x[None], (1, *target, x.shape[2])
            if self.layout != "NHWC":
                x, sizes = x.transpose(0, 3, 1, 2), (1, x.shape[3], *target)
            if self.layout == "NCHW":
                x = x.copy()
            options = {"mode": mode, "like": self.profile, "threads": 1, **self.options}
            choices = hp.resize_choices(x, sizes=sizes, **options)
            if choices.pop("premultiplies_alpha", None):  # Pillow is timed on CMYK.
                options["like"] = hp.convention(choices)
            return partial(hp.resize, x, sizes=sizes, **options)

        return Form(load)


_SMOOTH = ("linear", "cubic")
_KERNELS = {
    "pillow": _Kernel("pillow", modes=tuple(_FILTERS)),
    "opencv": _Kernel("opencv"),
    "tflite": _Kernel("tflite"),
    "pytorch": _Kernel("pytorch", "view", tuple(_FILTERS)),
    "pytorch, antialias": _Kernel("pytorch", "NCHW", _SMOOTH, {"antialias": 1}),
    "pytorch, quantized": _Kernel("pytorch", options=_QUANTIZED),
    "onnxruntime": _Kernel("onnxruntime", "NCHW"),
    "onnxruntime, antialias": _Kernel("onnxruntime", "NHWC", _SMOOTH, {"antialias": 1}),
    "openvino": _Kernel("openvino", "NCHW", tuple(_FILTERS)),
    "tvm": _Kernel("tvm", "NCHW"),
}


def _pillow(target: tuple[int, int], mode: str) -> Form:
    def load(x: Array) -> Call:
        height, width, channels = x.shape
        picture = Image.frombytes(_PILLOW_MODES[channels], (width, height), x.tobytes())
        return partial(picture.resize, target[::-1], Image.Resampling[_FILTERS[mode]])

    return Form(load)


def new_pictures(source: tuple[int, int], channels: int) -> Callable[[], list[Array]]:
    """Two at a time, since a lone input would be repeated. Each side is up to an eighth shorter."""
    pixels = rng.integers(0, 256, (*source, channels), np.uint8)
    cuts = iter(rng.permutation(list(product(*(range(side // 8) for side in source)))))
    return lambda: [pixels[top:, left:].copy() for top, left in (next(cuts), next(cuts))]


def run(seconds: float) -> Iterator[dict[str, Any]]:
    for mode, (source, target), channels in product(_FILTERS, _SIZES, _PILLOW_MODES):
        forms = {name: k.form(target, mode) for name, k in _KERNELS.items() if mode in k.modes}
        pillow, pictures = _pillow(target, mode), new_pictures(source, channels)
        x = pictures()[0]
        if forms["pillow"].result(x).tobytes() != pillow.load(x)().tobytes():
            raise RuntimeError(f"the profile pillow differs from Pillow on {x.shape} to {target}")
        # A short race has five rounds, and a long one must not run out of new sizes.
        timings = race(forms | {"Pillow": pillow}, pictures, 1, min(seconds, 1) / 2)
        base = timings["Pillow"]
        yield {
            "description": "{}x{} → {}x{} ".format(*source, *target) + f"{mode}, x{channels}",
            "milliseconds": base.milliseconds / 2,
            "spread": base.spread,
            "limit": LIMIT,
            "relative": {
                name: timings[name].milliseconds / base.milliseconds if name in forms else None
                for name in _KERNELS
            },
        }
