"""Finds the nodes of a real model that vectors can be made for."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from halfpixel._gold.formats import plain_name
from halfpixel._gold.nodes import OwnNode
from halfpixel._model.excerpts import chains, model_of_sites
from halfpixel._model.inference import Inference
from halfpixel._model.inputs import Inputs
from halfpixel._model.reading import read_inlined

_NAME_LENGTH = 60


@dataclass
class Extraction:
    nodes: list[OwnNode] = field(default_factory=list)
    # The names of the nodes that were left out, by the reason.
    skipped: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def extract(path: Path, shapes: Mapping[str, Sequence[int]]) -> Extraction:
    """Nodes that are alike in their attributes, parameters and input are given once."""
    model = read_inlined(path)
    inputs = Inputs(model.graph, shapes)
    inputs.warn_of_guesses()
    sites = Inference(model, path.parent, inputs.types).sites
    if not sites:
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
        label = plain_name(main.name[-_NAME_LENGTH:]).strip("_") or main.node.op_type
        name = f"test_{len(found):03}_{label}{'_quantized' * (len(chain) > 1)}"
        found.setdefault(alone.SerializeToString(), OwnNode(name, alone)).sources.append(main.name)
    extraction.nodes = list(found.values())
    return extraction
