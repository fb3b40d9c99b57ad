"""The model under audit, and all that can be learned of its nodes' inputs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx

from halfpixel._audit.ranges import Shapes
from halfpixel._audit.tapping import Taps
from halfpixel._model.graphs import Place
from halfpixel._model.inference import Inference, Site, Tensor
from halfpixel._model.inputs import Inputs
from halfpixel._model.reading import check_opset, data_files, read_inlined
from halfpixel._onnx.tensors import Array

# Weights above this are loaded only for a run that the user asked for.
_MOST_PROBED_BYTES = 2**30


def is_resolved(site: Site) -> bool:
    """Whether all that its hazards depend on is known."""
    has_parameters = all(each.value for each in site.inputs[1:] if each)
    if site.resizes:
        return has_parameters and site.data.shape is not None
    return has_parameters or site.node.op_type != "QuantizeLinear"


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
        """`model` stands in for the one in the file."""
        self.path = path
        self.model = read_inlined(path) if model is None else model
        check_opset(self.model, path)
        self.data_files = data_files(self.model, path)
        self.missing = [file for file in self.data_files if not file.is_file()]
        self.obstacles: dict[Place, str] = {}  # Why running the model did not resolve a site.
        self._taps: dict[tuple[Place, ...], Taps | str] = {}

    def require_data(self, purpose: str) -> None:
        if self.missing:
            raise ValueError(
                f"{purpose} needs the external data {self.missing[0]}, which is missing"
            )

    def infer(self, shapes: Shapes) -> list[Site]:
        """Without running the model."""
        return Inference(self.model, self.path.parent, Inputs(self.model.graph, shapes).types).sites

    def run(self, sites: Sequence[Site], feeds: Mapping[str, Array]) -> list[Site | str]:
        places = tuple(site.place for site in sites)
        self.require_data("running the model")
        if places not in self._taps:
            try:
                self._taps[places] = Taps(self.model, self.path.parent, sites)
            except ValueError as error:
                self._taps[places] = str(error)
        if isinstance(taps := self._taps[places], str):
            raise ValueError(taps)
        return taps.run(feeds, sites)

    def resolve(
        self, sites: Sequence[Site], shapes: Shapes, feeds: Mapping[str, Array]
    ) -> list[Site]:
        """Runs the model for those that inference left open: on `feeds`, or on made-up data."""
        inputs = Inputs(self.model.graph, shapes)
        wanted = [site for site in sites if not is_resolved(site)]
        if not wanted or not inputs.are_fixed:
            return list(sites)
        try:
            found = self._probe(wanted, inputs.tensors, feeds)
        except ValueError as error:
            found = [str(error)] * len(wanted)
        by_place = {}
        for site, each in zip(wanted, found, strict=True):
            if isinstance(each, str):
                self.obstacles[site.place] = each
            else:
                # A run shows one turn of a loop, and nothing of the others.
                repeats = site.resizes and any(name == "body" for _, name in site.nest)
                by_place[site.place] = replace(each, is_steady=False) if repeats else each
                if not is_resolved(each):
                    self.obstacles[site.place] = "it depends on the data, which --input gives"
        return [by_place.get(site.place, site) for site in sites]

    def _probe(
        self, sites: Sequence[Site], inputs: Mapping[str, Tensor], feeds: Mapping[str, Array]
    ) -> list[Site | str]:
        if feeds.keys() >= inputs.keys():
            return self.run(sites, feeds)
        self.require_data("running the model")
        if sum(file.stat().st_size for file in self.data_files) > _MOST_PROBED_BYTES:
            raise ValueError("so large a model is run only with --input")
        zeros = {name: tensor.zeros() for name, tensor in inputs.items()}
        ones = {name: x if x.dtype == object else np.ones_like(x) for name, x in zeros.items()}
        try:
            first, second = (self.run(sites, {**each, **feeds}) for each in (zeros, ones))
        except ValueError as error:
            raise ValueError(f"give --input; on made-up data, {error}") from None
        return [
            one
            if isinstance(one, str)
            else other
            if isinstance(other, str)
            else _common(one, other)
            for one, other in zip(first, second, strict=True)
        ]
