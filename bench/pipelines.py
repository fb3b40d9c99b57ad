"""Preprocessing against its original, and each 8-bit profile against its own package.

On one thread. Every picture has a size that has not been seen before, so planning is timed too.
Both sides allocate their outputs. Each original gets the container that it is quickest on.
"""

import importlib
import json
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

import halfpixel as hp
from bench.profiles import new_pictures
from bench.rows import Array
from bench.timing import Form, race

PIPELINE_TARGET = 3
_PHOTOS = [(480, 640), (1080, 1920)]
_SIZE = (224, 224)
_HUB = {
    "google/vit-base-patch16-224": "ViT",
    "facebook/dinov2-small": "Bit",
    "microsoft/resnet-50": "ConvNext",
    "facebook/detr-resnet-50": "Detr",
}
_TIMM = "timm/resnet18.a1_in1k"
_PILLOW = {"linear": "BILINEAR", "cubic": "BICUBIC", "lanczos": "LANCZOS", "area": "BOX"}
_OPENCV = {"linear": cv2.INTER_LINEAR, "lanczos": cv2.INTER_LANCZOS4, "area": cv2.INTER_AREA}

# A description, the ratio to reach, our call, and the original's ways.
_Row = tuple[str, int, Callable[[Array], Any], Mapping[str, Form]]


def _form(call: Callable[[Any], Any], hold: Callable[[Array], Any] = np.asarray) -> Form:
    return Form(lambda x: partial(call, hold(x)))


def _config(repository: str, name: str) -> Any:
    path = importlib.import_module("huggingface_hub").hf_hub_download(repository, name)
    return json.loads(Path(path).read_text("utf-8"))


def _transformers() -> Iterator[_Row]:
    torch, library = map(importlib.import_module, ("torch", "transformers"))
    configs = {name: (_config(name, "preprocessor_config.json"), it) for name, it in _HUB.items()}
    for kind in ("CLIP", "Siglip"):
        configs[kind] = {"image_processor_type": f"{kind}ImageProcessor"}, kind

    def pixels(real: Any, kind: str | None, x: Any) -> Any:
        return real(x, return_tensors=kind)["pixel_values"][0]

    for name, (config, kind) in configs.items():
        for like, suffix, tensors in (("pytorch", "", "pt"), ("pillow", "Pil", None)):
            real = getattr(library, f"{kind}ImageProcessor{suffix}").from_dict(config)
            call = partial(pixels, real, tensors)
            forms = {"array": _form(call), "image": _form(call, Image.fromarray)}
            forms["tensor"] = _form(
                call, lambda x: torch.from_numpy(x).permute(2, 0, 1).contiguous()
            )
            ours = hp.preprocessor(config, like=like, threads=1)
            yield f"{name}, {like}", PIPELINE_TARGET, ours, forms


def _letterbox(x: Array) -> Array:
    ratio = min(640 / x.shape[0], 640 / x.shape[1])
    y = cv2.resize(x, (round(x.shape[1] * ratio), round(x.shape[0] * ratio)))
    rows, columns = (640 - side for side in y.shape[:2])
    margins = rows // 2, rows - rows // 2, columns // 2, columns - columns // 2
    y = cv2.copyMakeBorder(y, *margins, cv2.BORDER_CONSTANT, value=(114, 114, 114))
    planes = np.ascontiguousarray(y.transpose(2, 0, 1)[::-1])
    return np.asarray(np.divide(planes, 255, dtype=np.float32))


def _other_pipelines() -> Iterator[_Row]:
    data, config = importlib.import_module("timm.data"), _config(_TIMM, "config.json")
    real = data.create_transform(
        **data.resolve_data_config(pretrained_cfg=config["pretrained_cfg"])
    )
    forms = {"image": _form(real, Image.fromarray)}
    yield _TIMM, PIPELINE_TARGET, hp.preprocessor(config, threads=1), forms
    box: dict[str, Any] = {"resize": "inside", "size": 640, "crop": 640, "fill": 114}
    ours = hp.preprocessor(like="opencv", threads=1, order="bgr", rescale="divide", **box)
    yield "letterbox to 640, OpenCV and NumPy", PIPELINE_TARGET, ours, {"array": _form(_letterbox)}


def _profiles() -> Iterator[_Row]:
    torch = importlib.import_module("torch")
    ours = partial(hp.resize, sizes=_SIZE, axes=(0, 1), threads=1)
    for mode, name in _PILLOW.items():
        resize = partial(Image.Image.resize, size=_SIZE, resample=Image.Resampling[name])
        forms = {"image": _form(resize, Image.fromarray)}
        yield f"pillow, {mode}", 4, partial(ours, mode=mode, like="pillow"), forms
    for mode, flag in _OPENCV.items():
        forms = {"array": _form(partial(cv2.resize, dsize=_SIZE, interpolation=flag))}
        yield f"opencv, {mode}", 1, partial(ours, mode=mode, like="opencv"), forms
    for mode, antialias in (("linear", False), ("linear", True), ("cubic", True)):
        call = partial(
            torch.nn.functional.interpolate, size=_SIZE, mode=f"bi{mode}", antialias=antialias
        )
        form = Form(
            _form(call, lambda x: torch.from_numpy(x[None]).permute(0, 3, 1, 2)).load,
            lambda y: y[0].permute(1, 2, 0).numpy(),
        )
        own = partial(ours, mode=mode, like="pytorch", antialias=antialias)
        yield f"pytorch, {mode}{', antialias' * antialias}", 1, own, {"channels last": form}


def run(seconds: float) -> Iterator[dict[str, Any]]:
    importlib.import_module("torch").set_num_threads(1)
    cv2.setNumThreads(1)
    for name, target, ours, forms in (*_transformers(), *_other_pipelines(), *_profiles()):
        for photo in _PHOTOS:
            pictures = new_pictures(photo, 3)
            x = pictures()[0]
            if any(each.result(x).tobytes() != ours(x).tobytes() for each in forms.values()):
                raise RuntimeError(f"{name} differs from its original on {x.shape}")
            # A long race would run out of new sizes.
            timings = race({**forms, "ours": _form(ours)}, pictures, 1, min(seconds, 1) / 4)
            own = timings.pop("ours")
            yield {
                "description": name,
                "source": "{}x{}".format(*photo),
                "milliseconds": own.milliseconds / 2,
                "original": min(each.milliseconds for each in timings.values()) / 2,
                "spread": own.spread,
                "target": target,
            }
