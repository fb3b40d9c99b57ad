"""I1 to I3 in fractions, node by node from ONNX's text. It shares nothing with the library.

It knows no units: real tensors are exact, so only a QuantizeLinear rounds.
"""

import decimal
import itertools
import math
from fractions import Fraction

import numpy as np
from onnx import helper, numpy_helper

FIFTH, HUNDREDTH = np.float32([0.2, 0.01])


def each(function, *arrays):
    return np.asarray(np.frompyfunc(function, len(arrays), 1)(*arrays), object)


def exact(array):
    array = np.asarray(array)
    return array if array.dtype == object else each(Fraction, array.astype(float).astype(object))


def along(parameter, axis, rank):
    parameter = exact(parameter)
    if parameter.size == 1:
        return parameter.reshape(())
    return parameter.reshape(-1, *[1] * (rank - 1 - axis % rank))


def dequantize(x, scale, zero=None, axis=1):
    zero = 0 if zero is None else along(zero, axis, x.ndim)
    return (exact(x) - zero) * along(scale, axis, x.ndim)


def quantize(v, scale, zero):
    limits = np.iinfo(zero.dtype)
    codes = each(round, v / exact(scale)) + int(zero)
    return np.clip(codes, limits.min, limits.max).astype(zero.dtype)


def matmul(a, b):
    """In whole numbers, which are far quicker."""
    first, second = (math.lcm(*(Fraction(v).denominator for v in it.flat)) for it in (a, b))
    return (each(int, a * first) @ each(int, b * second)) * Fraction(1, first * second)


def gemm(a, b, c=None, alpha=1, beta=1, **flags):
    product = matmul(a.T if flags.get("transA") else a, b.T if flags.get("transB") else b)
    return product * Fraction(alpha) + (0 if c is None else exact(c) * Fraction(beta))


def windows(lengths, kernel, strides=None, dilations=None, pads=None, auto_pad="", ceil_mode=0):
    """For each axis and output: its taps' indices, and how many lie inside the padded axis."""
    rank, axes = len(lengths), []
    for axis, (n, k) in enumerate(zip(lengths, kernel, strict=True)):
        stride, dilation = (it[axis] if it else 1 for it in (strides, dilations))
        before, after = (pads[axis], pads[axis + rank]) if pads else (0, 0)
        span = (k - 1) * dilation + 1
        if auto_pad.startswith("SAME"):
            total = max((math.ceil(n / stride) - 1) * stride + span - n, 0)
            before = total // 2 if auto_pad == "SAME_UPPER" else total - total // 2
            after = total - before
        count = (math.ceil if ceil_mode else math.floor)((n + before + after - span) / stride) + 1
        starts = [j * stride - before for j in range(count)]
        starts = [start for start in starts if start < n or not ceil_mode]
        taps = [range(start, start + span, dilation) for start in starts]
        axes.append([(own, sum(i < n + after for i in own)) for own in taps])
    return axes


def inside(index, lengths):
    return all(0 <= i < n for i, n in zip(index, lengths, strict=True))


def conv(x, w, b=None, group=1, kernel_shape=None, **geometry):
    axes = windows(x.shape[2:], w.shape[2:], **geometry)
    pixels = list(itertools.product(*axes))
    patches = np.zeros((*x.shape[:2], math.prod(w.shape[2:]), len(pixels)), object)
    for p, pixel in enumerate(pixels):
        for t, index in enumerate(itertools.product(*(taps for taps, _ in pixel))):
            if inside(index, x.shape[2:]):
                patches[:, :, t, p] = x[:, :, *index]
    y = matmul(
        w.reshape(group, len(w) // group, -1), patches.reshape(len(x), group, -1, len(pixels))
    )
    y = y.reshape(len(x), len(w), *map(len, axes))
    return y if b is None else y + along(b, 1, y.ndim)


def conv_transpose(x, w, b=None, group=1, kernel_shape=None, **geometry):
    rank = x.ndim - 2
    strides, dilations = (np.array(geometry.pop(it, [1] * rank)) for it in ("strides", "dilations"))
    pads = np.array(geometry.pop("pads", [0] * 2 * rank))
    full = (np.array(x.shape[2:]) - 1) * strides + (np.array(w.shape[2:]) - 1) * dilations + 1
    lengths = full + geometry.pop("output_padding", 0) - pads[:rank] - pads[rank:]
    assert not geometry
    y = np.zeros((len(x), group * w.shape[1], *lengths), object)
    for source, tap in itertools.product(np.ndindex(x.shape[2:]), np.ndindex(w.shape[2:])):
        if inside(index := source * strides + tap * dilations - pads[:rank], lengths):
            pixel = x[:, :, *source].reshape(len(x), group, 1, -1)
            weights = w[:, :, *tap].reshape(group, -1, w.shape[1])
            y[:, :, *index] += matmul(pixel, weights).reshape(len(x), -1)
    return y if b is None else y + along(b, 1, y.ndim)


def pool(x, kernel_shape, is_mean, count_include_pad=0, **geometry):
    axes = windows(x.shape[2:], kernel_shape, **geometry)
    y = np.zeros((*x.shape[:2], *map(len, axes)), object)
    for place in np.ndindex(y.shape[2:]):
        pixel = [axis[j] for axis, j in zip(axes, place, strict=True)]
        indices = itertools.product(*(taps for taps, _ in pixel))
        taps = [x[:, :, *index] for index in indices if inside(index, x.shape[2:])]
        count = math.prod(n for _, n in pixel) if count_include_pad else len(taps)
        y[:, :, *place] = sum(taps) / count if is_mean else np.max(taps, axis=0)
    return y


def mean(x, axes=None, keepdims=1):
    axes = tuple(range(2, x.ndim) if axes is None else map(int, axes))
    return x.sum(axes, keepdims=bool(keepdims)) / math.prod(x.shape[axis] for axis in axes)


def sigmoid(v):
    with decimal.localcontext(prec=80):
        return 1 / (1 + Fraction((-decimal.Decimal(v.numerator) / v.denominator).exp()))


def clip(x, low=None, high=None):
    low, high = (None if it is None else exact(it) for it in (low, high))
    return np.clip(x, low, high)


def pad(x, pads, value=0, mode="constant"):
    filling = {"constant_values": exact(value).item()} if mode == "constant" else {}
    return np.pad(x, np.reshape(pads, (2, -1)).T, mode, **filling)


def take_slice(x, starts, ends, axes=None, steps=None):
    cuts = [slice(None)] * x.ndim
    for i, axis in enumerate(range(len(starts)) if axes is None else axes):
        cuts[axis] = slice(starts[i], ends[i], 1 if steps is None else steps[i])
    return x[tuple(cuts)]


REAL = {
    "Conv": conv,
    "ConvTranspose": conv_transpose,
    "MatMul": matmul,
    "Gemm": gemm,
    "Add": np.add,
    "Sub": np.subtract,
    "Mul": np.multiply,
    "AveragePool": lambda x, **rest: pool(x, is_mean=True, **rest),
    "MaxPool": lambda x, **rest: pool(x, is_mean=False, **rest),
    "GlobalAveragePool": mean,
    "ReduceMean": mean,
    "Relu": lambda x: clip(x, 0),
    "Clip": clip,
    "Sigmoid": lambda x: each(sigmoid, x),
    "Tanh": lambda x: 2 * each(sigmoid, 2 * x) - 1,
    "HardSigmoid": lambda x, alpha=FIFTH, beta=0.5: clip(x * exact(alpha) + exact(beta), 0, 1),
    "HardSwish": lambda x: x * clip(x / 6 + Fraction(1, 2), 0, 1),
    "LeakyRelu": lambda x, alpha=HUNDREDTH: np.where(x < 0, x * exact(alpha), x),
    "Concat": lambda *parts, axis: np.concatenate(parts, axis),
    "Transpose": lambda x, perm=None: x.transpose(perm),
    "Reshape": lambda x, shape: x.reshape([n or x.shape[i] for i, n in enumerate(shape)]),
    "Identity": lambda x: x,
    "Flatten": lambda x, axis=1: x.reshape(math.prod(x.shape[:axis]), -1),
    "Squeeze": lambda x, axes: x.squeeze(tuple(axes)),
    "Unsqueeze": lambda x, axes: np.expand_dims(x, tuple(axes)),
    "Pad": pad,
    "Slice": take_slice,
}


def _integer(name, x, w, x_zero=None, w_zero=None, **attributes):
    is_conv = name == "Conv"
    x, w = dequantize(x, 1, x_zero, -2), dequantize(w, 1, w_zero, 0 if is_conv else -1)
    return ((REAL[name](x, w, **attributes) + 2**31) % 2**32 - 2**31).astype(np.int32)


def _product(name, x, w, y, b, **attributes):
    """Each of x, w and y has a tensor's scale and zero point last."""
    axis = 0 if name == "Conv" or attributes.get("transB") else -1
    reals = [dequantize(*x, axis=-2), dequantize(*w, axis=axis)]
    if b is not None:
        reals.append(exact(b) * exact(x[1]) * exact(w[1]) * Fraction(attributes.get("alpha", 1)))
    return quantize(REAL[name](*reals, **attributes), *y)


def _qlinear(name, inputs, attributes):
    if name in ("Conv", "MatMul"):
        bias = inputs[8] if inputs[8:] else None
        return _product(name, inputs[:3], inputs[3:6], inputs[6:8], bias, **attributes)
    y, triples = (inputs[:2], inputs[2:]) if name == "Concat" else (inputs[-2:], inputs[:-2])
    reals = [dequantize(*triples[i : i + 3]) for i in range(0, len(triples), 3)]
    if attributes.pop("channels_last", 0):
        return np.moveaxis(
            quantize(REAL[name](np.moveaxis(*reals, -1, 1), **attributes), *y), 1, -1
        )
    return quantize(REAL[name](*reals, **attributes), *y)


def _node(name, inputs, attributes):
    if name == "DequantizeLinear":
        return dequantize(*inputs, **attributes)
    if name == "QuantizeLinear":
        return quantize(*inputs)
    if name == "QGemm":
        return _product("Gemm", inputs[:3], inputs[3:6], inputs[7:], inputs[6], **attributes)
    if name.startswith("QLinear"):
        return _qlinear(name.removeprefix("QLinear"), inputs, attributes)
    if name.endswith("Integer"):
        return _integer(name.removesuffix("Integer"), *inputs, **attributes)
    return REAL[name](*inputs, **attributes)


def run(model, inputs):
    """The first output. A real one is left exact."""
    values = {it.name: numpy_helper.to_array(it) for it in model.graph.initializer} | inputs
    for node in model.graph.node:
        given = {it.name: helper.get_attribute_value(it) for it in node.attribute}
        given = {key: it.decode() if isinstance(it, bytes) else it for key, it in given.items()}
        if node.op_type == "Constant":
            values[node.output[0]] = numpy_helper.to_array(given["value"])
        else:
            values[node.output[0]] = _node(node.op_type, list(map(values.get, node.input)), given)
    return values[model.graph.output[0].name]
