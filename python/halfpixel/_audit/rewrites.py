"""The nodes that take the place of one Resize, and the check that they give its output."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from halfpixel._audit.disagreement import disagreement, output_of
from halfpixel._limits import check_claimed_shape
from halfpixel._model.graphs import Namer
from halfpixel._model.inference import Inference, Site
from halfpixel._model.opsets import OPSET_WITH_COORDINATES
from halfpixel._native import Convention
from halfpixel._onnx.building import model_of_nodes
from halfpixel._onnx.schemas import find_schema
from halfpixel._onnx.tensors import Array


@dataclass
class Rewrite:
    site: Site
    fresh: Namer
    nodes: list[onnx.NodeProto] = field(default_factory=list)
    constants: list[onnx.TensorProto] = field(default_factory=list)

    opset: int = field(init=False)  # That of its nodes.

    def __post_init__(self) -> None:
        self.opset = self.site.opset

    def _floats(self, role: str, values: Sequence[float]) -> str:
        name = self.fresh(f"{self.site.name}_{role}")
        self.constants.append(numpy_helper.from_array(np.array(values, np.float32), name))
        return name

    def _integers(self, role: str, values: Sequence[int]) -> str:
        name = self.fresh(f"{self.site.name}_{role}")
        self.constants.append(numpy_helper.from_array(np.array(values, np.int64), name))
        return name

    def _add(self, operator: str, inputs: list[str], **attributes: Any) -> str:
        name = self.fresh(f"{self.site.name}_{operator}")
        self.nodes.append(helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def gather(self, indices: Mapping[int, Sequence[int]]) -> None:
        """Shrinking comes first, so that no tensor is larger than it need be."""
        shape, source = self.site.data.shape or [], self.site.node.input[0]
        for axis in sorted(indices, key=lambda axis: len(indices[axis]) / max(shape[axis], 1)):
            source = self._add(
                "Gather", [source, self._integers("indices", indices[axis])], axis=axis
            )
        self.nodes[-1].output[0] = self.site.node.output[0]

    def fold(self, result: Array) -> None:
        name = self.fresh(f"{self.site.name}_result")
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(result), name))
        self._add("Identity", [name])
        self.nodes[-1].output[0] = self.site.node.output[0]

    def restate(
        self, attributes: Mapping[str, Any], sizes: Sequence[int], open_batch: bool
    ) -> None:
        """With `open_batch`, the first of `sizes` is taken from the data as the model runs."""
        node = copy.deepcopy(self.site.node)
        if self.opset < OPSET_WITH_COORDINATES:
            node = self._respelled(attributes.get("nearest_mode"))
        formals = find_schema(node, self.opset).attributes
        values = {each.name: each for each in node.attribute}
        for name, value in attributes.items():
            if name not in formals:
                raise ValueError(f"opset {self.opset} has no attribute {name}")
            values[name] = helper.make_attribute(name, value)
        if sizes:
            values.pop("keep_aspect_ratio_policy", None)
            # Resize-11 has no optional scales.
            scales = self._floats("scales", []) if self.opset < 13 else ""
            node.input[2:] = [scales, self._sizes(sizes, open_batch)]
        kept = copy.deepcopy(list(values.values()))
        del node.attribute[:]
        node.attribute.extend(kept)
        self.nodes.append(node)

    def _respelled(self, nearest_mode: str | None) -> onnx.NodeProto:
        """An Upsample or a Resize-10, as the Resize of opset 11 that means the same (R3, R4)."""
        old = self.site.node
        attributes = dict(self.site.validate().attributes)
        scales = (
            old.input[1] if len(old.input) > 1 else self._floats("scales", attributes.pop("scales"))
        )
        attributes["coordinate_transformation_mode"] = "asymmetric"
        if attributes.get("mode", "nearest") == "nearest":
            attributes["nearest_mode"] = nearest_mode or self._old_rounding()
        self.opset = OPSET_WITH_COORDINATES
        inputs = [old.input[0], self._floats("roi", []), scales]
        return helper.make_node("Resize", inputs, old.output, old.name, **attributes)

    def _old_rounding(self) -> str:
        if self.site.node.op_type == "Upsample":
            return "floor"
        (scales,) = self.site.parameters().values()
        if scales.min() < 1 < scales.max():
            raise ValueError(f"{self.site.name} rounds up on one axis and down on another")
        return "floor" if scales.min() >= 1 else "ceil"

    def _sizes(self, sizes: Sequence[int], open_batch: bool) -> str:
        if not open_batch:
            return self._integers("sizes", sizes)
        shape = self._add("Shape", [self.site.node.input[0]])
        batch = self._add("Gather", [shape, self._integers("batch", [0])])
        return self._add("Concat", [batch, self._integers("sizes", sizes[1:])], axis=0)

    def check(self, against: Convention | None) -> None:
        """Runs the new nodes on noise. Raises ValueError unless they give the old one's output."""
        site = self.site
        x = _noise(site.data.stand_in())
        given = {**site.parameters(), site.node.input[0]: x}
        constants = [numpy_helper.from_array(value, name) for name, value in given.items()]
        output = onnx.ValueInfoProto(name=site.node.output[0])
        model = model_of_nodes(
            self.nodes, {"": self.opset}, [], [output], constants + self.constants
        )
        observed = Inference(model, Path()).outputs[0].known("new output")
        operation = site.operation(x)
        if phrase := disagreement(operation, observed, output_of(operation, against)):
            raise ValueError(f"the nearest portable form is not equivalent: {phrase}")


def _noise(like: Array) -> Array:
    check_claimed_shape(like.shape, like.itemsize)
    codes = np.random.default_rng(0).integers(0, 2 if like.dtype == bool else 128, like.shape, "u1")
    return codes.astype(like.dtype)
