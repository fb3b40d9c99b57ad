"""Finds a GPU, and stands in for the libraries of GPU arrays."""

import contextlib
import ctypes
import os
from types import SimpleNamespace

import numpy as np
import pytest

from halfpixel._native import copy_to_cuda


def why_no_gpu() -> str | None:
    try:
        copy_to_cuda(np.zeros(1))
    except RuntimeError as error:
        return str(error)
    return None


def require_gpu() -> None:
    if reason := why_no_gpu():
        (pytest.fail if "HALFPIXEL_REQUIRE_GPU" in os.environ else pytest.skip)(reason)


class Producer:
    """A copy of an array on a GPU, which notes the stream of each export."""

    def __init__(self, array, index=0):
        self.array = array
        self.tensor = copy_to_cuda(array, index)
        self.streams = []

    def __dlpack__(self, *, stream=None, **keywords):
        self.streams.append(stream)
        return self.tensor.__dlpack__(**keywords)

    def __dlpack_device__(self):
        return self.tensor.__dlpack_device__()


def stand_in_torch(stream: int):
    """The module, and the class of its arrays."""

    class Tensor(Producer):
        device = "cuda:0"

    def empty_strided(shape, strides, *, dtype, device):
        assert device == Tensor.device
        memory = np.zeros(int(np.prod(shape)), dtype)
        return Tensor(np.ndarray(shape, dtype, memory, 0, [s * memory.itemsize for s in strides]))

    streams = {Tensor.device: SimpleNamespace(cuda_stream=stream)}
    module = SimpleNamespace(
        Tensor=Tensor,
        empty_strided=empty_strided,
        cuda=SimpleNamespace(current_stream=streams.get),
        float32=np.float32,
        int8=np.int8,
    )
    return module, Tensor


def _python_function(name, result, *parameters):
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


def stand_in_torch_with_exchange(stream: int):
    """As from PyTorch 2.10, its class has DLPack's C functions. It has no other way to a stream."""
    module, kind = stand_in_torch(stream)
    del module.cuda
    address, text, anything = ctypes.c_void_p, ctypes.c_char_p, ctypes.py_object
    pointer_in = _python_function("PyCapsule_GetPointer", address, anything, text)
    rename = _python_function("PyCapsule_SetName", ctypes.c_int, anything, text)
    new_capsule = _python_function("PyCapsule_New", anything, address, text, address)

    @ctypes.PYFUNCTYPE(ctypes.c_int, anything, ctypes.POINTER(address))
    def export(tensor, exported):
        capsule = tensor.tensor.__dlpack__(max_version=(1, 0))
        exported[0] = pointer_in(capsule, b"dltensor_versioned")
        return rename(capsule, b"used_dltensor_versioned")

    @ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.POINTER(address))
    def find_stream(device_type, index, found):
        found[0] = stream
        return 0

    version = 1
    functions = [None, export, None, None, find_stream]
    table = (address * 7)(version, None, *(ctypes.cast(each, address) for each in functions))
    kind.kept_alive = table, functions
    kind.__dlpack_c_exchange_api__ = new_capsule(table, b"dlpack_exchange_api", None)
    return module, kind


def stand_in_cupy(stream: int):
    class Array(Producer):
        device = contextlib.nullcontext()

        def transpose(self, axes):
            return Array(self.array.transpose(axes))

    module = SimpleNamespace(
        ndarray=Array,
        empty=lambda shape, dtype: Array(np.zeros(shape, dtype)),
        cuda=SimpleNamespace(get_current_stream=lambda: SimpleNamespace(ptr=stream)),
    )
    return module, Array
