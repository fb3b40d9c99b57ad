"""ONNX's inputs and attributes of Resize, as the options of any command."""

from typing import Annotated, Any

import typer

from halfpixel._cli.options import (
    element_type,
    name_option,
    number_list,
    parse_numbers,
    takes_options,
)
from halfpixel._files.picture import notes


def read_resize_options(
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
    mode: Annotated[str, name_option("nearest, linear or cubic.", "--mode")] = "nearest",
    antialias: Annotated[
        bool, typer.Option("--antialias", help="Widen the filter when shrinking.")
    ] = False,
    coordinate_transformation_mode: Annotated[
        str,
        name_option(
            "half_pixel, half_pixel_symmetric, pytorch_half_pixel, asymmetric, "
            "tf_half_pixel_for_nn, align_corners or tf_crop_and_resize."
        ),
    ] = "half_pixel",
    nearest_mode: Annotated[
        str, name_option("round_prefer_floor, round_prefer_ceil, floor or ceil.")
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
        str, name_option("stretch, not_larger or not_smaller.")
    ] = "stretch",
    dtype: Annotated[str | None, name_option("The output's type; values are not rescaled.")] = None,
) -> dict[str, Any]:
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
        "dtype": element_type("--dtype", dtype),
    }
    if antialias and mode == "nearest":
        notes.warning("--antialias has no effect without --mode linear or cubic")
    if roi is not None and coordinate_transformation_mode != "tf_crop_and_resize":
        notes.warning(
            "--roi has no effect without --coordinate-transformation-mode tf_crop_and_resize"
        )
    return {name: value for name, value in given.items() if value is not None}


takes_resize_options = takes_options("options", read_resize_options)
