"""The input of a command that studies a Resize: a file, or a shape."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from halfpixel import _files as files
from halfpixel._cli.options import element_type, name_option, number_list, parse_shape
from halfpixel._cli.pictures import height_and_width
from halfpixel._files.picture import Array, Picture
from halfpixel._limits import check_claimed_shape

Source = Annotated[Path | None, typer.Argument(metavar="IN", help="A picture, .npy, .npz or .pb.")]
Shape = Annotated[str | None, number_list("The input's shape, in place of IN.")]
InputType = Annotated[str | None, name_option("The input's type with --shape.  [default: uint8]")]


def _noise(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    """Uniform over an integer type's range, or from 0 to 1."""
    generator = np.random.default_rng(0)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        return generator.integers(limits.min, limits.max, shape, dtype, endpoint=True)
    return generator.random(shape, np.float32).astype(dtype)


def read_sample(
    source: Path | None, shape: str | None, type_name: str | None, options: dict[str, Any]
) -> tuple[Array, dict[str, Any]]:
    """The input and the options, where two sizes mean a picture's height and width."""
    lengths = parse_shape("--shape", shape)
    if source is not None and lengths is None:
        if type_name is not None:
            raise ValueError("--input-dtype goes with --shape; a file has its own type")
        content = files.read(source)
        if isinstance(content, Picture):
            return content.pixels, height_and_width(content, options)
        return content, options
    if source is not None or lengths is None:
        raise ValueError("give exactly one of an input file and --shape")
    dtype = np.dtype(element_type("--input-dtype", type_name or "uint8"))
    check_claimed_shape(lengths, dtype.itemsize)
    return _noise(lengths, dtype), options
