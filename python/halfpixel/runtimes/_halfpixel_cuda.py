"""halfpixel's CUDA kernels. A case that they do not cover is refused, never run on the CPU."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import onnx

import halfpixel as hp
from halfpixel._native import copy_from_cuda, copy_to_cuda
from halfpixel._onnx.tensors import Array
from halfpixel._onnx.units import DEQUANTIZER, QUANTIZER, parameter_names
from halfpixel._operation import Operation
from halfpixel.runtimes import Runtime, Unsupported
from halfpixel.runtimes._adapter import Run, gpu_index, require
from halfpixel.runtimes._library import RESIZERS, only_operation


def _typed_call(operation: Operation) -> tuple[Callable[..., Any], list[Array], dict[str, Any]]:
    """The function, the tensors that go to the GPU, and the keywords."""
    if operation.operator not in RESIZERS:
        known: dict[str, Callable[..., Any]] = {
            QUANTIZER: hp.quantize_linear,
            DEQUANTIZER: hp.dequantize_linear,
        }
        require(operation.operator in known, f"CUDA kernel for {operation.operator}")
        tensors = list(operation.operands.values())
        return known[operation.operator], tensors, dict(operation.attributes)
    undeclared = replace(operation, declared_shape=())
    require(undeclared.output() == operation.output(), "way to state a length beside a scale")
    names = (*parameter_names("x"), *parameter_names("y"))
    quantization = {name: it for name, it in operation.operands.items() if name in names}
    return hp.resize, [operation.data], operation.settings() | quantization


class HalfpixelCuda(Runtime):
    def __init__(self, device: str = "0") -> None:
        self.version = hp.__version__
        self.settings = {"device": device}
        self._index = gpu_index(device)
        try:
            copy_to_cuda(np.zeros(1), self._index)
        except RuntimeError as error:
            raise ValueError(str(error)) from error

    def load(self, model: onnx.ModelProto) -> Run:
        return lambda inputs: [self._run(only_operation(model, inputs))]

    def _run(self, operation: Operation) -> Array:
        """A failure of the GPU is a RuntimeError, which must not pass as a refusal."""
        try:
            function, arrays, keywords = _typed_call(operation)
            tensors = [copy_to_cuda(array, self._index) for array in arrays]
            return copy_from_cuda(function(*tensors, **keywords))
        except (TypeError, ValueError) as error:
            raise Unsupported(str(error)) from error
