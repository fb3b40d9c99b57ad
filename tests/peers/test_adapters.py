"""Each adapter against its real package: what it translates, its scripts, and its silence."""

import json
import pickle
import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest

from halfpixel.runtimes import Unsupported
from peers.calls import Call
from peers.runtimes import model_and_inputs, started

LIGHT = ("halfpixel", "onnxruntime", "onnx-reference")
# For each, the modules that its package does not bring, and so its scripts must not need.
ABSENT = {
    "halfpixel": [],
    "onnxruntime": ["halfpixel", "onnx", "ml_dtypes"],
    "onnx-reference": ["halfpixel"],
    "openvino": ["halfpixel", "onnx", "ml_dtypes"],
    "tvm": ["halfpixel"],
    "pytorch": ["halfpixel", "onnx", "ml_dtypes"],
    "tensorflow": ["halfpixel", "onnx"],
    "tflite": ["halfpixel", "onnx", "tensorflow"],
}
ALL = set(ABSENT)
LIBRARIES = {"pytorch", "tensorflow", "tflite"}
READERS = ALL - LIBRARIES
QUANTIZERS = ALL - {"tensorflow"}


def ramp(*shape, dtype=np.float32):
    """Distinct multiples of 4, so that the calls below need no rounding."""
    size = int(np.prod(shape))
    return (np.arange(size) * 7 % size * 4).reshape(shape).astype(dtype)


def resize(x, **options):
    return Call("resize", x, options)


def linear(operator, x, zero_point, scale=4, **options):
    scale = np.full(np.shape(zero_point), scale, np.float32)
    return Call(operator, x, {"scale": scale, "zero_point": zero_point, **options})


NEAREST = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
HALF = np.float32(0.5), np.uint8(3)
# Calls on which every runtime is right, with those that must take them.
CALLS = {
    "planar": (resize(ramp(2, 2, 3, 4), sizes=[2, 2, 6, 8], mode="linear"), ALL),
    "channels last": (resize(ramp(1, 3, 4, 2), sizes=[1, 6, 8, 2], **NEAREST), ALL - {"tvm"}),
    "vector": (resize(ramp(5), scales=[2], **NEAREST), ALL - {"tvm"}),
    "odd axes": (resize(ramp(3, 2, 2, 4), sizes=[6, 2, 2, 8], **NEAREST), LIBRARIES),
    "bytes": (resize(ramp(1, 1, 3, 4, dtype=np.uint8), scales=[1, 1, 2, 2], **NEAREST), ALL),
    "bfloat16": (
        resize(ramp(1, 1, 3, 4, dtype=ml_dtypes.bfloat16), scales=[1, 1, 2, 2], **NEAREST),
        {"halfpixel", "openvino", "pytorch", "tensorflow"},
    ),
    "crop": (
        resize(
            ramp(1, 1, 5, 5),
            sizes=[1, 1, 3, 4],
            mode="linear",
            coordinate_transformation_mode="tf_crop_and_resize",
            roi=[0, 0, 0.25, 0, 1, 1, 0.75, 0.75],
        ),
        {"halfpixel", "onnxruntime", "tensorflow"},
    ),
    "quantized": (
        resize(
            ramp(1, 1, 3, 4, dtype=np.uint8),
            sizes=[1, 1, 6, 4],
            mode="linear",
            **dict(
                zip(("x_scale", "x_zero_point", "y_scale", "y_zero_point"), HALF * 2, strict=True)
            ),
        ),
        ALL - {"tensorflow"},
    ),
    "quantize": (linear("quantize_linear", ramp(3, 5), np.int8(-3)), QUANTIZERS),
    "per axis": (linear("quantize_linear", ramp(3, 5), np.int8([1, 2, 3]), axis=0), QUANTIZERS),
    "dequantize": (linear("dequantize_linear", ramp(3, 5, dtype=np.int8), np.int8(5)), ALL),
    "to int4": (
        linear("quantize_linear", ramp(3, 3), np.array(-4, ml_dtypes.int4)),
        READERS - {"tvm"},
    ),
    "from int4": (
        linear(
            "dequantize_linear", np.array([-8, 7, 1], ml_dtypes.int4), np.zeros((), ml_dtypes.int4)
        ),
        READERS - {"tvm"},
    ),
    "three outputs": (Call("dynamic_quantize_linear", np.float32([-5, 3, 250])), READERS),
    "fake": (
        Call(
            "fake_quantize",
            np.float32([-1, 0.9, 2.2, 9]),
            {"input_low": np.float32(0), "input_high": np.float32(4), "levels": 5}
            | {"output_low": np.float32(0), "output_high": np.float32(8)},
        ),
        {"halfpixel", "openvino"},
    ),
}

RUN_SCRIPTS = """
import json, os, sys

class Guard:
    "Stops an import that would report usage."
    def find_spec(name, *rest):
        assert name != "openvino_telemetry"
        assert name != "onnxruntime" or os.environ["ORT_DISABLE_TELEMETRY"] == "1"

os.environ["ORT_DISABLE_TELEMETRY"] = "0"
sys.meta_path.insert(0, Guard)
absent, scripts = json.load(sys.stdin)
sys.modules.update(dict.fromkeys(absent))
codes = {}
for name, script in scripts.items():
    try:
        exec(script, {})
    except SystemExit as stop:
        codes[name] = int(stop.code)
print(json.dumps(codes))
"""


@pytest.fixture(params=ABSENT)
def name(request, heavy):
    if request.param not in LIGHT:
        heavy(request.param)
    return request.param


def calls_of(name):
    return {title: call for title, (call, takers) in CALLS.items() if name in takers}


def test_plain_calls_give_the_answer(name):
    for title, call in calls_of(name).items():
        model, inputs = model_and_inputs(call)
        run = started(name).load(model)
        outputs = run(pickle.loads(pickle.dumps(inputs)))  # As they reach a child process.
        # It must leave the first outputs as they are.
        run(inputs | {next(iter(inputs)): np.flip(call.x).copy()})
        for y, answer in zip(outputs, call.evaluate(), strict=True):
            np.testing.assert_array_equal(y, answer, title, strict=True)


def test_an_operator_that_it_lacks_is_refused(name):
    model, inputs = model_and_inputs(CALLS["quantize"][0])
    model.graph.node[0].op_type = "Abacus"
    with pytest.raises(Unsupported, match="Abacus"):
        started(name).load(model)(inputs)


def test_scripts_need_only_the_runtime_and_report_no_usage(name):
    scripts, codes = {}, {}
    for title, call in calls_of(name).items():
        model, inputs = model_and_inputs(call)
        right = [np.asarray(y) for y in call.evaluate()]
        wrong = [np.zeros_like(right[0]), *right[1:]]
        for code, expected in enumerate((right, wrong)):
            codes[f"{title} {code}"] = code
            scripts[f"{title} {code}"] = started(name).script(
                model, inputs, expected, earlier_inputs=inputs if code else None
            )
    result = subprocess.run(
        [sys.executable, "-c", RUN_SCRIPTS],
        input=json.dumps([ABSENT[name], scripts]),
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout.splitlines()[-1]) == codes


def test_tensorflow_is_not_blamed_for_an_operator_that_documents_another_formula(heavy):
    heavy("tensorflow")
    model, inputs = model_and_inputs(CALLS["quantize"][0])
    with pytest.raises(Unsupported, match="no equivalent of QuantizeLinear"):
        started("tensorflow").load(model)(inputs)


def test_tflite_is_not_given_a_model_that_its_format_forbids(heavy):
    heavy("tflite")
    model, inputs = model_and_inputs(linear("quantize_linear", ramp(9), np.int8(0), scale=-0.3))
    with pytest.raises(Unsupported, match="positive"):
        started("tflite").load(model)(inputs)
