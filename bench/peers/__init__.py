"""The peers. Each module's `forms(row, threads)` offers ways to compute a row, built on demand.

An offer need not work, nor apply the row's filter: the contest tries each and checks its output.
"""

import importlib
import importlib.metadata
from collections.abc import Callable, Mapping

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


def load() -> dict[str, Peer]:
    try:
        return {
            name: importlib.import_module(f"{__name__}.{module}").forms
            for name, (module, _) in _PEERS.items()
        }
    except ImportError as error:
        raise SystemExit(f"a peer is missing ({error}); install bench/requirements.txt") from error


def versions() -> dict[str, str]:
    return {name: importlib.metadata.version(package) for name, (_, package) in _PEERS.items()}
