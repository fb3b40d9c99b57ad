"""ONNX's inputs and attributes of Resize, as the options of any command."""

from collections.abc import Callable
from functools import wraps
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
from halfpixel._native import profiles

_ANTIALIAS_UNUSED = "--antialias has no effect without --mode linear or cubic"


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
    mode: Annotated[
        str | None,
        name_option(
            "nearest, linear, cubic, area or lanczos; by default nearest, or that of --like.",
            "--mode",
        ),
    ] = None,
    antialias: Annotated[
        bool | None,
        typer.Option("--antialias/--no-antialias", help="Widen the filter when shrinking."),
    ] = None,
    coordinate_transformation_mode: Annotated[
        str | None,
        name_option(
            "half_pixel (ONNX's default), half_pixel_symmetric, pytorch_half_pixel, asymmetric, "
            "tf_half_pixel_for_nn, align_corners or tf_crop_and_resize."
        ),
    ] = None,
    nearest_mode: Annotated[
        str | None,
        name_option("round_prefer_floor (ONNX's default), round_prefer_ceil, floor or ceil."),
    ] = None,
    cubic_coeff_a: Annotated[
        float | None,
        typer.Option(metavar="A", help="The cubic's coefficient; ONNX's default is -0.75."),
    ] = None,
    exclude_outside: Annotated[
        bool | None,
        typer.Option(
            "--exclude-outside/--no-exclude-outside", help="Drop samples beyond the edge."
        ),
    ] = None,
    extrapolation_value: Annotated[
        float, typer.Option(metavar="X", help="The value outside a crop.")
    ] = 0.0,
    keep_aspect_ratio_policy: Annotated[
        str, name_option("stretch, not_larger or not_smaller.")
    ] = "stretch",
    dtype: Annotated[str | None, name_option("The output's type; values are not rescaled.")] = None,
) -> dict[str, Any]:
    """What is left out is absent, so that it can take the default of the package of --like."""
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
        notes.warning(_ANTIALIAS_UNUSED)
    if roi is not None and coordinate_transformation_mode != "tf_crop_and_resize":
        notes.warning(
            "--roi has no effect without --coordinate-transformation-mode tf_crop_and_resize"
        )
    return {name: value for name, value in given.items() if value is not None}


def takes_resize_options(command: Callable[..., None]) -> Callable[..., None]:
    """For a command with the parameters `options` and `like`."""

    @wraps(command)
    def with_warning(options: dict[str, Any], like: str | None, **others: Any) -> None:
        has_mode = "mode" in options or like in {profile.name for profile in profiles()}
        if options.get("antialias") and not has_mode:
            notes.warning(_ANTIALIAS_UNUSED)
        command(options=options, like=like, **others)

    return takes_options("options", read_resize_options)(with_warning)
