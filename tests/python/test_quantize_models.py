"""Quantization nodes in models and files, as real quantizers write them."""

import re

import ml_dtypes
import numpy as np
import onnx
import pytest
from numpy.testing import assert_array_equal
from onnx import numpy_helper
from onnx.helper import make_node, make_opsetid

import halfpixel as hp
from halfpixel import backend
from models import declare, model_of

MICROSOFT = "com.microsoft"
X = np.arange(-12, 12, dtype=np.float32).reshape(2, 3, 4) / 4
PER_AXIS = np.float32([0.5, 0.25, 2]), np.int8([1, -2, 3])


def round_trip(scale, zero_point, opset, domain="", **attributes):
    nodes = [
        make_node(name, [source, "scale", "zero_point"], [result], domain=domain, **attributes)
        for name, source, result in (("QuantizeLinear", "X", "Q"), ("DequantizeLinear", "Q", "Y"))
    ]
    outputs = [declare("Q", zero_point.dtype), declare("Y", np.float32)]
    constants = {"scale": scale, "zero_point": zero_point}
    model = model_of(nodes, [declare("X", np.float32)], outputs, constants=constants)
    model.opset_import[0].CopyFrom(make_opsetid(domain, opset))
    return model


def onnx_runtime(model, inputs):
    ort = pytest.importorskip("onnxruntime")
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    model.ir_version = 10
    return ort.InferenceSession(model.SerializeToString(), options).run(None, inputs)


@pytest.mark.parametrize("opset", range(10, onnx.defs.onnx_opset_version() + 1))
def test_every_opset(opset):
    q, y = backend.run_model(round_trip(np.float32([0.25]), np.uint8(12), opset), X)
    assert_array_equal(q, np.arange(24, dtype=np.uint8).reshape(X.shape), strict=True)
    assert_array_equal(y, X, strict=True)
    node = make_node("DynamicQuantizeLinear", ["x"], ["y", "scale", "zero_point"])
    outputs = backend.run_node(node, [np.float32([-10, 500])], opset_version=max(opset, 11))
    assert [each.tolist() for each in outputs] == [[0, 255], 2, 5]


def test_the_microsoft_domain_takes_axis_1_when_none_is_given():
    model = round_trip(*PER_AXIS, 1, MICROSOFT)
    q, y = backend.run_model(model, X)
    assert_array_equal(q, hp.quantize_linear(X, *PER_AXIS, axis=1), strict=True)
    (alone,) = backend.run_node(model.graph.node[1], [q, *PER_AXIS])
    assert_array_equal(alone, y, strict=True)
    for ours, theirs in zip((q, y), onnx_runtime(model, {"X": X}), strict=True):
        assert_array_equal(ours, theirs, strict=True)


@pytest.mark.parametrize("weight_type", ["QInt8", "QInt16", "QInt4"])
def test_a_model_from_the_quantizer_of_onnx_runtime(weight_type, tmp_path):
    quantization = pytest.importorskip("onnxruntime.quantization")
    random = np.random.default_rng(0)
    x, w, b = (
        random.standard_normal(shape, np.float32) for shape in ((1, 2, 5, 5), (3, 2, 3, 3), 3)
    )
    inputs, outputs = [declare("X", np.float32, x.shape)], [declare("Y", np.float32, [1, 3, 3, 3])]
    model = model_of(
        [make_node("Conv", ["X", "W", "B"], ["Y"])], inputs, outputs, 17, {"W": w, "B": b}
    )
    model.ir_version = 10

    class Calibration(quantization.CalibrationDataReader):
        batches = iter([{"X": x}])

        def get_next(self):
            return next(self.batches, None)

    quantization.quantize_static(
        model,
        tmp_path / "quantized.onnx",
        Calibration(),
        per_channel=True,
        weight_type=quantization.QuantType[weight_type],
        extra_options={"UseQDQContribOps": True},
    )
    # Cut out the convolution: its inputs become outputs, and its output an input.
    model = onnx.load(tmp_path / "quantized.onnx")
    (conv,) = (node for node in model.graph.node if node.op_type == "Conv")
    model.graph.output.extend(declare(name, np.float32) for name in conv.input)
    model.graph.input.append(declare(conv.output[0], np.float32))
    inputs = {"X": x, conv.output[0]: random.standard_normal((1, 3, 3, 3), np.float32)}
    model.graph.node.remove(conv)
    assert {node.domain for node in model.graph.node} == {MICROSOFT}
    for ours, theirs in zip(
        backend.run_model(model, inputs), onnx_runtime(model, inputs), strict=True
    ):
        assert_array_equal(ours, theirs, strict=True)


def refusals():
    yield round_trip(*PER_AXIS, 9), "QuantizeLinear does not exist at opset 9"
    yield round_trip(*PER_AXIS, 10), "QuantizeLinear-10: the scale has shape [3]; before opset 13"
    yield round_trip(*PER_AXIS, 13, axis=2), "QuantizeLinear-13: the scale has shape [3] but"
    yield round_trip(*PER_AXIS, 19, block_size=2), "has no attribute 'block_size'"
    yield round_trip(np.float32(1), np.int16(0), 19), "y_zero_point has type int16"
    yield round_trip(*PER_AXIS, 2, MICROSOFT), "com.microsoft.QuantizeLinear does not exist"
    yield round_trip(*PER_AXIS, 1, MICROSOFT, saturate=1), "has no attribute 'saturate'"
    yield round_trip(np.float32(1), np.int64(0), 1, MICROSOFT), "y_zero_point has type int64"
    yield model_of([make_node("QuantizeLinear", ["X", ""], ["Y"])]), "lacks its input y_scale"
    node = make_node("QuantizeLinear", ["X", "X"], ["Y"], domain=MICROSOFT)
    yield model_of([node]), "imports no opset of the com.microsoft domain"


@pytest.mark.parametrize(
    ("model", "message"), [pytest.param(*each, id=each[1]) for each in refusals()]
)
def test_refusals(model, message):
    with pytest.raises((TypeError, ValueError), match=re.escape(message)):
        backend.run_model(model, X)


@pytest.mark.parametrize(
    ("name", "opset", "values", "packed"),
    [
        ("int4", 21, [-8, 7, -1], "78 0f"),
        ("uint4", 21, [1, 2, 15], "21 0f"),
        ("int2", 25, [-2, -1, 0, 1, -1], "4e 03"),
        ("uint2", 25, [0, 1, 2, 3, 1], "e4 01"),
        ("float4_e2m1fn", 23, [0.5, -6, 2], "f1 04"),
        ("float6_e2m3fn", 28, [0.125, -7.5, 1], "c1 8f 00"),
        ("float8_e5m2", 19, [1, -2], "3c c0"),
    ],
)
def test_small_types_are_packed_in_files(cli, name, opset, values, packed):
    if opset > onnx.defs.onnx_opset_version():
        pytest.skip(f"this onnx has no opset {opset}")
    model = round_trip(np.float32(1), np.zeros((), getattr(ml_dtypes, name)), opset)
    onnx.save(model, "both.onnx")
    np.save("x.npy", np.float32(values))
    cli.succeeds("run both.onnx x.npy -o q.pb -o y.npy")
    assert onnx.load_tensor("q.pb").raw_data.hex(" ") == packed
    cli.fails(
        "run both.onnx x.npy -o q.npy -o z.npy", f".npy cannot name the type {name}; write .pb"
    )

    constants = {"scale": np.float32(2)}
    node = make_node("DequantizeLinear", ["X", "scale"], ["Y"])
    onnx.save(model_of([node], opset=opset, constants=constants), "back.onnx")
    cli.succeeds("run back.onnx q.pb -o z.pb")
    assert_array_equal(numpy_helper.to_array(onnx.load_tensor("z.pb")), 2 * np.float32(values))


@pytest.mark.parametrize("name", ["int4", "float8_e5m2"])
@pytest.mark.parametrize("suffix", ["png", "jpg", "tif"])
def test_pictures_cannot_hold_small_types(cli, name, suffix):
    onnx.save(round_trip(np.float32(1), np.zeros((), name), 21), "model.onnx")
    np.save("x.npy", X[0])
    cli.fails(f"run model.onnx x.npy -o q.{suffix} -o y.npy", name)


def test_dynamic_quantization_writes_three_files(cli):
    outputs = ["Y", "scale", "zero_point"]
    onnx.save(
        model_of([make_node("DynamicQuantizeLinear", ["X"], outputs)], outputs=outputs), "m.onnx"
    )
    np.save("x.npy", np.float32([-10, 500]))
    cli.succeeds("run m.onnx x.npy -o y.npy -o s.npy -o z.npy")
    assert [np.load(f"{name}.npy").tolist() for name in "ysz"] == [[0, 255], 2, 5]
