"""OpenVINO's CPU plugin in f32: on some CPUs its default is bfloat16."""

from typing import Any

import numpy as np
import openvino as ov
from openvino import opset13 as ops

from peers.adapters.onnx_model import model_of, packed, unpacked
from peers.calls import Call, Outputs, Unsupported

_core = ov.Core()
_SETTINGS = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1}
_BOUNDS = ("input_low", "input_high", "output_low", "output_high")


def _infer(model: Any, call: Call) -> Any:
    request = _core.compile_model(model, "CPU", _SETTINGS).create_infer_request()
    request.get_input_tensor().data.reshape(-1).view(np.uint8)[:] = packed(call.x)
    request.infer()
    return request


def _fake_quantize(call: Call) -> Outputs:
    x = ops.parameter(call.x.shape, call.x.dtype)
    node = ops.fake_quantize(x, *(call.options[name] for name in _BOUNDS), call.options["levels"])
    return (_infer(ov.Model([node], [x]), call).get_output_tensor().data.copy(),)


def _onnx(call: Call) -> Outputs:
    model = model_of(call)
    request = _infer(_core.read_model(model.SerializeToString()), call)
    return tuple(
        unpacked(y.data.tobytes(), output.type.tensor_type.elem_type, list(y.shape))
        for y, output in zip(request.output_tensors, model.graph.output, strict=True)
    )


def run(call: Call) -> Outputs:
    try:
        return _fake_quantize(call) if call.operator == "fake_quantize" else _onnx(call)
    except RuntimeError as error:
        raise Unsupported(str(error)) from error
