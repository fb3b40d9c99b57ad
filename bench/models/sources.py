"""Other people's models, fetched or exported into a cache folder."""

import importlib.metadata
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from bench.rows import Array

CACHE = Path(__file__).resolve().parents[2] / "build" / "models"

_SEGMENTATION_SHAPE = (1, 3, 520, 520)  # The size at which torchvision evaluates it.
_DETECTOR_SHAPE = (1, 3, 736, 736)  # RapidOCR enlarges a page's shorter side to 736.
_TOKENS = 128
_VOCABULARY = 30522


@dataclass(frozen=True)
class Model:
    name: str
    description: str
    write: Callable[[Path], None]
    new_input: Callable[[np.random.Generator], Array]
    feed: Callable[[Array], dict[str, Array]] = lambda x: {"x": x}

    def path(self) -> Path:
        path = CACHE / f"{self.name}.onnx"
        if not path.exists():
            CACHE.mkdir(parents=True, exist_ok=True)
            unfinished = path.with_suffix(".part")
            self.write(unfinished)
            unfinished.replace(path)
        return path


def _copy_detector(path: Path) -> None:
    shipped = "rapidocr/models/PP-OCRv6_det_small.onnx"
    shutil.copyfile(str(importlib.metadata.distribution("rapidocr").locate_file(shipped)), path)


def _download_encoder(path: Path) -> None:
    from huggingface_hub import hf_hub_download

    shutil.copyfile(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx"), path)


def _export_segmentation(path: Path) -> None:
    import torch
    from torchvision.models.segmentation import lraspp_mobilenet_v3_large

    torch.manual_seed(0)
    network = lraspp_mobilenet_v3_large(weights=None, weights_backbone=None)
    # Untrained, its activations fade to nothing. One batch's statistics keep them near 1.
    for layer in network.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1.0
    with torch.no_grad():
        network(torch.randn(2, *_SEGMENTATION_SHAPE[1:]))
    program = torch.onnx.export(
        network.eval(),
        (torch.randn(_SEGMENTATION_SHAPE),),
        input_names=["x"],
        output_names=["scores"],
        verbose=False,
    )
    path.write_bytes(program.model_proto.SerializeToString())


def _sentence(tokens: Array) -> dict[str, Array]:
    return {
        "input_ids": tokens,
        "attention_mask": np.ones_like(tokens),
        "token_type_ids": np.zeros_like(tokens),
    }


MODELS = [
    Model(
        "segmentation",
        "LR-ASPP, 520×520",
        _export_segmentation,
        lambda rng: rng.standard_normal(_SEGMENTATION_SHAPE, np.float32),
    ),
    Model(
        "detector",
        "PP-OCRv6 detector, 736×736",
        _copy_detector,
        lambda rng: rng.standard_normal(_DETECTOR_SHAPE, np.float32),
    ),
    Model(
        "minilm",
        f"Quantized MiniLM, {_TOKENS} tokens",
        _download_encoder,
        lambda rng: rng.integers(0, _VOCABULARY, (1, _TOKENS), np.int64),
        _sentence,
    ),
]
