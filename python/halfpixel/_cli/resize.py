"""halfpixel resize"""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

import halfpixel as hp
from halfpixel import _files as files
from halfpixel._cli.options import Threads, examples, number_list, parse_numbers
from halfpixel._cli.pictures import resize_picture
from halfpixel._files.picture import notes

EXAMPLES = examples(
    "resize photo.jpg small.png --sizes 224 224 --mode linear --antialias",
    "resize icon.png large.png --scales 4 4 --mode cubic",
    "resize x.npy y.npy --scales 2 2 --axes -2 -1 --dtype float32",
)


def _element_type(name: str | None) -> np.dtype[Any] | None:
    if name is None:
        return None
    import ml_dtypes  # noqa: F401 - It gives NumPy the name bfloat16, and is slow to import.

    try:
        return np.dtype(name)
    except (TypeError, SyntaxError):
        raise ValueError(f"--dtype is {name!r}; name a type such as uint8 or float32") from None


def _name(description: str, *flags: str) -> Any:
    return typer.Option(*flags, metavar="NAME", help=description)


def resize(
    source: Annotated[Path, typer.Argument(metavar="IN", help="PNG, JPEG, TIFF, .npy or .pb.")],
    destination: Annotated[
        Path, typer.Argument(metavar="OUT", help="Its extension chooses the format.")
    ],
    sizes: Annotated[
        str | None, number_list("Output lengths; for a picture, height then width.")
    ] = None,
    scales: Annotated[str | None, number_list("Scale factors, in place of --sizes.")] = None,
    axes: Annotated[
        str | None, number_list("The axes to resize; negative ones count from the end.")
    ] = None,
    roi: Annotated[
        str | None, number_list("For tf_crop_and_resize: the starts, then the ends, from 0 to 1.")
    ] = None,
    mode: Annotated[str, _name("nearest, linear or cubic.", "--mode")] = "nearest",
    antialias: Annotated[
        bool, typer.Option("--antialias", help="Widen the filter when shrinking.")
    ] = False,
    coordinate_transformation_mode: Annotated[
        str,
        _name(
            "half_pixel, half_pixel_symmetric, pytorch_half_pixel, asymmetric, "
            "tf_half_pixel_for_nn, align_corners or tf_crop_and_resize."
        ),
    ] = "half_pixel",
    nearest_mode: Annotated[
        str, _name("round_prefer_floor, round_prefer_ceil, floor or ceil.")
    ] = "round_prefer_floor",
    cubic_coeff_a: Annotated[
        float, typer.Option(metavar="A", help="The cubic's coefficient.")
    ] = -0.75,
    exclude_outside: Annotated[
        bool, typer.Option("--exclude-outside", help="Drop samples beyond the edge.")
    ] = False,
    extrapolation_value: Annotated[
        float, typer.Option(metavar="X", help="The value outside a crop.")
    ] = 0.0,
    keep_aspect_ratio_policy: Annotated[
        str, _name("stretch, not_larger or not_smaller.")
    ] = "stretch",
    dtype: Annotated[str | None, _name("The output's type; values are not rescaled.")] = None,
    threads: Threads = None,
) -> None:
    """Resize a picture or a tensor. The options are ONNX's, with its defaults."""
    if (sizes is None) == (scales is None):
        raise ValueError("give exactly one of --sizes and --scales")
    given = {
        "sizes": parse_numbers("--sizes", sizes, int),
        "scales": parse_numbers("--scales", scales, float),
        "axes": parse_numbers("--axes", axes, int),
        "roi": parse_numbers("--roi", roi, float),
        "mode": mode,
        "antialias": antialias,
        "coordinate_transformation_mode": coordinate_transformation_mode,
        "nearest_mode": nearest_mode,
        "cubic_coeff_a": cubic_coeff_a,
        "exclude_outside": exclude_outside,
        "extrapolation_value": extrapolation_value,
        "keep_aspect_ratio_policy": keep_aspect_ratio_policy,
        "dtype": _element_type(dtype),
        "threads": threads,
    }
    options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    if antialias and mode == "nearest":
        notes.warning("--antialias has no effect without --mode linear or cubic")
    if roi is not None and coordinate_transformation_mode != "tf_crop_and_resize":
        notes.warning(
            "--roi has no effect without --coordinate-transformation-mode tf_crop_and_resize"
        )
    files.check_destinations([destination], [source])
    content = files.read(source)
    if files.is_picture(source) or files.is_picture(destination):
        files.write({destination: resize_picture(files.as_picture(content), options)})
    else:
        files.write({destination: hp.resize(files.as_array(content), **options)})
