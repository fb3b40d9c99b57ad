"""OpenCV: resize() into dst, on the whole image or plane by plane."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import cv2

from bench.peers import Offers
from bench.rows import Array, ResizeRow
from bench.timing import Call, Form

_FLAGS = {
    "nearest": ("INTER_NEAREST", "INTER_NEAREST_EXACT"),
    "linear": ("INTER_LINEAR", "INTER_LINEAR_EXACT"),
    "cubic": ("INTER_CUBIC",),
}
_pool = ThreadPoolExecutor()


def _form(row: ResizeRow, threads: int, flag: int, parts: int) -> Form:
    y, size = row.new_output(), row.target[::-1]

    def each(pairs: list[tuple[Array, Array]]) -> None:
        for source, target in pairs:
            cv2.resize(source, size, target, 0, 0, flag)

    def shared(pairs: list[tuple[Array, Array]]) -> None:
        others = [_pool.submit(each, pairs[i::parts]) for i in range(1, parts)]
        each(pairs[::parts])
        for other in others:
            other.result()

    def load(x: Array) -> Call:
        cv2.setNumThreads(threads // parts)
        pairs = [(x, y)] if row.channels_last else list(zip(x, y, strict=True))
        if len(pairs) == 1:
            return partial(cv2.resize, pairs[0][0], size, pairs[0][1], 0, 0, flag)
        if parts == 1:
            return partial(each, pairs)
        return partial(shared, pairs)

    return Form(load, lambda _: y)


def forms(row: ResizeRow, threads: int) -> Offers:
    if len(row.target) != 2:
        return {}
    return {
        flag + ", planes shared among threads" * (parts > 1): partial(
            _form, row, threads, getattr(cv2, flag), parts
        )
        for flag in (("INTER_AREA",) if row.antialias else _FLAGS[row.mode])
        for parts in ({1} if row.channels_last else {1, threads})
    }
