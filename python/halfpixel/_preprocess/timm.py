"""The settings of timm's config.json: its transform for evaluation, on a Pillow image."""

import math
from collections.abc import Mapping
from typing import Any

from halfpixel._preprocess.fields import IMAGENET, Fields

_DEFAULTS = {
    "input_size": (3, 224, 224),
    "interpolation": "bicubic",
    "crop_pct": 0.875,
    "crop_mode": "center",
    "mean": IMAGENET[0],
    "std": IMAGENET[1],
}
_MODES = {
    "nearest": "nearest",
    "bilinear": "linear",
    "bicubic": "cubic",
    "box": "area",
    "lanczos": "lanczos",
}
_RULES = {"center": "cover", "squash": "fixed", "border": "inside"}


def is_config(given: Mapping[str, Any]) -> bool:
    return "pretrained_cfg" in given or "input_size" in given


def settings_of(given: Mapping[str, Any], like: str | None) -> dict[str, Any]:
    """timm's transform reads only the keys of _DEFAULTS, so no other changes the result."""
    if like not in (None, "pillow"):
        raise ValueError(f"like is {like!r}, but timm is modelled only on Pillow images")
    if not isinstance(own := given.get("pretrained_cfg", given), Mapping):
        raise ValueError("pretrained_cfg must be a JSON object")
    fields = Fields({key: value for key, value in own.items() if value is not None}, _DEFAULTS)
    shape = fields.lengths("input_size", fields.get("input_size"))
    if len(shape) != 3 or shape[0] != 3:
        fields.refuse("input_size", "but only 3 channels, a height and a width are modelled")
    size = [math.floor(side / fields.share("crop_pct")) for side in shape[1:]]
    rule, mean = fields.choice("crop_mode", _RULES), fields.get("mean")
    settings = {
        "like": "pillow",
        "mode": fields.choice("interpolation", _MODES),
        "resize": "shortest_edge" if rule == "cover" and size[0] == size[1] else rule,
        "size": size,
        "crop": shape[1:],
        "crop_rounding": "half_even",
        "rescale": "divide",
        "mean": mean,
        "std": fields.get("std"),
    }
    if settings["resize"] in ("cover", "inside"):
        settings["size_rounding"] = "quotient"
    if rule == "inside":
        if not isinstance(mean, list | tuple) or not all(
            isinstance(each, int | float) and 0 <= each <= 1 for each in mean
        ):
            fields.refuse("mean", "but the border's colour needs numbers from 0 to 1")
        settings["fill"] = [round(255 * each) for each in mean]
    return settings
