"""How resize reads its arguments, and what it says about bad ones."""

import inspect
import math
import pickle

import ml_dtypes
import numpy as np
import pytest

import halfpixel as hp
import oracle
from operations import operation_of

X = np.arange(12, dtype=np.float32).reshape(3, 4)


def test_signature_has_the_defaults_of_onnx():
    parameters = inspect.signature(hp.resize).parameters
    onnx_parameters = inspect.signature(oracle.resize).parameters
    assert list(parameters.values())[:-3] == list(onnx_parameters.values())
    assert list(parameters)[-3:] == ["out", "threads", "like"]

    defaults = {name: each.default for name, each in parameters.items()} | {"x": X, "sizes": (5, 3)}
    for mode in ("nearest", "cubic"):
        np.testing.assert_array_equal(
            hp.resize(**defaults | {"mode": mode}), oracle.resize(X, sizes=(5, 3), mode=mode)
        )


def test_it_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(hp.resize)) is hp.resize


def test_attributes_of_a_node_pass_as_they_are():
    y = hp.resize(
        X,
        roi=np.empty(0, np.float32),
        scales=np.empty(0, np.float32),
        sizes=np.array([2, 3]),
        axes=[],
        mode=b"cubic",
        antialias=1,
        exclude_outside=np.True_,
        cubic_coeff_a=np.float32(-0.5),
        **{"_".join(["nearest", "mode"]): b"floor"},  # A keyword that is not interned.
    )
    expected = oracle.resize(
        X, sizes=[2, 3], mode="cubic", antialias=True, exclude_outside=True, cubic_coeff_a=-0.5
    )
    np.testing.assert_array_equal(y, expected)


@pytest.mark.parametrize(
    "options",
    [
        {"scales": [2, 1.5]},
        {"scales": (np.float32(2), np.float16(1.5))},
        *({"scales": np.array([2, 1.5], t)} for t in ("f2", "f4", ">f8", ml_dtypes.bfloat16)),
        {"sizes": [np.int64(6), np.uint8(6)]},
        {"sizes": np.array([6, 0, 6], np.int32)[::2]},
        {"sizes": (6, 6), "axes": range(2), "threads": np.int8(2)},
        {"sizes": (6, 6), "threads": 2**40},
    ],
)
def test_forms_of_a_list(options):
    np.testing.assert_array_equal(hp.resize(X, **options), oracle.resize(X, sizes=[6, 6]))


def test_a_declared_length_settles_r2():
    x, scales = np.zeros(640, np.uint8), np.array([0.7], np.float32)
    assert hp.resize(x, scales=scales).shape == (448,)

    def declared(length):
        return operation_of("resize", x, scales=scales, declared_shape=[length]).run()[0]

    assert (declared(447).shape, declared(-1).shape) == ((447,), (448,))
    with pytest.raises(ValueError, match="446"):
        declared(446)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sizes": None}, "scales.*sizes"),
        ({"scales": [1, 1]}, "scales.*sizes"),
        *(({"sizes": None, "scales": [1, bad]}, "scale") for bad in (0, -1, math.inf, math.nan)),
        ({"sizes": None, "scales": [1, 10**400]}, "scales has 1000.*overflows float64"),
        ({"sizes": [2, 2, 2]}, "sizes has 3 values"),
        ({"sizes": [2, -1]}, "-1"),
        ({"sizes": [2, 2**31]}, "2147483648"),
        ({"sizes": [2**31 - 1, 2**31 - 1]}, "overflows"),
        ({"sizes": [2**20, 2**20]}, "limit"),
        ({"sizes": [2, 2**63]}, "sizes has 9223372036854775808, which overflows"),
        ({"sizes": np.array([2, 2**63], np.uint64)}, "overflows"),
        ({"sizes": [2, 10**5000]}, "overflows"),
        ({"sizes": [2] * 1000}, "sizes has 1000 values"),
        ({"sizes": range(10**12)}, "sizes has 1000000000000 values"),
        ({"sizes": np.ones((1, 2), int)}, "one-dimensional"),
        ({"axes": [1, -1]}, "axes"),
        ({"axes": [0, 2]}, "axes"),
        ({"mode": "bilinear"}, "mode is 'bilinear', but must be one of nearest, linear, cubic"),
        ({"mode": b"\xff"}, "must be one of"),
        ({"mode": "linear\0"}, "must be one of"),
        ({"nearest_mode": "round"}, "nearest_mode is 'round'"),
        ({"coordinate_transformation_mode": ""}, "coordinate_transformation_mode is ''"),
        ({"keep_aspect_ratio_policy": "fit"}, "keep_aspect_ratio_policy is 'fit'"),
        ({"mode": "cubic", "cubic_coeff_a": math.nan}, "cubic_coeff_a"),
        ({"coordinate_transformation_mode": "tf_crop_and_resize", "roi": [0, 1]}, "roi has 2"),
        ({"antialias": 2}, "antialias must be True, False, 1 or 0, not 2"),
        ({"threads": -1}, "threads is -1"),
    ],
)
def test_bad_value(options, message):
    with pytest.raises(ValueError, match=f"^resize: .*{message}"):
        hp.resize(X, **{"sizes": [2, 2]} | options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sizes": [2, 2.5]}, "sizes takes integers, not 2.5"),
        ({"sizes": np.array([2, 2.5])}, "sizes takes integers"),
        ({"sizes": [2, True]}, "sizes takes integers, not True"),
        ({"sizes": 2}, "sizes must be a list"),
        ({"sizes": b"\2\2"}, "sizes must be a list"),
        ({"sizes": {2, 3}}, "sizes must be a list"),
        ({"scales": ["2", "2"]}, "scales takes real numbers, not '2'"),
        ({"scales": [np.complex64(2), 2]}, "scales takes real numbers"),
        ({"mode": 1}, "mode must be text"),
        ({"antialias": "false"}, "antialias must be True"),
        ({"threads": 1.5}, "threads takes integers"),
        ({"dtype": "pixel"}, "dtype must be a NumPy type"),
        ({"dtype": "U1"}, "dtype has type"),
        ({"dtype": X.dtype.newbyteorder()}, "byte order"),
        ({"size": [2, 2]}, "unexpected keyword argument 'size'"),
        ({"x": X}, "x was given twice"),
    ],
)
def test_bad_type(options, message):
    with pytest.raises(TypeError, match=f"^resize: .*{message}"):
        hp.resize(X, **{"sizes": [2, 2]} | options)


def test_x_alone_is_positional():
    with pytest.raises(TypeError, match="x is required"):
        hp.resize(sizes=[2])
    with pytest.raises(TypeError, match="give the rest by name"):
        hp.resize(X, [2, 2])


def test_bool_allows_nearest_only():
    with pytest.raises(TypeError, match="nearest"):
        hp.resize(X > 3, sizes=[2, 2], mode="linear")


def test_an_argument_may_run_code_that_resizes_and_changes_its_list():
    class Meddler:
        def __index__(self):
            sizes.clear()
            return hp.resize(X, sizes=[1, 5]).size

    sizes = [Meddler(), 2]
    assert hp.resize(X, sizes=sizes).shape == (5, 2)
