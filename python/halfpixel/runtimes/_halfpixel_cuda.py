"""halfpixel's CUDA kernels. A case that they do not cover is refused, never run on the CPU."""

import numpy as np
import onnx

import halfpixel as hp
from halfpixel._native import copy_from_cuda, copy_to_cuda
from halfpixel._onnx.operators import Call
from halfpixel._onnx.tensors import Array
from halfpixel.runtimes import Runtime, Unsupported
from halfpixel.runtimes._adapter import Run, gpu_index
from halfpixel.runtimes._library import only_call, require

_COVERED = (hp.resize, hp.quantize_linear, hp.dequantize_linear)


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
        return lambda inputs: [self._run(only_call(model, inputs))]

    def _run(self, call: Call) -> Array:
        """A failure of the GPU is a RuntimeError, which must not pass as a refusal."""
        require(call.function in _COVERED, f"CUDA kernel for {call.function.__name__}")
        try:
            tensors = [copy_to_cuda(array, self._index) for array in call.arguments]
            return copy_from_cuda(call.function(*tensors, **call.keywords))
        except (TypeError, ValueError) as error:
            raise Unsupported(str(error)) from error
