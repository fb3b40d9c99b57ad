"""How long it takes to explain a large tensor, and a small one that has no cause."""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np

import halfpixel as hp
from bench.contest import rng
from bench.rows import Array

LIMIT_SECONDS = 5

_FULL = (1, 3, 1080, 1920)
_HALF = (1, 3, 541, 961)
_SMALL = (1, 3, 224, 224)
_SMALL_LIMIT_SECONDS = 0.5
_RUNS = 3
_ANTIALIAS: dict[str, Any] = {
    "mode": "cubic",
    "antialias": 1,
    "exclude_outside": 1,
    "cubic_coeff_a": -0.5,
}
_QUANTIZED: dict[str, Any] = {
    "x_scale": 0.05,
    "x_zero_point": 7,
    "y_scale": 0.04,
    "y_zero_point": 11,
}

Fault = Callable[[Callable[..., Array]], Array]
# What is described, how it is explained, and the verdict and cause that it must get.
Case = tuple[str, Callable[[], hp.Explanation], str, str | None]


def _like(convention: Any) -> Fault:
    return lambda operator: operator(like=convention)


def _scattered(operator: Callable[..., Array]) -> Array:
    y = operator()
    y.flat[rng.choice(y.size, 100, replace=False)] += y.dtype.type(50)
    return y


def _shuffled(operator: Callable[..., Array]) -> Array:
    return np.roll(operator(), 3, axis=-1)


def _darkened(operator: Callable[..., Array]) -> Array:
    """Errors of a step or two, which any rounding might have made, take the longest search."""
    y = operator()
    return np.asarray(255 * (np.abs(y) / 255) ** 1.02, y.dtype)


def _unwritten(operator: Callable[..., Array]) -> Array:
    y = operator()
    y[0, 2] = 0
    return y


def _data(dtype: str, shape: tuple[int, ...]) -> Array:
    if dtype == "uint8":
        return rng.integers(0, 256, shape, np.uint8)
    return rng.standard_normal(shape, np.float32).astype(dtype)


def _resize(
    dtype: str, source: tuple[int, ...], fault: Fault, **options: Any
) -> Callable[[], hp.Explanation]:
    x = _data(dtype, source)
    options = {"mode": "linear", "threads": 1} | options
    if "scales" not in options:
        options.setdefault("sizes", _FULL)
    return partial(hp.explain_resize, x, fault(partial(hp.resize, x, **options)), **options)


def _quantize(fault: Fault) -> Callable[[], hp.Explanation]:
    arguments = _data("float32", _FULL), np.float32(0.02), np.int8(23)
    y = fault(partial(hp.quantize_linear, *arguments))
    return partial(hp.explain_quantize, arguments[0], y, *arguments[1:], threads=1)


def _cases() -> Iterator[Case]:
    ort, three = _like("onnxruntime"), {"step_bits": 16, "weight_bits": 8, "rounding": "floor"}
    up, down = partial(_resize, source=_HALF), partial(_resize, source=_FULL, sizes=_SMALL)
    yield "float32 linear, ONNX Runtime", up("float32", fault=ort), "rounding", None
    yield "float32 cubic, ONNX Runtime", up("float32", fault=ort, mode="cubic"), "rounding", None
    yield "float16 linear, PyTorch", up("float16", fault=_like("pytorch")), "rounding", None
    tvm = up("float32", fault=_like("tvm"), scales=(1, 1, 1.997, 1.998))
    yield "float32 linear, TVM", tvm, "wrong", "scale-from-sizes"
    yield "uint8 linear, ONNX Runtime", up("uint8", fault=ort), "allowed", "truncation"
    yield "uint8 linear, three causes", up("uint8", fault=_like(three)), "wrong", "truncation"
    nearest = up("uint8", fault=_like({"nearest_mode": "floor"}), mode="nearest")
    yield "uint8 nearest, another attribute", nearest, "wrong", "other-attribute"
    quantized = up("uint8", fault=_like({"zero_point": "ignored"}), **_QUANTIZED)
    yield "quantized linear, no zero point", quantized, "wrong", "ignores-zero-point"
    pytorch = down("uint8", fault=_like("pytorch"), **_ANTIALIAS)
    yield "uint8 antialias, PyTorch", pytorch, "allowed", "rounds-between-passes"
    ignored = down("float32", fault=_like({"antialias": False}), **_ANTIALIAS)
    yield "float32 antialias, ignored", ignored, "wrong", "other-attribute"
    yield "float32 linear, unwritten", up("float32", fault=_unwritten), "wrong", "unwritten-output"
    yield "quantize, OpenVINO", _quantize(_like("openvino")), "wrong", "fake-quantize-lowering"
    for name, fault in {"scattered faults": _scattered, "shifted by 3": _shuffled}.items():
        nothing = "wrong", "unexplained"
        for dtype in ("float32", "uint8"):
            yield f"{dtype} cubic, {name}", up(dtype, fault=fault, mode="cubic"), *nothing
            yield f"{dtype} antialias, {name}", down(dtype, fault=fault, **_ANTIALIAS), *nothing
        yield f"quantize, {name}", _quantize(fault), *nothing


def _small_cases() -> Iterator[Case]:
    small = partial(_resize, source=(1, 3, 23, 29), sizes=(1, 3, 31, 41))
    for name, fault in {"scattered faults": _scattered, "darkened": _darkened}.items():
        for dtype, mode in product(("float32", "uint8"), ("linear", "cubic")):
            explain = small(dtype, fault=fault, mode=mode)
            yield f"small {dtype} {mode}, {name}", explain, "wrong", "unexplained"


def run() -> Iterator[dict[str, Any]]:
    yield from _timed(_cases(), LIMIT_SECONDS)
    yield from _timed(_small_cases(), _SMALL_LIMIT_SECONDS)


def _timed(cases: Iterator[Case], limit: float) -> Iterator[dict[str, Any]]:
    for description, explain, verdict, cause in cases:
        seconds = []
        for _ in range(_RUNS):
            start = time.perf_counter()
            explanation = explain()
            seconds.append(time.perf_counter() - start)
        if explanation.verdict != verdict or (cause and cause not in explanation.causes):
            raise RuntimeError(f"{description} should be {verdict}, {cause}:\n{explanation}")
        yield {
            "description": description,
            "verdict": verdict,
            "seconds": statistics.median(seconds),
            "slowest": max(seconds),
            "limit": limit,
        }
