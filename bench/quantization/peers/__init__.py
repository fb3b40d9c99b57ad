"""The peers that quantize. Each module offers forms as its namesake in bench.peers does."""

from collections.abc import Callable

from bench import peers
from bench.quantization.rows import QuantizeRow

Peer = Callable[[QuantizeRow, int], peers.Offers]


def load() -> dict[str, Peer]:
    return peers.import_forms(__name__, ("ONNX Runtime", "OpenVINO", "PyTorch", "OpenCV"))
