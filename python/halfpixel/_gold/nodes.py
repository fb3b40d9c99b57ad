"""The user's own nodes, each as a small model that stands alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from halfpixel._gold.inference import Site, Tensor
from halfpixel._limits import check_claimed_shape
from halfpixel._onnx.graph import Graph
from halfpixel._onnx.operators import Node
from halfpixel._onnx.schemas import domain_name, find_schema
from halfpixel._onnx.tensors import declared_shape, element_type
from halfpixel._suite import Case, case_of
from halfpixel._suite.models import OLDEST_IR_VERSION, PLAIN_OPSET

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
    model: onnx.ModelProto
    sources: list[str] = field(default_factory=list)  # The nodes that it stands for.

    @property
    def data(self) -> Tensor:
        return Tensor(self.model.graph.input[0].type)

    def case(self) -> Case:
        """On zeros. Its model declares the output lengths on which ONNX's inference agrees."""
        inputs = {"x": self.data.zeros()}
        model = onnx.ModelProto()
        model.CopyFrom(self.model)
        model.graph.name = self.name
        inferred = onnx.shape_inference.infer_shapes(model).graph.output
        results = Graph(model).run(inputs)
        for output, guess, result in zip(model.graph.output, inferred, results, strict=True):
            guesses = declared_shape(guess) or result.shape
            shape = [
                n if other in (n, -1) else None
                for n, other in zip(result.shape, guesses, strict=True)
            ]
            output.type.CopyFrom(helper.make_tensor_type_proto(element_type(result), shape))
        return case_of(model, inputs, self.name)


def _constant(name: str, tensor: Tensor) -> onnx.TensorProto:
    if tensor.value is None:
        raise ValueError(f"its {name} is not known until the model runs")
    try:
        return numpy_helper.from_array(tensor.value(), name)
    except Exception as error:  # From external data, or from any operator of onnx's evaluator.
        raise ValueError(f"its {name} cannot be had: {error}") from error


def model_of_sites(sites: Sequence[Site], ir_version: int = 0) -> onnx.ModelProto:
    """Each feeds the next. Tensors get the schemas' names, so that like nodes give equal bytes."""
    nodes, constants, source = [], [], "x"
    opsets = {"": PLAIN_OPSET} | {domain_name(site.node.domain): site.opset for site in sites}
    for site in sites:
        Node(site.node, site.opset)  # It checks the node against its schema.
        schema = find_schema(site.node, site.opset)
        inputs = [source]
        for formal, tensor in zip(schema.inputs[1:], site.inputs[1:], strict=False):
            inputs.append(formal.name if tensor else "")
            constants += [_constant(formal.name, tensor)] if tensor else []
        source = site.node.op_type.lower()
        outputs = [each.name.lower() for each in schema.outputs] if site is sites[-1] else [source]
        domain = domain_name(site.node.domain) or None
        nodes.append(helper.make_node(site.node.op_type, inputs, outputs, domain=domain))
        nodes[-1].attribute.extend(sorted(site.node.attribute, key=lambda each: each.name))

    data = sites[0].inputs[0]
    if data is None or data.shape is None:
        raise ValueError("its input's shape is not known")
    code = data.type.tensor_type.elem_type
    x = helper.make_tensor_value_info("x", code, data.shape)
    results = [onnx.ValueInfoProto(name=name) for name in outputs]
    graph = helper.make_graph(nodes, "node", [x], results, constants)
    for site, node in zip(sites, nodes, strict=True):
        if site.declared and node.op_type in ("Resize", "Upsample"):  # It may settle R2.
            info = (
                graph.output[0] if site is sites[-1] else graph.value_info.add(name=node.output[0])
            )
            lengths = [None if length < 0 else length for length in site.declared]
            code = (site.inputs[0] or data).type.tensor_type.elem_type
            info.type.CopyFrom(helper.make_tensor_type_proto(code, lengths))
    imports = [helper.make_opsetid(*each) for each in opsets.items()]
    needed = helper.find_min_ir_version_for(imports, ignore_unknown=True)
    return helper.make_model(
        graph,
        opset_imports=imports,
        ir_version=max(ir_version, needed, OLDEST_IR_VERSION),
        producer_name="halfpixel",
    )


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
