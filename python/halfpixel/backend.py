"""ONNX's Backend API, for graphs made of halfpixel's operators and Constant nodes.

import halfpixel.backend
(y,) = halfpixel.backend.run_model(model, {"X": x})
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from onnx.backend import base

from halfpixel._onnx.graph import Graph, Inputs
from halfpixel._onnx.operators import Node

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

    def __init__(self, model: onnx.ModelProto, threads: int | None = None) -> None:
        self._graph = Graph(model)
        self._threads = threads
        self._outputs = base.namedtupledict("Outputs", self._graph.output_names)

    def run(self, inputs: Inputs, **kwargs: Any) -> tuple[Any, ...]:
        """Takes inputs in the graph's order or by name; outputs can be indexed both ways too."""
        return self._outputs(*self._graph.run(inputs, kwargs.get("threads", self._threads)))


class Backend(base.Backend):
    """Of the keyword arguments that ONNX lets callers pass, `threads` and `opset_version` count."""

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
        return PreparedModel(model, kwargs.get("threads"))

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
        opset = kwargs.get("opset_version") or Node.newest_opset(node)
        inputs_info = [onnx.ValueInfoProto(name=name) for name in node.input if name]
        outputs = [onnx.ValueInfoProto(name=name) for name in node.output]
        for output, (dtype, shape) in zip(outputs, outputs_info or (), strict=False):
            element_type = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
            output.type.CopyFrom(onnx.helper.make_tensor_type_proto(element_type, shape))
        model = onnx.helper.make_model(
            onnx.helper.make_graph([node], "node", inputs_info, outputs),
            opset_imports=[onnx.helper.make_opsetid(node.domain, opset)],
        )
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
