"""The arrays that resize takes and gives."""

import gc
import itertools
import sys
import weakref

import ml_dtypes
import numpy as np
import pytest

import halfpixel as hp

LINEAR = {"sizes": (7, 4), "axes": (-2, -1), "mode": "linear"}
CROP = {"coordinate_transformation_mode": "tf_crop_and_resize", "roi": [0, 2]}
NUMERIC = [*(np.dtype(code) for code in "bBhHiIlLqQefdFD"), np.dtype(ml_dtypes.bfloat16)]


def ramp(*shape, dtype=np.float32):
    return (np.arange(np.prod(shape)) * 7 % 101).astype(dtype).reshape(shape)


class Producer:
    """Offers an array through DLPack alone."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **keywords):
        return self.array.__dlpack__(**keywords)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


class OldProducer(Producer):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


@pytest.mark.parametrize("dtype", NUMERIC, ids=str)
def test_every_numeric_type_is_kept(dtype):
    y = hp.resize(np.array([0, 8], dtype), scales=[2], mode="linear")
    assert y.dtype == dtype
    assert y.tolist() == [0, 2, 6, 8]


@pytest.mark.parametrize("dtype", [np.float32, "float32", "f4", np.dtype("f4"), float, "bfloat16"])
def test_dtype_names_the_result(dtype):
    y = hp.resize(np.array([0, 1], np.uint8), scales=[2], mode="linear", dtype=dtype)
    assert y.dtype == np.dtype(dtype)
    assert y.tolist() == [0, 0.25, 0.75, 1]


def unaligned(x):
    result = np.zeros(x.nbytes + 1, np.uint8)[1:].view(x.dtype).reshape(x.shape)
    result[...] = x
    return result


def field_of_records(x):
    records = np.zeros(x.shape, [("value", x.dtype), ("flag", np.uint8)])
    records["value"] = x
    return records["value"]


class Subclass(np.ndarray):
    pass


VIEWS = {
    "reversed": lambda x: x[::-1, :, ::-1],
    "stepped": lambda x: x[:, ::2, 1::3],
    "transposed": lambda x: x.transpose(2, 0, 1),
    "broadcast and read-only": lambda x: np.broadcast_to(x[:1, :1], x.shape),
    "swapped bytes": lambda x: x.astype(x.dtype.newbyteorder()),
    "unaligned": unaligned,
    "field": field_of_records,
    "subclass": lambda x: x.view(Subclass),
}


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_a_view_reads_like_its_copy(view):
    x = view(ramp(3, 6, 8))
    y = hp.resize(x, **LINEAR)
    assert type(y) is np.ndarray
    np.testing.assert_array_equal(
        y, hp.resize(np.array(x, np.float32, order="C"), **LINEAR), strict=True
    )


@pytest.mark.parametrize("shape", [(2, 3, 4), (1, 3, 4), (2, 1, 1)])
@pytest.mark.parametrize("step", [1, -2])
def test_result_has_the_memory_order_of_the_input(shape, step):
    for order in itertools.permutations(range(3)):
        x = ramp(*shape).transpose(order)[:, ::step]
        y = hp.resize(x, sizes=(5, 6, 7))
        assert y.strides == np.empty_like(x, shape=y.shape).strides
        assert y.flags.owndata
        assert y.flags.c_contiguous or not x.flags.c_contiguous


def test_empty_tensors():
    assert hp.resize(ramp(0, 3, 3), **LINEAR).shape == (0, 7, 4)
    assert hp.resize(ramp(2, 3), sizes=(0, 5)).shape == (0, 5)
    assert hp.resize(Producer(ramp(0, 3, 3)), **LINEAR).shape == (0, 7, 4)


def test_the_highest_rank():
    x = ramp(2).reshape((1,) * 63 + (2,))
    y = hp.resize(x, scales=[1] * 63 + [2], **CROP | {"roi": [0] * 64 + [1] * 64})
    assert y.ravel().tolist() == [0, 0, 7, 7]


@pytest.mark.parametrize("wrap", [lambda array: array, Producer])
def test_out_is_returned_and_only_its_elements_are_written(wrap):
    x = ramp(5, 6, dtype=np.uint8)
    canvas = np.full((9, 9), -1, np.float32)
    expected = canvas.copy()
    expected[7:0:-1, 1::2] = hp.resize(x, dtype=np.float32, **LINEAR)
    out = wrap(canvas[7:0:-1, 1::2])
    assert hp.resize(x, out=out, **LINEAR) is out
    np.testing.assert_array_equal(canvas, expected)


def test_out_may_be_unaligned():
    out = unaligned(ramp(7, 4))
    hp.resize(ramp(5, 6), out=out, **LINEAR)
    np.testing.assert_array_equal(out, hp.resize(ramp(5, 6), **LINEAR))


@pytest.mark.parametrize(
    ("out", "error", "message"),
    [
        (ramp(4, 7), ValueError, r"out has shape \(4, 7\), but the result has shape \(7, 4\)"),
        (ramp(28), ValueError, r"out has shape \(28,\)"),
        (ramp(7, 4, dtype="f8"), TypeError, "out has type float64, but dtype is float32"),
        (np.broadcast_to(ramp(7, 4), (7, 4)), ValueError, "out is read-only"),
        (Producer(np.broadcast_to(ramp(7, 4), (7, 4))), ValueError, "read-?only"),
        (VIEWS["swapped bytes"](ramp(7, 4)), ValueError, "byte order"),
        (field_of_records(ramp(7, 4)), ValueError, "not multiples of its item size"),
        (np.lib.stride_tricks.as_strided(ramp(4), (7, 4), (0, 4)), ValueError, "strides"),
        (np.ma.zeros((7, 4), np.float32), TypeError, "out is a masked array"),
        ([], TypeError, "out must be a NumPy array"),
    ],
)
def test_bad_out(out, error, message):
    with pytest.raises(error, match=message):
        hp.resize(ramp(5, 6), out=out, dtype=np.float32, **LINEAR)


def test_overlap_is_refused_even_with_a_cached_plan():
    memory = ramp(12)
    hp.resize(memory[:4], scales=[2], out=ramp(8))
    with pytest.raises(ValueError, match="overlap"):
        hp.resize(memory[:4], scales=[2], out=memory[3:11])
    np.testing.assert_array_equal(memory, ramp(12))


@pytest.mark.parametrize(
    ("x", "message"),
    [
        ([1.0, 2.0], "x must be a NumPy array or a DLPack tensor, not list"),
        (None, "not NoneType"),
        (np.ma.zeros(2), "masked"),
        (np.zeros(2, "datetime64[s]"), "x has type datetime64"),
        (np.zeros(2, ml_dtypes.float8_e5m2), "is float8e5m2, a type that serves quantization"),
        (np.zeros(2, "V2"), "x has type .V2"),
        (np.array([1, 2], object), "holds int"),
    ],
)
def test_bad_input(x, message):
    with pytest.raises(TypeError, match=message):
        hp.resize(x, scales=[2])


@pytest.mark.parametrize("dtype", [object, "U3", ">U3", "S3", np.dtypes.StringDType()], ids=str)
def test_strings(dtype):
    x = np.array(["a", "bcd"], dtype)
    y = hp.resize(x, scales=[2], mode=b"nearest")
    np.testing.assert_array_equal(y, np.array(["a", "a", "bcd", "bcd"], dtype), strict=True)

    out = np.array(["x"] * 3, dtype)
    assert hp.resize(x, sizes=[3], extrapolation_value=1, out=out, **CROP) is out
    np.testing.assert_array_equal(out, np.array(["a", "bcd", ""], dtype))

    with pytest.raises(TypeError, match="'nearest' only"):
        hp.resize(x, scales=[2], mode="linear")
    with pytest.raises(TypeError, match="strings keep theirs"):
        hp.resize(x, scales=[2], dtype=np.float32)
    with pytest.raises(TypeError, match="x's type"):
        hp.resize(x, scales=[2], out=np.empty(4, "U1"))
    with pytest.raises(ValueError, match="overlaps"):
        hp.resize(x, scales=[1], out=x)


def test_strings_keep_their_memory_order_and_the_byte_limit(set_max_bytes):
    x = np.array([["a", "b"], ["c", "d"]], "U100").T
    y = hp.resize(x, sizes=[2, 4])
    assert y.flags.f_contiguous
    assert y.tolist() == [list("aacc"), list("bbdd")]
    set_max_bytes(100_000)
    with pytest.raises(ValueError, match="the output needs 160000 bytes"):
        hp.resize(x, sizes=[20, 20])


@pytest.mark.parametrize("wrap", [Producer, OldProducer])
@pytest.mark.parametrize("dtype", [*NUMERIC[:-1], np.dtype(bool)], ids=str)
def test_dlpack_input(wrap, dtype):
    x = ramp(4, 6, dtype=dtype).T[::2]
    np.testing.assert_array_equal(
        hp.resize(wrap(x), sizes=(5, 5)), hp.resize(x, sizes=(5, 5)), strict=True
    )


def test_dlpack_on_another_device_is_refused():
    class OnGpu(Producer):
        def __dlpack_device__(self):
            return (10, 0)  # ROCm

    with pytest.raises(ValueError, match="device type 10, but must be in CPU memory"):
        hp.resize(OnGpu(ramp(2)), scales=[2])


@pytest.mark.parametrize("wrap", [lambda array: array, Producer])
def test_no_reference_is_kept(wrap):
    x, out = ramp(5, 6), ramp(7, 4)
    alive = [weakref.ref(x), weakref.ref(out), weakref.ref(hp.resize(wrap(x), **LINEAR))]
    dtype_references = sys.getrefcount(x.dtype)
    for _ in range(100):
        hp.resize(wrap(x), out=wrap(out), dtype=np.float32, **LINEAR)
        hp.resize(wrap(x), **LINEAR)
    assert abs(sys.getrefcount(x.dtype) - dtype_references) < 50
    del x, out
    gc.collect()
    assert [each() for each in alive] == [None] * 3


def test_torch_tensors():
    torch = pytest.importorskip("torch")
    x = ramp(2, 3, 5, 6)
    tensor = torch.from_numpy(x).contiguous(memory_format=torch.channels_last)
    y = hp.resize(tensor, sizes=torch.tensor([7, 4]), axes=torch.Size([2, 3]), mode="linear")
    np.testing.assert_array_equal(y, hp.resize(x, **LINEAR))
    assert y.transpose(0, 2, 3, 1).flags.c_contiguous

    out = torch.empty(2, 3, 7, 4, dtype=torch.bfloat16)
    assert hp.resize(tensor.bfloat16(), out=out, **LINEAR) is out
    assert out.tolist() == hp.resize(x.astype(ml_dtypes.bfloat16), **LINEAR).tolist()
    assert hp.resize(tensor.bfloat16(), **LINEAR).dtype == ml_dtypes.bfloat16
    assert hp.resize(torch.empty(0, 2, 2), **LINEAR).shape == (0, 7, 4)


def test_torch_tensors_that_cannot_be_read():
    torch = pytest.importorskip("torch")
    conjugate = torch.ones(2, dtype=torch.complex64).conj()
    for tensor, error, message in [
        (torch.ones(2, requires_grad=True), ValueError, "detach"),
        (torch.ones(2, device="meta"), ValueError, "meta"),
        (conjugate, ValueError, "conjugate"),
        (conjugate.imag, ValueError, "resolve_neg"),
        (torch.ones(2).to(torch.float8_e5m2), TypeError, "float8e5m2"),
    ]:
        with pytest.raises(error, match=message):
            hp.resize(tensor, scales=[2])
