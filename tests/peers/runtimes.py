"""Makes a call through one of halfpixel's adapters."""

import functools

import numpy as np

from halfpixel._onnx.building import model_of
from halfpixel.runtimes import Runtime
from halfpixel.runtimes._library import LibraryRuntime
from halfpixel.runtimes._registry import find
from operations import operation_of
from peers.calls import Call, Outputs


@functools.cache
def started(label: str) -> Runtime:
    return find(label).start()


def model_and_inputs(call: Call):
    """The output's lengths stay undeclared, so that each runtime works out its own."""
    operation = operation_of(call.operator, call.x, reals=np.float32, **call.options)
    outputs = dict(zip("YSZ", map(np.asarray, call.evaluate()), strict=False))
    return model_of(operation, call.operator, outputs, declares_lengths=False)


def run(label: str, call: Call) -> Outputs:
    runtime = started(label)
    if isinstance(runtime, LibraryRuntime):
        # A model would lose the input's strides and the scales' last digits, which profiles read.
        return (runtime.run(operation_of(call.operator, call.x, **call.options)),)
    model, inputs = model_and_inputs(call)
    return tuple(runtime.load(model)(inputs))
