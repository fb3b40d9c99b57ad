"""ONNX Runtime: a prepared session with bound buffers."""

from functools import partial
from typing import Any

import numpy as np
import onnxruntime as ort
from onnx import ModelProto, TensorProto, helper, numpy_helper

from bench.peers import Offers
from bench.rows import Array, ResizeRow
from bench.timing import Call, Form


def new_session(model: ModelProto, threads: int) -> Any:
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    return ort.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])


def _session(row: ResizeRow, threads: int, route: str) -> Any:
    shape = (row.channels, *row.target) if "planes" in route else row.shape(row.target)
    attributes = row.attributes
    if row.mode == "nearest":  # The same samples at a whole scale, and its fastest path.
        attributes |= {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    element = helper.np_dtype_to_tensor_dtype(row.dtype)
    steps: list[tuple[str, dict[str, Any]]] = [("Resize", attributes)]
    if "float" in route:
        steps = [("Cast", {"to": TensorProto.FLOAT}), *steps, ("Cast", {"to": element})]
    if "planes" in route:
        steps = [("Transpose", {"perm": [0, 3, 1, 2]}), *steps]
        steps.append(("Transpose", {"perm": [0, 2, 3, 1]}))
    names = ["x", *(f"step{i}" for i in range(1, len(steps))), "y"]
    nodes = [
        helper.make_node(op, [source, *["", "", "sizes"] * (op == "Resize")], [result], **values)
        for (op, values), source, result in zip(steps, names, names[1:], strict=False)
    ]
    lengths: list[int | str] = [1, *row.shape(row.source)]
    if row.images > 1:
        lengths[1:3] = "h", "w"
    graph = helper.make_graph(
        nodes,
        "resize",
        [helper.make_tensor_value_info("x", element, lengths)],
        [helper.make_tensor_value_info("y", element, [1, *row.shape(row.target)])],
        [numpy_helper.from_array(np.array([1, *shape], np.int64), "sizes")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)], ir_version=9)
    return new_session(model, threads)


def _bound(row: ResizeRow, threads: int, route: str) -> Form:
    session, y = _session(row, threads, route), row.new_output()
    binding = session.io_binding()
    binding.bind_output("y", "cpu", 0, y.dtype, (1, *y.shape), y.ctypes.data)

    def load(x: Array) -> Call:
        binding.bind_cpu_input("x", x[None])
        return partial(session.run_with_iobinding, binding)

    return Form(load, lambda _: y)


def forms(row: ResizeRow, threads: int) -> Offers:
    routes = ["direct", "as planes"] if row.channels_last else ["direct"]
    if row.mode == "cubic" and row.dtype == np.uint8 and not row.antialias:
        routes.append("as float planes")
    return {f"bound, {route}": partial(_bound, row, threads, route) for route in routes}
