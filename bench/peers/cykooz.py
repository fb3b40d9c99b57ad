"""cykooz.resizer, on its own image buffers."""

from functools import partial
from typing import Any

import cykooz_resizer as cykooz
import numpy as np
from PIL import Image

from bench.peers import Offers
from bench.peers.pictures import picture_form, takes
from bench.rows import Array, ResizeRow
from bench.timing import Call, Form


def _options(row: ResizeRow, workers: int) -> Any:
    algorithm = cykooz.ResizeAlg.nearest()
    if row.mode != "nearest":
        kind = cykooz.FilterType["bilinear" if row.mode == "linear" else "catmull_rom"]
        algorithm = cykooz.ResizeAlg.convolution(kind)
        if not row.antialias:  # The library has this algorithm, but no constructor for it.
            algorithm._algorithm = cykooz.Algorithm.interpolation
    pool = cykooz.ResizerThreadPool(workers)
    return cykooz.ResizeOptions(algorithm, use_alpha=False, thread_pool=pool)


def _form(row: ResizeRow, workers: int, padded: bool) -> Form:
    """Padded pixels have a fourth byte, as Pillow holds them."""
    resizer, options = cykooz.Resizer(), _options(row, workers)
    name = {"uint8": "U8", "float32": "F32"}[row.type_name]
    pixel = cykooz.PixelType[name + f"x{row.channels + padded}" * row.channels_last]

    def load(x: Array) -> Call:
        data = Image.fromarray(x).tobytes("raw", "RGBX") if padded else x.tobytes()
        source = cykooz.ImageData(x.shape[1], x.shape[0], pixel, data)
        target = cykooz.ImageData(row.target[1], row.target[0], pixel)

        def call() -> Any:
            resizer.resize(source, target, options)
            return target

        return call

    def unpack(target: Any) -> Array:
        pixels = np.frombuffer(target.get_buffer(), row.dtype).reshape(*row.target, -1)
        return pixels[..., : row.channels]

    return picture_form(row, load, unpack)


def forms(row: ResizeRow, threads: int) -> Offers:
    return {
        f"{'padded' if padded else 'packed'}, workers={workers}": partial(
            _form, row, workers, padded
        )
        for padded in {False, row.channels_last}
        for workers in {1, threads}
        if takes(row)
    }
