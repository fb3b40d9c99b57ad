"""Finds the nodes of a real model that vectors can be made for."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from halfpixel._gold.formats import plain_name
from halfpixel._gold.layers import layers_of
from halfpixel._gold.nodes import OwnNode
from halfpixel._model.excerpts import chains, model_of_sites
from halfpixel._model.inference import Inference
from halfpixel._model.inputs import Inputs
from halfpixel._model.reading import read_inlined
from halfpixel._operation import Operation

_NAME_LENGTH = 60
_OPSET_OF_ALL_CODES = 21


@dataclass
class Extraction:
    nodes: list[OwnNode] = field(default_factory=list)
    # The names of the nodes that were left out, by the reason.
    skipped: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def _name(number: int, node: str, operator: str) -> str:
    return f"test_{number:03}_{plain_name(node[-_NAME_LENGTH:]).strip('_') or operator}"


def _standing_alone(layer: Operation) -> Operation:
    """At an opset whose own quantizers take it, whichever quantizers its model had."""
    if not layer.schema.unit_of:
        return layer
    types = {array.dtype.name for array in layer.operands.values()}
    needs_more = types & {"int16", "uint16", "int4", "uint4", "float16", "bfloat16"}
    return replace(layer, opset=max(layer.opset, _OPSET_OF_ALL_CODES if needs_more else 0))


def _fingerprint(layer: Operation) -> bytes:
    digest = hashlib.sha256(repr((layer.operator, sorted(layer.attributes.items()))).encode())
    for name, array in layer.operands.items():
        digest.update(repr((name, array.dtype, array.shape)).encode() + array.tobytes())
    return digest.digest()


def extract(path: Path, shapes: Mapping[str, Sequence[int]]) -> Extraction:
    """Nodes that are alike in their attributes, parameters and input are given once."""
    model = read_inlined(path)
    inputs = Inputs(model.graph, shapes)
    inputs.warn_of_guesses()
    inference = Inference(model, path.parent, inputs.types)
    sites = inference.sites
    layers = [
        (node.name or node.outputs[0], it) for node, it in layers_of(model, inference.tensors)
    ]
    if not sites and not layers:
        raise ValueError(f"{path} has no Resize, Upsample or quantization node")
    if any(site.data.shape is None for site in sites):
        inputs.require_fixed(path)
    found: dict[bytes, OwnNode] = {}
    extraction = Extraction()
    for chain in chains(sites):
        main = chain[len(chain) // 2]
        try:
            alone = model_of_sites(chain, model.ir_version)
        except (TypeError, ValueError) as error:
            if len(chain) == 1:
                extraction.skipped[str(error)].append(main.name)
            continue
        name = _name(len(found), main.name, main.operator) + ("_quantized" if chain[1:] else "")
        found.setdefault(alone.SerializeToString(), OwnNode(name, alone)).sources.append(main.name)
    for source, layer in layers:
        if isinstance(layer, str):
            extraction.skipped[layer].append(source)
            continue
        own = OwnNode(_name(len(found), source, layer.operator), _standing_alone(layer))
        found.setdefault(_fingerprint(layer), own).sources.append(source)
    extraction.nodes = list(found.values())
    return extraction
