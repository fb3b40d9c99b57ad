"""The peers. Each module's `forms(row, threads)` offers ways to compute a row, built on demand.

An offer need not work, nor apply the row's filter: the contest tries each and checks its output.
"""

import importlib
import importlib.metadata
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from bench.rows import ResizeRow
from bench.timing import Form

Offers = Mapping[str, Callable[[], Form]]
Peer = Callable[[ResizeRow, int], Offers]

# Each name's module here, and its distribution.
_PEERS = {
    "ONNX Runtime": ("onnx_runtime", "onnxruntime"),
    "OpenVINO": ("open_vino", "openvino"),
    "PyTorch": ("pytorch", "torch"),
    "OpenCV": ("opencv", "opencv-python-headless"),
    "Pillow": ("pillow", "pillow"),
    "pic-scale": ("picscale", "pic-scale"),
    "cykooz.resizer": ("cykooz", "cykooz.resizer"),
}


def import_forms(package: str, names: Iterable[str]) -> dict[str, Any]:
    try:
        return {
            name: importlib.import_module(f"{package}.{_PEERS[name][0]}").forms for name in names
        }
    except ImportError as error:
        raise SystemExit(f"a peer is missing ({error}); install bench/requirements.txt") from error


def load() -> dict[str, Peer]:
    return import_forms(__name__, _PEERS)


def versions() -> dict[str, str]:
    return {name: importlib.metadata.version(package) for name, (_, package) in _PEERS.items()}
