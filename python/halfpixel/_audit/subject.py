"""The model under audit, and all that can be learned of its nodes' inputs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx

from halfpixel._audit.gaps import GIVE_INPUT, Obstacle
from halfpixel._audit.ranges import Shapes
from halfpixel._audit.tapping import Taps
from halfpixel._model.dependence import Dependence
from halfpixel._model.graphs import Place
from halfpixel._model.inference import Inference, Site, Tensor
from halfpixel._model.inputs import Inputs, required_inputs
from halfpixel._model.reading import check_opset, data_files, read_inlined
from halfpixel._onnx.tensors import Array

# Weights above this are loaded only for a run that the user asked for.
_MOST_PROBED_BYTES = 2**30
_DATA_DEPENDENT = "it depends on the data"


def _common(first: Site, second: Site) -> Site:
    """What two runs agree on. The rest depends on the data."""
    inputs: list[Tensor | None] = []
    for index, (one, other) in enumerate(zip(first.inputs, second.inputs, strict=True)):
        if not (one and other) or one is other:
            inputs.append(one)
        elif one.shape != other.shape:
            inputs.append(Tensor(writer=one.writer))
        elif index > 0 and np.array_equal(one.known("input"), other.known("input")):
            inputs.append(one)
        else:
            inputs.append(replace(one, value=None))
    return replace(first, inputs=inputs)


class Subject:
    def __init__(self, path: Path, model: onnx.ModelProto | None = None) -> None:
        """`model` stands in for the one in the file, and has its functions inlined."""
        self.path = path
        self.model = read_inlined(path) if model is None else model
        check_opset(self.model, path)
        self.data_files = data_files(self.model, path)
        self.missing = [file for file in self.data_files if not file.is_file()]
        self.obstacles: dict[Place, Obstacle] = {}  # Why running the model left a site open.
        self._taps: dict[tuple[object, ...], Taps | Obstacle] = {}
        self._dependence: dict[frozenset[str], Dependence] = {}  # By the inputs that have data.

    def require_data(self) -> None:
        if self.missing:
            raise Obstacle(
                f"running the model needs the external data {self.missing[0]}, which is missing",
                "put the model's external data beside it",
            )

    def infer(self, shapes: Shapes) -> list[Site]:
        """Without running the model."""
        return Inference(self.model, self.path.parent, Inputs(self.model.graph, shapes).types).sites

    def run(self, sites: Sequence[Site], feeds: Mapping[str, Array]) -> list[Site | Obstacle]:
        key = tuple(site.place for site in sites)
        self.require_data()
        if key not in self._taps:
            try:
                self._taps[key] = Taps(self.model, self.path.parent, sites)
            except Obstacle as obstacle:
                self._taps[key] = obstacle
        if isinstance(taps := self._taps[key], Obstacle):
            raise Obstacle(str(taps), taps.remedy)
        return taps.run(feeds, sites)

    def resolve(
        self, sites: Sequence[Site], shapes: Shapes, feeds: Mapping[str, Array]
    ) -> list[Site]:
        """Runs the model for those that inference left open: on `feeds`, or on made-up data."""
        wanted = [site for site in sites if not site.is_resolved]
        if not wanted or not (inputs := Inputs(self.model.graph, shapes)).are_fixed:
            return list(sites)
        try:
            found = self._probe(wanted, inputs.tensors, feeds)
        except ValueError as error:
            remedy = error.remedy if isinstance(error, Obstacle) else "mend that, and audit again"
            found = [Obstacle(str(error), remedy)] * len(wanted)
        by_place = {}
        for site, each in zip(wanted, found, strict=True):
            if isinstance(each, Obstacle):
                self.obstacles[site.place] = each
                continue
            # A run shows one turn of a loop, and nothing of the others.
            repeats = any(name == "body" for _, name in site.nest)
            by_place[site.place] = replace(each, is_steady=False) if repeats else each
            if not each.is_resolved:
                self.obstacles[site.place] = Obstacle(_DATA_DEPENDENT, GIVE_INPUT)
        return [by_place.get(site.place, site) for site in sites]

    def _probe(
        self, sites: Sequence[Site], inputs: Mapping[str, Tensor], feeds: Mapping[str, Array]
    ) -> list[Site | Obstacle]:
        if feeds.keys() >= inputs.keys():
            return self.run(sites, feeds)
        self.require_data()
        if sum(file.stat().st_size for file in self.data_files) > _MOST_PROBED_BYTES:
            raise Obstacle("so large a model is not run on made-up data", GIVE_INPUT)
        zeros = {name: tensor.zeros() for name, tensor in inputs.items()}
        ones = {name: x if x.dtype == object else np.ones_like(x) for name, x in zeros.items()}
        try:
            first, second = (self.run(sites, {**each, **feeds}) for each in (zeros, ones))
        except Obstacle as obstacle:
            if obstacle.remedy != GIVE_INPUT:
                raise
            raise Obstacle(f"on made-up data, {obstacle}", GIVE_INPUT) from None
        found: list[Site | Obstacle] = []
        for site, one, other in zip(sites, first, second, strict=True):
            if isinstance(one, Obstacle) or isinstance(other, Obstacle):
                found.append(one if isinstance(one, Obstacle) else other)
            elif self._may_depend_on_data(site, frozenset(feeds)):
                found.append(Obstacle(_DATA_DEPENDENT, GIVE_INPUT))
            else:
                found.append(_common(one, other))
        return found

    def _may_depend_on_data(self, site: Site, given: frozenset[str]) -> bool:
        """Two runs on made-up data can agree by chance, as where both fall below a threshold."""
        if given not in self._dependence:
            graph = self.model.graph
            self._dependence[given] = Dependence(graph, required_inputs(graph).keys() - given)
        dependence, (data, *parameters) = self._dependence[given], site.node.input
        if site.node.op_type == "DequantizeLinear":  # Only its parameters' shapes count.
            return False
        open_names = {
            n for n, it in zip(parameters, site.inputs[1:], strict=True) if it and not it.value
        }
        needs_shape = site.resizes and site.data.shape is None
        return bool(open_names & dependence.values) or (needs_shape and data in dependence.shapes)
