"""Small inputs on which some quantizer has gone wrong, with their right values."""

import numpy as np
import pytest
from onnx.helper import make_node

import halfpixel as hp
from halfpixel import backend
from models import model_of
from operations import reference

OFF_BY_ONE = np.float32([0, 2, 3, 5, 6, -2, -5, -6]), np.float32(0.039215686), np.int8(23)


def through_a_model(x, scale, zero_point):
    node = make_node("QuantizeLinear", ["X", "scale", "zero_point"], ["Y"])
    model = model_of([node], opset=23, constants={"scale": scale, "zero_point": zero_point})
    return backend.run_model(model, [x])[0]


CASES = {
    "the zero point is added after rounding": (
        *OFF_BY_ONE,
        [23, 74, 99, 127, 127, -28, -104, -128],
    ),
    "huge values saturate": (np.float32([3e9, np.inf]), np.float32(1), np.int8(0), [127, 127]),
    "ties go to even": (
        np.float32([0.25, 0.75, 1.25, 1.75]),
        np.float32(0.5),
        np.uint8(0),
        [0, 2, 2, 4],
    ),
    "float16 is not truncated": (np.float16([0.7, 1.7]), np.float16(1), np.uint8(0), [1, 2]),
    "x overflows the scale's precision": (np.float32([70000]), np.float16(1000), np.int8(0), [127]),
}


@pytest.mark.parametrize(
    "quantize", [hp.quantize_linear, reference("quantize_linear"), through_a_model]
)
@pytest.mark.parametrize("name", CASES)
def test_quantize_linear(quantize, name):
    x, scale, zero_point, expected = CASES[name]
    y = quantize(x, scale, zero_point)
    np.testing.assert_array_equal(y, np.array(expected, zero_point.dtype), strict=True)


def test_a_wider_precision_does_not_overflow():
    x, scale, zero_point, _ = CASES["x overflows the scale's precision"]
    assert hp.quantize_linear(x, scale, zero_point, precision=np.float32).tolist() == [70]


@pytest.mark.parametrize("fake_quantize", [hp.fake_quantize, reference("fake_quantize")])
def test_fake_quantize_rounds_with_the_zero_point_inside(fake_quantize):
    x, scale, zero_point = OFF_BY_ONE
    bounds = hp.fake_quantize_bounds(scale, zero_point)
    assert bounds == (scale * np.float32(-128 - 23), scale * np.float32(127 - 23), -128, 127, 256)
    assert fake_quantize(x, *bounds).tolist() == [23, 74, 100, 127, 127, -28, -104, -128]


@pytest.mark.parametrize(
    "quantize",
    [
        hp.dynamic_quantize_linear,
        reference("dynamic_quantize_linear"),
        lambda x: backend.run_node(make_node("DynamicQuantizeLinear", ["x"], list("ysz")), [x]),
    ],
)
def test_dynamic_quantization_divides_by_its_scale(quantize):
    y, scale, zero_point = quantize(np.float32([0, 2, -3, -2.5, 1.34, 0.5]))
    np.testing.assert_array_equal(y, np.uint8([153, 255, 0, 26, 221, 179]), strict=True)
    np.testing.assert_array_equal(scale, np.float32(5) / np.float32(255), strict=True)
    np.testing.assert_array_equal(zero_point, np.uint8(153), strict=True)


def test_quantized_resize_rounds_and_does_not_truncate():
    x = np.uint8([[0, 1], [1, 0]])
    y = hp.resize(x, scales=[5, 5], mode="linear", x_scale=1.0, x_zero_point=0)
    assert y.tolist() == [[0] * 5 + [1] * 5] * 5 + [[1] * 5 + [0] * 5] * 5


def test_a_float16_reciprocal_equals_division_for_every_pair_of_significands():
    x = np.arange(0x3000, 0x5C00, dtype=np.uint16).view(np.float16)
    for scale in np.arange(0x3C00, 0x4000, dtype=np.uint16).view(np.float16):
        expected = np.rint(x / scale).clip(0, 255)
        assert (hp.quantize_linear(x, scale, np.uint8(0)) == expected).all(), scale
