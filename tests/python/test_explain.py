"""explain and its model-free forms: what they take, and what they return."""

import json

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import numpy_helper
from onnx.helper import make_node

import halfpixel as hp
from halfpixel import backend
from halfpixel.testing import assert_conforms
from models import declare, model_of, resize_model

RANDOM = np.random.default_rng(4)
X = RANDOM.random((5, 6), np.float32)
BYTES = RANDOM.integers(0, 256, (9, 11), np.uint8)
LINEAR = {"sizes": [13, 8], "mode": "linear"}
TRUNCATED = hp.resize(BYTES, **LINEAR, like={"rounding": "floor"})
PARAMETERS = {
    "s": np.array(0.05, np.float32),
    "z": np.array(120, np.uint8),
    "t": np.array(0.07, np.float32),
    "w": np.array(-3, np.int8),
    "sizes": np.array(LINEAR["sizes"]),
}
R8 = {"x_scale": 0.05, "x_zero_point": 120, "y_scale": 0.07, "y_zero_point": np.int8(-3)}


def chain(source="X", result="Y"):
    return [
        make_node("DequantizeLinear", [source, "s", "z"], ["real"]),
        make_node("Resize", ["real", "", "", "sizes"], ["resized"], mode="linear"),
        make_node("QuantizeLinear", ["resized", "t", "w"], [result]),
    ]


def test_a_model_a_path_and_a_node_are_judged_alike(tmp_path):
    model = resize_model(**LINEAR)
    onnx.save(model, tmp_path / "m.onnx")
    node = make_node("Resize", ["X", "", "", "sizes"], ["Y"], mode="linear")
    reports = {
        str(hp.explain(model, {"X": BYTES}, TRUNCATED)),
        str(hp.explain(model, [BYTES], [TRUNCATED], threads=1)),
        str(hp.explain(tmp_path / "m.onnx", BYTES, {"Y": TRUNCATED})),
        str(hp.explain(str(tmp_path / "m.onnx"), BYTES, numpy_helper.from_array(TRUNCATED))),
        str(hp.explain(node, {"X": BYTES, "sizes": [13, 8]}, TRUNCATED.tolist(), opset=13)),
        repr(hp.explain_resize(BYTES, np.asfortranarray(TRUNCATED), mode="linear")),
    }
    (report,) = reports
    assert report.startswith("allowed")
    assert "truncation" in report


@pytest.mark.parametrize(
    ("operator", "opset"),
    [("Upsample", 7), ("Upsample", 9), *(("Resize", n) for n in (10, 11, 19))],
)
def test_every_opset(operator, opset):
    inputs = {7: ["X"], 9: ["X", "s"], 10: ["X", "s"]}.get(opset, ["X", "", "s"])
    attributes = {"scales": [2.5, 2.5]} if opset == 7 else {}
    node = make_node(operator, inputs, ["Y"], mode="linear", **attributes)
    model = model_of([node], opset=opset, constants={"s": np.float32([2.5, 2.5])})
    x = np.arange(49, dtype=np.float32).reshape(7, 7)
    assert hp.explain(model, x, backend.run_model(model, [x])).verdict == "exact"
    y = backend.run_model(model, [x], like={"scale": "from_sizes"})
    assert "scale-from-sizes" in hp.explain(model, x, y).causes


def test_a_declared_length_is_the_answer():
    x = np.arange(640, dtype=np.float32)
    model = resize_model(outputs=[declare("Y", np.float32, [447])], scales=[0.7])
    assert hp.explain(model, x, backend.run_model(model, [x])).verdict == "exact"


def test_a_wrong_shape_is_a_verdict():
    result = hp.explain_resize(X, X.T, **LINEAR)
    assert (result.verdict, result.expected_shape, result.observed_shape) == (
        "wrong",
        (13, 8),
        (6, 5),
    )
    assert result.failures(max_error=1e9)


def test_dequantize_resize_quantize_is_one_unit():
    model = model_of(chain(), constants=PARAMETERS)
    assert hp.explain(model, BYTES, hp.resize(BYTES, **LINEAR, **R8)).verdict == "exact"
    assert hp.explain(model, BYTES, backend.run_model(model, [BYTES]))
    options = {**LINEAR, **R8, "coordinate_transformation_mode": "asymmetric"}
    result = hp.explain(model, BYTES, hp.resize(BYTES, **options))
    assert (result.verdict, result.causes[0]) == ("wrong", "other-attribute")
    assert result.fits[0].causes[0].value == "asymmetric"
    assert "one unit" in str(result)


def test_a_quantized_model_with_float_ends_is_judged_by_its_codes():
    nodes = [
        make_node("QuantizeLinear", ["X", "s", "z"], ["codes"]),
        *chain("codes", "last"),
        make_node("DequantizeLinear", ["last", "t", "w"], ["Y"]),
    ]
    model = model_of(nodes, constants=PARAMETERS)
    x = hp.dequantize_linear(BYTES, 0.05, 120)
    (right,) = backend.run_model(model, [x])
    assert hp.explain(model, x, right).verdict == "exact"
    codes = hp.resize(BYTES, **LINEAR, **R8, like={"rounding": "floor"})
    result = hp.explain(model, x, hp.dequantize_linear(codes, 0.07, -3))
    assert (result.verdict, result.causes[0]) == ("wrong", "truncation")
    assert result.differences.max_error == 1
    assert hp.explain(model, x, right + np.float32(0.03)).verdict == "wrong"

    # Several causes send 14.5 steps to 15. The input that separates them is the model's own.
    model = model_of(nodes, constants=PARAMETERS | {"t": np.array(0.1, np.float32)})
    y = np.full_like(right, np.float32(0.1) * 15)
    other = hp.explain(model, np.full_like(x, 0.05 * 29), y).separating_input
    assert (other.dtype, other.shape) == (x.dtype, x.shape)


def test_nodes_before_the_last_are_taken_as_exact_with_a_note():
    nodes = [make_node("Resize", [a, "", "s"], [b], mode="linear") for a, b in ("XA", "AB")]
    model = model_of(nodes, outputs=["A", "B"], constants={"s": np.float32([1.5, 1.5])})
    first, second = backend.run_model(model, [BYTES])
    assert hp.explain(model, BYTES, {"A": first}).verdict == "exact"
    second[2, 3] ^= 64
    result = hp.explain(model, BYTES, {"B": second})
    assert (result.causes, result.differences.first) == (["unexplained"], (2, 3))
    assert "may have begun earlier" in result.notes[0]
    with pytest.raises(ValueError, match="give a dict that names one"):
        hp.explain(model, BYTES, second)
    with pytest.raises(ValueError, match="one node at a time"):
        hp.explain(model, BYTES, [first, second])


def test_all_three_outputs_of_dynamic_quantize_are_judged():
    node = make_node("DynamicQuantizeLinear", ["X"], ["Y", "S", "Z"])
    y, scale, zero_point = hp.dynamic_quantize_linear(X)
    assert hp.explain(node, X, [y, scale, zero_point]).verdict == "exact"
    assert hp.explain(node, X, [y, scale * 2, zero_point]).verdict == "wrong"
    assert hp.explain_dynamic_quantize(X, y, float(scale), 0).verdict == "exact"
    assert hp.explain_dynamic_quantize(X, y, zero_point=1).verdict == "wrong"
    with pytest.raises(TypeError, match="cannot hold its value 256"):
        hp.explain_dynamic_quantize(X, y, zero_point=256)
    with pytest.raises(ValueError, match="give its first output too"):
        hp.explain(node, X, {"S": scale})


def test_dequantize_and_fake_quantize():
    y = hp.dequantize_linear(BYTES, 0.1, 7)
    assert hp.explain_dequantize(BYTES, y, 0.1, 7).verdict == "exact"
    y = hp.dequantize_linear(BYTES, 0.1)
    assert "ignores-zero-point" in hp.explain_dequantize(BYTES, y, 0.1, 7).causes
    x, bounds = np.float32([0.5, 1.5, 2.5, 3.2]), (0, 4, 0, 4, 5)
    assert hp.explain_fake_quantize(x, [0, 2, 2, 3], *bounds).verdict == "exact"
    assert "tie-rule" in hp.explain_fake_quantize(x, [1, 2, 3, 3], *bounds).causes


def test_the_type_of_y_is_the_output_type_unless_numpy_chose_it():
    for dtype in (np.float32, ml_dtypes.bfloat16, np.dtype(">u2")):
        y = hp.resize(BYTES, **LINEAR, dtype=np.dtype(dtype).newbyteorder("=")).astype(dtype)
        assert hp.explain_resize(BYTES, y, mode="linear").verdict == "exact"
    for dtype in (np.int64, np.float64):
        assert "truncation" in hp.explain_resize(BYTES, TRUNCATED.astype(dtype), **LINEAR).causes
    assert hp.explain_quantize(-X, hp.quantize_linear(-X, 0.1, np.int8(0)), 0.1).verdict == "exact"
    wide = hp.resize(X, **LINEAR, dtype=np.float64)
    assert hp.explain_resize(X, wide, mode="linear", dtype=np.float64).verdict == "exact"
    with pytest.raises(TypeError, match="y has type float64, where float32 is expected"):
        hp.explain_resize(X, wide, mode="linear")


def test_sizes_come_from_y_along_the_named_axes():
    y = hp.resize(X, sizes=[9], axes=[-1], mode="cubic")
    assert hp.explain_resize(X, y, axes=[-1], mode="cubic", scales=[]).verdict == "exact"
    assert hp.explain_resize(X, y[:4], axes=[-1], mode="cubic").verdict == "wrong"


def test_strings():
    x = np.array(["a", "b", "c"], object)
    model = resize_model(sizes=[2])
    assert hp.explain(model, x, np.array(["a", "c"])).verdict == "exact"
    assert hp.explain_resize(x, ["a", "d"]).verdict == "wrong"


def test_a_separating_input_separates():
    x = np.float32([0, 2, 3, 5, 6, -2, -5, -6])
    parameters = np.float32(0.039215686), np.int8(23)
    result = hp.explain_quantize(x, [23, 74, 100, 127, 127, -28, -104, -128], *parameters)
    assert len(set(result.separated_groups)) > 1
    other = result.separating_input
    y = hp.quantize_linear(other, *parameters, like={"zero_point": "before_rounding"})
    causes = hp.explain_quantize(other, y, *parameters).causes
    assert "zero-point-before-rounding" in causes
    assert "fake-quantize-lowering" not in causes


def test_a_profile_that_fits_is_named():
    options = {"sizes": [4, 5], "mode": "linear", "antialias": True, "exclude_outside": True}
    result = hp.explain_resize(BYTES, hp.resize(BYTES, **options, like="pillow"), **options)
    assert result.profiles["pillow"] is True
    assert json.loads(json.dumps(result.as_dict()))["report"] == str(result)


@pytest.mark.parametrize(
    ("call", "error", "reason"),
    [
        (lambda: hp.explain(X, X, X), TypeError, "model is a ndarray"),
        (lambda: hp.explain("missing.onnx", X, X), ValueError, "cannot read missing.onnx"),
        (
            lambda: hp.explain(resize_model(**LINEAR), X, X, opset=9),
            TypeError,
            "opset= is for a node",
        ),
        (lambda: hp.explain(resize_model(**LINEAR), {}, X), ValueError, "input 'X' is missing"),
        (lambda: hp.explain(resize_model(**LINEAR), X, {"Z": X}), ValueError, "no output 'Z'"),
        (lambda: hp.explain(resize_model(**LINEAR), X, [X, X]), ValueError, "y is a list of 2"),
        (lambda: hp.explain(resize_model(**LINEAR), X, None), TypeError, "not NoneType"),
        (
            lambda: hp.explain(resize_model(**LINEAR), BYTES, X.astype(np.float64)),
            TypeError,
            "where uint8 is expected",
        ),
        (lambda: hp.explain(model_of([], outputs=["X"]), X, X), ValueError, "nothing is judged"),
        (lambda: hp.explain(make_node("Exp", ["X"], ["Y"]), X, X), ValueError, "operator Exp"),
        (lambda: hp.explain_resize(X, X[0]), ValueError, "y cannot give the sizes"),
        (lambda: hp.explain_resize(X, X, axes=[2]), ValueError, "axes"),
        (lambda: hp.explain_resize(X, X, like="pillow"), TypeError, "like= does not apply"),
        (lambda: hp.explain_resize(X, X, mood="cubic"), TypeError, "mood"),
        (lambda: hp.explain_resize(BYTES, -np.ones((2, 2), int)), TypeError, "its value -1"),
        (lambda: hp.explain_resize(X, X).failures(fail_on="typo"), ValueError, "typo"),
        (lambda: hp.explain_resize(X, X).failures(max_error=-1), ValueError, "max.error"),
        (lambda: assert_conforms(resize_model(**LINEAR), X), TypeError, "or one Explanation"),
    ],
)
def test_bad_arguments(call, error, reason):
    with pytest.raises(error, match=reason):
        call()


@pytest.mark.parametrize(
    "budget", [{"strict": True}, {"fail_on": "truncation"}, {"max_error": 0.5}, {"max_bias": 0.1}]
)
def test_assert_conforms_keeps_a_budget(budget):
    model = resize_model(**LINEAR)
    assert assert_conforms(model, {"X": BYTES}, TRUNCATED).verdict == "allowed"
    assert assert_conforms(model, BYTES, hp.resize(BYTES, **LINEAR), **budget).verdict == "exact"
    with pytest.raises(AssertionError, match=r"(?s)^fails: .*cause: truncation"):
        assert_conforms(model, {"X": BYTES}, TRUNCATED, **budget)


def test_assert_conforms_takes_an_explanation():
    y = hp.resize(BYTES, **LINEAR)
    y[5, 5] ^= 4
    explanation = hp.explain_resize(BYTES, y, mode="linear")
    assert assert_conforms(explanation, max_error=4) is explanation
    with pytest.raises(AssertionError, match="unexplained"):
        hp.testing.assert_conforms(explanation)
