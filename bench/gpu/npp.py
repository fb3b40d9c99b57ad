"""NPP's resizes, through ctypes. It takes planes, or pixels of three or four channels."""

import ctypes
import functools
from collections.abc import Callable
from ctypes import c_double, c_int, c_size_t, c_uint, c_void_p
from functools import partial
from typing import Any

import numpy as np
import torch
from cuda.pathfinder import load_nvidia_dynamic_lib

from bench.gpu import device
from bench.peers import Offers
from bench.rows import Array, ResizeRow
from bench.timing import Call

_TYPES = {"uint8": "8u", "float16": "16f", "float32": "32f"}
_MODES = {"nearest": 1, "linear": 2, "cubic": 4}
_MOST_IN_BATCH = 65535  # CUDA's limit on a grid's depth.
_MOST_CALLS = 2000  # Their launches alone take several milliseconds.


def _structure(*kinds: Any) -> Any:
    fields = [(f"field{index}", kind) for index, kind in enumerate(kinds)]
    return type("Structure", (ctypes.Structure,), {"_fields_": fields})


_Size = _structure(c_int, c_int)
_Rect = _structure(c_int, c_int, c_int, c_int)
_Context = _structure(c_void_p, c_int, c_int, c_int, c_int, c_size_t, c_int, c_int, c_uint, c_uint)


@functools.cache
def _library(name: str = "nppig") -> ctypes.CDLL:
    return ctypes.CDLL(load_nvidia_dynamic_lib(name).abs_path)


def version() -> str:
    function = _library("nppc").nppGetLibVersion
    function.restype = ctypes.POINTER(c_int)
    return ".".join(map(str, function()[:3]))


def _context() -> Any:
    """An NppStreamContext for the default stream."""
    index = torch.cuda.current_device()
    gpu = torch.cuda.get_device_properties(index)
    limits = gpu.max_threads_per_multi_processor, 1024, gpu.shared_memory_per_block
    return _Context(None, index, gpu.multi_processor_count, *limits, gpu.major, gpu.minor)


class _Images:
    """A tensor, as the images that NPP sees."""

    def __init__(self, row: ResizeRow, tensor: Any) -> None:
        self.tensor = tensor
        images = tensor if row.channels_last else tensor.flatten(0, 1)[..., None]
        count, height, width, self.channels = images.shape
        self.size, self.area = _Size(width, height), _Rect(0, 0, width, height)
        self.lengths, self.step = (width, height), images[0, 0].nbytes
        self.addresses = tensor.data_ptr() + np.arange(count) * (height * self.step)


# Each route gives the arguments of its calls, but for the last.
_Calls = list[tuple[Any, ...]]


def _one_by_one(x: _Images, y: _Images) -> list[tuple[int, int]]:
    if len(x.addresses) > _MOST_CALLS:
        raise ValueError(f"{len(x.addresses)} calls take longer than a batch")
    return list(zip(x.addresses.tolist(), y.addresses.tolist(), strict=True))


def _resize(x: _Images, y: _Images, mode: int) -> _Calls:
    return [
        (c_void_p(source), x.step, x.size, x.area, c_void_p(target), y.step, y.size, y.area, mode)
        for source, target in _one_by_one(x, y)
    ]


def _square_pixels(x: _Images, y: _Images, mode: int) -> _Calls:
    factors = (m / n for m, n in zip(y.lengths, x.lengths, strict=True))
    rest = y.step, y.area, *map(c_double, (*factors, 0, 0)), mode
    return [
        (c_void_p(source), x.size, x.step, x.area, c_void_p(target), *rest)
        for source, target in _one_by_one(x, y)
    ]


class _OnGpu:
    """A pointer argument that keeps its memory alive."""

    def __init__(self, entries: Array) -> None:
        self._tensor = device.upload(entries)
        self._as_parameter_ = c_void_p(self._tensor.data_ptr())


def _batch(x: _Images, y: _Images, mode: int) -> _Calls:
    # NppiResizeBatchCXR. The padding after each int makes it an int64.
    entries = np.stack(np.broadcast_arrays(x.addresses, x.step, y.addresses, y.step), axis=1)
    parts = (entries[i : i + _MOST_IN_BATCH] for i in range(0, len(entries), _MOST_IN_BATCH))
    return [(x.size, x.area, y.size, y.area, mode, _OnGpu(part), len(part)) for part in parts]


_ROUTES: dict[str, Callable[[_Images, _Images, int], _Calls]] = {
    "nppiResizeBatch": _batch,
    "nppiResize": _resize,
    "nppiResizeSqrPixel": _square_pixels,
}


def _prepare(row: ResizeRow, route: str, x: Any) -> Call:
    source, target = _Images(row, x), _Images(row, x.new_zeros(len(x), *row.shape(row.target)))
    function = getattr(_library(), f"{route}_{_TYPES[row.type_name]}_C{source.channels}R_Ctx")
    calls, context = _ROUTES[route](source, target, _MODES[row.mode]), _context()

    def call(images: tuple[_Images, _Images]) -> Any:
        for arguments in calls:
            if (status := function(*arguments, context)) < 0:
                raise RuntimeError(f"{route} gave status {status}")
        return images[1].tensor

    return partial(call, (source, target))  # The calls hold addresses alone.


def resizes(row: ResizeRow) -> Offers:
    _library()  # Its absence is an error, and no refusal.
    if row.antialias or len(row.target) != 2 or (row.channels_last and row.channels > 4):
        return {}
    return {name: partial(device.form, partial(_prepare, row, name)) for name in _ROUTES}
