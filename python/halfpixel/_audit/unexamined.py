"""Finds the nodes that quantize or resample in ways that only a run can judge."""

import re
from collections.abc import Iterator, Sequence

import onnx

from halfpixel._audit.gaps import Gap
from halfpixel._model.graphs import Nest, Place, subgraphs
from halfpixel._model.inference import Site
from halfpixel._onnx.schemas import is_ours

_RUN_IT = "give --input, with --runtime or --dumps"
QUANTIZED_LAYER = Gap(
    "operator",
    "a runtime may compute a quantized layer in integers, with its own rounding and overflow",
    _RUN_IT,
)
MERGED_PAIRS = Gap(
    "operator",
    "it quantizes again what was just quantized, and ONNX Runtime's optimiser may merge the two "
    "steps into one with another scale",
    "give --input with --runtime onnxruntime, or turn the optimiser off",
)
_RESAMPLER = Gap("operator", "it resamples, by other rules than those of Resize", _RUN_IT)

# Runtimes and exporters keep adding such operators in their own domains, so they go by their names.
_QUANTIZED_NAME = re.compile(
    r"^Q[A-Z]|(?i:quant(?!ile))|Integer|NBits|Bnb4|FpQ4|Int[48]|^NhwcMaxPool$"
)
_RESAMPLER_NAME = re.compile(
    r"resize|resampl|upsampl|downsampl|interp(?!ret)|grid_?sampl|roi_?(align|pool)|deform|warp|remap",
    re.IGNORECASE,
)

_DEQUANTIZERS = {"DequantizeLinear", "FakeQuantize"}
_QUANTIZERS = {"QuantizeLinear", "FakeQuantize"}
# An optimiser moves a quantizer across these.
_MOVERS = {
    *("Identity", "Cast", "Reshape", "Flatten", "Transpose", "Squeeze", "Unsqueeze", "Dropout"),
    *("Slice", "Split", "Gather", "Expand", "Tile", "Concat", "Pad", "Resize", "Upsample"),
    *("DepthToSpace", "SpaceToDepth", "MaxPool", "GlobalMaxPool", "ReduceMax", "ReduceMin"),
    *("Relu", "Clip"),
}
# These have integer kernels with a float output, if so many of their first inputs are quantized.
_OPERANDS = {
    **dict.fromkeys(["Add", "Sub", "Mul"], 2),
    **dict.fromkeys(["AveragePool", "GlobalAveragePool", "ReduceMean", "ReduceSum"], 1),
}
# One quantized input is enough: a runtime may quantize the other itself, or fetch its quantizer
# from across operators that are not listed here.
_PRODUCTS = {"MatMul", "Gemm", "FusedMatMul", "Conv", "ConvTranspose", "Einsum"}


def gap_by_name(node: onnx.NodeProto) -> Gap | None:
    name = node.op_type
    if name == "ATen":  # PyTorch's fallback names its operator in an attribute.
        name = "".join(
            it.s.decode(errors="replace") for it in node.attribute if it.name == "operator"
        )
    if _QUANTIZED_NAME.search(name):
        return QUANTIZED_LAYER
    return _RESAMPLER if _RESAMPLER_NAME.search(name) else None


def is_resampler(node: onnx.NodeProto) -> bool:
    return gap_by_name(node) == _RESAMPLER


def _moved(node: onnx.NodeProto) -> Sequence[str]:
    """The inputs whose values a mover or a quantizer passes on."""
    return node.input if node.op_type == "Concat" else node.input[:1]


def _to_be_quantized(nodes: Sequence[onnx.NodeProto]) -> set[str]:
    names: set[str] = set()
    for node in reversed(nodes):
        passes_on = node.op_type in _MOVERS and names.intersection(node.output)
        if node.op_type in _QUANTIZERS or passes_on:
            names.update(_moved(node))
        for graph in subgraphs(node).values():
            names |= _to_be_quantized(graph.node)
    return names


def _is_layer(node: onnx.NodeProto, dequantized: set[str], to_be_quantized: set[str]) -> bool:
    if not dequantized.intersection(node.input):
        return False
    if node.op_type in _PRODUCTS or to_be_quantized.intersection(node.output):
        return True
    return node.op_type in _OPERANDS and dequantized.issuperset(
        node.input[: _OPERANDS[node.op_type]]
    )


def _quantization(site: Site) -> list[list[float]] | None:
    try:
        return [each.ravel().tolist() for each in site.parameters().values()]
    except ValueError:  # The node is unjudged for that already.
        return None


def requantizers(sites: Sequence[Site]) -> Iterator[Site]:
    """Each QuantizeLinear that directly follows a pair of quantizers with other parameters."""
    by_place = {site.place: site for site in sites}
    for last in sites:
        chain = [last]
        while len(chain) < 3 and (writer := chain[0].data.writer):
            chain.insert(0, by_place[writer])
        operators = [site.node.op_type for site in chain]
        is_doubled = operators == ["QuantizeLinear", "DequantizeLinear", "QuantizeLinear"]
        if is_doubled and _quantization(chain[0]) != _quantization(last):
            yield last


def unexamined(
    nodes: Sequence[onnx.NodeProto], nest: Nest = (), outer: frozenset[str] = frozenset()
) -> Iterator[tuple[Place, onnx.NodeProto, Gap]]:
    """A Resize between quantizers is among them. `outer` has the dequantized tensors in scope."""
    dequantized, to_be_quantized = set(outer), _to_be_quantized(nodes)
    for position, node in enumerate(nodes):
        gap = None if is_ours(node) else gap_by_name(node)
        is_quantizer = node.op_type.endswith(("uantizeLinear", "FakeQuantize"))
        if not (gap or is_quantizer) and _is_layer(node, dequantized, to_be_quantized):
            gap = QUANTIZED_LAYER
        if gap:
            yield (nest, position), node, gap
        passes_on = node.op_type in _MOVERS and dequantized.intersection(_moved(node))
        if node.op_type in _DEQUANTIZERS or passes_on:
            dequantized.update(filter(None, node.output))
        for attribute, graph in subgraphs(node).items():
            inner = (*nest, (position, attribute))
            yield from unexamined(graph.node, inner, frozenset(dequantized))
