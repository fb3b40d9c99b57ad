"""A model's nodes, each as a small model that stands alone."""

import copy
from collections.abc import Iterator, Sequence

import onnx
from onnx import helper, numpy_helper

from halfpixel._model.inference import Site, Tensor
from halfpixel._onnx.graph import Graph
from halfpixel._onnx.operators import Node
from halfpixel._onnx.schemas import domain_name, find_schema
from halfpixel._onnx.tensors import Array, declared_shape, element_type
from halfpixel._suite import Case, case_of
from halfpixel._suite.models import OLDEST_IR_VERSION, PLAIN_OPSET

_UNIT = ("DequantizeLinear", "Resize", "QuantizeLinear")


def _is_per_tensor(site: Site) -> bool:
    return len(site.inputs) > 1 and (site.inputs[1] or Tensor()).shape in ([], [1])


def chains(sites: Sequence[Site]) -> Iterator[list[Site]]:
    """Each node, and each three that a runtime may fuse (R8)."""
    by_place = {site.place: site for site in sites}
    for site in sites:
        yield [site]
        chain = [site]
        while len(chain) < len(_UNIT) and (writer := chain[0].data.writer):
            chain.insert(0, by_place[writer])
        is_unit = tuple(each.node.op_type for each in chain) == _UNIT
        if is_unit and _is_per_tensor(chain[0]) and _is_per_tensor(chain[-1]):
            yield chain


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
            if tensor:
                constants.append(numpy_helper.from_array(tensor.known(formal.name), formal.name))
        source = site.node.op_type.lower()
        outputs = [each.name.lower() for each in schema.outputs] if site is sites[-1] else [source]
        domain = domain_name(site.node.domain) or None
        nodes.append(helper.make_node(site.node.op_type, inputs, outputs, domain=domain))
        nodes[-1].attribute.extend(sorted(site.node.attribute, key=lambda each: each.name))

    data = sites[0].data
    if data.shape is None:
        raise ValueError("its input's shape is not known")
    code = data.type.tensor_type.elem_type
    x = helper.make_tensor_value_info("x", code, data.shape)
    results = [onnx.ValueInfoProto(name=name) for name in outputs]
    graph = helper.make_graph(nodes, "node", [x], results, constants)
    for site, node in zip(sites, nodes, strict=True):
        if site.declared and site.resizes:  # It may settle R2.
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


def case_on(alone: onnx.ModelProto, x: Array, name: str) -> Case:
    """Its model declares the output lengths on which ONNX's inference agrees."""
    model = copy.deepcopy(alone)
    model.graph.name = name
    inferred = onnx.shape_inference.infer_shapes(model).graph.output
    results = Graph(model).run({"x": x})
    for output, guess, result in zip(model.graph.output, inferred, results, strict=True):
        guesses = declared_shape(guess) or result.shape
        shape = [
            n if other in (n, -1) else None for n, other in zip(result.shape, guesses, strict=True)
        ]
        output.type.CopyFrom(helper.make_tensor_type_proto(element_type(result), shape))
    return case_of(model, {"x": x}, name)
