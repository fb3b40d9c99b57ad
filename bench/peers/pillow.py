"""Pillow, which has one thread and always antialiases."""

from functools import partial

from PIL import Image

from bench.peers import Offers
from bench.peers.pictures import picture_form, takes
from bench.rows import Array, ResizeRow
from bench.timing import Call

_FILTERS = {"nearest": "NEAREST", "linear": "BILINEAR", "cubic": "BICUBIC"}


def forms(row: ResizeRow, threads: int) -> Offers:
    def load(x: Array) -> Call:
        resample = Image.Resampling[_FILTERS[row.mode]]
        return partial(Image.fromarray(x).resize, (row.target[1], row.target[0]), resample)

    return {"resize": partial(picture_form, row, load)} if takes(row) else {}
