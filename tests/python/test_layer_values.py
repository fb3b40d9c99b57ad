"""Layers whose answers, and whose values in other people's arithmetic, are worked out by hand."""

import numpy as np
import pytest
from onnx import helper

import halfpixel as hp
from layer_models import saturating_dot, scaled_sums, unit
from models import declare, model_of


def run(made, like=None):
    model, x = made
    return hp.backend.prepare(model, like=like).run(x)[0]


def saturating_conv():
    """Floats in and out. Each pair of products is 64,770."""
    node = helper.make_node
    nodes = [
        node("QuantizeLinear", ["X", "sx", "zero"], ["codes"]),
        node("DequantizeLinear", ["codes", "sx", "zero"], ["x"]),
        node("DequantizeLinear", ["W", "sw"], ["w"]),
        node("Conv", ["x", "w"], ["y"]),
        node("QuantizeLinear", ["y", "sy", "zero"], ["y_codes"]),
        node("DequantizeLinear", ["y_codes", "sy", "zero"], ["Y"]),
    ]
    scales = {"sx": np.float32(1 / 255), "sw": np.float32(1 / 127), "sy": np.float32(0.25)}
    constants = {"W": np.full((4, 32, 1, 1), 127, np.int8), "zero": np.uint8(0), **scales}
    return model_of(nodes, constants=constants), np.ones((1, 32, 8, 8), np.float32)


def bias_at_its_own_scale():
    tensors = {
        "X": (np.zeros((1, 2), np.uint8), 1, 0),
        "W": (np.zeros((2, 6), np.int8), 1, 0),
        "B": (np.full(6, 10, np.int32), 2, 0),
    }
    return unit("Gemm", tensors, (1, np.uint8(0)))


def flat_pool():
    x = np.full((1, 3, 4, 4), 100, np.uint8)
    return unit("AveragePool", {"X": (x, 1, 0)}, (2, np.uint8(10)), kernel_shape=[2, 2])


@pytest.mark.parametrize(
    ("made", "answer", "like", "theirs", "verdict", "cause"),
    [
        (saturating_conv(), 32, "onnxruntime", 16.25, "wrong", "pair-saturation"),
        (saturating_conv(), 32, "openvino", 16.25, "wrong", "pair-saturation"),
        (saturating_dot(), -3132, "onnxruntime:cpu=avx2", -3050, "wrong", "pair-saturation"),
        (bias_at_its_own_scale(), 20, "onnxruntime", 10, "wrong", "ignores-bias-scale"),
        (flat_pool(), 60, {"pool_form": "quantized_twice"}, 40, "wrong", "quantizes-twice"),
        (scaled_sums([1] * 8, 0.25), 0, "tflite:kernels=micro", 1, "allowed", "double-rounding"),
    ],
)
def test_known_differences(made, answer, like, theirs, verdict, cause):
    assert set(run(made).flat) == {answer}
    y = run(made, like)
    assert set(y.flat) == {theirs}
    result = hp.explain(*made, y)
    assert (result.verdict, result.causes[0]) == (verdict, cause)


def test_vnni_does_not_saturate():
    assert run(saturating_dot(), "onnxruntime:cpu=vnni") == -3132


FIXED = {"scaling": "fixed_point", "rounding": "half_up"}


@pytest.mark.parametrize(
    ("like", "expected"),
    [
        (None, [0, 0, 2, 0, -2, 25]),
        (FIXED, [0, 1, 2, 0, -1, 25]),
        ("tosa:rounding=single", [0, 1, 2, 0, -1, 25]),
        ("tosa:rounding=double", [1, 1, 2, -1, -2, 25]),
        ("cmsis-nn", [1, 1, 2, -1, -2, 25]),
        ({"matmul.scaling": "fixed_point", "matmul.rounding": "floor"}, [0, 0, 1, -1, -2, 25]),
        ({"conv.scaling": "fixed_point", "conv.rounding": "floor"}, [0, 0, 2, 0, -2, 25]),
        ({"rounding": "floor", "matmul.rounding": "ceil"}, [1, 1, 2, 0, -1, 25]),
        (FIXED | {"shift": 1}, [1, 1, 3, -1, -3, 50]),  # A quarter becomes a half.
        ({"accumulator_bits": 8}, [0, 0, 2, 0, -2, 25]),
    ],
)
def test_requantizers_of_a_quarter(like, expected):
    assert run(scaled_sums([1, 2, 6, -2, -6, 100], 0.25), like).ravel().tolist() == expected


def test_a_multiplier_of_three_bits():
    # 0.7 becomes 6/8.
    assert run(scaled_sums([100], 0.7), FIXED | {"multiplier_bits": 3}) == 75


@pytest.mark.parametrize(
    ("like", "expected"),
    [
        (None, 4 * 255 * 127),
        ({"accumulator_bits": 16}, 4 * 255 * 127 - 2 * 65536),
        ({"accumulator_bits": 16, "accumulator_saturates": True}, 32767),
        ({"pair_saturation": "flat"}, 2 * 32767),
    ],
)
def test_accumulators(like, expected):
    node = helper.make_node("MatMulInteger", ["X", "W"], ["Y"])
    model = model_of([node], constants={"W": np.full((4, 1), 127, np.int8)})
    assert run((model, np.full((1, 4), 255, np.uint8)), like) == expected


def test_a_sum_beyond_int32_wraps_only_in_an_integer_operator():
    x, w = np.full((1, 70_000), 255, np.uint8), np.full((70_000, 1), 127, np.int8)
    total = 70_000 * 255 * 127
    model = model_of([helper.make_node("MatMulInteger", ["X", "W"], ["Y"])], constants={"W": w})
    assert run((model, x)) == total - 2**32
    made = unit("MatMul", {"X": (x, 1, 0), "W": (w, 1, 0)}, (2**24, np.uint8(0)))
    assert run(made) == round(total / 2**24)


def test_padding_is_the_real_zero():
    tensors = {"X": (np.uint8([[[9]]]), 1, 5), "W": (np.int8([[[1, 1, 1]]]), 1, 0)}
    made = unit("Conv", tensors, (1, np.int8(0)), pads=[1, 1])
    assert (run(made), run(made, {"pads_with_code_zero": True})) == (4, -6)


def test_tosa_rescales_int32():
    sums = np.int32([1, 2, -2, 401])
    single, double = (
        hp.quantize_linear(sums, np.float32(4), np.int8(0), like=f"tosa:rounding={each}").tolist()
        for each in ("single", "double")
    )
    assert (single, double) == ([0, 1, 0, 100], [1, 1, -1, 101])


def test_a_quantized_resize_takes_a_requantizer():
    """As TOSA's RESIZE gives sums of whole weights, and a RESCALE follows it."""
    x = np.int8([0, 1, 6, -7])
    call = {"sizes": [8], "mode": "linear", "x_scale": 1.0, "y_scale": 0.7}
    like = FIXED | {"weight_bits": 2, "multiplier_bits": 3}
    sums = np.array([0, 1, 3, 9, 19, 11, -15, -28])
    # 1/(4 · 0.7) becomes 6/16.
    assert hp.resize(x, **call, like=like).tolist() == ((sums * 6 + 8) >> 4).tolist()


def test_a_key_for_one_mode_leaves_the_others():
    x, like = np.uint8([0, 3]), {"cubic.rounding": "floor"}
    assert hp.resize(x, sizes=[4], mode="linear", like=like).tolist() == [0, 1, 2, 3]
    like = {"linear.rounding": "floor"}
    assert hp.resize(x, sizes=[4], mode="linear", like=like).tolist() == [0, 0, 2, 3]


@pytest.mark.parametrize(
    ("like", "words"),
    [
        ({"convolution.scaling": "float32"}, "convolution"),
        ({"conv.scalling": "float32"}, "scaling"),
        ("onnxruntime:cpu=m1", "avx2"),
        ("onnxruntime:engine=x86", "cpu"),
    ],
)
def test_a_bad_scope_or_setting_names_the_right_ones(like, words):
    with pytest.raises(ValueError, match=words):
        hp.convention(like)


def test_a_profile_refuses_what_it_does_not_model():
    with pytest.raises(ValueError, match=r"the_layer.*tflite"):
        run(bias_at_its_own_scale(), "tflite")


def conv(x=(1, 4, 5, 5), w=(6, 4, 3, 3), scales=(1, 1, 1), **attributes):
    x, w = np.broadcast_to(np.uint8(0), x), np.zeros(w, np.int8)
    tensors = {"X": (x, scales[0], 0), "W": (w, scales[1], 0)}
    return unit("Conv", tensors, (scales[2], np.uint8(0)), **attributes)


@pytest.mark.parametrize(
    ("made", "words"),
    [
        (conv(w=(6, 3, 3, 3)), r"\[1, 4, 5, 5\] does not fit W of shape \[6, 3, 3, 3\]"),
        (conv(w=(6, 4, 7, 3)), "spans 7"),
        (conv(group=0), "group is 0"),
        (conv(group=4, w=(6, 1, 3, 3)), "group 4"),
        (conv(strides=[0, 1]), r"strides is \[0, 1\]"),
        (conv(dilations=[1]), r"dilations is \[1\]"),
        (conv(pads=[0, 0, -1, 0]), r"pads is \[0, 0, -1, 0\]"),
        (conv(pads=[10**6] * 4), "bytes"),
        (conv(auto_pad="SAME"), "auto_pad is 'SAME'"),
        (conv(scales=(0, 1, 1)), "x_scale has 0"),
        (conv(scales=(1, [1, 1, 1, -2, 1, 1], 1)), "w_scale has -2"),
        (conv(scales=(1, [1, 1], 1)), "has 2 values"),
        (conv(scales=(1, 1, np.inf)), "y_scale has inf"),
        (conv(scales=(np.nan, 1, 1)), "x_scale has nan"),
    ],
)
def test_bad_input_names_the_node_and_the_value(made, words):
    with pytest.raises(ValueError, match=f"the_layer.*{words}"):
        run(made)


def test_a_float_operator_outside_any_unit_is_refused_by_name():
    nodes = [helper.make_node("Conv", ["X", "W"], ["Y"], "stem")]
    model = model_of(nodes, [declare("X", np.float32)], constants={"W": np.ones((1, 1, 1), "f")})
    with pytest.raises(ValueError, match=r"unsupported operator Conv.*stem"):
        hp.backend.prepare(model)


def test_weight_scales_on_another_axis_name_both_axes():
    model, x = conv(w=(4, 4, 3, 3), scales=(1, [1, 2, 3, 4], 1))
    model.graph.node[1].ClearField("attribute")
    with pytest.raises(ValueError, match="along axis 1 of W, but the output channels are axis 0"):
        run((model, x))


def test_a_unit_gives_the_type_that_its_dequantizer_states():
    model, x = unit("Sigmoid", {"X": (np.uint8([0]), 1, 0)}, None, opset=23)
    model.graph.node[0].attribute.append(helper.make_attribute("output_dtype", 10))
    model.graph.output[0].ClearField("type")
    np.testing.assert_array_equal(run((model, x)), np.float16([0.5]), strict=True)


def test_onnxruntime_spares_a_conv_of_one_channel_and_refuses_what_it_does_otherwise():
    tensors = {"X": (np.uint8([[[255, 255]]]), 1, 0), "W": (np.int8([[[127, 127]]]), 1, 0)}
    assert run(unit("Conv", tensors, (1000, np.uint8(0))), "onnxruntime") == 65

    model, x = bias_at_its_own_scale()
    del model.graph.node[1].input[2]
    with pytest.raises(ValueError, match="state no zero point"):
        run((model, x), "onnxruntime")
    tensors = {"X": (np.uint8([1]), 1, 0), "X2": (np.uint8([1, 2]), 1, 0)}
    with pytest.raises(ValueError, match="broadcasts its first input"):
        run(unit("Add", tensors, (1, np.uint8(0))), "onnxruntime")
