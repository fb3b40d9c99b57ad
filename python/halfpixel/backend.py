"""ONNX's Backend API, for quantized networks, and graphs of Resize and quantizers.

import halfpixel.backend
(y,) = halfpixel.backend.run_model(model, {"X": x})
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx.backend import base

from halfpixel._conventions import Like, convention
from halfpixel._onnx.graph import Graph, Inputs, model_of_node

__all__ = [
    "Backend",
    "PreparedModel",
    "is_compatible",
    "prepare",
    "run_model",
    "run_node",
    "supports_device",
]


class PreparedModel(base.BackendRep):
    """A checked model, which any number of threads may run at once."""

    def __init__(
        self, model: onnx.ModelProto, threads: int | None = None, like: Like | None = None
    ) -> None:
        self._graph = Graph(model)
        self._threads = threads
        self._like = None if like is None else convention(like)
        self._outputs = base.namedtupledict("Outputs", self._graph.output_names)

    def run(self, inputs: Inputs, **kwargs: Any) -> tuple[Any, ...]:
        """Takes inputs in the graph's order or by name; outputs can be indexed both ways too.

        `dump` names a new folder, which gets each quantized tensor as a .npy file.
        """
        like = kwargs.get("like", self._like)
        like = None if like is None else convention(like)
        threads = kwargs.get("threads", self._threads)
        if (folder := kwargs.get("dump")) is None:
            return self._outputs(*self._graph.run(inputs, threads, like))
        from halfpixel._files.dump_folder import dump_folder  # That package loads the codecs.

        with dump_folder(Path(folder)) as write:
            return self._outputs(*self._graph.run(inputs, threads, like, write))


class Backend(base.Backend):
    """Of the keywords that ONNX lets callers pass, `threads`, `like` and `opset_version` count."""

    @classmethod
    def supports_device(cls, device: str) -> bool:
        return device in ("CPU", "CPU:0")

    @classmethod
    def is_compatible(cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any) -> bool:
        try:
            cls.prepare(model, device, **kwargs)
        except (TypeError, ValueError):
            return False
        return True

    @classmethod
    def prepare(cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any) -> PreparedModel:
        cls._check_device(device)
        if not isinstance(model, onnx.ModelProto):
            raise TypeError(f"model is a {type(model).__name__}; give what onnx.load() returns")
        return PreparedModel(model, kwargs.get("threads"), kwargs.get("like"))

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Inputs,
        device: str = "CPU",
        outputs_info: Sequence[tuple[np.dtype[Any], tuple[int, ...]]] | None = None,
        **kwargs: Any,
    ) -> tuple[Any, ...]:
        """Runs one node, at `opset_version` or else at its operator's newest version.

        A list of inputs leaves out those that the node leaves out.
        """
        cls._check_device(device)
        model = model_of_node(node, kwargs.get("opset_version"), outputs_info)
        return cls.run_model(model, inputs, device, **kwargs)

    @classmethod
    def _check_device(cls, device: str) -> None:
        if not cls.supports_device(device):
            raise ValueError(f"device {device!r} is not supported; use 'CPU'")


is_compatible = Backend.is_compatible
prepare = Backend.prepare
run_model = Backend.run_model
run_node = Backend.run_node
supports_device = Backend.supports_device
