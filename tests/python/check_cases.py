"""Small cases for the tests of `check`."""

import json
import shlex
from pathlib import Path

import numpy as np
from onnx import helper, numpy_helper

from halfpixel import _suite as suite
from halfpixel._gold.formats import hex_lines, raw_bytes
from halfpixel._gold.layout import tensor_bytes, write_case, write_files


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
    return suite.case_of(model, [x], name)


def write_cases(*cases, folder="cases"):
    for case in cases:
        write_case(Path(folder, case.name), case)


def dynamic_case():
    """It has three outputs."""
    return next(suite.generate(suite.Filters(operators=("DynamicQuantizeLinear",))))


def write_answers(folder, case):
    """As a device that is right would, in three formats."""
    names = ("y", "y_scale", "y_zero_point")
    for index, (name, y) in enumerate(zip(names, case.expected.values(), strict=False)):
        y = np.asarray(y)
        forms = {f"{name}.bin": raw_bytes(y), f"{name}.hex": hex_lines(y)}
        write_files(Path(folder), (forms | {f"output_{index}.pb": tensor_bytes(y, name)}).items())


def teach(*cases):
    """Writes the cases, and a program that prints the folder of a case's right outputs."""
    write_cases(*cases)
    for number, case in enumerate([*cases, *map(suite.with_other_data, cases)]):
        write_answers(f"taught/{number}", case)
        Path(f"taught/{number}.bin").write_bytes(raw_bytes(case.data))
    Path("compute").write_text(
        'for x in taught/*.bin; do cmp -s $x "$1/x.bin" && echo ${x%.bin} && break; done'
    )


def by_command(cli, command, status, options="--no-shrink"):
    command = f"right=$(sh compute {{case}}); export right; {command}"
    return checked(cli, f"--command {shlex.quote(command)} --cases cases {options}", status)


def checked(cli, arguments, status):
    """The JSON of the only runtime, with its cases by name."""
    (runtime,) = json.loads(cli.judges(f"check {arguments} --json", status))["runtimes"]
    return runtime | {"cases": {case["name"]: case for case in runtime["cases"]}}


def verdicts(runtime):
    return {name: case["verdict"] for name, case in runtime["cases"].items()}
