"""What the extension needs of a library of GPU arrays: its current stream, and a new array."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Library:
    """Each function takes an array first, and works on that array's GPU."""

    stream: Callable[[Any], int]
    # From a shape, dense strides in elements, and a type.
    empty: Callable[[Any, Sequence[int], Sequence[int], np.dtype[Any]], Any]


def _torch_stream(x: Any) -> int:
    return int(sys.modules["torch"].cuda.current_stream(x.device).cuda_stream)


def _torch_empty(x: Any, shape: Sequence[int], strides: Sequence[int], dtype: np.dtype[Any]) -> Any:
    torch = sys.modules["torch"]
    return torch.empty_strided(shape, strides, dtype=getattr(torch, dtype.name), device=x.device)


def _cupy_stream(x: Any) -> int:
    with x.device:
        return int(sys.modules["cupy"].cuda.get_current_stream().ptr)


def _cupy_empty(x: Any, shape: Sequence[int], strides: Sequence[int], dtype: np.dtype[Any]) -> Any:
    order = sorted(range(len(shape)), key=lambda axis: -strides[axis])
    with x.device:
        dense = sys.modules["cupy"].empty([shape[axis] for axis in order], dtype)
    return dense.transpose([order.index(axis) for axis in range(len(shape))])


# By the module and the name of the array's class.
_LIBRARIES = {
    ("torch", "Tensor"): Library(_torch_stream, _torch_empty),
    ("cupy", "ndarray"): Library(_cupy_stream, _cupy_empty),
}


def library_of(tensor: object) -> Library | None:
    """It imports nothing: whoever has an array has imported its library."""
    for (module, name), library in _LIBRARIES.items():
        if isinstance(tensor, getattr(sys.modules.get(module), name, ())):
            return library
    return None


def in_namespace_of(x: Any, result: object) -> object:
    """For any other library: its own kind of array if it follows the array API, as JAX does."""
    if not hasattr(x, "__array_namespace__"):
        return result
    return x.__array_namespace__().from_dlpack(result)
