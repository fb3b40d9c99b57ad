"""DLPack tensors that have no data to read, or that must not be written without a word."""

import ctypes
from types import SimpleNamespace

import numpy as np
import pytest

import halfpixel as hp
from models import resize_model

X = np.float32([1, 2, 3, 4])
# Each takes a float32 tensor of four elements.
READERS = {
    "resize": lambda t: hp.resize(t, scales=[2]),
    "scales": lambda t: hp.resize(X.reshape(1, 1, 2, 2), scales=t),
    "quantize": lambda t: hp.quantize_linear(t, 1),
    "scale": lambda t: hp.dequantize_linear(np.uint8(X), t, axis=0),
    "dynamic": hp.dynamic_quantize_linear,
    "bound": lambda t: hp.fake_quantize(X, 0, t, 0, 1, 256),
    "deviation": lambda t: hp.resize_deviation(t, scales=[2], like={"rounding": "floor"}),
    "explain x": lambda t: hp.explain_resize(t, X),
    "explain y": lambda t: hp.explain_resize(X, t),
    "backend": lambda t: hp.backend.run_model(resize_model(scales=[2]), [t]),
}
WRITERS = {
    "resize": lambda t: hp.resize(X[:2], scales=[2], out=t),
    "dequantize": lambda t: hp.dequantize_linear(np.uint8(X), 1, out=t),
    "fake_quantize": lambda t: hp.fake_quantize(X, 0, 4, 0, 1, 256, out=t),
}
USES = pytest.mark.parametrize(
    "use",
    [*READERS.values(), *WRITERS.values()],
    ids=[*READERS, *(f"out of {name}" for name in WRITERS)],
)


class Producer:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **keywords):
        return self.array.__dlpack__(**keywords)


class Unversioned(Producer):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


class IgnoresVersion(Producer):
    def __dlpack__(self, **keywords):
        return self.array.__dlpack__()


class Copies(Producer):
    def __dlpack__(self, **keywords):
        return self.array.__dlpack__(**keywords | {"copy": True})


class Null(Producer):
    """Its data is a null pointer, with an offset."""

    def __dlpack__(self, **keywords):
        capsule = self.array.__dlpack__(**keywords)
        signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        address = signature(("PyCapsule_GetPointer", ctypes.pythonapi))(
            capsule, b"dltensor_versioned"
        )
        words = (ctypes.c_uint64 * 10).from_address(address)
        words[4], words[9] = 0, 64  # The DLTensor's data and byte_offset.
        return capsule


class Shrunk(Producer):
    """As a PyTorch tensor whose storage lacks its last element."""

    shape = (4,)
    numel = element_size = staticmethod(lambda: 4)
    stride = staticmethod(lambda: (2,))
    storage_offset = staticmethod(lambda: 1)
    is_contiguous = staticmethod(lambda: False)

    def untyped_storage(self):
        return SimpleNamespace(device=SimpleNamespace(type="cpu"), nbytes=lambda: 28)


@USES
@pytest.mark.parametrize(("wrap", "message"), [(Null, "null pointer"), (Shrunk, "28 of 32 bytes")])
def test_a_tensor_without_data_is_refused(use, wrap, message):
    with pytest.raises(ValueError, match=f"has no data.*{message}"):
        use(wrap(X.copy()))


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
@pytest.mark.parametrize(
    ("wrap", "message"),
    [(Unversioned, "may be read-only"), (IgnoresVersion, "may be read-only"), (Copies, "a copy")],
)
def test_an_out_that_is_not_known_to_be_writable_is_refused(write, wrap, message):
    array = np.zeros(4, np.float32)
    with pytest.raises(ValueError, match=f"out .*{message}"):
        write(wrap(array))
    assert not array.any()
    write(Producer(array))
    assert array.all()


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def without_data(torch):
    from torch._subclasses.fake_tensor import FakeTensorMode

    class Wrapper(torch.Tensor):
        __torch_dispatch__ = classmethod(lambda *arguments: False)  # To is_pinned().

    with FakeTensorMode():
        fakes = [torch.empty(4), torch.empty(8)[4:]]
    yield from fakes
    for size in (0, 4, 4 * 3 << 20):
        tensor = torch.ones(4 << 20)[:: 1 << 20]
        tensor.untyped_storage().resize_(size)
        yield tensor
    yield torch._efficientzerotensor(4)
    yield torch.Tensor._make_wrapper_subclass(Wrapper, (4,), (1,), storage_offset=4)
    yield torch.ones(4).to_sparse()


@USES
def test_a_pytorch_tensor_without_data_is_refused(torch, use):
    for tensor in without_data(torch):
        with pytest.raises(ValueError, match="has no data"):
            use(tensor)
    with pytest.raises(ValueError, match="could not be exported"):
        torch.vmap(use)(torch.ones(2, 4))
    with pytest.raises(ValueError, match="meta"):
        use(torch.ones(4, device="meta"))
    with pytest.raises(ValueError, match="resolve_neg"):
        use(torch.ones(4, dtype=torch.complex64).conj().imag)


def test_pytorch_views_that_just_fit_their_storage_are_read(torch):
    whole = torch.arange(12.0).reshape(3, 4)
    for view in (whole[2:], whole[1:, 1::2], whole.T, whole[2:, 3:].expand(5, 6), whole[3:]):
        assert hp.resize(view, scales=[1, 1]).tolist() == view.tolist()


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_autograd_notices_a_write(torch, write):
    weights, saved = torch.ones(8, requires_grad=True), torch.zeros(8)
    loss = (weights * saved).sum()
    hp.resize(saved, scales=[2])
    with pytest.raises(ValueError, match="has shape"):
        write(saved)
    loss.backward(retain_graph=True)
    write(saved[2:6])
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_an_inference_tensor_can_be_written(torch):
    with torch.inference_mode():
        assert WRITERS["resize"](torch.zeros(4)).tolist() == [1, 1, 2, 2]
