"""The floor: reading the needed input and writing the output once, with no arithmetic."""

import ctypes
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from bench.exact import taps
from bench.rows import Array, ResizeRow, aligned_empty
from bench.timing import Call, Form

_libc = ctypes.CDLL(None)  # Its calls release the GIL.
_libc.memchr.argtypes = (ctypes.c_void_p, ctypes.c_int, ctypes.c_size_t)
_pool = ThreadPoolExecutor()


def _scan_then_fill(source: int, read: int, target: int, written: int) -> None:
    _libc.memchr(source, 0, read)  # The source has no zero, so all of it is read.
    ctypes.memset(target, 1, written)


def _copy_then_finish(source: int, read: int, target: int, written: int) -> None:
    both = min(read, written)
    ctypes.memmove(target, source, both)
    _scan_then_fill(source + both, read - both, target + both, written - both)


def _together(calls: list[Call]) -> None:
    others = [_pool.submit(call) for call in calls[1:]]
    calls[0]()
    for other in others:
        other.result()


def _needed_share(row: ResizeRow) -> float:
    """The share of the input's rows that have a non-zero weight."""
    if row.antialias:
        return 1
    return math.prod(
        len({k for j in range(m) for k in taps(row, n, m, j)[0]}) / n
        for n, m in zip(row.source[:-1], row.target[:-1], strict=True)
    )


def forms(row: ResizeRow, threads: int) -> dict[str, Form]:
    source = aligned_empty(row.shape(row.source), row.dtype)
    source.view(np.uint8).fill(1)
    target, share = row.new_output(), _needed_share(row)

    def load(move: Callable[[int, int, int, int], None], parts: int, x: Array) -> Call:
        read, written = int(x.nbytes * share) // parts, target.nbytes // parts
        start, end = source.ctypes.data, target.ctypes.data
        calls: list[Call] = [
            partial(move, start + i * read, read, end + i * written, written) for i in range(parts)
        ]
        return calls[0] if parts == 1 else partial(_together, calls)

    return {
        f"{move.__name__} on {parts}": Form(partial(load, move, parts))
        for move in (_scan_then_fill, _copy_then_finish)
        for parts in {1, threads}
    }
