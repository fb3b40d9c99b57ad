"""Reads a model without its external data, and checks where that data is said to lie."""

from collections.abc import Iterator
from pathlib import Path

import onnx

from halfpixel._files.access import reading
from halfpixel._files.protobuf import read_model
from halfpixel._model.functions import inlined
from halfpixel._model.graphs import all_graphs, all_nodes
from halfpixel._onnx.schemas import domain_name


def read_inlined(path: Path) -> onnx.ModelProto:
    model = read_model(path, external_data=False)
    with reading(path):
        return inlined(model)


def check_opset(model: onnx.ModelProto, path: Path) -> None:
    newest = onnx.defs.onnx_opset_version()
    versions = [each.version for each in model.opset_import if not domain_name(each.domain)]
    if not versions and any(not domain_name(node.domain) for node in model.graph.node):
        raise ValueError(f"{path} imports no opset of the standard domain")
    for version in versions:
        if not 0 < version <= newest:
            raise ValueError(
                f"{path} has the unknown opset {version}; "
                f"onnx {onnx.__version__} knows 1 to {newest}"
            )


def _tensors(model: onnx.ModelProto) -> Iterator[onnx.TensorProto]:
    for graph in all_graphs(model.graph):
        yield from graph.initializer
        for sparse in graph.sparse_initializer:
            yield from (sparse.values, sparse.indices)
    for nodes in (model.graph.node, *(function.node for function in model.functions)):
        for node in all_nodes(nodes):
            for attribute in node.attribute:
                yield from (attribute.t, *attribute.tensors)


def data_files(model: onnx.ModelProto, path: Path) -> list[Path]:
    """They may be missing. Raises ValueError for one outside the model's folder."""
    # A download cache links a model and its data into one other folder.
    folders = (path.parent.resolve(), path.resolve().parent)
    files: dict[str, Path] = {}
    for tensor in filter(onnx.external_data_helper.uses_external_data, _tensors(model)):
        location = {entry.key: entry.value for entry in tensor.external_data}.get("location", "")
        if location in files:
            continue
        if not location or "\0" in location:
            raise ValueError(f"{path}: the tensor {tensor.name!r} is external, but names no file")
        files[location] = path.parent / location
        if Path(location).is_absolute() or not any(
            files[location].resolve().is_relative_to(folder) for folder in folders
        ):
            raise ValueError(
                f"{path}: the external data of {tensor.name!r} points outside the model's folder, "
                f"to {location}"
            )
    return list(files.values())
