"""Follows types, shapes and constants through any model, without running it or reading weights.

ONNX's own pass over a whole model will not do: it leaves sizes that the graph computes unknown, and
its length of a Resize is not always that of R2.
"""

import math
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from halfpixel._limits import check_claimed_shape
from halfpixel._onnx.operators import Node, check_supported
from halfpixel._onnx.schemas import OPENVINO, domain_name
from halfpixel._onnx.tensors import Array, declared_shape, element_type, sparse_to_array, to_array

# Shapes, axes and scales are this small. Larger constants are read only if one of our nodes asks.
_SHAPE_LIKE = 64
_RANDOM = ("Random", "Bernoulli", "Multinomial")


@dataclass(frozen=True)
class Tensor:
    type: onnx.TypeProto = field(default_factory=onnx.TypeProto)
    value: Callable[[], Array] | None = None  # None if it depends on the model's inputs' data.
    writer: "Site | None" = None

    @property
    def shape(self) -> list[int] | None:
        """None unless the type and every length are known."""
        shape = declared_shape(onnx.ValueInfoProto(type=self.type))
        is_typed = self.type.tensor_type.elem_type in helper.get_all_tensor_dtypes()
        return shape if is_typed and shape is not None and -1 not in shape else None

    def zeros(self) -> Array:
        dtype = helper.tensor_dtype_to_np_dtype(self.type.tensor_type.elem_type)
        shape = self.shape or []
        check_claimed_shape(shape, dtype.itemsize)
        return np.full(shape, "", object) if dtype.kind == "O" else np.zeros(shape, dtype)


@dataclass(frozen=True)
class Site:
    """One of our nodes, where it stands in its model."""

    node: onnx.NodeProto
    opset: int
    inputs: list[Tensor | None]
    declared: list[int] | None  # The output's shape, as far as the model states it.

    @property
    def name(self) -> str:
        return str(self.node.name or next(iter(self.node.output), self.node.op_type))


Scope = ChainMap[str, Tensor]


def is_ours(node: onnx.NodeProto) -> bool:
    try:
        check_supported([node])
    except ValueError:
        return False
    return node.op_type != "Constant"


def _type_of(array: Array) -> onnx.TypeProto:
    return helper.make_tensor_type_proto(element_type(array), array.shape)


def _attribute(node: onnx.NodeProto, name: str, default: Any = None) -> Any:
    found = (helper.get_attribute_value(each) for each in node.attribute if each.name == name)
    return next(found, default)


def _without_axis(kind: onnx.TypeProto, axis: int) -> onnx.TypeProto:
    shape = Tensor(kind).shape
    if not shape:
        return onnx.TypeProto()
    del shape[axis % len(shape)]
    return helper.make_tensor_type_proto(kind.tensor_type.elem_type, shape)


def _body_inputs(node: onnx.NodeProto, given: Sequence[onnx.TypeProto]) -> list[onnx.TypeProto]:
    """Of a loop's first turn."""
    if node.op_type == "Loop":
        return [_type_of(np.zeros((), np.int64)), _type_of(np.zeros((), bool)), *given[2:]]
    if node.op_type == "Scan":
        count = min(_attribute(node, "num_scan_inputs", 0), len(given))
        axes = _attribute(node, "scan_input_axes", [0] * count)
        states = len(given) - count
        return [*given[:states], *map(_without_axis, given[states:], axes)]
    return []


class Inference:
    def __init__(self, model: onnx.ModelProto, folder: Path) -> None:
        """`folder` holds the model's external data."""
        self._model = model
        self._folder = folder
        self._opsets = {domain_name(each.domain): each.version for each in model.opset_import}
        self.sites: list[Site] = []
        self._walk(model.graph, ChainMap(), [])

    def _constant(self, tensor: onnx.TensorProto) -> Tensor:
        def read() -> Array:
            if onnx.external_data_helper.uses_external_data(tensor):
                onnx.external_data_helper.load_external_data_for_tensor(tensor, str(self._folder))
                tensor.data_location = onnx.TensorProto.DEFAULT
            return to_array(tensor)

        return Tensor(helper.make_tensor_type_proto(tensor.data_type, tensor.dims), cache(read))

    def _walk(
        self, graph: onnx.GraphProto, outer: Scope, inputs: Sequence[onnx.TypeProto]
    ) -> list[Tensor]:
        """Returns the graph's outputs."""
        scope = outer.new_child({info.name: Tensor(info.type) for info in graph.input})
        for info, kind in zip(graph.input, inputs, strict=False):
            if Tensor(kind).shape is not None:
                scope[info.name] = Tensor(kind)
        scope.update({tensor.name: self._constant(tensor) for tensor in graph.initializer})
        for sparse in graph.sparse_initializer:
            kind = helper.make_tensor_type_proto(sparse.values.data_type, sparse.dims)
            scope[sparse.values.name] = Tensor(kind, cache(partial(sparse_to_array, sparse)))
        declared = {info.name: info for info in (*graph.value_info, *graph.output)}
        for node in graph.node:
            for name, tensor in self._outputs(node, scope, declared):
                stated = Tensor(declared[name].type if name in declared else onnx.TypeProto())
                is_better = tensor.shape is None and stated.shape is not None
                scope[name] = Tensor(stated.type, None, tensor.writer) if is_better else tensor
        return [scope.get(info.name, Tensor()) for info in graph.output]

    def _outputs(
        self, node: onnx.NodeProto, scope: Scope, declared: Mapping[str, onnx.ValueInfoProto]
    ) -> Iterator[tuple[str, Tensor]]:
        inputs = [scope.get(name, Tensor()) if name else None for name in node.input]
        site = None
        if is_ours(node) and node.output:
            info = declared.get(node.output[0], onnx.ValueInfoProto())
            opset = self._opsets.get(domain_name(node.domain), 0)
            site = Site(node, opset, inputs, declared_shape(info))
            self.sites.append(site)
        results = self._through_subgraphs(node, scope, inputs)
        try:
            found = results or self._infer(node, scope, site)
        except Exception:  # onnx raises nearly every type on a node that it cannot follow.
            found = {}
        for name in filter(None, node.output):
            tensor = found.get(name, Tensor())
            yield name, Tensor(tensor.type, tensor.value, site)

    def _through_subgraphs(
        self, node: onnx.NodeProto, scope: Scope, inputs: Sequence[Tensor | None]
    ) -> dict[str, Tensor]:
        """The outputs whose shape does not depend on which branch runs, or on how often."""
        given = [(tensor or Tensor()).type for tensor in inputs]
        results = {
            attribute.name: self._walk(attribute.g, scope, _body_inputs(node, given))
            for attribute in node.attribute
            if attribute.HasField("g")
        }
        if not results:
            return {}
        first, second = results.get("then_branch", []), results.get("else_branch", [])
        if node.op_type == "If" and inputs and (condition := _small_value(inputs[0])) is not None:
            return dict(zip(node.output, first if condition.all() else second, strict=False))
        if node.op_type == "Loop":
            first, second = results.get("body", [])[1:], [Tensor(kind) for kind in given[2:]]
        elif node.op_type == "Scan":
            first, second = results.get("body", []), [Tensor(kind) for kind in given]
            second = second[: len(given) - _attribute(node, "num_scan_inputs", 0)]
        return {
            name: Tensor(one.type if one.shape == other.shape else onnx.TypeProto())
            for name, one, other in zip(node.output, first, second, strict=False)
        }

    def _infer(self, node: onnx.NodeProto, scope: Scope, site: Site | None) -> dict[str, Tensor]:
        inputs = {name: scope[name] for name in node.input if name}
        if node.op_type == "Constant" and (value := _attribute(node, "value")):
            return {node.output[0]: self._constant(value)}
        if node.domain == OPENVINO and site:
            return {node.output[0]: Tensor(inputs[node.input[0]].type)}
        if node.op_type in ("Shape", "Size") and not domain_name(node.domain):
            shape = inputs[node.input[0]].shape
            if shape is None:
                return {}
            lengths = shape[_attribute(node, "start", 0) : _attribute(node, "end")]
            array = np.array(lengths if node.op_type == "Shape" else math.prod(shape), np.int64)
            return {node.output[0]: Tensor(_type_of(array), lambda: array)}
        if site and node.op_type in ("Resize", "Upsample"):
            data, *parameters = inputs.values()
            if data.shape is not None and all(each.value for each in parameters):
                values = {name: (each.value or each.zeros)() for name, each in inputs.items()}
                (y,) = Node(node, site.opset).bind(values, site.declared).run()
                return {node.output[0]: Tensor(_type_of(y))}

        types = self._types_by_onnx(node, inputs, site)
        is_constant = all(each.value for each in inputs.values())
        if (
            not is_constant
            or node.op_type.startswith(_RANDOM)
            or any(a.g.node for a in node.attribute)
        ):
            return {name: Tensor(kind) for name, kind in types.items()}
        results = cache(partial(self._evaluate, node, inputs, site, list(types.values())))
        outputs = {}
        for index, name in enumerate(node.output):
            value = partial(lambda index: results()[index], index)
            kind = types.get(name, onnx.TypeProto())
            outputs[name] = Tensor(_type_of(value()) if Tensor(kind).shape is None else kind, value)
        return outputs

    def _types_by_onnx(
        self, node: onnx.NodeProto, inputs: Mapping[str, Tensor], site: Site | None
    ) -> dict[str, onnx.TypeProto]:
        domain = domain_name(node.domain)
        if site and domain:  # ONNX Runtime's quantizers give the types that ONNX's do.
            schema = onnx.defs.get_schema(node.op_type)
        else:
            schema = onnx.defs.get_schema(node.op_type, self._opsets[domain], domain)
        data = {
            name: numpy_helper.from_array(value)
            for name, tensor in inputs.items()
            if (value := _small_value(tensor)) is not None
        }
        return onnx.shape_inference.infer_node_outputs(
            schema,
            node,
            {name: tensor.type for name, tensor in inputs.items()},
            data,
            opset_imports=list(self._model.opset_import),
        )

    def _evaluate(
        self,
        node: onnx.NodeProto,
        inputs: Mapping[str, Tensor],
        site: Site | None,
        types: Sequence[onnx.TypeProto],
    ) -> list[Array]:
        from onnx.reference import ReferenceEvaluator  # Slow to import, and few models need it.

        for kind in types:
            check_claimed_shape(Tensor(kind).shape or [], 1)
        values = {name: tensor.value() for name, tensor in inputs.items() if tensor.value}
        if site:
            return list(Node(node, site.opset).bind(values).run())
        # Given a bare node, the evaluator would take its newest version.
        graph = helper.make_graph(
            [node],
            "constant",
            [onnx.ValueInfoProto(name=name) for name in values],
            [onnx.ValueInfoProto(name=name) for name in node.output],
        )
        return list(map(np.asarray, ReferenceEvaluator(graph, self._opsets).run(None, values)))


def _small_value(tensor: Tensor | None) -> Array | None:
    if not tensor or not tensor.value or math.prod(tensor.shape or ()) > _SHAPE_LIKE:
        return None
    try:
        return tensor.value()
    except Exception:  # A node that needs the value reports why it cannot be had.
        return None
