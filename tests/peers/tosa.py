"""Single operators, and the layers that they make up, on TOSA's reference model."""

import math

import numpy as np
from tosa_tools import tosa_reference_model as reference
from tosa_tools import tosa_serializer as serializer

from halfpixel.runtimes._adapter import require

INT32 = serializer.DType.INT32


def _type_of(dtype):
    return getattr(serializer.DType, np.dtype(dtype).name.upper())


def _run(name, x, constants, shape, dtype, **attributes):
    """`name` is as in Conv2d. A constant that is a list is what TOSA calls a shape."""
    graph = serializer.TosaSerializer()
    block = graph.currRegion.currBasicBlock
    graph.addInputTensor(block.addTensor("x", x.shape, _type_of(x.dtype)))
    inputs = ["x"]
    for each in constants:
        if isinstance(each, list):
            kind, shape_of_it = serializer.DType.SHAPE, [len(each)]
        else:
            kind, shape_of_it = _type_of(each.dtype), each.shape
        inputs.append(graph.addConst(shape_of_it, kind, np.ravel(each)).name)
    attribute = serializer.TosaSerializerAttribute()
    getattr(attribute, f"{name}Attribute")(**attributes)
    operator = getattr(serializer.Op, {"AvgPool2d": "AVG_POOL2D"}.get(name, name.upper()))
    graph.addOperator(operator, inputs, [graph.addOutput(shape, _type_of(dtype)).name], attribute)
    outputs, status = reference.run(graph.serialize(), [np.ascontiguousarray(x)])
    require(status != reference.GraphStatus.TOSA_UNPREDICTABLE, "result for such values")
    assert status == reference.GraphStatus.TOSA_VALID
    return outputs[0].view(dtype).reshape(shape)


def rescale(x, ratios, zero_point, rounding):
    """The last axis has one ratio, or one for each place. It is cut to 31 bits, as TFLite does."""
    fractions, exponents = np.frexp(np.ravel(ratios))
    multipliers = np.floor(np.ldexp(fractions, 31) + 0.5).astype(np.int64)
    carries = multipliers >> 31
    shifts = 31 - exponents - carries
    require(np.all((shifts >= 2) & (shifts <= 62)), "such a shift")
    constants = [np.int32(multipliers >> carries), np.int8(shifts), np.int32([0])]
    return _run(
        "Rescale",
        x,
        [*constants, np.int8([zero_point])],
        x.shape,
        np.int8,
        scale32=True,
        rounding_mode=getattr(serializer.RoundingMode, f"{rounding.upper()}_ROUND"),
        per_channel=len(shifts) > 1,
        input_unsigned=False,
        output_unsigned=False,
    )


def resize(x, factor, size):
    """Bilinear sums with half-pixel centres, at the scale of (2 · factor)^2. `x` is NHWC."""
    offset = 1 - factor
    border = factor - 1
    constants = [[2 * factor, 2] * 2, [offset] * 2, [border] * 2]
    shape = (len(x), *size, x.shape[3])
    return _run("Resize", x, constants, shape, np.int32, mode=serializer.ResizeMode.BILINEAR)


def _fitted(layer, taps, strides, dilations, pads):
    """The input as NHWC, and its pads: TOSA wants the last window to end where they do."""
    x, fitted = np.moveaxis(layer.x, 1, -1), []
    for axis in (0, 1):
        span = (taps[axis] - 1) * dilations[axis] + 1
        end = (layer.shape[2 + axis] - 1) * strides[axis] + span - pads[axis]
        require(end > 0, "output of padding alone")
        fitted += [pads[axis], max(end - x.shape[1 + axis], 0)]
        x = x.take(range(min(end, x.shape[1 + axis])), 1 + axis)
    return x, fitted


def _sums_of_products(layer):
    """With the channels last."""
    weights, settings = layer.weights(), layer.settings
    if layer.kind == "conv":
        window = {"stride": settings["strides"], "dilation": settings["dilations"]}
        x, pad = _fitted(layer, weights.shape[2:], *window.values(), settings["pads"])
        weights, groups, size = np.moveaxis(weights, 1, -1), settings["group"], layer.shape[2:]
    else:
        window, pad = {"stride": [1, 1], "dilation": [1, 1]}, [0] * 4
        x = layer.x.reshape(-1, 1, 1, layer.x.shape[-1])
        weights, groups, size = weights[:, None, None], 1, (1, 1)
    zeros = [np.int8([layer.quantization("x")[1]]), np.int8([0])]
    parts = np.split(x, groups, -1), np.split(weights, groups), np.split(layer.bias(), groups)
    attributes = {"pad": pad, **window, "local_bound": False, "acc_type": INT32}
    sums = [
        _run("Conv2d", x, [w, b, *zeros], (len(x), *size, len(w)), np.int32, **attributes)
        for x, w, b in zip(*parts, strict=True)
    ]
    return np.concatenate(sums, -1)


def _product(layer):
    first, second = np.broadcast_arrays(
        layer.x.astype(np.int32) - layer.quantization("x")[1],
        layer.operands["X2"].astype(np.int32) - layer.quantization("x2")[1],
    )
    return _run("Mul", first, [second, np.int8([0])], first.shape, np.int32)


def _mean(layer):
    settings = layer.settings
    taps = settings.get("kernel_shape", layer.x.shape[2:])
    strides = settings.get("strides", [1, 1])
    require(max(settings.get("dilations", [1])) == 1, "dilated pool")
    x, pad = _fitted(layer, taps, strides, [1, 1], settings.get("pads", [0] * 4))
    zeros = [np.int8([layer.quantization(each)[1]]) for each in "xy"]
    shape = (len(x), *layer.shape[2:], x.shape[3])
    return _run(
        "AvgPool2d", x, zeros, shape, np.int8, kernel=taps, stride=strides, pad=pad, acc_type=INT32
    )


def run_layer(layer, rounding):
    require(layer.kind != "add", "one way to lower an Add")
    (x_scale, _), (y_scale, zero_point) = layer.quantization("x"), layer.quantization("y")
    if layer.kind == "mul":
        ratio = x_scale * layer.quantization("x2")[0] / y_scale
        y = rescale(_product(layer), ratio, zero_point, rounding)
    elif layer.kind in ("conv", "dense"):
        ratios = x_scale * layer.weight_scales.astype(np.float64) / y_scale
        y = rescale(_sums_of_products(layer), ratios, zero_point, rounding)
    else:
        y = _mean(layer)
    y = y.reshape(layer.shape) if layer.kind in ("mul", "dense") else np.moveaxis(y, -1, 1)
    low, high = (it if math.isinf(it) else round(it / y_scale) + zero_point for it in layer.clamp)
    return np.clip(y, max(low, -128), min(high, 127)).astype(np.int8)
