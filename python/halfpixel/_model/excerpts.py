"""A model's nodes, each as a small model that stands alone."""

import copy
from collections.abc import Iterator, Sequence

import onnx
from onnx import helper, numpy_helper

from halfpixel._model.inference import Site, Tensor
from halfpixel._onnx.building import model_of_nodes
from halfpixel._onnx.graph import Graph
from halfpixel._onnx.schemas import domain_name, find_schema
from halfpixel._onnx.tensors import Array, declared_shape, element_type
from halfpixel._onnx.units import Unit, unit_ending_in
from halfpixel._suite import Case, case_of


def _is_per_tensor(site: Site) -> bool:
    return len(site.inputs) > 1 and (site.inputs[1] or Tensor()).shape in ([], [1])


def units(sites: Sequence[Site]) -> Iterator[Unit[Site]]:
    """Those that a runtime may fuse (R8), in the order of their quantizers."""
    by_place = {site.place: site for site in sites}

    def writer(site: Site, index: int) -> Site | None:
        tensor = site.inputs[index] if index < len(site.inputs) else None
        return by_place.get(tensor.writer) if tensor and tensor.writer else None

    for unit in filter(None, (unit_ending_in(site, writer) for site in sites)):
        quantizers = [each for each in unit.members if each is not unit.middle]
        if unit.dequantizers and all(map(_is_per_tensor, quantizers)):
            yield unit


def chains(sites: Sequence[Site]) -> Iterator[list[Site]]:
    """Each node, and after a quantizer the unit that it ends."""
    ended = {unit.members[-1].place: unit for unit in units(sites)}
    for site in sites:
        yield [site]
        if site.place in ended:
            yield ended[site.place].members


def model_of_sites(sites: Sequence[Site], ir_version: int = 0) -> onnx.ModelProto:
    """Each feeds the next. Tensors get the schemas' names, so that like nodes give equal bytes."""
    nodes, constants, source = [], [], "x"
    opsets = {domain_name(site.node.domain): site.opset for site in sites}
    for site in sites:
        site.validate()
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
    model = model_of_nodes(nodes, opsets, [x], results, constants, ir_version=ir_version)
    graph = model.graph
    for site, node in zip(sites, nodes, strict=True):
        if site.declared and site.resizes:  # It may settle R2.
            info = (
                graph.output[0] if site is sites[-1] else graph.value_info.add(name=node.output[0])
            )
            lengths = [None if length < 0 else length for length in site.declared]
            code = (site.inputs[0] or data).type.tensor_type.elem_type
            info.type.CopyFrom(helper.make_tensor_type_proto(code, lengths))
    return model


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
