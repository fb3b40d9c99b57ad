"""OpenCV's resize(), on arrays of height, width and channels."""

import cv2
import numpy as np

from halfpixel.runtimes import Unsupported
from peers.calls import Call, Outputs

_FLAGS = {
    ("nearest", "asymmetric", "floor"): cv2.INTER_NEAREST,
    ("nearest", "half_pixel", "round_prefer_ceil"): cv2.INTER_NEAREST_EXACT,
    ("linear", "half_pixel"): cv2.INTER_LINEAR,
    ("cubic", "half_pixel"): cv2.INTER_CUBIC,
}


def run(call: Call) -> Outputs:
    size = call.along("sizes", [1, 0]) if "sizes" in call.options else None
    factors = call.along("scales", [1, 0]) if "scales" in call.options else [0, 0]
    try:
        y = cv2.resize(np.ascontiguousarray(call.x), size, None, *factors, call.choose(_FLAGS))
    except cv2.error as error:
        raise Unsupported(str(error)) from error
    return (y.reshape(y.shape[:2] + call.x.shape[2:]),)
