"""Makes a call through one of halfpixel's adapters."""

import functools

import numpy as np
from onnx import helper

import halfpixel as hp
from halfpixel._onnx.operators import Call as ApiCall
from halfpixel._suite.models import QUANTIZED_RESIZE, Operation, model_of
from halfpixel.runtimes import Runtime
from halfpixel.runtimes._library import LibraryRuntime
from halfpixel.runtimes._registry import find
from peers.calls import Call, Outputs

_RESIZE_OPERANDS = {"roi": np.float32, "scales": np.float32, "sizes": np.int64}
_SIDES = ("x_scale", "x_zero_point", "y_scale", "y_zero_point")
_LINEAR = ("scale", "zero_point")
# For each function: its operator, the opset, and the options that are inputs of the node.
_NODES = {
    "resize": ("Resize", 19, (*_RESIZE_OPERANDS, *_SIDES)),
    "quantize_linear": ("QuantizeLinear", 25, _LINEAR),
    "dequantize_linear": ("DequantizeLinear", 25, _LINEAR),
    "dynamic_quantize_linear": ("DynamicQuantizeLinear", 19, ()),
    "fake_quantize": ("FakeQuantize", 1, ("input_low", "input_high", "output_low", "output_high")),
}


@functools.cache
def started(label: str) -> Runtime:
    return find(label).start()


def model_and_inputs(call: Call):
    """The output's lengths stay undeclared, so that each runtime works out its own."""
    operator, opset, names = _NODES[call.operator]
    attributes = dict(call.options)
    operands = {"X": call.x} | {
        name: np.asarray(attributes.pop(name), _RESIZE_OPERANDS.get(name))
        for name in names
        if name in attributes
    }
    for name in attributes.keys() & {"output_dtype", "precision"}:
        attributes[name] = helper.np_dtype_to_tensor_dtype(np.dtype(attributes[name]))
    operator = QUANTIZED_RESIZE if "x_scale" in operands else operator
    outputs = dict(zip("YSZ", map(np.asarray, call.evaluate()), strict=False))
    operation = Operation(operator, opset, attributes, operands, "initializer")
    return model_of(operation, call.operator, outputs, declares_lengths=False)


def run(label: str, call: Call) -> Outputs:
    runtime = started(label)
    if isinstance(runtime, LibraryRuntime):
        # A model would lose the input's strides and the scales' last digits, which profiles read.
        options = dict(call.options)
        parameters = [options.pop(name) for name in _LINEAR if name in options]
        return (runtime.run(ApiCall(getattr(hp, call.operator), (call.x, *parameters), options)),)
    model, inputs = model_and_inputs(call)
    return tuple(runtime.load(model)(inputs))
