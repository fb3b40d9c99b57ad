"""The settings of a preprocessor_config.json, as transformers 5 reads it."""

import re
from collections.abc import Mapping
from typing import Any

from halfpixel._preprocess.fields import IMAGENET, Fields

_COMMON = {
    "do_resize": True,
    "do_rescale": True,
    "rescale_factor": 1 / 255,
    "do_normalize": True,
    "image_mean": 0.5,
    "image_std": 0.5,
    "resample": 3,
    "size": {"height": 224, "width": 224},
}
_CLIP = {
    "image_mean": (0.48145466, 0.4578275, 0.40821073),
    "image_std": (0.26862954, 0.26130258, 0.27577711),
    "size": {"shortest_edge": 224},
    "do_center_crop": True,
    "crop_size": 224,
    "do_convert_rgb": True,
}
# Each processor's defaults.
_PROCESSORS: dict[str, dict[str, Any]] = {
    "ViT": {"resample": 2, "default_to_square": True},
    "Bit": _CLIP,
    "CLIP": _CLIP,
    "Siglip": {"do_convert_rgb": True},
    "ConvNext": {"size": {"shortest_edge": 384}, "crop_pct": 224 / 256},
    "Detr": {
        "resample": 2,
        "image_mean": IMAGENET[0],
        "image_std": IMAGENET[1],
        "size": {"shortest_edge": 800, "longest_edge": 1333},
        "max_size": 1333,
        "do_pad": True,
    },
}
_OF_MODEL_TYPE = {name.lower(): name for name in _PROCESSORS} | {
    "dinov2": "Bit",
    "resnet": "ConvNext",
}
_TYPE_KEYS = ("image_processor_type", "feature_extractor_type")
# The oldest configs of ViT name no processor, and have only these.
_PLAIN_KEYS = {"do_normalize", "do_resize", "image_mean", "image_std", "resample", "size"}
_IDLE = (
    *_TYPE_KEYS,
    *("processor_class", "_processor_class", "_valid_processor_keys", "transformers_version"),
    *("device", "disable_grouping", "return_tensors", "image_seq_length"),
    *("format", "do_convert_annotations", "return_segmentation_masks"),
    # These are read only if their step is on.
    *("size", "max_size", "default_to_square", "resample", "crop_size", "rescale_factor"),
    *("image_mean", "image_std"),
)
_BACK_ENDS = {None: "pytorch", "pytorch": "pytorch", "torchvision": "pytorch", "pillow": "pillow"}
_MODES = {0: "nearest", 1: "lanczos", 2: "linear", 3: "cubic"}
_SMALLEST_SQUASHED = 384  # From this edge on, ConvNext's processor does not crop.


def is_config(given: Mapping[str, Any]) -> bool:
    return any(key in given for key in (*_TYPE_KEYS, "do_resize", "do_normalize", "image_mean"))


def _processor_of(given: Mapping[str, Any], model: Mapping[str, Any]) -> str:
    names = (each.get(key) for each in (given, model) for key in _TYPE_KEYS)
    if named := next(filter(None, names), None):
        name = re.sub("(ImageProcessor(Fast|Pil)?|FeatureExtractor)$", "", str(named))
    elif model_type := model.get("model_type"):
        named, name = f"of the model type {model_type}", _OF_MODEL_TYPE.get(str(model_type), "")
    elif given.keys() <= _PLAIN_KEYS:
        return "ViT"
    else:
        raise ValueError("it names no processor; add its image_processor_type")
    if name not in _PROCESSORS:
        raise ValueError(f"the processor {named} is not modelled; {', '.join(_PROCESSORS)} are")
    return name


def _size_of(fields: Fields, key: str, is_square: bool) -> dict[str, int]:
    size = fields.get(key)
    if isinstance(size, int) and not is_square:
        size = {"shortest_edge": size, "longest_edge": fields.get("max_size")}
    elif not isinstance(size, Mapping):
        sides = size if isinstance(size, list | tuple) and len(size) == 2 else (size, size)
        size = dict(zip(("height", "width"), sides, strict=True))
    size = {name: value for name, value in size.items() if value is not None}
    return dict(zip(size, fields.lengths(key, list(size.values())), strict=True))


def _size_rule(fields: Fields, processor: str) -> dict[str, Any]:
    size = _size_of(fields, "size", processor != "Detr" and fields.flag("default_to_square"))
    if processor == "ConvNext":
        if size.keys() != {"shortest_edge"}:
            fields.refuse("size")
        edge, share = size["shortest_edge"], fields.share("crop_pct")
        if edge >= _SMALLEST_SQUASHED:
            return {"resize": "fixed", "size": edge}
        return {"resize": "shortest_edge", "size": int(edge / share), "crop": edge}
    if size.keys() == {"height", "width"}:
        return {"resize": "fixed", "size": (size["height"], size["width"])}
    if size.keys() == {"max_height", "max_width"}:
        box = size["max_height"], size["max_width"]
        return {"resize": "inside", "size": box, "size_rounding": "floor"}
    if size.keys() - {"longest_edge"} != {"shortest_edge"}:
        fields.refuse("size")
    edges = {"size": size["shortest_edge"], "longest_edge": size.get("longest_edge")}
    return {"resize": "shortest_edge"} | edges


def _filter(fields: Fields, is_pillow: bool) -> dict[str, Any]:
    mode = fields.choice("resample", _MODES | {4: "area"} if is_pillow else _MODES)
    if is_pillow:
        return {"mode": mode}
    if mode == "nearest":
        return {"mode": mode, "coordinate_transformation_mode": "half_pixel"}
    return {"mode": mode, "antialias": True}


def _values(fields: Fields, is_pillow: bool) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    if normalises := fields.flag("do_normalize"):
        settings |= {"mean": fields.required("image_mean"), "std": fields.required("image_std")}
    if fields.flag("do_rescale"):
        formula = "multiply_float64" if is_pillow else "fused" if normalises else "multiply"
        if formula == "multiply" and isinstance(fields.get("rescale_factor"), int):
            fields.refuse("rescale_factor", "with which the library multiplies in 8 bits")
        settings |= {"rescale": formula, "factor": fields.share("rescale_factor")}
    return settings or {"dtype": "uint8"}


def settings_of(
    given: Mapping[str, Any], like: str | None, model: Mapping[str, Any]
) -> dict[str, Any]:
    """`model` is the model's own config, which may name the processor."""
    if like not in _BACK_ENDS:
        raise ValueError(
            f"like is {like!r}, but the back ends of transformers are pytorch and pillow"
        )
    is_pillow = like == "pillow"
    processor = _processor_of(given, model)
    defaults = _COMMON | _PROCESSORS[processor]
    if processor == "Detr":
        defaults["do_pad"] = given.get("pad_and_return_pixel_mask", True)
    elif given.get("max_size") is not None:
        Fields(given, {}).refuse("max_size")
    fields = Fields(given, defaults)

    settings: dict[str, Any] = {"like": _BACK_ENDS[like]}
    if fields.flag("do_convert_rgb"):
        settings["alpha"] = "over_white" if is_pillow else "over_white_float32"
    if fields.flag("do_resize"):
        settings |= _size_rule(fields, processor) | _filter(fields, is_pillow)
    if fields.flag("do_center_crop"):
        if processor in ("ConvNext", "Detr"):
            fields.refuse("do_center_crop", f"which is not modelled for {processor}")
        if (crop := _size_of(fields, "crop_size", True)).keys() != {"height", "width"}:
            fields.refuse("crop_size")
        settings["crop"] = crop["height"], crop["width"]
    if "crop" in settings and is_pillow:
        settings["pad_rounding"] = "ceil"
    settings |= _values(fields, is_pillow) | {"pad_batch": fields.flag("do_pad") or None}
    if fields.get("data_format") not in (None, "channels_first"):
        fields.refuse("data_format")
    if fields.flag("use_square_size"):
        fields.refuse("use_square_size")
    fields.require_read([*_IDLE, *["pad_and_return_pixel_mask"] * (processor == "Detr")])
    return settings
