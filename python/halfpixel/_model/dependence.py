"""Which tensors' values, and which tensors' shapes, may depend on the data of a model's inputs."""

from collections.abc import Iterable

import onnx

from halfpixel._model.graphs import subgraphs

# For each operator, the first of the inputs whose values settle its outputs' shapes.
_FIRST_SHAPING_INPUT = {
    **dict.fromkeys(["NonZero", "NonMaxSuppression", "Unique", "Range", "ConstantOfShape"], 0),
    **dict.fromkeys(["If", "ImageDecoder", "StringSplit"], 0),
    **dict.fromkeys(["Reshape", "Expand", "Tile", "Slice", "Pad", "Split", "Compress", "TopK"], 1),
    **dict.fromkeys(["Squeeze", "Unsqueeze", "Resize", "Upsample", "CenterCropPad", "Col2Im"], 1),
    **dict.fromkeys(["OneHot", "AffineGrid", "SplitToSequence", "SequenceAt"], 1),
    "MaxUnpool": 2,
}


class Dependence:
    """It errs toward dependence. A tensor whose shape depends on the data is among `values` too."""

    def __init__(self, graph: onnx.GraphProto, inputs: Iterable[str]) -> None:
        self.values, self.shapes = set(inputs), set[str]()
        known = (0, 0)
        while known != (len(self.values), len(self.shapes)):  # A loop feeds its outputs back.
            known = len(self.values), len(self.shapes)
            self._walk(graph)

    def _walk(self, graph: onnx.GraphProto) -> None:
        for node in graph.node:
            read, written = list(node.input), [name for name in node.output if name]
            shaping = read[_FIRST_SHAPING_INPUT.get(node.op_type, len(read)) :]
            for inner in subgraphs(node).values():
                self._walk(inner)
                read += [info.name for info in inner.output]
                # A loop's first two inputs are its turn and its condition.
                carried = inner.input[2:] if node.op_type == "Loop" else inner.input
                written += [info.name for info in carried]
                if node.op_type == "Loop":  # These say how often it runs.
                    shaping = [*node.input[:2], *(info.name for info in inner.output[:1])]
            if self.shapes.intersection(read) or self.values.intersection(shaping):
                self.shapes.update(written)
                self.values.update(written)
            elif node.op_type not in ("Shape", "Size") and self.values.intersection(read):
                self.values.update(written)
