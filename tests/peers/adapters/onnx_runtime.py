"""ONNX Runtime's CPU provider. Its optimiser is off, since that replaces nodes with others."""

import ctypes

import onnxruntime as ort
from onnxruntime.capi.onnxruntime_pybind11_state import (
    Fail,
    InvalidArgument,
    InvalidGraph,
    RuntimeException,
)
from onnxruntime.capi.onnxruntime_pybind11_state import NotImplemented as NoKernel

from peers.adapters.onnx_model import model_of, packed, unpacked
from peers.calls import Call, Outputs, Unsupported

_REFUSALS = (Fail, InvalidArgument, InvalidGraph, NoKernel, RuntimeException, RuntimeError)


def run(call: Call) -> Outputs:
    model = model_of(call)
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4

    # Tensors cross as bytes, since run() takes only NumPy's own types.
    code = model.graph.input[0].type.tensor_type.elem_type
    x, data = ort.OrtValue.ortvalue_from_shape_and_type(call.x.shape, code), packed(call.x)
    ctypes.memmove(x.data_ptr(), data.ctypes.data, data.nbytes)
    try:
        session = ort.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
        results = session.run_with_ort_values(None, {"X": x})
    except _REFUSALS as error:
        raise Unsupported(str(error)) from error
    return tuple(
        unpacked(
            ctypes.string_at(y.data_ptr(), y.tensor_size_in_bytes()), y.element_type(), y.shape()
        )
        for y in results
    )
