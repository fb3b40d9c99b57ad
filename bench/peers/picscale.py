"""pic-scale, on Pillow images: a prepared plan, unless every image has its own size."""

from functools import partial

import pic_scale
from PIL import Image

from bench.peers import Offers
from bench.peers.pictures import picture_form, takes
from bench.rows import Array, ResizeRow
from bench.timing import Call, Form

_FILTERS = {"nearest": ["NEAREST"], "linear": ["BILINEAR"], "cubic": ["BICUBIC", "CATMULL_ROM"]}


def _form(row: ResizeRow, name: str, workers: int) -> Form:
    size, resampling = row.target[::-1], getattr(pic_scale.Resampling, name)
    mode = "RGB" if row.channels_last else {"uint8": "L", "float32": "F"}[row.type_name]
    plan = pic_scale.Plan(row.source[::-1], size, resampling, mode, False, workers)

    def load(x: Array) -> Call:
        if row.images > 1:
            return partial(pic_scale.resize, Image.fromarray(x), size, resampling, False, workers)
        return partial(plan.resize, Image.fromarray(x))

    return picture_form(row, load)


def forms(row: ResizeRow, threads: int) -> Offers:
    return {
        f"{name}, workers={workers}": partial(_form, row, name, workers)
        for name in _FILTERS[row.mode]
        for workers in {1, threads}
        if takes(row)
    }
