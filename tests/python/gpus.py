"""Finds a GPU, and stands in for the libraries of GPU arrays."""

import contextlib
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
