"""Resizes a picture as a picture: along height and width, with colours weighted by alpha."""

from dataclasses import replace
from typing import Any

import numpy as np

import halfpixel as hp
from halfpixel._files.picture import COLOUR_CHANNELS, Array, Picture, notes, to_full_range
from halfpixel._native import weight_by_alpha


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
    channel = COLOUR_CHANNELS[picture.colour]
    alpha = picture.pixels[..., channel]
    if alpha.min() != alpha.max():
        weight_by_alpha(result, channel, picture.pixels, **options)


def _for_picture(picture: Picture, options: dict[str, Any]) -> dict[str, Any]:
    """Pillow's own call resizes palettes and one-bit pictures by nearest."""
    options = height_and_width(picture, options)
    like = options["like"]
    is_pillow = like is not None and like.checked_against and like.name == "pillow"
    if is_pillow and (picture.indices is not None or picture.is_bilevel):
        return {"mode": "nearest", **options}
    return options


def _blends(picture: Picture, options: dict[str, Any]) -> bool:
    """A mode that is left out may be that of --like."""
    mode = hp.resize_choices(picture.pixels, **options).get("mode", options.get("mode"))
    return mode not in (None, "nearest")


def _check_channels(picture: Picture, pixels: Array) -> None:
    if pixels.shape[2:] != picture.pixels.shape[2:]:
        raise ValueError(
            f"that would turn {picture.channels} channels into {pixels.shape[2]}; "
            "a picture's height is axis 0 and its width is axis 1"
        )


def _resize_colours(picture: Picture, options: dict[str, Any]) -> Picture:
    choices = hp.resize_choices(picture.pixels, **options)
    is_weighted = "premultiplies_alpha" in choices
    if is_weighted and not picture.has_alpha:  # Its last channel is black ink, say.
        options = {**options, "like": choices | {"premultiplies_alpha": False}}
    pixels = hp.resize(picture.pixels, **options)
    _check_channels(picture, pixels)
    if pixels.dtype != picture.pixels.dtype and pixels.dtype.kind in "iu":
        notes.warning("values were not rescaled from %s to %s", picture.pixels.dtype, pixels.dtype)
    blends = _blends(picture, options)
    if blends and picture.has_alpha and pixels.size and not np.iscomplexobj(pixels):
        if options["like"] is None:
            _weight_by_alpha(picture, pixels, options)
        elif not is_weighted:
            notes.warning("with --like, alpha is resized as any channel is, and weights no colour")
    return picture.with_pixels(pixels)


def _resize_indices(picture: Picture, options: dict[str, Any]) -> Array | None:
    """The indices of a label mask are its meaning. None if there are none, or they would blend."""
    if picture.indices is None or _blends(picture, options):
        return None
    # The options may describe the axis of the colours too.
    indices: Array = hp.resize(
        np.broadcast_to(picture.indices[..., None], picture.pixels.shape), **options
    )
    _check_channels(picture, indices)
    return indices[..., 0]


def resize_to_tensor(picture: Picture, options: dict[str, Any]) -> Array:
    options = _for_picture(picture, options)
    indices = _resize_indices(picture, options)
    return _resize_colours(picture, options).pixels if indices is None else indices


def resize_to_picture(picture: Picture, options: dict[str, Any]) -> Picture:
    options = _for_picture(picture, options)
    if picture.white is not None and "dtype" not in options:
        notes.warning(
            "samples of 0 to %d were scaled to all of %s; --dtype keeps their values",
            picture.white,
            picture.pixels.dtype,
        )
        picture = to_full_range(picture)
    result = _resize_colours(picture, options)
    if picture.palette is not None and result.pixels.dtype == picture.palette.dtype:
        indices = _resize_indices(picture, {**options, "dtype": None})
        # What a crop gives outside the picture may be no colour of the palette.
        if indices is not None and np.array_equal(
            picture.palette.take(indices, axis=0, mode="clip"), result.pixels
        ):
            return replace(result, palette=picture.palette, indices=indices)
    return result
