"""Pillow's Image.resize(), on arrays of height, width and channels."""

import numpy as np
from PIL import Image

from halfpixel.runtimes import Unsupported
from peers.calls import Call, Outputs

_FILTERS = {
    ("nearest", "half_pixel", "round_prefer_ceil"): Image.Resampling.NEAREST,
    ("nearest", "half_pixel", "round_prefer_floor"): Image.Resampling.NEAREST,
    ("linear", "half_pixel"): Image.Resampling.BILINEAR,
    ("cubic", "half_pixel"): Image.Resampling.BICUBIC,
}


def run(call: Call) -> Outputs:
    width, height = call.along("sizes", [1, 0])
    try:
        picture = Image.fromarray(np.ascontiguousarray(call.x))
        return (np.asarray(picture.resize((width, height), call.choose(_FILTERS))),)
    except (TypeError, ValueError) as error:
        raise Unsupported(str(error)) from error
