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

_Move = Callable[[int, int, int, int], None]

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


def _scan_first(move: _Move, source: int, read: int, target: int, written: int) -> None:
    _libc.memchr(source, 0, read)
    move(source, read, target, written)


def _together(calls: list[Call]) -> None:
    others = [_pool.submit(call) for call in calls[1:]]
    calls[0]()
    for other in others:
        other.result()


def needed_share(row: ResizeRow) -> float:
    """The share of the input's rows that have a non-zero weight."""
    if row.antialias:
        return 1
    return math.prod(
        len({k for j in range(m) for k in taps(row, n, m, j)[0]}) / n
        for n, m in zip(row.source[:-1], row.target[:-1], strict=True)
    )


def moves(
    most_read: int,
    bytes_read: Callable[[Array], int],
    bytes_written: int,
    threads: int,
    reads_twice: bool = False,
) -> dict[str, Form]:
    """Ways to move as many bytes as an input needs, between buffers of their own."""
    source, target = (
        aligned_empty((size,), np.dtype(np.uint8)) for size in (most_read, bytes_written)
    )
    source.fill(1)

    def load(move: _Move, parts: int, x: Array) -> Call:
        read, written = bytes_read(x) // parts, bytes_written // parts
        start, end = source.ctypes.data, target.ctypes.data
        each = partial(_scan_first, move) if reads_twice else move
        calls: list[Call] = [
            partial(each, start + i * read, read, end + i * written, written) for i in range(parts)
        ]
        return calls[0] if parts == 1 else partial(_together, calls)

    return {
        f"{move.__name__} on {parts}": Form(partial(load, move, parts))
        for move in (_scan_then_fill, _copy_then_finish)
        for parts in {1, threads}
    }


def forms(row: ResizeRow, threads: int) -> dict[str, Form]:
    most_read, share = math.prod(row.shape(row.source)) * row.dtype.itemsize, needed_share(row)
    return moves(most_read, lambda x: int(x.nbytes * share), row.new_output().nbytes, threads)
