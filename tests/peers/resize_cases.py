"""Resize calls that each package can make."""

import math
from typing import Any

import numpy as np

from peers.calls import Array, Call
from peers.draws import Draws

_SCALES = (0.25, 0.3, 1 / 3, 0.5, 0.6, 0.7, 0.75, 0.9, 1, 1.15, 1.2, 1.5, 2, 2.5, 3, 10 / 3, 4, 8)
_PHOTOS = ((480, 640), (375, 500), (720, 1280), (224, 224), (1333, 9))
_NETWORKS = ((224, 224), (299, 299), (256, 341), (240, 320), (513, 513), (360, 640))
_NEAREST_MODES = ("round_prefer_floor", "round_prefer_ceil", "floor", "ceil")
_TRANSFORMATIONS = {"half_pixel": 4, "pytorch_half_pixel": 1, "asymmetric": 2, "align_corners": 2}
_MODES = {"nearest": 3, "linear": 4, "cubic": 3}
_NEAREST = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
_NEAREST_CENTRES = {"nearest_mode": "round_prefer_ceil"}
_ANTIALIAS = {"antialias": 1, "exclude_outside": 1, "cubic_coeff_a": -0.5}


def _data(draw: Draws, dtype: Any, shape: list[int]) -> Array:
    """Noise; or small steps, which make ties; or extremes, which overshoot or spread."""
    dtype, kind = np.dtype(dtype), draw.weighted({"noise": 5, "steps": 2, "extremes": 1})
    if kind == "steps":
        base = draw.choice([0, 100] if dtype.kind == "u" else [-100, -2, 0, 100])
        return (base + draw.arrays.integers(0, 4, shape)).astype(dtype)
    if dtype.kind == "f":
        x = (draw.arrays.standard_normal(shape) * draw.choice([1e-3, 1, 255])).astype(dtype)
        if kind == "extremes":
            x.flat[draw.randrange(x.size)] = draw.choice([np.inf, -np.inf, np.nan])
        return x
    # Packages convert through float32, where what int32's extremes become is undefined.
    low, high = max(np.iinfo(dtype).min, -(2**22)), min(np.iinfo(dtype).max, 2**22)
    if kind == "extremes":
        return draw.arrays.choice([low, high], shape).astype(dtype)
    return draw.arrays.integers(low, high, shape, endpoint=True).astype(dtype)


def _lengths(draw: Draws, count: int) -> list[int]:
    """Most are short. One axis may be long, since the error of a coordinate grows along it."""
    lengths = [
        draw.randint(1, draw.choice([6, 24, 24] if count < 3 else [6])) for _ in range(count)
    ]
    if draw.one_in(3):
        lengths[draw.randrange(count)] = draw.randint(25, draw.choice([130, 700]))
    return lengths


def _target(draw: Draws, lengths: list[int], scales: bool) -> tuple[str, list[Any]]:
    if scales and draw.one_in(3):
        factors = [
            draw.choice([s for s in _SCALES if 1.01 <= n * s <= 1500] or [1]) for n in lengths
        ]
        return "scales", [float(factor) for factor in factors]
    if draw.one_in(5):
        factor = draw.choice([0.25, 0.5, 2, 2, 3, 4] if max(lengths) > 24 else [0.5, 2, 2, 4, 8])
        return "sizes", [math.ceil(n * factor) for n in lengths]
    return "sizes", [n if draw.one_in(12) else draw.randint(1, 2 * n + 12) for n in lengths]


def _call(
    draw: Draws,
    dtype: Any,
    layout: str,
    options: dict[str, Any],
    *,
    scales: bool = True,
    named_axes: bool = False,
    channels: tuple[int, ...] = (1, 2, 3, 3, 4, 5, 8, 19),
) -> Call:
    """`layout` has a letter for each axis; all but N and C are resized."""
    axes = [axis for axis, letter in enumerate(layout) if letter not in "NC"]
    lengths = _lengths(draw, len(axes))
    name, values = _target(draw, lengths, scales)
    others = {"N": draw.choice([1, 1, 2]), "C": draw.choice(channels)}
    if len(axes) == 2 and draw.one_in(40):
        lengths, name, values = list(draw.choice(_PHOTOS)), "sizes", list(draw.choice(_NETWORKS))
        others = {"N": 1, "C": 3}
    shape = [others.get(letter) or lengths.pop(0) for letter in layout]
    if named_axes:
        options = options | {"axes": axes}
    else:
        kept = shape if name == "sizes" else [1.0] * len(shape)
        values = [values.pop(0) if axis in axes else kept[axis] for axis in range(len(shape))]
    return Call("resize", _data(draw, dtype, shape), {name: values} | options)


def _quantized(draw: Draws, dtype: Any, same: bool) -> dict[str, Any]:
    before = draw.scales(), draw.integers(dtype)
    after = before if same else (before[0] * np.float32(draw.uniform(0.7, 2)), draw.integers(dtype))
    names = "x_scale", "x_zero_point", "y_scale", "y_zero_point"
    return dict(zip(names, before + after, strict=True))


def _attributes(draw: Draws, more_transformations: dict[str, int]) -> dict[str, Any]:
    options = {
        "mode": draw.weighted(_MODES),
        "coordinate_transformation_mode": draw.weighted(_TRANSFORMATIONS | more_transformations),
    }
    if options["mode"] == "nearest":
        options["nearest_mode"] = draw.choice(_NEAREST_MODES)
    if options["mode"] == "cubic":
        options["cubic_coeff_a"] = draw.choice([-0.75, -0.75, -0.5, -0.6])
        options["exclude_outside"] = int(draw.one_in(3))
    return options


def _onnx_call(draw: Draws, dtype: Any, layout: str, options: dict[str, Any], **more: bool) -> Call:
    if dtype in ("uint8", "int8") and draw.one_in(6):
        options |= _quantized(draw, dtype, same=draw.one_in(2))
    call = _call(draw, dtype, layout, options, **more)
    if options["coordinate_transformation_mode"] == "tf_crop_and_resize":
        ends = [
            (0.0, 1.0)
            if layout[axis] in "NC"
            else (draw.choice([-0.2, 0.0, 0.25, 0.4]), draw.choice([0.6, 0.75, 1.0, 1.3]))
            for axis in call.axes
        ]
        call.options["roi"] = [start for start, _ in ends] + [end for _, end in ends]
        call.options["extrapolation_value"] = draw.choice([0.0, 10.0])
    return call


def _keep_aspect_ratio(draw: Draws, call: Call) -> Call:
    if "sizes" in call.options and "axes" in call.options and draw.one_in(3):
        ratios = [
            m / call.x.shape[a] for a, m in zip(call.axes, call.options["sizes"], strict=True)
        ]
        if min(ratios) > 0.3 and max(ratios) < 4 and min(call.x.shape[a] for a in call.axes) > 1:
            call.options["keep_aspect_ratio_policy"] = draw.choice(["not_larger", "not_smaller"])
    return call


def onnxruntime(draw: Draws) -> Call:
    options = _attributes(draw, {"half_pixel_symmetric": 1, "tf_crop_and_resize": 1})
    dtype = draw.weighted({"float32": 5, "uint8": 5, "int8": 2, "int32": 1, "float16": 1})
    layouts = {"NCHW": 6, "NHWC": 4, "HW": 1}
    if options["mode"] != "nearest" and draw.one_in(3):
        options |= {"antialias": 1, "exclude_outside": int(draw.one_in(2))}
    elif options["mode"] == "cubic":
        dtype, layouts["NHWC"] = "float32", 1
    if options["mode"] != "cubic":
        layouts |= {"DHW": 1, "NCDHW": 1}
    if options["mode"] == "nearest":
        layouts |= {"W": 1, "NCW": 1}
    call = _onnx_call(draw, dtype, draw.weighted(layouts), options, named_axes=draw.one_in(4))
    return _keep_aspect_ratio(draw, call)


def openvino(draw: Draws) -> Call:
    options = _attributes(draw, {})
    dtype = draw.weighted({"float32": 6, "uint8": 5, "int8": 2, "int32": 1})
    layouts = {"NCHW": 8, "NHWC": 2, "HW": 1}
    if options["mode"] != "cubic":
        layouts |= {"NCDHW": 1, "NCW": 1}
    if options["mode"] != "nearest" and draw.one_in(8):
        options["antialias"] = 1
    call = _onnx_call(draw, dtype, draw.weighted(layouts), options, named_axes=draw.one_in(5))
    return _keep_aspect_ratio(draw, call)


def tvm(draw: Draws) -> Call:
    options = _attributes(draw, {"tf_crop_and_resize": 1})
    dtype = draw.weighted({"float32": 6, "uint8": 4, "int8": 2, "int32": 1})
    layouts = {"NCHW": 8, "NCW": 3, "NCDHW": int(options["mode"] != "cubic")}
    if options["mode"] != "nearest" and draw.one_in(10):
        options["antialias"] = 1
    return _onnx_call(draw, dtype, draw.weighted(layouts), options)


def pytorch(draw: Draws) -> Call:
    kernel = draw.weighted({"float": 4, "uint8": 4, "quantized": 3})
    mode = draw.weighted(_MODES | {"cubic": 0 if kernel == "quantized" else 3})
    options: dict[str, Any] = {"mode": mode}
    if mode == "nearest":
        options |= draw.choice([_NEAREST, _NEAREST_CENTRES])
    elif draw.one_in(3):
        options["coordinate_transformation_mode"] = "align_corners"
    if mode != "nearest" and kernel != "quantized" and draw.one_in(2):
        options |= _ANTIALIAS

    dtype = {"float": "float64" if draw.one_in(6) else "float32", "uint8": "uint8"}.get(kernel)
    if kernel == "quantized":
        dtype = draw.choice(["uint8", "uint8", "int8"])
        options |= _quantized(draw, dtype, same=True)
    layouts = {"NCHW": 8, "NHWC": 2, "HWC": 2}
    if kernel == "float" and mode != "cubic" and "antialias" not in options:
        layouts |= {"NCW": 2, "NCDHW": 2}
    layout = draw.weighted(layouts)
    call = _call(draw, dtype, layout, options, named_axes=layout.endswith("C"))
    if layout == "NCHW" and draw.one_in(3):
        channels_last = np.moveaxis(np.moveaxis(call.x, 1, -1).copy(), -1, 1)
        return Call("resize", channels_last, call.options)
    return call


def tflite(draw: Draws) -> Call:
    options: dict[str, Any] = {
        "mode": draw.choice(["nearest", "linear", "linear"]),
        "coordinate_transformation_mode": draw.choice(
            ["half_pixel", "asymmetric", "align_corners"]
        ),
    }
    if options["mode"] == "nearest":
        asymmetric = options["coordinate_transformation_mode"] == "asymmetric"
        options |= _NEAREST if asymmetric else _NEAREST_CENTRES
    dtype = draw.weighted({"float32": 3, "uint8": 3, "int8": 3, "int16": 1})
    if dtype in ("uint8", "int8") and draw.one_in(3):
        options |= _quantized(draw, dtype, same=True)
    return _call(draw, dtype, "NHWC", options, scales=False, named_axes=draw.one_in(2))


def opencv(draw: Draws) -> Call:
    options: dict[str, Any] = {"mode": draw.weighted({"nearest": 3, "linear": 5, "cubic": 2})}
    if options["mode"] == "nearest":
        options |= draw.choice([_NEAREST, _NEAREST_CENTRES])
    dtype = draw.weighted({"uint8": 10, "float32": 4, "uint16": 1, "int16": 1})
    layout = draw.choice(["HW", "HWC", "HWC"])
    call = _call(draw, dtype, layout, options, named_axes=True, channels=(1, 2, 3, 3, 3, 4, 5))
    if call.mode != "nearest":  # The profile does not model how far they spread.
        call.x[~np.isfinite(call.x)] = 0
    return call


def pillow(draw: Draws) -> Call:
    options: dict[str, Any] = {"mode": draw.weighted(_MODES)}
    if draw.one_in(2):  # The others leave what Pillow always does unsaid.
        options |= _NEAREST_CENTRES if options["mode"] == "nearest" else _ANTIALIAS
    dtype = draw.weighted({"uint8": 12, "float32": 3, "int32": 1, "uint16": 1})
    layout = draw.choice(["HW", "HWC"]) if dtype == "uint8" else "HW"
    return _call(draw, dtype, layout, options, scales=False, named_axes=True, channels=(2, 3, 3, 4))
