"""Resizes a picture as a picture: along height and width, with colours weighted by alpha."""

from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

import halfpixel as hp
from halfpixel._files.picture import COLOUR_CHANNELS, Array, Picture, notes, rounded


def height_and_width(picture: Picture, options: dict[str, Any]) -> dict[str, Any]:
    """Two sizes or scales mean height and width, unless axes are named."""
    if "axes" in options:
        return options
    for name in ("sizes", "scales"):
        if name in options and len(options[name]) == 2:
            return {**options, "axes": [0, 1]}
        if name in options and len(options[name]) != picture.pixels.ndim:
            raise ValueError(
                f"--{name} takes two values for a picture, height then width, "
                f"not {len(options[name])}"
            )
    return options


def _weight_by_alpha(picture: Picture, result: Array, options: dict[str, Any]) -> None:
    """Replaces the result's colours by resize(colour * alpha) / resize(alpha).

    Where no visible pixel contributes, and outside a crop, the plain result stays.
    """
    count = COLOUR_CHANNELS[picture.colour]
    pixels = picture.pixels
    alpha = pixels[..., count]
    if alpha.min() == alpha.max():
        return
    # Products of samples of up to 16 bits, or of float32, are exact in these types.
    wider = {"uint8": np.uint16, "uint16": np.uint32}.get(pixels.dtype.name, np.float64)
    premultiplied = pixels.astype(wider)
    premultiplied[..., :count] *= alpha[..., None]
    sums = hp.resize(premultiplied, **{**options, "dtype": np.float64, "extrapolation_value": 0.0})
    for row, row_sums in zip(result, sums, strict=True):  # A row at a time, to spare memory.
        visible = row_sums[:, count, None] > 0
        colours = row_sums[:, :count] / np.where(visible, row_sums[:, count, None], 1)
        np.copyto(row[:, :count], rounded(colours, result.dtype), where=visible)


def _as_pillow_weights(picture: Picture, options: dict[str, Any]) -> Array:
    """Pillow multiplies colours by alpha in 8 bits, resizes, and divides again."""
    plain, weighted = ("LA", "La") if picture.channels == 2 else ("RGBA", "RGBa")

    def convert(pixels: Array, source: str, target: str) -> Array:
        image = Image.frombytes(source, (pixels.shape[1], pixels.shape[0]), pixels.tobytes())
        return np.frombuffer(image.convert(target).tobytes(), np.uint8).reshape(pixels.shape)

    return convert(hp.resize(convert(picture.pixels, plain, weighted), **options), weighted, plain)


def _with_alpha(picture: Picture, result: Array, options: dict[str, Any]) -> None:
    like, pixels = options["like"], picture.pixels
    if like is None:
        _weight_by_alpha(picture, result, options)
    elif (
        like.checked_against
        and like.name == "pillow"
        and result.dtype == pixels.dtype == np.uint8
        and picture.channels in (2, 4)
    ):
        if result.shape != pixels.shape:  # Else Pillow copies.
            result[...] = _as_pillow_weights(picture, options)
    else:
        notes.warning("with --like, alpha is resized as any channel is, and weights no colour")


def resize_picture(picture: Picture, options: dict[str, Any]) -> Picture:
    options = height_and_width(picture, options)
    pixels = hp.resize(picture.pixels, **options)
    if pixels.shape[2:] != picture.pixels.shape[2:]:
        raise ValueError(
            f"that would turn {picture.channels} channels into {pixels.shape[2]}; "
            "a picture's height is axis 0 and its width is axis 1"
        )
    if pixels.dtype != picture.pixels.dtype and pixels.dtype.kind in "iu":
        notes.warning("values were not rescaled from %s to %s", picture.pixels.dtype, pixels.dtype)
    result = picture.with_pixels(pixels)
    if options["mode"] != "nearest":
        if picture.has_alpha and pixels.size and not np.iscomplexobj(pixels):
            _with_alpha(picture, pixels, options)
    elif picture.palette is not None and picture.indices is not None:
        # The indices of a label mask are its meaning, so keep them where they give these pixels.
        indices = hp.resize(picture.indices[..., None], **{**options, "dtype": np.uint8})[..., 0]
        colours = picture.palette.take(indices, axis=0, mode="clip")
        if pixels.dtype == np.uint8 and np.array_equal(colours, pixels):
            return replace(result, palette=picture.palette, indices=indices)
    return result
