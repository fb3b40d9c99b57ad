"""Finds the part of a graph that gives an output, and has it judged."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx

import halfpixel as hp
from halfpixel._explain import diagnose
from halfpixel._explanation import Explanation, explanation_of
from halfpixel._observed import Uncertainty, as_array, is_numbers, read_output, with_types
from halfpixel._onnx.graph import Graph, Inputs, model_of_node
from halfpixel._onnx.operators import Call, Node
from halfpixel._onnx.tensors import Array, to_array

_QUANTIZERS = (hp.quantize_linear, hp.dynamic_quantize_linear)
_OPERATORS = (hp.resize, hp.dequantize_linear, hp.fake_quantize, *_QUANTIZERS)
_CERTAIN = Uncertainty()


def graph_of(model: object, opset: int | None = None) -> Graph:
    if isinstance(model, onnx.NodeProto):
        return Graph(model_of_node(model, opset))
    if opset is not None:
        raise TypeError("explain: opset= is for a node; a model states its own")
    if isinstance(model, str | os.PathLike):
        from halfpixel._files.protobuf import read_model  # That package loads the picture codecs.

        model = read_model(Path(model))
    if not isinstance(model, onnx.ModelProto):
        raise TypeError(
            f"explain: model is a {type(model).__name__}; give a ModelProto, a NodeProto or a "
            "path, or use explain_resize or explain_quantize, which need no model"
        )
    return Graph(model)


def per_tensor(call: Call, integers: Array, side: str) -> dict[str, Array] | None:
    """A quantization node as resize's keywords, or None if R8 does not cover it."""
    scale, *zero_point = call.arguments[1:]
    if scale.size != 1 or not 0 < float(scale.item()) < np.inf or call.keywords.get("precision"):
        return None
    if integers.dtype.kind not in "iu":
        return None
    names = (f"{side}_scale", f"{side}_zero_point")
    return dict(zip(names, (scale.astype(np.float64), *zero_point), strict=False))


def _hides_codes(y: Array, scale: Array, uncertainty: Uncertainty) -> bool:
    """Whether the last printed digit is worth a whole step, so that two codes can print alike."""
    sizes = np.abs(y.astype(np.float64))
    largest = np.max(sizes, where=np.isfinite(sizes), initial=0)
    lost = max(uncertainty.absolute, uncertainty.relative * largest)
    return bool(lost > 0 and lost >= np.abs(scale.astype(np.float64)).min())


class Run:
    """A graph with the answer for each of its tensors."""

    def __init__(self, graph: Graph, inputs: Inputs, threads: int | None = None) -> None:
        self.graph = graph
        self.values = graph.all_values(inputs, threads)
        self.judged_input = ""  # After explain(): the tensor that a separating input stands for.
        self._threads = threads
        self._writers = {name: node for node in graph.nodes for name in node.outputs}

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
        self, outputs: Mapping[str, Any], uncertainty: Uncertainty = _CERTAIN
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
        nodes = {self._writer(name, *_OPERATORS) for name in observed}
        if len(nodes) != 1:
            raise ValueError(f"give the outputs of one node at a time, not {list(observed)}")
        if (node := nodes.pop()) is None:
            raise ValueError(f"{list(observed)} is a constant or an input, so nothing is judged")
        if node.outputs[0] not in observed:
            raise ValueError(f"{node.label}: give its first output too, {node.outputs[0]!r}")
        result = self._judge(node, [observed.get(name) for name in node.outputs], uncertainty)
        notes += result.notes
        if result.separating_input is not None and self.judged_input not in self.graph.input_names:
            notes.append(f"the separating input stands for {self.judged_input!r}, inside the model")
        return with_types(replace(result, notes=notes), other_types)

    def unit(self, name: str) -> tuple[list[Node], Call]:
        """The nodes that are judged for an output, in order, and they as one call."""
        if (last := self._writer(name, *_OPERATORS)) is None:
            raise ValueError(f"{name!r} is a constant or an input, so nothing is judged")
        first, call = self._unit(last, self._call(last))
        nodes = [last]
        while nodes[0] is not first:
            nodes.insert(0, self._writers[nodes[0].inputs[0]])
        return nodes, call

    def _call(self, node: Node) -> Call:
        return self.graph.bind(node, self.values)

    def _writer(self, name: str, *operators: object) -> Node | None:
        node = self._writers.get(name)
        return node if node and self._call(node).function in operators else None

    def _judge(self, node: Node, outputs: list[Any], uncertainty: Uncertainty) -> Explanation:
        call = self._call(node)
        if (
            call.function is hp.dequantize_linear
            and (found := self._through_dequantize(node, outputs[0], uncertainty)) is not None
        ):
            return found
        first, call = self._unit(node, call)
        if call.function is hp.dynamic_quantize_linear:
            result = hp.explain_dynamic_quantize(*call.arguments, *outputs, threads=self._threads)
        else:
            result = self._diagnose(call, outputs[0], uncertainty)
        self.judged_input = first.inputs[0]
        notes = []
        if first is not node:
            notes.append(f"the nodes from {first.label} to {node.label} are one unit (R8)")
        if result.verdict != "exact" and (before := self._writer(first.inputs[0], *_OPERATORS)):
            notes.append(
                f"{first.label} is judged on the answer of {before.label}, since what the runtime "
                f"had for {first.inputs[0]!r} is not known; a difference may have begun earlier"
            )
        return self._separating_earlier(replace(result, notes=notes))

    def _separating_earlier(self, result: Explanation) -> Explanation:
        """A runtime cannot be given codes inside a model, only the floats that quantize to them."""
        codes, node = result.separating_input, self._writer(self.judged_input, hp.quantize_linear)
        if codes is None or node is None:
            return result
        call = self._call(node)
        x, *parameters = call.arguments
        options = {
            key: call.keywords[key] for key in ("axis", "block_size") if key in call.keywords
        }
        with np.errstate(all="ignore"):
            earlier = hp.dequantize_linear(codes, *parameters, **options).astype(x.dtype)
        if hp.quantize_linear(earlier, *parameters, **call.keywords).tobytes() != codes.tobytes():
            return result
        self.judged_input = node.inputs[0]
        return replace(result, separating_input=earlier)

    def _diagnose(self, call: Call, y: Array, uncertainty: Uncertainty) -> Explanation:
        options = {**call.keywords, "threads": self._threads}
        return diagnose(call.function, y, call.arguments, options, uncertainty)

    def _unit(self, node: Node, call: Call) -> tuple[Node, Call]:
        """The first node of the unit that `node` ends, and the unit as one call."""
        resize = self._writer(node.inputs[0], hp.resize)
        answer = self.values[node.outputs[0]]
        if call.function is not hp.quantize_linear or resize is None:
            return node, call
        if (output_side := per_tensor(call, answer, "y")) is None:
            return node, call
        call = self._call(resize)
        keywords = {**call.keywords, **output_side, "dtype": answer.dtype}
        if dequantize := self._writer(resize.inputs[0], hp.dequantize_linear):
            x = self.values[dequantize.inputs[0]]
            if input_side := per_tensor(self._call(dequantize), x, "x"):
                return dequantize, Call(hp.resize, (x,), keywords | input_side)
        return resize, replace(call, keywords=keywords)

    def _through_dequantize(
        self, node: Node, y: Array, uncertainty: Uncertainty
    ) -> Explanation | None:
        """A quantized model ends in a DequantizeLinear, whose output shows what came before it.

        None if `y` shows the answer's codes, or is no acceptable DequantizeLinear of any.
        """
        quantizer = self._writer(node.inputs[0], *_QUANTIZERS)
        call = self._call(node)
        right_codes, *parameters = call.arguments
        answer = self.values[node.outputs[0]]
        same_shape = y.shape == answer.shape
        if quantizer is None or not (same_shape or parameters[0].size == 1):
            return None
        if _hides_codes(y, parameters[0], uncertainty):
            diagnosis = self._diagnose(call, y, uncertainty)._diagnosis
            return explanation_of(diagnosis.with_hidden_codes())
        options = {**call.keywords, "output_dtype": right_codes.dtype, "precision": np.float32}
        codes = hp.quantize_linear(y, *parameters, **options)
        if same_shape:
            # Two codes may have one float16 value.
            np.copyto(codes, right_codes, where=y == answer)
            if codes.tobytes() == right_codes.tobytes():
                return None
        dequantized = self._diagnose(replace(call, arguments=(codes, *parameters)), y, uncertainty)
        if not dequantized:
            return dequantized if dequantized.verdict == "unjudged" else None
        result = self._judge(quantizer, [codes], _CERTAIN)
        note = (
            f"the output is the right {node.label} of other codes, so those codes, "
            f"{node.inputs[0]!r}, are judged, and differences are counted in their steps"
        )
        return replace(result, notes=[note, *result.notes])
