"""PBM, PGM and PPM. Pillow rescales samples and cuts 16-bit colour, so it reads only the header."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import PpmImagePlugin

from halfpixel._files.picture import Array, Picture, check_enough_data, full_scale
from halfpixel._limits import check_claimed_shape

_COMMENT = re.compile(rb"#[^\r\n]*")


def _samples(body: bytes, is_text: bool, shape: tuple[int, ...], white: int) -> Array:
    stored = np.dtype(">u2" if white > 255 else "u1")
    needed = check_claimed_shape(shape, stored.itemsize)
    count = needed // stored.itemsize
    samples: Array
    if is_text:
        samples = np.array(_COMMENT.sub(b" ", body).split(), np.int64)
        if samples.size != count:
            raise ValueError(
                f"it is truncated or damaged: it has {samples.size} of {count} samples"
            )
    else:
        check_enough_data(shape, needed, len(body))
        if body[needed:].lstrip().startswith(b"P"):
            raise ValueError("it holds several pictures; give one")
        samples = np.frombuffer(body, stored, count)
    if samples.min() < 0 or samples.max() > white:
        raise ValueError(f"it is damaged: it has samples outside 0 to {white}")
    return samples.astype(stored.newbyteorder("=")).reshape(shape)


def read(path: Path) -> Picture:
    data = path.read_bytes()
    with PpmImagePlugin.PpmImageFile(path) as image:
        shape = (image.height, image.width, len(image.getbands()))
        if image.mode == "1":
            check_enough_data(shape, check_claimed_shape(shape, 1) // 8, len(data))
            return Picture(np.asarray(image.convert("L")), "grey", is_bilevel=True)
        start = image.tile[0].offset
    white = int(_COMMENT.sub(b" ", data[:start]).split()[-1])
    samples = _samples(data[start:], data.startswith((b"P2", b"P3")), shape, white)
    picture = Picture.from_array(samples)
    return picture if white == full_scale(samples.dtype) else replace(picture, white=white)
