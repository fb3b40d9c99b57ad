"""Finds the part of a graph that gives an output, and has it judged."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import onnx

from halfpixel._explanation import Explanation, explanation_of
from halfpixel._native import Convention, dequantize_linear, quantize_linear
from halfpixel._observed import CERTAIN, Uncertainty, as_array, is_numbers, read_output, with_types
from halfpixel._onnx.graph import Graph, Inputs, model_of_node
from halfpixel._onnx.nodes import Node
from halfpixel._onnx.steps import Step
from halfpixel._onnx.tensors import Array, to_array
from halfpixel._onnx.units import DEQUANTIZER, QUANTIZER
from halfpixel._operation import Operation
from halfpixel._schemas import SCHEMAS

_LAYERS = [name for name, schema in SCHEMAS.items() if schema.is_layer]
_QUANTIZERS = (QUANTIZER, "DynamicQuantizeLinear", *_LAYERS)  # Whatever gives codes.


def graph_of(model: object, opset: int | None = None) -> Graph:
    if isinstance(model, onnx.NodeProto):
        return Graph(model_of_node(model, opset))
    if opset is not None:
        raise TypeError("explain: opset= is for a node; a model states its own")
    if not isinstance(model, onnx.ModelProto):
        raise TypeError(
            f"explain: model is a {type(model).__name__}; give a ModelProto, a NodeProto or a "
            "path, or use explain_resize or explain_quantize, which need no model"
        )
    return Graph(model)


def _hides_codes(y: Array, scale: Array, uncertainty: Uncertainty) -> bool:
    """Whether the last printed digit is worth a whole step, so that two codes can print alike."""
    sizes = np.abs(y.astype(np.float64))
    largest = np.max(sizes, where=np.isfinite(sizes), initial=0)
    lost = max(uncertainty.absolute, uncertainty.relative * largest)
    return bool(lost > 0 and lost >= np.abs(scale.astype(np.float64)).min())


class Run:
    """A graph with the answer for each of its tensors, or with the bits that `against` gives."""

    def __init__(
        self,
        graph: Graph,
        inputs: Inputs,
        threads: int | None = None,
        against: Convention | None = None,
    ) -> None:
        self.graph = graph
        self.values = graph.all_values(inputs, threads)
        self.judged_input = ""  # After explain(): the tensor that a separating input stands for.
        self._threads = threads
        self._writers = graph.wiring.writers
        self._against = against
        for step in graph.wiring.steps_for(graph.output_names, self.values) if against else ():
            self.values.update(
                zip(step.outputs, self.operation(step).run(threads, against), strict=False)
            )

    def outputs_by_name(self, y: Any) -> dict[str, Any]:
        names = self.graph.output_names
        if isinstance(y, Mapping):
            return dict(y)
        is_list = isinstance(y, list | tuple) and y and not is_numbers(y[0])
        # A list of NumPy's scalars is one output's elements.
        if not is_list or isinstance(y[0], np.generic):
            if len(names) > 1 and len({self._writers.get(name) for name in names}) > 1:
                raise ValueError(f"the model has the outputs {names}; give a dict that names one")
            return {names[0]: y}
        if len(y) != len(names):
            raise ValueError(f"the model has the outputs {names}, but y is a list of {len(y)}")
        return dict(zip(names, y, strict=True))

    def answer(self, name: str) -> Array:
        if name not in self.graph.output_names:
            raise ValueError(f"the model has no output {name!r}; it has {self.graph.output_names}")
        return self.values[name]

    def explain(
        self, outputs: Mapping[str, Any], uncertainty: Uncertainty = CERTAIN
    ) -> Explanation:
        observed = {}
        other_types = []
        notes = []
        for name, value in outputs.items():
            given = to_array(value) if isinstance(value, onnx.TensorProto) else value
            answer = np.asarray(self.answer(name))
            observed[name], other_type = read_output(given, answer, repr(name))
            other_types.append(other_type)
            own, dtype = as_array(given).dtype, observed[name].dtype
            if own != dtype and not is_numbers(given) and not other_type:
                notes.append(f"the {own} values of {name!r} were converted, exactly, to {dtype}")
        nodes = {self._writers.get(name) for name in observed}
        if len(nodes) != 1:
            raise ValueError(f"give the outputs of one node at a time, not {list(observed)}")
        if (node := nodes.pop()) is None:
            raise ValueError(f"{list(observed)} is a constant or an input, so nothing is judged")
        names = self.step_for(next(iter(observed))).outputs
        if names[0] not in observed:
            raise ValueError(f"{node.label}: give its first output too, {names[0]!r}")
        if observed.keys() - set(names):
            raise ValueError(f"{node.label}: give one of its outputs at a time")
        result = self._judge(names[0], [observed.get(name) for name in names], uncertainty)
        notes += result.notes
        if result.separating_input is not None and self.judged_input not in self.graph.input_names:
            notes.append(f"the separating input stands for {self.judged_input!r}, inside the model")
        return with_types(replace(result, notes=notes), other_types)

    def step_for(self, name: str) -> Step:
        """What is judged for a tensor."""
        if name not in self._writers:
            raise ValueError(f"{name!r} is a constant or an input, so nothing is judged")
        return self.graph.wiring.step_for(name, self.values)

    def operation(self, step: Step) -> Operation:
        return self.graph.operation(step, self.values)

    def _operation(self, node: Node) -> Operation:
        return node.operation(self.values)

    def _earlier_layer(self, step: Step) -> Node | None:
        """One that computes what the step reads."""
        earlier = (it.unit.middle for it in self.graph.wiring.steps_for(step.reads, None))
        schemas = ((node, SCHEMAS[node.operator]) for node in earlier)
        return next((node for node, it in schemas if it.is_layer and not it.takes_codes), None)

    def _writer(self, name: str, *operators: str) -> Node | None:
        node = self._writers.get(name)
        return node if node and node.operator in operators else None

    def _judge(self, name: str, outputs: list[Any], uncertainty: Uncertainty) -> Explanation:
        node = self._writers[name]
        if (
            node.operator == DEQUANTIZER
            and (found := self._through_dequantize(node, outputs[0], uncertainty)) is not None
        ):
            return found
        judged = self.step_for(name)
        operation = self.operation(judged)
        earlier = self._earlier_layer(judged)
        if earlier and not np.array_equal(outputs[0], self.values[name]):
            raise ValueError(
                f"the output differs from the answer, but that may have begun in {earlier.label} "
                "or any layer after it; give a model of one layer, with that layer's own input"
            )
        result = operation.explain(outputs, uncertainty, self._threads, self._against)
        first, self.judged_input = judged.nodes[0], judged.source
        notes = []
        if first is not node:
            rule = "I2" if operation.schema.is_layer else "R8"
            notes.append(f"the nodes from {first.label} to {node.label} are one unit ({rule})")
        truth = "bits" if self._against else "answer"
        for source in judged.sources.values():
            if result.verdict != "exact" and (before := self._writers.get(source)):
                notes.append(
                    f"{first.label} is judged on the {truth} of {before.label}, since what the "
                    f"runtime had for {source!r} is not known; a difference may have begun earlier"
                )
        return self._separating_earlier(replace(result, notes=notes))

    def _separating_earlier(self, result: Explanation) -> Explanation:
        """A runtime cannot be given codes inside a model, only the floats that quantize to them."""
        codes, node = result.separating_input, self._writer(self.judged_input, QUANTIZER)
        if codes is None or node is None or node.inputs[0] not in self.values:
            return result
        quantizer = self._operation(node)
        options = {key: quantizer.settings()[key] for key in ("axis", "block_size")}
        with np.errstate(all="ignore"):
            reals = dequantize_linear(codes, *quantizer.parameters, **options)
            earlier = reals.astype(quantizer.data.dtype)
        if quantizer.on(earlier).run()[0].tobytes() != codes.tobytes():
            return result
        self.judged_input = node.inputs[0]
        return replace(result, separating_input=earlier)

    def _through_dequantize(
        self, node: Node, y: Array, uncertainty: Uncertainty
    ) -> Explanation | None:
        """A quantized model ends in a DequantizeLinear, whose output shows what came before it.

        None if `y` shows the answer's codes, or is no acceptable DequantizeLinear of any.
        """
        quantizer = self._writer(node.inputs[0], *_QUANTIZERS)
        operation = self._operation(node)
        right_codes, parameters = operation.data, operation.parameters
        answer = self.values[node.outputs[0]]
        same_shape = y.shape == answer.shape
        if (
            quantizer is None
            or right_codes.itemsize > 2
            or not (same_shape or parameters[0].size == 1)
        ):
            return None
        if _hides_codes(y, parameters[0], uncertainty):
            diagnosis = operation.explain([y], uncertainty, self._threads, self._against)._diagnosis
            return explanation_of(diagnosis.with_hidden_codes())
        options = {**node.attributes, "output_dtype": right_codes.dtype, "precision": np.float32}
        codes = quantize_linear(y, *parameters, **options)
        if same_shape:
            # Two codes may have one float16 value.
            np.copyto(codes, right_codes, where=y == answer)
            if codes.tobytes() == right_codes.tobytes():
                return None
        dequantized = operation.on(codes).explain([y], uncertainty, self._threads, self._against)
        if not dequantized:
            return dequantized if dequantized.verdict == "unjudged" else None
        result = self._judge(node.inputs[0], [codes], CERTAIN)
        note = (
            f"the output is the right {node.label} of other codes, so those codes, "
            f"{node.inputs[0]!r}, are judged, and differences are counted in their steps"
        )
        return replace(result, notes=[note, *result.notes])
