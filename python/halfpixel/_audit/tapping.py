"""Runs a whole model in ONNX Runtime, to learn what its nodes are given."""

import copy
import importlib.util
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from halfpixel._audit.gaps import GIVE_INPUT, Obstacle
from halfpixel._model.editing import add_constants
from halfpixel._model.graphs import Namer, Nest, all_nodes, graph_at, names_read, subgraphs
from halfpixel._model.inference import Site, Tensor
from halfpixel._onnx.schemas import MICROSOFT, domain_name, full_name
from halfpixel._onnx.tensors import Array
from halfpixel.runtimes._onnxruntime import FOREIGN_TYPES, import_onnxruntime

_ITS_DOMAINS = (MICROSOFT, "com.microsoft.nchwc", "com.ms.internal.nhwc")
_AUDIT_APART = "audit a model that has the node at its top level, with its input as the model's"


@contextmanager
def _blaming(step: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Its exceptions have no common base.
        raise Obstacle(f"onnxruntime cannot {step} the model: {error}", remedy) from error


def plain_session(model: onnx.ModelProto, folder: Path, is_small: bool = False) -> Any:
    """With nothing optimised. There may be thousands of small ones, so they keep nothing."""
    if importlib.util.find_spec("onnxruntime") is None:
        raise ValueError("running the model needs ONNX Runtime: pip install onnxruntime")
    ort = import_onnxruntime()
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    if is_small:
        options.intra_op_num_threads, options.enable_cpu_mem_arena = 1, False
    key = "session.model_external_initializers_file_folder_path"
    options.add_session_config_entry(key, str(folder.resolve()))
    with _blaming("load", "mend the model, so that ONNX Runtime loads it"):
        return ort.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])


def run_session(session: Any, names: list[str], feeds: Mapping[str, Array]) -> Any:
    """On another thread, so that this one can hear Ctrl-C and stop the run at its next node."""
    options = import_onnxruntime().RunOptions()
    with _blaming("run", GIVE_INPUT), ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(session.run, names, dict(feeds), options).result()
        finally:
            options.terminate = True


def _unknown_operators(model: onnx.ModelProto, nodes: Sequence[onnx.NodeProto]) -> list[str]:
    """Those of some of the model's nodes that ONNX Runtime cannot have."""
    functions = {(function.domain, function.name) for function in model.functions}
    return [
        full_name(each)
        for each in all_nodes(nodes)
        if each.domain not in _ITS_DOMAINS
        and (each.domain, each.op_type) not in functions
        and not onnx.defs.has(each.op_type, domain_name(each.domain))
    ]


def _drop_unknown_operators(model: onnx.ModelProto) -> dict[int, str]:
    """And all that depends on them. Returns the operator at fault, for each position dropped."""
    graph, lost, dropped = model.graph, dict[str, str](), {}
    for position, node in enumerate(graph.node):
        unknown = [lost[name] for name in sorted(names_read([node]) & lost.keys())]
        unknown += _unknown_operators(model, [node])
        if unknown:
            dropped[position] = unknown[0]
            lost |= dict.fromkeys(node.output, unknown[0])
    for position in reversed(dropped):
        del graph.node[position]
    for index in reversed(range(len(graph.output))):
        if graph.output[index].name in lost:
            del graph.output[index]
    return dropped


def _keep_only(graph: onnx.GraphProto, outputs: Sequence[str]) -> None:
    """And the nodes that they come from."""
    del graph.output[:]
    graph.output.extend(onnx.ValueInfoProto(name=name) for name in outputs)
    needed = set(outputs)
    for position in reversed(range(len(graph.node))):
        if needed.intersection(graph.node[position].output):
            needed |= names_read([graph.node[position]])
        else:
            del graph.node[position]


class Taps:
    """The model, with the inputs of some sites as its outputs, and nothing optimised."""

    def __init__(self, model: onnx.ModelProto, folder: Path, sites: Sequence[Site]) -> None:
        """What follows the taps is left out, lest it stop the run."""
        tapped = copy.deepcopy(model)
        self._model, self._graph, self._fresh = tapped, tapped.graph, Namer(tapped.graph)
        self._obstacles: dict[int, Obstacle] = {}
        self._outputs: dict[int, dict[int, str]] = {}  # By site, and by its input.
        for index, site in enumerate(sites):
            try:
                self._outputs[index] = self._tap(site)
            except ValueError as error:
                self._obstacles[index] = Obstacle(str(error), _AUDIT_APART)
        dropped = _drop_unknown_operators(tapped)
        kept = {info.name for info in tapped.graph.output}
        for index, outputs in list(self._outputs.items()):
            if not kept.issuperset(outputs.values()):
                site = sites[index]
                operator = dropped[site.nest[0][0] if site.nest else site.position]
                self._obstacles[index] = Obstacle(
                    f"it depends on the custom operator {operator}",
                    "audit the part of the model that follows that operator, as a model of its own",
                )
                del self._outputs[index]
        self._names = [name for each in self._outputs.values() for name in each.values()]
        _keep_only(tapped.graph, self._names)
        self._session = plain_session(tapped, folder) if self._names else None

    def run(self, feeds: Mapping[str, Array], sites: Sequence[Site]) -> list[Site | Obstacle]:
        """Each site with values for all its inputs, or why it has none.

        They are those that were tapped, though they may have been inferred at other shapes.
        """
        arrays = run_session(self._session, self._names, feeds) if self._session else []
        values = dict(zip(self._names, arrays, strict=True))
        found: list[Site | Obstacle] = []
        for index, site in enumerate(sites):
            taken = {i: values[name] for i, name in self._outputs.get(index, {}).items()}
            if index in self._obstacles:
                found.append(self._obstacles[index])
            elif site.nest and 0 in taken and taken[0].shape == (0,):
                reason = "its branch or loop did not run on this input"
                found.append(Obstacle(reason, "give an --input that takes it"))
            else:
                inputs = [
                    replace(Tensor.of(taken[i]), writer=each.writer)
                    if each and i in taken
                    else each
                    for i, each in enumerate(site.inputs)
                ]
                found.append(replace(site, inputs=inputs))
        return found

    def _tap(self, site: Site) -> dict[int, str]:
        wanted = {i: each for i, each in enumerate(site.inputs) if each and not each.value}
        if wanted and site.nest:  # Its data shows whether it ran.
            wanted[0] = site.data
        for tensor in wanted.values():
            if tensor.type.tensor_type.elem_type in FOREIGN_TYPES:
                raise ValueError(f"ONNX Runtime cannot hand over a tensor of {tensor.dtype}")
        for depth, (position, _) in enumerate(site.nest if wanted else ()):
            owner = graph_at(self._graph, site.nest[:depth]).node[position]
            if owner.op_type not in ("If", "Loop"):
                raise ValueError(f"it cannot be reached inside a {owner.op_type}")
            if not all(tensor.dtype for tensor in wanted.values()):
                raise ValueError("it is in a subgraph, and the type of an input is not known")
        return {
            i: self._hoist(site.node.input[i], tensor, site.nest) for i, tensor in wanted.items()
        }

    def _hoist(self, name: str, tensor: Tensor, nest: Nest) -> str:
        """Passes a tensor out, level by level. Where its graph does not run, it is empty."""
        graph = graph_at(self._graph, nest)
        graph.node.append(helper.make_node("Identity", [name], [name := self._fresh("tap")]))
        while nest:
            (position, attribute), nest = nest[-1], nest[:-1]
            owner = graph_at(self._graph, nest).node[position]
            nothing = numpy_helper.from_array(np.zeros(0, tensor.dtype), self._fresh("nothing"))
            add_constants(self._model, [nothing])
            if owner.op_type == "If":
                name = self._out_of_branch(owner, attribute, name, nothing.name, nothing.data_type)
            else:
                name = self._out_of_loop(owner, name, nothing.name, nothing.data_type)
        self._graph.output.add(name=name)
        return name

    def _out_of_branch(
        self, owner: onnx.NodeProto, taken: str, name: str, nothing: str, code: int
    ) -> str:
        for attribute, branch in subgraphs(owner).items():
            source, result = name if attribute == taken else nothing, self._fresh("tap")
            branch.node.append(helper.make_node("Identity", [source], [result]))
            branch.output.append(helper.make_tensor_value_info(result, code, None))
        owner.output.append(result := self._fresh("tap"))
        return result

    def _out_of_loop(self, owner: onnx.NodeProto, name: str, nothing: str, code: int) -> str:
        """As one more carried value, which may change its shape. So it is the last turn's."""
        body = subgraphs(owner)["body"]
        carried = len(body.input) - 2
        owner.input.extend([""] * (2 - len(owner.input)) + [nothing])
        body.input.append(helper.make_tensor_value_info(self._fresh("tap"), code, None))
        body.output.insert(1 + carried, helper.make_tensor_value_info(name, code, None))
        owner.output.insert(carried, result := self._fresh("tap"))
        return result
