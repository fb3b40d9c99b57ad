"""A picture's samples, with what they mean, and the conversions that formats need."""

import io
import logging
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

Array = NDArray[Any]
Colour = Literal["grey", "rgb", "cmyk"]

COLOUR_CHANNELS: dict[Colour, int] = {"grey": 1, "rgb": 3, "cmyk": 4}

# Says what a conversion gave up.
notes = logging.getLogger("halfpixel")


@dataclass(frozen=True)
class Picture:
    pixels: Array  # Height, width and, if there are several, channels.
    colour: Colour
    has_alpha: bool = False  # The channel after the colours; never premultiplied.
    icc_profile: bytes | None = None
    png_colour_chunks: bytes = b""  # PNG's own ways to name a colour space, as they were stored.
    palette: Array | None = None  # If set, every pixel is one of these colours: palette[indices].
    indices: Array | None = None
    is_bilevel: bool = False  # It was stored with one bit to a pixel.
    white: int | None = None  # The brightest sample, where the type has room for more.
    is_negative: bool = False  # Larger samples are darker, and there is no white to turn them by.

    @staticmethod
    def from_array(array: Array) -> "Picture":
        if array.ndim == 2 or (array.ndim == 3 and array.shape[2] == 1):
            return Picture(array.reshape(array.shape[:2]), "grey")
        if array.ndim != 3 or array.shape[2] not in (2, 3, 4):
            raise ValueError(
                f"shape {list(array.shape)} is not a picture's: height, width and 1 to 4 channels"
            )
        return Picture(array, "grey" if array.shape[2] == 2 else "rgb", array.shape[2] != 3)

    @property
    def channels(self) -> int:
        return 1 if self.pixels.ndim == 2 else int(self.pixels.shape[2])

    def with_pixels(self, pixels: Array, **changes: Any) -> "Picture":
        if pixels.ndim == 3 and pixels.shape[2] == 1:
            pixels = pixels[..., 0]
        return replace(self, pixels=pixels, palette=None, indices=None, **changes)

    def upright(self, orientation: object) -> "Picture":
        """Applies an EXIF orientation, so that the result needs none."""

        def turned(array: Array) -> Array:
            if orientation in (2, 3, 7, 8):
                array = array[:, ::-1]
            if orientation in (3, 4, 6, 7):
                array = array[::-1]
            return array.swapaxes(0, 1) if orientation in (5, 6, 7, 8) else array

        indices = None if self.indices is None else turned(self.indices)
        return replace(self, pixels=turned(self.pixels), indices=indices)


def palette_of(image: Image.Image, has_alpha: bool) -> Array:
    """A row for each index."""
    image.apply_transparency()
    mode = "RGBA" if has_alpha else "RGB"
    return np.array(image.getpalette(mode), np.uint8).reshape(-1, len(mode))


def check_one_frame(image: Image.Image) -> None:
    if (frames := getattr(image, "n_frames", 1)) > 1:
        raise ValueError(f"it is an animation of {frames} frames; give one frame")


def exif_orientation(image: Image.Image) -> object:
    try:
        return image.getexif().get(ExifTags.Base.Orientation)
    except Exception:  # Pillow raises many types here, and the pixels are sound all the same.
        notes.warning("the EXIF data is damaged, so no rotation was applied")
        return None


def full_scale(dtype: np.dtype[Any]) -> int:
    return int(np.iinfo(dtype).max) if dtype.kind in "iu" else 1


def rounded(values: Array, dtype: np.dtype[Any]) -> Array:
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        # The largest 64-bit integers round up in float64, out of their own range.
        highest = np.nextafter(float(limits.max + 1), 0)
        values = np.clip(np.rint(values), limits.min, highest)
    return values.astype(dtype)


def to_full_range(picture: Picture) -> Picture:
    """The formats that are written have no depths between 8 and 16 bits, nor below."""
    if picture.white is None:
        return picture
    dtype = picture.pixels.dtype
    pixels = rounded(picture.pixels * (full_scale(dtype) / picture.white), dtype)
    return picture.with_pixels(pixels, white=None)


def plain_samples(picture: Picture, format_name: str) -> Picture:
    """As 8- or 16-bit colours and alpha, which is all that PNG and JPEG can start from."""
    if picture.channels != COLOUR_CHANNELS[picture.colour] + picture.has_alpha:
        raise ValueError(f"{format_name} cannot hold these {picture.channels} channels; write .tif")
    if picture.pixels.dtype not in (np.uint8, np.uint16):
        raise ValueError(
            f"{format_name} cannot hold {picture.pixels.dtype} samples; "
            "write .tif, .npy or .pb, or choose the type uint8"
        )
    return picture


def to_8_bits(picture: Picture) -> Picture:
    if picture.pixels.dtype == np.uint8:
        return picture
    notes.warning("16-bit samples were scaled to 8 bits")
    return picture.with_pixels(rounded(picture.pixels / 257, np.dtype(np.uint8)))


def without_alpha(picture: Picture) -> Picture:
    if not picture.has_alpha:
        return picture
    dtype = picture.pixels.dtype
    opacity = picture.pixels[..., -1:] / full_scale(dtype)
    if (opacity < 1).any():
        notes.warning("transparent pixels were laid over white")
    white = 0 if picture.colour == "cmyk" else full_scale(dtype)
    blend = picture.pixels[..., :-1] * opacity + white * (1 - opacity)
    return picture.with_pixels(rounded(blend, dtype), has_alpha=False)


def to_pillow(picture: Picture) -> Image.Image:
    """The picture has 8 bits and no alpha."""
    mode = {"grey": "L", "rgb": "RGB", "cmyk": "CMYK"}[picture.colour]
    height, width = picture.pixels.shape[:2]
    return Image.frombytes(mode, (width, height), picture.pixels.tobytes())


def without_cmyk(picture: Picture) -> Picture:
    if picture.colour != "cmyk":
        return picture
    from PIL import ImageCms

    notes.warning("CMYK was converted to RGB")
    image = to_pillow(to_8_bits(without_alpha(picture)))
    if picture.icc_profile:
        source, target = io.BytesIO(picture.icc_profile), ImageCms.createProfile("sRGB")
        return Picture(
            np.asarray(ImageCms.profileToProfile(image, source, target, outputMode="RGB")), "rgb"
        )
    return Picture(np.asarray(image.convert("RGB")), "rgb")


def check_enough_data(shape: tuple[int, ...], least_bytes: int, held_bytes: int) -> None:
    """Decoders allocate what a header claims, and some fill in whatever is missing."""
    if held_bytes < least_bytes:
        raise ValueError(f"it is truncated: {held_bytes} bytes cannot hold the shape {list(shape)}")
