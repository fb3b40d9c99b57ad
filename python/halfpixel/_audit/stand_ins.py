"""Operations whose inputs are not all known, with made-up ones that keep their hazards."""

from dataclasses import replace

import numpy as np
from onnx import helper

from halfpixel._model.inference import Site, Tensor
from halfpixel._onnx.tensors import Array
from halfpixel._onnx.units import DEQUANTIZER
from halfpixel._operation import Operation
from halfpixel._schemas import SCHEMAS

_MOST_AXES = 32
_USUAL_RANK = 4


def _shape_around(site: Site, parameters: list[Array]) -> list[int]:
    """One that a quantizer's parameters fit."""
    if "axis" not in SCHEMAS[site.operator].settings:
        return list(np.broadcast_shapes(*(each.shape for each in parameters)))
    scale = parameters[0]
    attributes = site.validate().attributes
    axis, shape = attributes.get("axis", 1), list(scale.shape)
    if attributes.get("block_size") and -len(shape) <= axis < len(shape):
        shape[axis] *= attributes["block_size"]
    elif scale.size > 1 and abs(axis) < _MOST_AXES:
        shape = [1] * axis + shape if axis >= 0 else shape + [1] * (-1 - axis)
    return shape


def on_any_shape(site: Site) -> Operation:
    """Its hazards do not depend on its data's shape, nor a DequantizeLinear's on any value."""
    dequantizes = site.operator == DEQUANTIZER
    if dequantizes:
        inputs = [
            Tensor.of(np.ones(each.shape, each.dtype))
            if each and not each.value and each.shape is not None
            else each
            for each in site.inputs[1:]
        ]
        site = replace(site, inputs=[site.data, *inputs])
    if site.data.shape is not None and site.inputs[1:]:
        return site.operation()
    parameters = list(site.parameters().values())
    types = [each.dtype for each in parameters] or [np.dtype(np.float32)]
    dtype = site.data.dtype or types[-1 if dequantizes else 0]
    if dequantizes and dtype == parameters[0].dtype and not site.data.dtype:
        raise ValueError("its input's type is not known")
    return site.operation(np.broadcast_to(np.zeros((), dtype), _shape_around(site, parameters)))


def resize_at(site: Site, length: int) -> Site:
    """The Resize on a made-up shape, in which each axis that it may resize has about that length.

    Where it has sizes, or its scales are not known, it is taken to shrink its last two axes, or
    those that it names.
    """
    node = site.validate()
    axes = node.attributes.get("axes")
    lengths = {
        index: tensor
        for index, tensor in enumerate(site.inputs)
        if tensor and index >= (1 if site.opset < 11 else 2) and tensor.shape != [0]
    }
    stated = [tensor.shape[0] for tensor in lengths.values() if tensor.shape]
    stated += [len(node.attributes["scales"])] if "scales" in node.attributes else []
    rank = len(site.data.type.tensor_type.shape.dim) or (
        max(_USUAL_RANK, *(axis + 1 for axis in axes)) if axes else next(iter(stated), _USUAL_RANK)
    )
    if rank > _MOST_AXES:
        raise ValueError("it has too many axes")
    named = [axis % rank for axis in axes] if axes else list(range(rank))
    shrunk = named if axes else named[-2:]
    shape, inputs = [length if axis in shrunk else 1 for axis in range(rank)], list(site.inputs)
    for index, tensor in lengths.items():
        if index == 3:
            inputs[index] = Tensor.of(
                np.array([(shape[axis] + 2) // 3 for axis in named], np.int64)
            )
        elif tensor.value:
            for axis, scale in zip(named, tensor.known("scales").ravel(), strict=True):
                shape[axis] = length if scale != 1 else 1
        else:
            scales = [0.5 if axis in shrunk else 1 for axis in named]
            inputs[index] = Tensor.of(np.array(scales, np.float32))
    code = helper.np_dtype_to_tensor_dtype(site.data.dtype or np.dtype(np.float32))
    inputs[0] = Tensor(helper.make_tensor_type_proto(code, shape), writer=site.data.writer)
    return replace(site, inputs=inputs, declared=None)
