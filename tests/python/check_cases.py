"""Small cases for the tests of `check`."""

import json
from pathlib import Path

import numpy as np
from onnx import helper, numpy_helper

from halfpixel._gold.layout import write_case
from halfpixel._suite import case_of


def resize_case(name="case", dtype=np.float32, scale=2.5, mode="nearest", x=None):
    if x is None:
        x = np.random.default_rng(5).permutation(200)[:60].reshape(1, 2, 5, 6).astype(dtype)
    code = helper.np_dtype_to_tensor_dtype(x.dtype)
    graph = helper.make_graph(
        [helper.make_node("Resize", ["X", "", "scales"], ["Y"], mode=mode)],
        name,
        [helper.make_tensor_value_info("X", code, x.shape)],
        [helper.make_tensor_value_info("Y", code, [None] * 4)],
        [numpy_helper.from_array(np.float32([1, 1, scale, scale]), "scales")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=8)
    return case_of(model, [x], name)


def write_cases(*cases, folder="cases"):
    for case in cases:
        write_case(Path(folder, case.name), case)


def checked(cli, arguments, status):
    """The JSON of the only runtime, with its cases by name."""
    (runtime,) = json.loads(cli.judges(f"check {arguments} --json", status))["runtimes"]
    return runtime | {"cases": {case["name"]: case for case in runtime["cases"]}}


def verdicts(runtime):
    return {name: case["verdict"] for name, case in runtime["cases"].items()}
