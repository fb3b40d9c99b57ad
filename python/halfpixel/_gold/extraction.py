"""Finds the nodes of a real model that vectors can be made for."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import onnx
import onnx.inliner

from halfpixel._files.access import reading
from halfpixel._files.picture import notes
from halfpixel._files.protobuf import read_model
from halfpixel._gold.formats import plain_name
from halfpixel._gold.inference import Inference, Site, Tensor
from halfpixel._gold.nodes import OwnNode, model_of_sites
from halfpixel._onnx.tensors import declared_shape

# A shape under this name is for the model's first input.
FIRST_INPUT = ""

_NAME_LENGTH = 60
_UNIT = ("DequantizeLinear", "Resize", "QuantizeLinear")


@dataclass
class Extraction:
    nodes: list[OwnNode] = field(default_factory=list)
    # The names of the nodes that were left out, by the reason.
    skipped: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def _text_of(info: onnx.ValueInfoProto) -> str:
    shape = declared_shape(info)
    lengths = "?" if shape is None else "x".join("?" if n < 0 else str(n) for n in shape)
    return f"{info.name}:{lengths}"


def _fix_shape(info: onnx.ValueInfoProto, shape: Sequence[int]) -> dict[str, int]:
    """Returns the lengths that this gives to symbols."""
    stated = declared_shape(info)
    if stated is not None and (
        len(stated) != len(shape)
        or any(old not in (-1, new) for old, new in zip(stated, shape, strict=True))
    ):
        raise ValueError(f"--shape is {list(shape)}, but the model declares {_text_of(info)}")
    tensor = info.type.tensor_type
    symbols = {axis.dim_param: n for axis, n in zip(tensor.shape.dim, shape, strict=False)}
    info.type.CopyFrom(onnx.helper.make_tensor_type_proto(tensor.elem_type, shape))
    return {name: length for name, length in symbols.items() if name.isidentifier()}


def _fix_inputs(graph: onnx.GraphProto, shapes: Mapping[str, Sequence[int]]) -> list[str]:
    """Returns the inputs that still have an open length."""
    constants = {tensor.name for tensor in graph.initializer}
    inputs = {
        info.name: info
        for info in graph.input
        if info.name not in constants and info.type.HasField("tensor_type")
    }
    symbols: dict[str, int] = {}
    for name, shape in shapes.items():
        info = inputs.get(name or next(iter(inputs), FIRST_INPUT))
        if info is None:
            raise ValueError(f"the model has no input {name!r}; it has {list(inputs)}")
        symbols |= _fix_shape(info, shape)
    for info in inputs.values():
        for index, axis in enumerate(info.type.tensor_type.shape.dim):
            if axis.dim_param in symbols:
                axis.dim_value = symbols[axis.dim_param]
            elif index == 0 and (not axis.HasField("dim_value") or axis.dim_value < 0):
                notes.warning(
                    "the open first axis of %r was taken as 1; --shape sets it", info.name
                )
                axis.dim_value = 1
    return [_text_of(info) for info in inputs.values() if Tensor(info.type).shape is None]


def _is_per_tensor(site: Site) -> bool:
    return len(site.inputs) > 1 and (site.inputs[1] or Tensor()).shape in ([], [1])


def _chains(sites: Sequence[Site]) -> Iterator[list[Site]]:
    """Each node, and each three that a runtime may fuse (R8)."""
    for site in sites:
        yield [site]
        chain = [site]
        while len(chain) < len(_UNIT) and chain[0].inputs:
            if not (writer := (chain[0].inputs[0] or Tensor()).writer):
                break
            chain.insert(0, writer)
        is_unit = tuple(each.node.op_type for each in chain) == _UNIT
        if is_unit and _is_per_tensor(chain[0]) and _is_per_tensor(chain[-1]):
            yield chain


def extract(path: Path, shapes: Mapping[str, Sequence[int]]) -> Extraction:
    """Nodes that are alike in their attributes, parameters and input are given once."""
    model = read_model(path, external_data=False)
    if model.functions:
        with reading(path):
            model = onnx.inliner.inline_local_functions(model)
    still_open = _fix_inputs(model.graph, shapes)
    sites = Inference(model, path.parent).sites
    if not sites:
        raise ValueError(f"{path} has no Resize, Upsample or quantization node")
    if still_open and any(
        site.inputs and (site.inputs[0] or Tensor()).shape is None for site in sites
    ):
        raise ValueError(
            f"{path} has open lengths; give each in place of its ?, with "
            + " ".join(f"--shape {text}" for text in still_open)
        )
    found: dict[bytes, OwnNode] = {}
    extraction = Extraction()
    for chain in _chains(sites):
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
