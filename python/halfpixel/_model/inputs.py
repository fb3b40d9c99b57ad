"""A model's inputs, with the lengths that it leaves open filled in."""

import copy
from collections.abc import Mapping, Sequence
from pathlib import Path

import onnx

from halfpixel._files.picture import notes
from halfpixel._model.inference import Tensor
from halfpixel._onnx.tensors import declared_shape


def required_inputs(graph: onnx.GraphProto) -> dict[str, onnx.ValueInfoProto]:
    constants = {tensor.name for tensor in graph.initializer}
    return {
        info.name: info
        for info in graph.input
        if info.name not in constants and info.type.HasField("tensor_type")
    }


def input_named(graph: onnx.GraphProto, name: str) -> onnx.ValueInfoProto:
    """An empty name stands for the first."""
    inputs = required_inputs(graph)
    if (info := inputs.get(name or next(iter(inputs), ""))) is None:
        raise ValueError(f"the model has no input {name!r}; it has {list(inputs)}")
    return info


def text_of(info: onnx.ValueInfoProto) -> str:
    """As --shape takes it, with a ? for each open length."""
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
        raise ValueError(f"--shape is {list(shape)}, but the model declares {text_of(info)}")
    if max(shape, default=0) >= 2**63:
        raise ValueError("--shape has a length that needs more than 64 bits")
    tensor = info.type.tensor_type
    symbols = {axis.dim_param: n for axis, n in zip(tensor.shape.dim, shape, strict=False)}
    info.type.CopyFrom(onnx.helper.make_tensor_type_proto(tensor.elem_type, shape))
    return {name: length for name, length in symbols.items() if name.isidentifier()}


class Inputs:
    """A length that is given for a symbol holds in every input. An open first axis is 1."""

    def __init__(self, graph: onnx.GraphProto, shapes: Mapping[str, Sequence[int]]) -> None:
        self._infos = copy.deepcopy(required_inputs(graph))
        self.guessed: list[str] = []
        symbols: dict[str, int] = {}
        for name, shape in shapes.items():
            symbols |= _fix_shape(self._infos[input_named(graph, name).name], shape)
        for info in self._infos.values():
            for index, axis in enumerate(info.type.tensor_type.shape.dim):
                if axis.dim_param in symbols:
                    axis.dim_value = symbols[axis.dim_param]
                elif index == 0 and (not axis.HasField("dim_value") or axis.dim_value < 0):
                    self.guessed.append(info.name)
                    axis.dim_value = 1
        self.types = [self._infos.get(info.name, info).type for info in graph.input]
        self.tensors = {name: Tensor(info.type) for name, info in self._infos.items()}

    def warn_of_guesses(self) -> None:
        for name in self.guessed:
            notes.warning("the open first axis of %r was taken as 1; --shape sets it", name)

    @property
    def are_fixed(self) -> bool:
        return all(tensor.shape is not None for tensor in self.tensors.values())

    def require_fixed(self, path: Path) -> None:
        names = [name for name, tensor in self.tensors.items() if tensor.shape is None]
        if names:
            raise ValueError(
                f"{path} has open lengths; give each in place of its ?, with "
                + " ".join(f"--shape {text_of(self._infos[name])}" for name in names)
            )
