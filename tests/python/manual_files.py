"""The files that the manual's commands name."""

import shlex
import sys
from itertools import islice

import ml_dtypes
import numpy as np
import onnx
from onnx import helper
from PIL import Image

import halfpixel as hp
from check_cases import write_answers
from halfpixel import _suite as suite
from halfpixel._cli import execute
from manual import the_example
from models import declare, model_of, save_case

# These stand for a user's own runtimes.
_PROGRAM = """#!/bin/sh -e
case=${{1%/params.txt}}
{python} -m halfpixel run "$case/model.onnx" "$case"/test_data_set_0/input_*.pb -o $$.npy
if [ $# = 2 ]; then mv $$.npy "$2"; else cat $$.npy; fi
"""
_RUN_ON_BOARD = """import sys
from pathlib import Path
from halfpixel._cli import execute

inputs = sorted(map(str, Path(sys.argv[2]).glob("input_*.pb")))
sys.exit(execute(["run", sys.argv[1], *inputs, "-o", sys.argv[3]]))
"""


def write_faulty_outputs(folder):
    """What the manual's verdicts are about: two Resizes by 2.5, with TVM's outputs."""
    ramp = np.arange(9, dtype=np.float32).reshape(1, 1, 3, 3)
    noise = np.random.default_rng(0).integers(0, 256, (1, 1, 15, 15)).astype(np.float32)
    np.save(folder / "ramp", ramp)
    np.save(folder / "noise", noise)
    scales = np.float32([1, 1, 2.5, 2.5])
    for mode, x in (("nearest", ramp), ("linear", noise)):
        attributes = {"mode": mode, "nearest_mode": "floor"}
        y = hp.resize(x, scales=scales, **attributes, like="tvm")
        model = model_of(
            [helper.make_node("Resize", ["x", "", "scales"], ["y"], "up", **attributes)],
            [declare("x", x.dtype, x.shape)],
            [declare("y", y.dtype, y.shape)],
            constants={"scales": scales},
        )
        onnx.save(model, folder / f"{mode}.onnx")
        np.save(folder / f"{mode}_y", y)


def write_files(folder):
    random = np.random.default_rng(0)
    Image.fromarray(random.integers(0, 256, (48, 64, 3), np.uint8)).save(folder / "photo.jpg")
    Image.open(folder / "photo.jpg").resize((32, 24)).save(folder / "small.png")
    (folder / "preprocessor_config.json").write_text(
        '{"image_processor_type": "CLIPImageProcessor"}'
    )
    (folder / "hw.json").write_text(the_example("json", "conventions.md").text)

    x = random.random((1, 3, 64, 64), np.float32)
    scales = np.float32([1, 1, 2, 2])
    y = hp.resize(x, scales=scales, mode="linear")
    model = model_of(
        [helper.make_node("Resize", ["x", "", "scales"], ["y"], mode="linear")],
        [declare("x", x.dtype, x.shape)],
        [declare("y", y.dtype, y.shape)],
        constants={"scales": scales},
    )
    onnx.save(model, folder / "model.onnx")
    save_case(folder / "cases" / "resize_0", model, [x])
    for name, array in {"x": x, "y": y, "their_y": y}.items():
        np.save(folder / name, array)
    y.tofile(folder / "y.bin")
    np.savetxt(folder / "dump.hex", y.ravel().view(np.uint32), "%08x")

    steps = [
        helper.make_node("QuantizeLinear", ["X", "scale"], ["codes"]),
        helper.make_node("ConvInteger", ["codes", "W"], ["Y"]),
    ]
    constants = {"scale": np.float32(0.01), "W": np.ones((2, 3, 3, 3), np.int8)}
    onnx.save(model_of(steps, constants=constants), folder / "int8.onnx")

    to_int4 = helper.make_node("QuantizeLinear", ["X", "scale", "zero"], ["Y"])
    parameters = {"scale": np.array(0.1, np.float32), "zero": np.array(0, ml_dtypes.int4)}
    onnx.save(model_of([to_int4], opset=21, constants=parameters), folder / "quantize_to_int4.onnx")
    dynamic = helper.make_node("DynamicQuantizeLinear", ["X"], ["Y", "scale", "zero_point"])
    onnx.save(model_of([dynamic], outputs=dynamic.output), folder / "dynamic.onnx")

    for name in ("simulate", "kernel"):
        (folder / name).write_text(_PROGRAM.format(python=shlex.quote(sys.executable)))
        (folder / name).chmod(0o755)
    (folder / "run_on_board.py").write_text(_RUN_ON_BOARD)
    assert execute(["gold", str(folder / "gold"), "--limit", "2"]) == 0
    for filters in (suite.Filters(), suite.Filters(operators=("QuantizeLinear",))):
        for case in islice(suite.generate(filters), 2):
            write_answers(folder / "dumps" / case.name, case)
