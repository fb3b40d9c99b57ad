"""Quantization calls that each package can make, with most inputs on or beside a threshold."""

from typing import Any

import ml_dtypes
import numpy as np

from peers.calls import Array, Call
from peers.draws import Draws

_FLOAT8 = ("float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz")
_WILD = (np.nan, np.inf, -np.inf, 3e9, -3e9, 1e30, -1e30, 2.0**31, -(2.0**31), 1e6, -0.0, 1e-42)


def _shape(draw: Draws) -> list[int]:
    """The last axis ends in any part of a SIMD vector."""
    return [draw.randint(1, 6) for _ in range(draw.randint(0, 3))] + [draw.randint(1, 90)]


def _beside(draw: Draws, centres: Array, dtype: Any = np.float32) -> Array:
    """Each value, or one of its nearest neighbours; some tensors also hold wild ones."""
    with np.errstate(over="ignore"):
        x = centres.astype(dtype)
        for _ in range(2):
            toward = draw.arrays.choice([-np.inf, np.inf], x.shape).astype(dtype)
            x = np.where(draw.arrays.random(x.shape) < 0.4, np.nextafter(x, toward), x)
        if draw.one_in(3):
            wild = draw.arrays.choice(_WILD, x.shape).astype(dtype)
            x = np.where(draw.arrays.random(x.shape) < 0.15, wild, x)
    return x


def _codes(draw: Draws, dtype: Any, shape: list[int]) -> Array:
    if dtype in _FLOAT8:
        return draw.integers(np.uint8, shape).view(dtype)
    return draw.integers(dtype, shape)


def _parameters(
    draw: Draws, shape: list[int], dtype: Any, granularity: str, scale_type: str
) -> tuple[dict[str, Any], Array, Array]:
    """The options, and the scale and zero point of each element."""
    axis = draw.randrange(len(shape))
    options: dict[str, Any] = {"axis": axis - len(shape) * draw.one_in(4)}
    if granularity == "tensor":
        options, own_shape = {}, []
    elif granularity == "axis":
        own_shape = [shape[axis]]
    else:
        divisors = [size for size in range(1, shape[axis] + 1) if shape[axis] % size == 0]
        options["block_size"] = draw.choice([2, 3, 16, 32] if draw.one_in(3) else divisors)
        own_shape = list(shape)
        own_shape[axis] = -(-shape[axis] // options["block_size"])

    def spread(values: Array) -> Array:
        if granularity == "blocks":
            return values.take(np.arange(shape[axis]) // options["block_size"], axis)
        return values.reshape(own_shape + [1] * (len(shape) - 1 - axis))

    symmetric = dtype in _FLOAT8 or draw.one_in(4 if dtype != "int32" else 2)
    zero_point = np.zeros(own_shape, dtype) if symmetric else draw.integers(dtype, own_shape)
    factors = {1: 40, -1: 2} | (
        dict.fromkeys([1e-20, 1e-9, 1e20], 1) if scale_type == "float32" else {}
    )
    scale = draw.scales(own_shape) * draw.weighted(factors)
    options |= {"scale": np.asarray(scale, scale_type), "zero_point": zero_point}
    return options, spread(options["scale"].astype(float)), spread(zero_point.astype(float))


def _quantize(draw: Draws, dtype: str, granularity: str, real_type: str = "float32") -> Call:
    shape = _shape(draw)
    options, scale, zero_point = _parameters(draw, shape, dtype, granularity, real_type)
    if dtype in _FLOAT8:
        options["saturate"] = int(not draw.one_in(3))
        options["zero_point"] = np.full_like(options["zero_point"], draw.choice([0, 0, 2]))
        codes = draw.arrays.integers(0, 119, shape).astype(np.uint8)
        ends = [(codes + np.uint8(step)).view(dtype).astype(float) for step in (0, 1)]
        quotients = sum(ends) / 2 * draw.arrays.choice([-4, -1, 1, 4], shape)
    else:
        limits = ml_dtypes.iinfo(dtype)
        quotients = draw.arrays.integers(limits.min - 3, limits.max + 3, shape) + 0.5 - zero_point
        quotients += draw.arrays.random(shape) * (draw.arrays.random(shape) < 0.2)
    if dtype == "uint8" and not zero_point.any() and draw.one_in(2):
        del options["zero_point"]
    return Call("quantize_linear", _beside(draw, quotients * scale, real_type), options)


def _dequantize(draw: Draws, dtype: str, granularity: str, real_type: str = "float32") -> Call:
    shape = _shape(draw)
    options, _, zero_point = _parameters(draw, shape, dtype, granularity, real_type)
    if not zero_point.any() and draw.one_in(2):
        del options["zero_point"]
    return Call("dequantize_linear", _codes(draw, dtype, shape), options)


def _linear(draw: Draws, types: dict[str, int], granularities: dict[str, int], *real: str) -> Call:
    """int32 is for DequantizeLinear only."""
    dtype = draw.weighted(types)
    operator = _dequantize if dtype == "int32" or draw.one_in(4) else _quantize
    return operator(draw, dtype, draw.weighted(granularities), *real)


def _dynamic(draw: Draws) -> Call:
    shape, scale = _shape(draw), float(draw.scales())
    zero_point = draw.choice([0, 255, draw.randint(1, 254), draw.randint(1, 254) + 0.5])
    steps = draw.arrays.integers(0, 255, shape) + 0.5 - int(zero_point)
    x = (np.clip(steps, -zero_point, 255 - zero_point) * scale).astype(np.float32)
    x.flat[0], x.flat[-1] = -zero_point * scale, (255 - zero_point) * scale
    return Call("dynamic_quantize_linear", x)


def _fake(draw: Draws) -> Call:
    shape = _shape(draw)
    levels = draw.choice([256, 256, 255, 16, 65536, 3])
    per_channel = len(shape) > 1 and draw.one_in(3)
    own_shape = [1, shape[1], *[1] * (len(shape) - 2)] if per_channel else []
    scale = draw.scales(own_shape)
    low = np.asarray(-draw.arrays.integers(0, levels, own_shape) * scale, np.float32)
    high = np.asarray(low + (levels - 1) * scale, np.float32)
    outputs = (low, high) if draw.one_in(2) else (np.float32(-draw.random()), np.float32(3))
    x = _beside(draw, low + (draw.arrays.integers(-2, levels + 1, shape) + 0.5) * scale)
    names = "input_low", "input_high", "output_low", "output_high", "levels"
    return Call("fake_quantize", x, dict(zip(names, (low, high, *outputs, levels), strict=True)))


_COMMON = {"uint8": 6, "int8": 6, "uint16": 2, "int16": 2, "int32": 1}
_UNBLOCKED = {"tensor": 2, "axis": 1}
_BLOCKED = _UNBLOCKED | {"blocks": 1}


def _real_type(draw: Draws) -> str:
    return "float16" if draw.one_in(6) else "float32"


def onnxruntime(draw: Draws) -> Call:
    if draw.one_in(10):
        return _dynamic(draw)
    types = _COMMON | dict.fromkeys(("uint4", "int4", "uint2", "int2", *_FLOAT8), 1)
    return _linear(draw, types, _BLOCKED, _real_type(draw))


def openvino(draw: Draws) -> Call:
    if draw.one_in(5):
        return _fake(draw)
    return _linear(draw, _COMMON | {"uint4": 1, "int4": 1}, _BLOCKED, _real_type(draw))


def tvm(draw: Draws) -> Call:
    return (
        _dynamic(draw) if draw.one_in(8) else _linear(draw, _COMMON, _UNBLOCKED, _real_type(draw))
    )


def pytorch(draw: Draws) -> Call:
    return _linear(draw, {"uint8": 6, "int8": 6, "int32": 1}, _UNBLOCKED)


def tflite(draw: Draws) -> Call:
    return _linear(draw, {"uint8": 3, "int8": 4, "int16": 1}, {"tensor": 3, "axis": 1})
