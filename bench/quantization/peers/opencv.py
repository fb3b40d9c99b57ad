"""OpenCV: a multiply-add into another type, which rounds and saturates. Per tensor only.

Its Python API has no convertTo, and addWeighted is the one call that does the same.
"""

from functools import partial

import cv2
import numpy as np

from bench.peers import Offers
from bench.quantization.rows import QuantizeRow
from bench.rows import Array
from bench.timing import Call, Form


def _form(row: QuantizeRow, threads: int) -> Form:
    y, scale, zero_point = row.new_output(), float(row.scale), float(row.zero_point)
    if row.operation == "quantize":
        factor, offset, depth = 1 / scale, zero_point, cv2.CV_8S
    else:
        factor, offset, depth = scale, -zero_point * scale, cv2.CV_32F

    def load(x: Array) -> Call:
        cv2.setNumThreads(threads)
        return partial(cv2.addWeighted, x, factor, x, 0, offset, y, depth)

    return Form(load, lambda _: y)


def forms(row: QuantizeRow, threads: int) -> Offers:
    applies = row.quantized == np.int8 and row.granularity == "tensor" and row.operation != "fake"
    return {"addWeighted": partial(_form, row, threads)} if applies else {}
