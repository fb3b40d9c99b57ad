"""How the quantization functions read their arguments, and what they say about bad ones."""

import doctest
import inspect
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from onnx import TensorProto

import halfpixel as hp
from halfpixel import _native

X = np.arange(-12, 12, dtype=np.float32).reshape(2, 3, 4) / 4
Q = np.arange(24, dtype=np.uint8).reshape(2, 3, 4)
CALLS = {
    "quantize_linear": lambda x, **more: hp.quantize_linear(x, [0.5, 0.25, 2], [1, 2, 3], **more),
    "dynamic_quantize_linear": lambda x, **more: hp.dynamic_quantize_linear(x, **more)[0],
    "fake_quantize": lambda x, **more: hp.fake_quantize(x, [[-1], [-2], [0]], 2, 0, 9, 4, **more),
    "dequantize_linear": lambda x, **more: hp.dequantize_linear(x, [0.5, 1, 2], [1, 2, 3], **more),
}
each_operator = pytest.mark.parametrize(
    ("call", "x"),
    [pytest.param(call, Q if name[:2] == "de" else X, id=name) for name, call in CALLS.items()],
)


@pytest.mark.parametrize("name", [*CALLS, "fake_quantize_bounds"])
def test_docstring(name):
    function = getattr(hp, name)
    assert next(iter(inspect.signature(function).parameters)) in ("x", "scale")
    test = doctest.DocTestParser().get_doctest(
        function.__doc__, {name: function, "np": np}, name, None, 0
    )
    assert doctest.DocTestRunner().run(test) == (0, 1)


@pytest.mark.parametrize(
    "name",
    [
        ml_dtypes.float8_e4m3fn,
        np.dtype(ml_dtypes.float8_e4m3fn),
        "float8_e4m3fn",
        "float8e4m3fn",
        b"float8e4m3fn",
        TensorProto.FLOAT8E4M3FN,
        np.int64(TensorProto.FLOAT8E4M3FN),
    ],
)
def test_ways_to_name_a_type(name):
    y = hp.quantize_linear(X, 1, output_dtype=name)
    assert_array_equal(y, X.astype(ml_dtypes.float8_e4m3fn), strict=True)


def test_default_attributes_can_be_passed_as_they_are():
    y = hp.quantize_linear(
        X, 0.5, None, axis=1, block_size=0, output_dtype=0, precision=0, saturate=1
    )
    assert_array_equal(y, hp.quantize_linear(X, 0.5), strict=True)
    assert y.dtype == np.uint8


def test_a_python_scale_is_float32():
    x = np.float16([2049 / 3])  # Three times this is 2049, which float16 lacks.
    assert hp.quantize_linear(x, 1 / 3, np.int16(0)).tolist() == [2049]
    assert hp.quantize_linear(x, np.float16(1 / 3), np.int16(0)).tolist() == [2050]
    assert_array_equal(hp.dequantize_linear(Q, 0.1), Q * np.float32(0.1), strict=True)


def test_the_type_of_a_python_zero_point():
    x = np.float32([-1, 1])
    assert_array_equal(hp.quantize_linear(x, 1, 200), np.uint8([199, 201]), strict=True)
    assert hp.quantize_linear(x, 1, -8, output_dtype="int4").tolist() == [-8, -7]
    assert hp.quantize_linear(x, 1, -300, out=np.empty(2, np.int16)).tolist() == [-301, -299]
    assert hp.quantize_linear(x, 1, 0.5, output_dtype="float4e2m1").tolist() == [-0.5, 1.5]
    assert hp.dequantize_linear(np.array([-2, 1], ml_dtypes.int2), 1, -1).tolist() == [-1, 2]


def test_nested_lists_give_blocks():
    y = hp.quantize_linear(
        np.full((2, 3), 8, np.float32), [[1, 2], [4, 8]], ([0, 10], [20, 30]), block_size=2
    )
    assert y.tolist() == [[8, 8, 14], [22, 22, 31]]


@pytest.mark.parametrize("scale_shape", [(), (1,)])
@pytest.mark.parametrize("zero_point_shape", [(), (1,)])
def test_one_element_parameters_in_any_mix(scale_shape, zero_point_shape):
    parameters = np.full(scale_shape, 0.25, np.float32), np.full(zero_point_shape, 12, np.uint8)
    assert_array_equal(hp.quantize_linear(X, *parameters), Q, strict=True)
    assert_array_equal(hp.dequantize_linear(Q, *parameters), X, strict=True)


def test_out_chooses_the_dequantized_type():
    out = np.empty(Q.shape, ml_dtypes.bfloat16)
    hp.dequantize_linear(Q, 0.1, out=out)
    assert_array_equal(out, hp.dequantize_linear(Q, 0.1, output_dtype="bfloat16"), strict=True)


@each_operator
def test_the_result_has_the_memory_order_of_x(call, x):
    y = call(np.ascontiguousarray(x.transpose(2, 0, 1)).transpose(1, 2, 0))
    assert y.transpose(2, 0, 1).flags.c_contiguous
    assert_array_equal(y, call(x), strict=True)
    assert_array_equal(call(x.astype(x.dtype.newbyteorder())), y, strict=True)


@each_operator
def test_a_strided_out_is_written_and_nothing_else(call, x):
    expected = call(x)
    memory = np.full((2, 3, 8), 77, expected.dtype)
    out = memory[::-1, :, ::2]
    assert call(x, out=out, threads=2) is out
    assert_array_equal(out, expected)
    assert (memory[..., 1::2] == 77).all()


@each_operator
def test_bad_outs(call, x):
    dtype = call(x).dtype
    with pytest.raises(ValueError, match=r"out has shape \(24,\), but the result has shape"):
        call(x, out=np.empty(24, dtype))
    memory = np.zeros(96, np.uint8)
    source, out = (memory.view(each)[:24].reshape(x.shape) for each in (x.dtype, dtype))
    with pytest.raises(ValueError, match="overlaps the input"):
        call(source, out=out)


@each_operator
def test_plans_are_reused(call, x):
    call(x)
    before = _native.plan_cache_info()
    call(x + 1)
    after = _native.plan_cache_info()
    assert (after["hits"], after["misses"]) == (before["hits"] + 1, before["misses"])


@each_operator
def test_threads_share_a_plan(call, x):
    inputs = [np.tile(x + shift, (1, 1, 300)) for shift in range(8)]
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(call, inputs)), [call(each) for each in inputs])


def test_no_reference_is_kept():
    scale, zero_point = np.ones(3, np.float32), [0, 1, 2]
    watched = (X, scale, zero_point, scale.dtype, Q.dtype, np.dtype(object), np.dtype(np.int32))
    before = [sys.getrefcount(each) for each in watched]
    for _ in range(100):
        hp.quantize_linear(X, scale, zero_point)
        hp.fake_quantize_bounds(scale, zero_point)
    assert np.abs(np.subtract([sys.getrefcount(each) for each in watched], before)).max() < 50


def test_bounds_per_axis():
    scale, zero_point = np.float32([0.5, 0.25, 2]), np.array([-8, 0, 3], ml_dtypes.int4)
    bounds = hp.fake_quantize_bounds(scale[:, None], zero_point)
    assert [np.asarray(each).tolist() for each in bounds] == [
        [[0], [-2], [-22]],
        [[7.5], [1.75], [8]],
        -8,
        7,
        16,
    ]
    x = X + np.float32(0.01)  # Away from ties, the two operators agree.
    expected = hp.quantize_linear(x, scale, zero_point).astype(np.float32)
    np.testing.assert_allclose(hp.fake_quantize(x, *bounds), expected, atol=1e-5)
    assert hp.fake_quantize_bounds(2) == (0, 510, 0, 255, 256)


def test_torch_float8_tensors():
    torch = pytest.importorskip("torch")
    for name in ("float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz"):
        x, out = torch.from_numpy(X), torch.empty(X.shape, dtype=getattr(torch, name))
        assert hp.quantize_linear(x, torch.tensor(0.5), out=out) is out
        assert out.tolist() == (2 * x).to(out.dtype).tolist()
        scale = torch.tensor(4.0).to(torch.float8_e8m0fnu)
        assert hp.dequantize_linear(out, scale).tolist() == (4 * out.float()).tolist()


def resized(x, **options):
    return hp.resize(x, sizes=[3], mode="linear", **options)


def test_what_each_side_of_a_quantized_resize_means():
    q, x = np.uint8([10, 11]), {"x_scale": 0.5, "x_zero_point": 1}
    assert_array_equal(resized(q), np.uint8([10, 10, 11]), strict=True)
    assert_array_equal(resized(q, **x), np.uint8([10, 11, 11]), strict=True)
    assert_array_equal(resized(q, **x, dtype="float32"), np.float32([4.5, 4.75, 5]), strict=True)
    y = resized(q, **x, y_scale=np.float32([0.25]), y_zero_point=np.int8(-20))
    assert_array_equal(y, np.int8([-2, -1, 0]), strict=True)
    assert_array_equal(resized(np.float32([1, 2]), y_scale=0.5), np.uint8([2, 3, 4]), strict=True)
    assert_array_equal(resized(np.int8([-8, 8]), y_scale=2), np.int8([-4, 0, 4]), strict=True)


def test_a_python_scale_is_float32_in_resize_too():
    options = {"scales": [1], "dtype": np.float64}
    assert hp.resize(np.uint8([1]), x_scale=0.1, **options) == float(np.float32(0.1))
    assert hp.resize(np.uint8([1]), x_scale=np.float64(0.1), **options) == 0.1


def bad_calls():
    quantize, dequantize, bounds = hp.quantize_linear, hp.dequantize_linear, hp.fake_quantize_bounds
    q = np.uint8([1, 2])
    return {
        TypeError: {
            "quantize_linear: scale is required": lambda: quantize(X),
            "got 4 positional arguments but takes 3": lambda: quantize(X, 1, 0, 1),
            "scale takes real numbers, not None": lambda: quantize(X, None),
            "scale takes real numbers, not '1'": lambda: quantize(X, ["1", 2, 3]),
            "scale takes real numbers, not [1]": lambda: quantize(X, [[1], [1, 2]]),
            "the input is float64": lambda: quantize(X.astype(np.float64), 1),
            "the scale is float64": lambda: quantize(X, np.ones(3)),
            "the zero point is int64": lambda: quantize(X, 1, np.array(0)),
            "zero_point takes integers, not 1.0": lambda: quantize(X, 1, 1.0),
            "zero_point takes integers, not True": lambda: quantize(X, 1, True),
            "output_dtype is float32": lambda: quantize(X, 1, 0, output_dtype=1),
            "output_dtype must be a NumPy type": lambda: quantize(X, 1, output_dtype="int3"),
            "precision is int8": lambda: quantize(X, 1, precision=np.int8),
            "is uint8 but the zero point is int8": lambda: quantize(
                X, 1, np.int8(0), output_dtype=2
            ),
            "out has type uint8, but the zero point's type is int8": lambda: quantize(
                X, 1, np.int8(0), out=Q.copy()
            ),
            "the zero point is int8 but the input is uint8": lambda: dequantize(Q, 1, np.int8(0)),
            "dequantize_linear: the input is float32": lambda: dequantize(X, 1),
            "unexpected keyword argument 'saturate'": lambda: dequantize(Q, 1, saturate=1),
            "dynamic_quantize_linear: the input is uint8": lambda: hp.dynamic_quantize_linear(Q),
            "levels takes integers, not 2.0": lambda: hp.fake_quantize(X, 0, 1, 0, 1, 2.0),
            "scale has type float16, but must be float32": lambda: bounds(np.float16(1)),
            "integer type of at most 16 bits": lambda: bounds(1, output_dtype="float8e5m2"),
            "zero_point has type int8, but output_dtype is uint8": lambda: bounds(
                1, np.int8(0), output_dtype=2
            ),
            "x_scale describes integers, but x has type float32": lambda: resized(
                X[0, 0], x_scale=1
            ),
            "y_scale describes integers, but the result has type float32": lambda: resized(
                q, y_scale=1, dtype="float32"
            ),
            "x_zero_point has type int8, but x has type uint8": lambda: resized(
                q, x_scale=1, x_zero_point=np.int8(0)
            ),
            "x_scale does not apply to strings": lambda: hp.resize(
                np.array(["a"]), sizes=[2], x_scale=2
            ),
        },
        ValueError: {
            "give one scale, or [3] for axis 1": lambda: quantize(X, [1, 2]),
            "axis is 3 but the input has 3 axes": lambda: quantize(X, [1, 2], axis=3),
            "give one zero point for each scale": lambda: quantize(X, [1, 2, 3], 0),
            "it must be from 2 to 3": lambda: quantize(
                X, np.ones((2, 3, 2), np.float32), axis=2, block_size=4
            ),
            "block_size is -1": lambda: dequantize(Q, 1, block_size=-1),
            "scale has 1e+39, which overflows float32": lambda: quantize(X, 1e39),
            "zero_point has 256, but uint8 holds 0 to 255": lambda: quantize(X, 1, 256),
            "zero_point has -1, but uint8 holds": lambda: dequantize(Q, [1, 1, 1], [0, -1, 0]),
            "zero_point has 8, but int4 holds -8 to 7": lambda: quantize(
                X, 1, 8, output_dtype="int4"
            ),
            "zero_point has 5, which float4e2m1 cannot hold": lambda: quantize(
                X, 1, 5, output_dtype="float4e2m1"
            ),
            "output_dtype is 8, which is not ONNX's code": lambda: quantize(X, 1, output_dtype=8),
            "saturate must be True, False, 1 or 0": lambda: quantize(X, 1, saturate=2),
            "levels is 1; it must be at least 2": lambda: hp.fake_quantize(X, 0, 1, 0, 1, 1),
            "input_high has shape [3] but": lambda: hp.fake_quantize(X, 0, [1, 2, 3], 0, 1, 2),
            "zero_point has shape (), but scale has shape (2,)": lambda: bounds([1, 2], 0),
            "x_zero_point needs x_scale too (R8)": lambda: resized(q, x_zero_point=1),
            "y_zero_point needs y_scale too (R8)": lambda: resized(q, x_scale=1, y_zero_point=1),
            "x_scale has 2 values, but R8 is per tensor": lambda: resized(q, x_scale=[1, 2]),
            "it must be finite and greater than 0 (R8)": lambda: resized(q, x_scale=0),
            "y_zero_point has 300, but uint8 holds": lambda: resized(
                q, y_scale=1, y_zero_point=300
            ),
        },
    }


@pytest.mark.parametrize(
    ("error", "message", "call"),
    [
        pytest.param(error, message, call, id=message)
        for error, calls in bad_calls().items()
        for message, call in calls.items()
    ],
)
def test_bad_arguments(error, message, call):
    with pytest.raises(error, match=re.escape(message)):
        call()
