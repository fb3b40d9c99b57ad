"""OpenVINO: a compiled model in f32, with shared input and output tensors."""

from functools import partial
from typing import Any

import numpy as np
import openvino as ov
from openvino import opset13 as ops

from bench.peers import Offers
from bench.rows import ResizeRow
from bench.timing import Call, Form

core = ov.Core()
_MODES = {"nearest": "nearest", "linear": "linear_onnx", "cubic": "cubic"}


def new_request(model: Any, threads: int) -> Any:
    settings = {
        "INFERENCE_PRECISION_HINT": "f32",
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": threads,
        "ENABLE_HYPER_THREADING": True,
        "ENABLE_CPU_PINNING": False,  # Pinning would bind the thread that times everyone else.
    }
    return core.compile_model(model, "CPU", settings).create_infer_request()


def timed_call(request: Any, tensor: Any) -> Call:
    request.set_input_tensor(tensor)
    # The base class's infer() skips the Python wrapper's sorting of its arguments.
    return partial(super(ov.InferRequest, request).infer, tensor, True, False)


def _form(row: ResizeRow, threads: int, transposed: bool) -> Form:
    lengths = row.source if row.images == 1 else (-1, -1)
    node = parameter = ops.parameter([1, *row.shape(lengths)], row.dtype)
    if transposed:  # It folds the two transposes into its channels-last kernels.
        node = ops.transpose(node, np.array([0, 3, 1, 2]))
    node = ops.interpolate(
        node,
        np.array(row.target),
        f"bi{row.mode}_pillow" if row.antialias else _MODES[row.mode],
        "sizes",
        cube_coeff=row.cubic_coeff_a,
        axes=np.array(row.axes) + 1 + transposed,
    )
    if transposed:
        node = ops.transpose(node, np.array([0, 2, 3, 1]))
    request, y = new_request(ov.Model([node], [parameter]), threads), row.new_output()
    request.set_output_tensor(ov.Tensor(y[None], shared_memory=True))
    return Form(lambda x: timed_call(request, ov.Tensor(x[None], shared_memory=True)), lambda _: y)


def forms(row: ResizeRow, threads: int) -> Offers:
    offers = {"direct": partial(_form, row, threads, False)}
    if row.channels_last:
        offers["transposed"] = partial(_form, row, threads, True)
    return offers
