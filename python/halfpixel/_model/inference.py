"""Follows types, shapes and constants through any model, without running it or reading weights.

ONNX's own pass over a whole model will not do: it leaves sizes that the graph computes unknown, and
its length of a Resize is not always that of R2.
"""

import copy
import math
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache, partial
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from halfpixel._limits import check_claimed_shape
from halfpixel._model.graphs import Nest, Place, names_read
from halfpixel._onnx.nodes import Node
from halfpixel._onnx.schemas import SPELLINGS, domain_name, find_schema, full_name, is_ours
from halfpixel._onnx.tensors import Array, declared_shape, element_type, sparse_to_array, to_array
from halfpixel._onnx.units import DEQUANTIZER
from halfpixel._operation import Operation
from halfpixel._schemas import SCHEMAS

# Shapes, axes and scales are this small. Larger constants are read only if one of our nodes asks.
_SHAPE_LIKE = 64
# And they are not computed from a tensor above this, as the norm of some weights is.
_LIGHT = 2**20
_REMEMBERED_NODES = 1024
_RANDOM = ("Random", "Bernoulli", "Multinomial")
_DTYPES = frozenset(helper.get_all_tensor_dtypes())


class Unreadable(ValueError):
    """A constant's external data is missing or damaged."""


def read_tensor(tensor: onnx.TensorProto, folder: Path) -> Array:
    """`folder` holds the model's external data."""
    if not onnx.external_data_helper.uses_external_data(tensor):
        return to_array(tensor)
    loaded = copy.deepcopy(tensor)
    try:
        onnx.external_data_helper.load_external_data_for_tensor(loaded, str(folder))
        loaded.data_location = onnx.TensorProto.DEFAULT
        return to_array(loaded)
    except (OSError, ValueError, onnx.checker.ValidationError) as error:
        raise Unreadable(str(error)) from error


@dataclass(frozen=True)
class Tensor:
    type: onnx.TypeProto = field(default_factory=onnx.TypeProto)
    value: Callable[[], Array] | None = None  # None if it depends on the model's inputs' data.
    writer: Place | None = None  # Of the node of ours that gives it.
    largest_source: int = 0  # The size of the largest tensor that its value is computed from.

    @staticmethod
    def of(array: Array) -> "Tensor":
        return Tensor(_type_of(array), lambda: array)

    @property
    def dtype(self) -> np.dtype[Any] | None:
        code = self.type.tensor_type.elem_type
        return helper.tensor_dtype_to_np_dtype(code) if code in _DTYPES else None

    @cached_property
    def shape(self) -> list[int] | None:
        """None unless the type and every length are known."""
        tensor = self.type.tensor_type
        if tensor.elem_type not in _DTYPES or not tensor.HasField("shape"):
            return None
        shape = [axis.dim_value if axis.HasField("dim_value") else -1 for axis in tensor.shape.dim]
        return shape if min(shape, default=0) >= 0 else None

    @property
    def size(self) -> int:
        return math.prod(self.shape or ())

    def zeros(self) -> Array:
        dtype = np.dtype(self.dtype)
        shape = self.shape or []
        check_claimed_shape(shape, dtype.itemsize)
        return np.full(shape, "", object) if dtype.kind == "O" else np.zeros(shape, dtype)

    def stand_in(self) -> Array:
        """An array of its shape that takes no memory. Strings are copied as bools are."""
        dtype = np.dtype(self.dtype)
        return np.broadcast_to(np.zeros((), bool if dtype.kind == "O" else dtype), self.shape or [])

    def known(self, name: str) -> Array:
        """Its value. `name` is its node's word for it, in the error if there is none."""
        if self.value is None:
            raise ValueError(f"its {name} is not known until the model runs")
        try:
            return self.value()
        except Exception as error:  # Any operator of onnx's evaluator may raise any type.
            kind = Unreadable if isinstance(error, Unreadable) else ValueError
            raise kind(f"its {name} cannot be had: {error}") from error


# A sweep follows one model thousands of times, and onnx is slow to look up a schema.
@lru_cache(maxsize=_REMEMBERED_NODES)
def _checked(serialized: bytes, opset: int) -> Node:
    return Node(onnx.NodeProto.FromString(serialized), opset)


@cache
def _input_names(operator: str, domain: str, opset: int) -> list[str]:
    schema = find_schema(onnx.NodeProto(op_type=operator, domain=domain), opset)
    return [formal.name for formal in schema.inputs]


@dataclass(frozen=True)
class Site:
    """One of our nodes, where it stands in its model."""

    node: onnx.NodeProto
    opset: int
    inputs: list[Tensor | None]
    declared: list[int] | None  # The output's shape, as far as the model states it.
    nest: Nest = ()
    position: int = 0  # Among the nodes of its graph.
    is_steady: bool = True  # False in a loop whose other turns may bring it other shapes or scales.

    @property
    def name(self) -> str:
        return str(self.node.name or next(iter(self.node.output), self.node.op_type))

    @property
    def place(self) -> Place:
        return self.nest, self.position

    @property
    def operator(self) -> str:
        return SPELLINGS[full_name(self.node)][0].name

    @property
    def formals(self) -> list[str]:
        return [each.name for each in SCHEMAS[self.operator].inputs]

    @property
    def resizes(self) -> bool:
        return self.node.op_type in ("Resize", "Upsample")

    @property
    def data(self) -> Tensor:
        return (self.inputs[0] if self.inputs else None) or Tensor()

    @property
    def is_resolved(self) -> bool:
        """Whether all that its hazards depend on is known."""
        parameters = [each for each in self.inputs[1:] if each]
        if self.operator == DEQUANTIZER:
            is_typed = self.data.dtype is not None or len(parameters) > 1
            return is_typed and all(each.shape is not None for each in parameters)
        has_shape = self.data.shape is not None or not self.resizes
        return has_shape and all(each.value for each in parameters)

    def parameters(self) -> dict[str, Array]:
        """The values of all inputs but the data, by their names in the graph."""
        formals = _input_names(self.node.op_type, self.node.domain, self.opset)
        given = list(zip(self.node.input, self.inputs, formals, strict=False))[1:]
        return {name: tensor.known(formal) for name, tensor, formal in given if tensor}

    def validate(self) -> Node:
        """Raises ValueError or TypeError if the node does not fit its schema."""
        return _checked(self.node.SerializeToString(), self.opset)

    def operation(self, x: Array | None = None) -> Operation:
        """On `x`, or else on a stand-in. Raises ValueError or TypeError if it cannot be made."""
        if x is None:
            return self._on_stand_in
        node = self.validate()
        return node.operation(self.parameters() | {node.inputs[0]: x}, self.declared)

    @cached_property
    def _on_stand_in(self) -> Operation:
        self.validate()
        if self.data.shape is None:
            raise ValueError("its input's shape is not known")
        return self.operation(self.data.stand_in())

    def resized_shape(self) -> list[int]:
        return list(self.operation().output()[1])


Scope = ChainMap[str, Tensor]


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


def _without_shape(tensor: Tensor) -> onnx.TypeProto:
    if not tensor.dtype:
        return onnx.TypeProto()
    return helper.make_tensor_type_proto(tensor.type.tensor_type.elem_type, None)


def _open_inputs(
    graph: onnx.GraphProto, inputs: Sequence[onnx.TypeProto]
) -> list[tuple[list[int] | None, list[int] | None]]:
    """The stated shape and the given one, of each input that has an open length."""
    constants = {tensor.name for tensor in graph.initializer}
    return [
        (declared_shape(info), Tensor(kind or info.type).shape)
        for info, kind in zip_longest(graph.input, inputs)
        if info.type.HasField("tensor_type")
        and info.name not in constants
        and Tensor(info.type).shape is None
    ]


def _fits_declaration(site: Site) -> bool:
    try:
        if site.resizes and max(site.declared or [-1]) >= 0:
            site.resized_shape()
    except (TypeError, ValueError):
        return False
    return True


def _type_by_our_schema(site: Site) -> onnx.TypeProto:
    """For an operator that ONNX lacks. Its parameters may not be known."""
    if SCHEMAS[site.operator].keeps_shape:
        return site.data.type
    dtype, shape = site.operation().output()
    return helper.make_tensor_type_proto(helper.np_dtype_to_tensor_dtype(dtype), shape)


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


def _readers_of_carried_values(body: onnx.GraphProto) -> set[int]:
    """The positions of a loop's nodes that depend on an earlier turn."""
    names, positions = {info.name for info in body.input[2:]}, set()
    for position, node in enumerate(body.node):
        if names & names_read([node]):
            names.update(node.output)
            positions.add(position)
    return positions


class Inference:
    """The sites come in the same order whatever the inputs are. The model is not changed."""

    def __init__(
        self, model: onnx.ModelProto, folder: Path, inputs: Sequence[onnx.TypeProto] = ()
    ) -> None:
        """`folder` holds the model's external data. `inputs` replace what the model declares."""
        self._model = model
        self._folder = folder
        self._opsets = {domain_name(each.domain): each.version for each in model.opset_import}
        opened = _open_inputs(model.graph, inputs)
        self._is_open = bool(opened)
        # Stated shapes are often those of the export, from before the inputs were opened. They can
        # be believed only where a batch alone was opened, and is 1.
        self._trusts_shapes = all(stated and given == [1, *stated[1:]] for stated, given in opened)
        self.sites: list[Site] = []
        self.tensors: Mapping[str, Tensor] = {}  # Those of the main graph.
        self.outputs = self._walk(model.graph, ChainMap(), inputs, ())

    def _constant(self, tensor: onnx.TensorProto) -> Tensor:
        kind = helper.make_tensor_type_proto(tensor.data_type, tensor.dims)
        return Tensor(kind, cache(partial(read_tensor, tensor, self._folder)))

    def _stated(self, info: onnx.ValueInfoProto | None) -> Tensor:
        tensor = Tensor(info.type) if info else Tensor()
        return tensor if self._trusts_shapes or not tensor.dtype else Tensor(_without_shape(tensor))

    def _walk(
        self, graph: onnx.GraphProto, outer: Scope, inputs: Sequence[onnx.TypeProto], nest: Nest
    ) -> list[Tensor]:
        """Returns the graph's outputs."""
        scope = outer.new_child(
            {info.name: self._stated(info) if nest else Tensor(info.type) for info in graph.input}
        )
        for info, kind in zip(graph.input, inputs, strict=False):
            if Tensor(kind).shape is not None or not scope[info.name].dtype:
                scope[info.name] = Tensor(kind)
        scope.update({tensor.name: self._constant(tensor) for tensor in graph.initializer})
        for sparse in graph.sparse_initializer:
            kind = helper.make_tensor_type_proto(sparse.values.data_type, sparse.dims)
            scope[sparse.values.name] = Tensor(kind, cache(partial(sparse_to_array, sparse)))
        declared = {info.name: info for info in (*graph.value_info, *graph.output)}
        for position, node in enumerate(graph.node):
            for name, tensor in self._outputs(node, scope, declared, nest, position):
                stated = self._stated(declared.get(name))
                is_better = tensor.shape is None and (stated.shape is not None or not tensor.dtype)
                scope[name] = Tensor(stated.type, None, tensor.writer) if is_better else tensor
        if not nest:
            self.tensors = scope
        return [scope.get(info.name, Tensor()) for info in graph.output]

    def _outputs(
        self,
        node: onnx.NodeProto,
        scope: Scope,
        declared: Mapping[str, onnx.ValueInfoProto],
        nest: Nest,
        position: int,
    ) -> Iterator[tuple[str, Tensor]]:
        inputs = [scope.get(name, Tensor()) if name else None for name in node.input]
        site = None
        if is_ours(node) and node.output:
            info = declared.get(node.output[0], onnx.ValueInfoProto())
            opset = self._opsets.get(domain_name(node.domain), 0)
            site = Site(node, opset, inputs, declared_shape(info), nest, position)
            if self._is_open and not _fits_declaration(site):
                site = replace(site, declared=None)
            self.sites.append(site)
        results = self._through_subgraphs(node, scope, inputs, nest, position)
        try:
            found = results or self._infer(node, scope, site)
        except Exception:  # onnx raises nearly every type on a node that it cannot follow.
            found = {}
        for name in filter(None, node.output):
            yield name, replace(found.get(name, Tensor()), writer=site.place if site else None)

    def _through_subgraphs(
        self,
        node: onnx.NodeProto,
        scope: Scope,
        inputs: Sequence[Tensor | None],
        nest: Nest,
        position: int,
    ) -> dict[str, Tensor]:
        """The outputs whose shape does not depend on which branch runs, or on how often."""
        given = [(tensor or Tensor()).type for tensor in inputs]
        start = len(self.sites)
        results = {
            each.name: self._walk(
                each.g, scope, _body_inputs(node, given), (*nest, (position, each.name))
            )
            for each in node.attribute
            if each.HasField("g")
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
        pairs = list(zip(first, second, strict=False))
        if node.op_type == "Loop" and any(one.shape != other.shape for one, other in pairs):
            changing = _readers_of_carried_values(_attribute(node, "body"))
            for index, site in enumerate(self.sites[start:], start):
                if site.resizes and (*site.nest, (site.position, ""))[len(nest) + 1][0] in changing:
                    self.sites[index] = replace(site, is_steady=False)
        return {
            name: Tensor(one.type if one.shape == other.shape else _without_shape(one))
            for name, (one, other) in zip(node.output, pairs, strict=False)
        }

    def _infer(self, node: onnx.NodeProto, scope: Scope, site: Site | None) -> dict[str, Tensor]:
        inputs = {name: scope[name] for name in node.input if name}
        if node.op_type == "Constant" and (value := _attribute(node, "value")):
            return {node.output[0]: self._constant(value)}
        if site and not onnx.defs.has(node.op_type):
            return {node.output[0]: Tensor(_type_by_our_schema(site))}
        if node.op_type in ("Shape", "Size") and not domain_name(node.domain):
            shape = inputs[node.input[0]].shape
            if shape is None:
                return {}
            lengths = shape[_attribute(node, "start", 0) : _attribute(node, "end")]
            array = np.array(lengths if node.op_type == "Shape" else math.prod(shape), np.int64)
            return {node.output[0]: Tensor.of(array)}
        if site and site.resizes and site.data.shape and all(x.value for x in site.inputs[1:] if x):
            code = site.data.type.tensor_type.elem_type
            types = {node.output[0]: helper.make_tensor_type_proto(code, site.resized_shape())}
        else:
            types = self._types_by_onnx(node, inputs, site)
        is_constant = all(each.value for each in inputs.values())
        if (
            not is_constant
            or node.op_type.startswith(_RANDOM)
            or any(a.g.node for a in node.attribute)
        ):
            return {name: Tensor(kind) for name, kind in types.items()}
        results = cache(partial(self._evaluate, node, inputs, site, list(types.values())))
        largest = max((max(it.size, it.largest_source) for it in inputs.values()), default=0)
        outputs = {}
        for index, name in enumerate(node.output):
            value = partial(lambda index: results()[index], index)
            kind = types.get(name, onnx.TypeProto())
            if Tensor(kind).shape is None and largest <= _LIGHT:
                kind = _type_of(value())
            is_known = Tensor(kind).shape is not None
            outputs[name] = Tensor(kind, value if is_known else None, largest_source=largest)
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
            return site.validate().operation(values, site.declared).run()
        # Given a bare node, the evaluator would take its newest version.
        graph = helper.make_graph(
            [node],
            "constant",
            [onnx.ValueInfoProto(name=name) for name in values],
            [onnx.ValueInfoProto(name=name) for name in node.output],
        )
        return list(map(np.asarray, ReferenceEvaluator(graph, self._opsets).run(None, values)))


def _small_value(tensor: Tensor | None) -> Array | None:
    if (
        not tensor
        or not tensor.value
        or tensor.size > _SHAPE_LIKE
        or tensor.largest_source > _LIGHT
    ):
        return None
    try:
        return tensor.value()
    except Exception:  # A node that needs the value reports why it cannot be had.
        return None
