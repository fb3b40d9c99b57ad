"""The user's own nodes, each as a small model that stands alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import onnx
from onnx import helper

from halfpixel._limits import check_claimed_shape
from halfpixel._model.excerpts import case_on, model_of_sites
from halfpixel._model.inference import Site, Tensor
from halfpixel._onnx.building import PLAIN_OPSET
from halfpixel._operation import Operation
from halfpixel._suite import Case
from halfpixel._suite.case import case_of_operation

_OPERAND_TYPES = {"roi": np.float32, "scales": np.float32, "sizes": np.int64}
# What a Resize needs another opset than the plain one for. The last that applies counts.
_OPSETS = {
    "tf_half_pixel_for_nn": 11,
    "antialias": 18,
    "axes": 18,
    "keep_aspect_ratio_policy": 18,
    "half_pixel_symmetric": 19,
}


@dataclass(frozen=True)
class OwnNode:
    name: str  # With which the names of its cases start.
    subject: onnx.ModelProto | Operation  # A layer has no model of its own.
    sources: list[str] = field(default_factory=list)  # The nodes that it stands for.

    @property
    def size(self) -> int:
        """Of its data."""
        if isinstance(self.subject, Operation):
            return self.subject.data.size
        return Tensor(self.subject.graph.input[0].type).size

    def case(self) -> Case:
        """On zeros."""
        if isinstance(self.subject, Operation):
            return case_of_operation(self.subject, self.name)
        return case_on(self.subject, Tensor(self.subject.graph.input[0].type).zeros(), self.name)


def resize_node(shape: Sequence[int], type_name: str, options: Mapping[str, Any]) -> OwnNode:
    """`options` are resize's keywords, less those at their defaults."""
    check_claimed_shape(shape, 1)
    attributes = {name: value for name, value in options.items() if name not in _OPERAND_TYPES}
    stated = [*attributes, attributes.get("coordinate_transformation_mode")]
    opset = [PLAIN_OPSET, *(version for name, version in _OPSETS.items() if name in stated)][-1]
    code = {"float32": "float", "float64": "double"}.get(type_name, type_name).upper()
    inputs: list[Tensor | None] = [
        Tensor(helper.make_tensor_type_proto(onnx.TensorProto.DataType.Value(code), shape))
    ]
    for name, dtype in _OPERAND_TYPES.items():
        try:
            array = np.array(options.get(name, []), dtype)
        except OverflowError:
            raise ValueError(f"--{name} has a value that needs more than 64 bits") from None
        # Resize-11 has no optional roi and scales.
        is_given = array.size or (opset < PLAIN_OPSET and name != "sizes")
        inputs.append(Tensor(value=array.copy) if is_given else None)
    while inputs[-1] is None:
        inputs.pop()
    names = ["given" if tensor else "" for tensor in inputs]
    node = helper.make_node("Resize", names, ["y"], **attributes)
    name = f"test_resize_{options['mode']}_{type_name}"
    return OwnNode(name, model_of_sites([Site(node, opset, inputs, None)]))
