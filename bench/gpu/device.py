"""The GPU's memory and clock, through PyTorch."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch

from bench.rows import Array
from bench.timing import Call, Form

# Several times any GPU's cache, and long enough to hide the cost of a launch.
_TRAFFIC_BYTES = 256 << 20


def batch_size(traffic_of_each: float) -> int:
    return math.ceil(_TRAFFIC_BYTES / traffic_of_each)


def upload(array: Array) -> Any:
    """As bytes, since PyTorch takes none of ml_dtypes' arrays."""
    flat = torch.from_numpy(array.reshape(-1).view(np.uint8)).cuda()
    return flat.view(getattr(torch, array.dtype.name)).view(array.shape)


def download(dtype: np.dtype[Any], tensor: Any) -> Array:
    return np.asarray(tensor.contiguous().view(torch.uint8).cpu()).view(dtype)


def random_tensor(shape: tuple[int, ...], type_name: str) -> Any:
    """Floats from a normal distribution, and bytes from all their finite codes."""
    dtype = getattr(torch, type_name)
    if dtype.itemsize > 1:
        return torch.randn(shape, dtype=dtype, device="cuda")
    codes = torch.randint(256, shape, dtype=torch.uint8, device="cuda")
    if dtype.is_floating_point:
        codes.masked_fill_(codes.view(dtype).float().isnan(), 0)
    return codes.view(dtype)


def require_bits(row: object, ours: Any, answer: Array) -> None:
    if not torch.equal(ours.view(torch.uint8), upload(answer).view(torch.uint8)):
        raise AssertionError(f"{row}: the GPU's bits are not the CPU's")


def _seconds(call: Call, count: int) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    torch.cuda.synchronize()
    start.record()
    for _ in range(count):
        call()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / 1e3 / count


def form(prepare: Callable[[Any], Call]) -> Form:
    """`prepare` takes the input, and its call returns the result."""
    return Form(prepare, lambda y: y.int_repr() if y.is_quantized else y, _seconds)


def copy(traffic: Callable[[Any], float]) -> dict[str, Form]:
    """The floor: a copy within the GPU, whose reads and writes add up to an input's traffic."""

    def prepare(x: Any) -> Call:
        source = x.new_ones(int(traffic(x)) // 2, dtype=torch.uint8)
        return partial(torch.empty_like(source).copy_, source)

    return {"copy": form(prepare)}
