"""The real transformers and timm, and the configs of some public models."""

import json
from pathlib import Path

import numpy as np
from PIL import Image

HUB = {
    "vit": ("google/vit-base-patch16-224", "ViT"),
    "dinov2": ("facebook/dinov2-small", "Bit"),
    "resnet-50": ("microsoft/resnet-50", "ConvNext"),
    "detr": ("facebook/detr-resnet-50", "Detr"),
}
DEFAULTS = {"clip": "CLIP", "siglip": "Siglip"}
TIMM = "timm/resnet18.a1_in1k"


def downloaded(repository, name):
    from huggingface_hub import hf_hub_download

    return json.loads(Path(hf_hub_download(repository, name)).read_text())


def config_and_class(name):
    if name in HUB:
        return downloaded(HUB[name][0], "preprocessor_config.json"), HUB[name][1]
    return json.loads(processor({}, DEFAULTS[name], None).to_json_string()), DEFAULTS[name]


def processor(config, kind, like):
    import transformers

    suffix = "ImageProcessorPil" if like == "pillow" else "ImageProcessor"
    return getattr(transformers, kind + suffix).from_dict(config)


def by_transformers(real, pictures):
    """Without do_convert_rgb, a processor takes only RGB, and its user converts the others."""
    if not real.do_convert_rgb:
        pictures = [as_rgb(each) for each in pictures]
    layout = {"input_data_format": "channels_last"}
    return real(pictures, return_tensors="pt", **layout)["pixel_values"].numpy()


def as_rgb(picture):
    return (Image.fromarray(picture) if isinstance(picture, np.ndarray) else picture).convert("RGB")


def timm_transform(config):
    from timm.data import create_transform, resolve_data_config

    return create_transform(**resolve_data_config(pretrained_cfg=config["pretrained_cfg"]))
