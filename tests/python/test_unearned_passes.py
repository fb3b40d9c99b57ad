"""Outputs that lie close to the answer, and that `explain` must not pass for that alone."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from ml_dtypes import bfloat16
from onnx.helper import make_node

import halfpixel as hp
from halfpixel.testing import assert_conforms
from models import model_of, resize_model

ALIGN_CORNERS = {"coordinate_transformation_mode": "align_corners"}
ENLARGED = {"sizes": [75, 75], "mode": "cubic"}
SHRUNK = {"sizes": [14, 14], "mode": "cubic", "antialias": True}


def noise(shape, high=255.0, dtype=np.float32, seed=0):
    return (np.random.default_rng(seed).random(shape) * high).astype(dtype)


def in_narrow_sums(x, options, dtype):
    """Honest 16-bit arithmetic: weights, products and sums of up to 16 terms are all rounded."""
    y = x
    for table in hp.tap_tables(x, **options):
        rows = []
        for taps in table.outputs:
            total = np.float32(0)
            for start in range(0, len(taps.samples), 16):
                part = dtype(0)
                for sample, top in list(zip(taps.samples, taps.numerators, strict=True))[
                    start : start + 16
                ]:
                    part = part + np.take(y, sample, table.axis) * dtype(top / taps.denominator)
                total = total + part.astype(np.float32)
            rows.append(total.astype(dtype))
        y = np.stack(rows, table.axis)
    return y


@pytest.mark.parametrize("dtype", [bfloat16, np.float16])
@pytest.mark.parametrize("arithmetic", ["exact", "float32", "narrow"])
@pytest.mark.parametrize(
    ("options", "fault", "attribute"),
    [
        (ENLARGED, ALIGN_CORNERS, "coordinate_transformation_mode"),
        (ENLARGED, {"cubic_coeff_a": -0.5}, "cubic_coeff_a"),
        (SHRUNK, {"exclude_outside": True}, "exclude_outside"),
    ],
    ids=["align_corners", "cubic_coeff_a", "exclude_outside"],
)
def test_a_forbidden_cause_is_wrong_inside_a_loose_bound(
    dtype, arithmetic, options, fault, attribute
):
    x = noise((64, 64), dtype=dtype)
    if arithmetic == "narrow":
        y = in_narrow_sums(x, options | fault, dtype)
    else:
        like = {"sum_precision": "float32", "coordinate_precision": "float32"}
        y = hp.resize(x, **options | fault, like=like if arithmetic == "float32" else None)
    result = hp.explain_resize(x, y, **options)
    assert result.verdict == "wrong", result
    assert result.fits[0].causes[0].attribute == attribute, result


def test_a_forbidden_cause_is_wrong_though_each_integer_is_next_to_its_sum():
    x = np.uint8([np.arange(64) + row for row in range(8)])
    options = {"sizes": [8, 75], "mode": "linear"}
    y = hp.resize(x, **options | ALIGN_CORNERS)
    assert np.abs(y - hp.resize(x, **options, dtype=np.float64)).max() < 1
    result = hp.explain_resize(x, y, **options)
    assert (result.verdict, result.causes[0]) == ("wrong", "other-attribute")


@pytest.mark.parametrize("dtype", [bfloat16, np.float16, np.uint8])
def test_a_coarse_step_that_gives_the_same_output_does_not_excuse_it(dtype):
    """From 8 to 9, align_corners steps by 7/8, which is 8/9 in three bits."""
    x = (noise((8, 8), 8) + 200).astype(dtype)
    y = hp.resize(x, sizes=[9, 9], mode="linear", **ALIGN_CORNERS)
    result = hp.explain_resize(x, y, mode="linear")
    assert (result.verdict, result.causes[0]) == ("wrong", "other-attribute")


@pytest.mark.parametrize(
    ("dtype", "gain"), [(bfloat16, 1.15), (bfloat16, 1.06), (bfloat16, 0.92), (np.float16, 1.015)]
)
@pytest.mark.parametrize("mode", ["linear", "cubic"])
def test_errors_that_are_all_near_the_worst_case_are_wrong(dtype, gain, mode):
    x, options = noise((64, 64), dtype=dtype), SHRUNK | {"mode": mode}
    y = (hp.resize(x, **options, dtype=np.float32) * gain).astype(dtype)
    result = hp.explain_resize(x, y, **options)
    assert (result.verdict, result.causes) == ("wrong", ["unexplained"])


@pytest.mark.parametrize("dtype", [bfloat16, np.float16])
@pytest.mark.parametrize("data", ["noise", "flat", "slope", "nearly flat"])
@pytest.mark.parametrize("options", [ENLARGED, SHRUNK, SHRUNK | {"mode": "linear"}], ids=str)
def test_honest_narrow_sums_pass(dtype, data, options):
    x = {
        "noise": noise((64, 64)),
        "flat": np.full((64, 64), 253.0),
        "slope": np.add.outer(np.arange(64.0), np.arange(64.0)) + 100,
        "nearly flat": noise((64, 64), 8) + 245,
    }[data].astype(dtype)
    assert_conforms(hp.explain_resize(x, in_narrow_sums(x, options, dtype), **options))


@pytest.mark.parametrize("dtype", [bfloat16, np.float16])
def test_a_truncated_slope_is_not_taken_for_a_shift(dtype):
    x = (np.add.outer(np.arange(64.0), np.arange(64.0)) + 128).astype(dtype)
    like = {"sum_precision": "float32", "coordinate_precision": "float32", "rounding": "floor"}
    assert_conforms(hp.explain_resize(x, hp.resize(x, **ENLARGED, like=like), **ENLARGED))


def unit(dtype, **options):
    constants = {"scale": np.float32(1), "zero": dtype(0), "sizes": np.int64(options.pop("sizes"))}
    nodes = [
        make_node("DequantizeLinear", ["X", "scale", "zero"], ["real"]),
        make_node("Resize", ["real", "", "", "sizes"], ["resized"], **options),
        make_node("QuantizeLinear", ["resized", "scale", "zero"], ["Y"]),
    ]
    return model_of(nodes, constants={name: np.array(each) for name, each in constants.items()})


def test_truncation_is_wrong_where_a_quantizer_rounds():
    x, y = np.int8([2, 7, 4]), np.int8([2, 3, 5, 6, 4, 4])
    result = hp.explain(unit(np.int8, sizes=[6], mode="linear"), x, y)
    assert (result.verdict, result.causes[0]) == ("wrong", "truncation")
    assert hp.explain_resize(x, y, mode="linear").verdict == "allowed"


@pytest.mark.parametrize("rounding", ["floor", "ceil", "toward_zero"])
@pytest.mark.parametrize("arithmetic", [{}, {"weight_bits": 11}, {"sum_precision": "float32"}])
def test_any_truncation_in_a_unit_is_wrong_and_rounding_is_not(rounding, arithmetic):
    x = noise((9, 11), dtype=np.uint8).view(np.int8)
    options = {"sizes": [14, 17], "mode": "linear"}
    model = unit(np.int8, **options)
    y = hp.resize(x, **options, like=arithmetic | {"rounding": rounding})
    result = hp.explain(model, x, y)
    assert result.verdict == "wrong"
    assert "truncation" in result.causes
    assert_conforms(model, x, hp.resize(x, **options, like=arithmetic | {"rounding": "half_up"}))


def test_a_unit_that_rounds_either_way_at_random_is_wrong():
    x, options = noise((9, 11), dtype=np.uint8), {"sizes": [14, 17], "mode": "linear"}
    sums = hp.resize(x, **options, dtype=np.float64)
    y = np.floor(sums + noise(sums.shape, 1, seed=1)).astype(np.uint8)
    assert hp.explain(unit(np.uint8, **options), x, y).verdict == "wrong"
    assert hp.explain_resize(x, y, **options).verdict == "rounding"


@pytest.mark.parametrize("scale", [0, 1 / 255])
@pytest.mark.parametrize("x", [[0, 0, 0], [-0.0, 0]])
def test_the_dynamic_scale_of_zeros_is_one(x, scale):
    x = np.float32(x)
    result = hp.explain_dynamic_quantize(x, np.zeros(x.shape, np.uint8), scale, 0)
    assert result.verdict == "wrong"
    assert result.failures(max_error=1)


def test_the_scale_of_a_range_that_underflows_stays_open():
    x = np.float32([0, 1e-45])
    assert hp.explain_dynamic_quantize(x, np.uint8([0, 255]), 0, 255).verdict == "allowed"


def test_a_limit_on_the_codes_does_not_excuse_their_scale():
    x = np.float32([-10, 0, 500])
    assert hp.explain_dynamic_quantize(x, np.uint8([0, 5, 254]), 2, 5).failures(max_error=1) == []
    assert hp.explain_dynamic_quantize(x, np.uint8([0, 5, 254]), 3, 5).failures(max_error=1)


X = np.float32([1, 3, 100, 90])
QUANTIZER = make_node("QuantizeLinear", ["X", "scale", "zero"], ["Y"])
QUANTIZED = {"X": X, "scale": np.float32(1), "zero": np.int8(0)}
DYNAMIC = hp.dynamic_quantize_linear(X)


@pytest.mark.parametrize(
    "explain",
    [
        lambda: hp.explain(QUANTIZER, QUANTIZED, X.astype(np.uint8)),
        lambda: hp.explain(QUANTIZER, QUANTIZED, X.astype(np.int32)),
        lambda: hp.explain(QUANTIZER, QUANTIZED, X),
        lambda: hp.explain(QUANTIZER, QUANTIZED, np.uint8([1, 3, 100, 200])),
        lambda: hp.explain(resize_model(sizes=[4]), X.astype(np.float16), X),
        lambda: hp.explain_quantize(X, X.astype(np.uint8), 1, np.int8(0)),
        lambda: hp.explain_quantize(X, X.astype(np.uint8), 1, output_dtype="int8"),
        lambda: hp.explain_resize(X, X.astype(np.float16), dtype=np.float32),
        lambda: hp.explain_resize(X, X.astype(np.uint8), y_scale=1, y_zero_point=np.int8(0)),
        lambda: hp.explain_fake_quantize(X, X.astype(np.float16), 0, 255, 0, 255, 256),
        lambda: hp.explain_dynamic_quantize(X, DYNAMIC[0].astype(np.int16)),
        lambda: hp.explain_dynamic_quantize(X, *DYNAMIC[:2], np.int8(0)),
    ],
)
def test_another_type_is_wrong_under_any_budget(explain):
    result = explain()
    assert (result.verdict, result.causes[0]) == ("wrong", "output-type")
    assert result.failures(max_error=1000, allow_unjudged=True)


@pytest.mark.parametrize("y", [X.tolist(), X.astype(np.int64), X.astype(np.float64)])
def test_a_container_carries_no_type(y):
    assert hp.explain(QUANTIZER, QUANTIZED, y).verdict == "exact"


def test_the_values_of_another_type_are_judged_too():
    result = hp.explain_quantize(X + 0.75, X.astype(np.uint8), 1, np.int8(0))
    assert result.causes[:2] == ["output-type", "truncation"]


def test_an_empty_output_does_not_give_its_own_sizes():
    with pytest.raises(ValueError, match="nothing to judge"):
        hp.explain_resize(X, np.float32([]))


def test_an_element_without_a_bound_is_unjudged():
    options = {"sizes": [3], "mode": "linear", "roi": [-1e30, 1e30]}
    options["coordinate_transformation_mode"] = "tf_crop_and_resize"
    y = hp.resize(X, **options)
    y[1] = 1e6
    result = hp.explain_resize(X, y, **options)
    assert (result.verdict, bool(result)) == ("unjudged", False)
    with pytest.raises(AssertionError, match="1 output is unjudged"):
        assert_conforms(result)
    assert_conforms(result, allow_unjudged=True)


def explain_printed(cli, model, x, y, form, status, options=""):
    onnx.save(model, "m.onnx")
    np.save("x.npy", x)
    np.savetxt("y.txt", y, form)
    return cli.judges(f"explain m.onnx -i x.npy -o y.txt {options}", status)


@pytest.mark.parametrize("fault", [{}, ALIGN_CORNERS], ids=["right", "align_corners"])
@pytest.mark.parametrize(("high", "form"), [(5e-4, "%.4f"), (5e-6, "%f"), (0.05, "%.2f")])
def test_too_few_digits_never_pass(cli, fault, high, form):
    x, options = noise((4, 4), high), {"sizes": [6, 6], "mode": "linear"}
    call = cli, resize_model(**options), x, hp.resize(x, **options | fault)
    result = json.loads(explain_printed(*call, form, 1, "--json"))
    assert not result["passed"]
    assert result["verdict"] in (("wrong", "unjudged") if fault else ("unjudged",))
    assert explain_printed(*call, "%.4e", 1 if fault else 0).startswith(("wrong", "rounding"))


@pytest.mark.parametrize(
    ("form", "fault"),
    [
        ("%.2f", lambda y: y + np.float32(0.004)),
        ("%.2f", lambda y: y * np.float32(1.004)),
        ("%.3f", lambda y: y.astype(np.float16).astype(np.float32)),
    ],
)
def test_an_error_below_the_last_digit_earns_no_pass(cli, form, fault):
    x, options = noise((16, 16), 1), {"sizes": [23, 23], "mode": "linear"}
    printed = cli, resize_model(**options), x, fault(hp.resize(x, **options)), form
    assert explain_printed(*printed, 1).startswith("unjudged")


@pytest.mark.parametrize("form", ["%.10f", "%f", "%g"])
def test_a_printed_float64_has_lost_digits_too(cli, form):
    x, options = np.float64([0.1, 0.7, 0.3]), {"sizes": [7], "mode": "linear"}
    model = resize_model(**options)
    assert explain_printed(cli, model, x, hp.resize(x, **options), form, 0).startswith("rounding")


def test_the_last_line_counts_what_is_unjudged(cli):
    x, options = noise((4, 4), 5e-4), {"sizes": [6, 6], "mode": "linear"}
    call = cli, resize_model(**options), x, hp.resize(x, **options), "%.4f"
    lines = explain_printed(*call, 1).splitlines()
    assert lines[0].startswith("unjudged: ")
    assert lines[-1] == "fails: 1 output is unjudged; --allow-unjudged accepts that"
    assert explain_printed(*call, 0, "--allow-unjudged").endswith("with 1 output unjudged\n")
    explain_printed(*call, 1, "--allow-unjudged --strict")


@pytest.mark.parametrize(("form", "verdict"), [("%.4f", "unjudged"), ("%.6f", "rounding")])
def test_printed_digits_must_show_each_quantized_level(cli, form, verdict):
    nodes = [
        make_node("QuantizeLinear", ["X", "scale", "zero"], ["codes"]),
        make_node("DequantizeLinear", ["codes", "scale", "zero"], ["Y"]),
    ]
    constants = {"scale": np.array(1 / 65535, np.float32), "zero": np.array(0, np.uint16)}
    model, x = model_of(nodes, opset=21, constants=constants), noise(50, 1)
    (y,) = hp.backend.run_model(model, x)
    report = explain_printed(cli, model, x, y, form, int(verdict == "unjudged"))
    assert report.startswith(verdict)


def test_a_passing_explain_writes_nothing(cli):
    onnx.save(resize_model(sizes=[3], mode="linear"), "m.onnx")
    np.save("x.npy", np.uint8([0, 3]))
    np.save("y.npy", np.uint8([0, 1, 3]))
    before = sorted(Path().iterdir())
    assert "--separating-input" in cli.judges("explain m.onnx -i x.npy -o y.npy", 0)
    assert sorted(Path().iterdir()) == before
