"""Inlines a model's functions.

onnx's inliner alone will not do: it drops the default values of a function's attributes, and passes
over a function that imports another opset, even if its operators are the same there.
"""

import copy
from collections.abc import Iterable, Iterator

import onnx
import onnx.inliner

from halfpixel._model.graphs import all_nodes, sort_nodes
from halfpixel._onnx.schemas import domain_name

_Id = tuple[str, str]


def _id_of(function: onnx.FunctionProto) -> _Id:
    return function.domain, function.name


def _version_of(node: onnx.NodeProto, opset: int) -> int | None:
    """The opset that last changed its operator. None if onnx does not know it."""
    name = node.op_type, opset, domain_name(node.domain)
    return onnx.defs.get_schema(*name).since_version if onnx.defs.has(*name) else None


def _adopt_opsets(model: onnx.ModelProto) -> set[_Id]:
    """Each function imports the model's opsets. Returns those whose operators that would change."""
    unfit = set()
    versions = {domain_name(each.domain): each.version for each in model.opset_import}
    for function in model.functions:
        for imported in function.opset_import:
            domain = domain_name(imported.domain)
            if domain not in versions:
                versions[domain] = imported.version
                model.opset_import.append(imported)
            if all(
                _version_of(node, imported.version) == _version_of(node, versions[domain])
                for node in all_nodes(function.node)
                if domain_name(node.domain) == domain
            ):
                imported.version = versions[domain]
            else:
                unfit.add(_id_of(function))
    return unfit


def _nodes_of(functions: Iterable[onnx.FunctionProto]) -> Iterator[onnx.NodeProto]:
    return all_nodes(node for function in functions for node in function.node)


def _called_by(functions: Iterable[onnx.FunctionProto]) -> set[_Id]:
    return {(node.domain, node.op_type) for node in _nodes_of(functions)}


def _remove(model: onnx.ModelProto, ids: set[_Id]) -> None:
    for index in reversed(range(len(model.functions))):
        if _id_of(model.functions[index]) in ids:
            del model.functions[index]


def _state_defaults(model: onnx.ModelProto) -> None:
    defaults = {(it.domain, it.name, it.overload): it.attribute_proto for it in model.functions}
    for node in [*all_nodes(model.graph.node), *_nodes_of(model.functions)]:
        given = {each.name for each in node.attribute}
        stated = defaults.get((node.domain, node.op_type, node.overload), ())
        node.attribute.extend(each for each in stated if each.name not in given)


def inlined(model: onnx.ModelProto) -> onnx.ModelProto:
    """With its nodes in order. It may change `model`.

    A function whose operators differ from the model's stays one, as do those that it calls.
    """
    sort_nodes(model.graph)
    unfit = _adopt_opsets(model)
    functions = copy.deepcopy(list(model.functions))
    _remove(model, unfit)
    # Callers come first, since one may pass on an attribute that it was not given.
    while pending := set(map(_id_of, model.functions)):
        _state_defaults(model)
        outermost = pending - _called_by(model.functions) or pending
        try:
            model = onnx.inliner.inline_selected_functions(model, sorted(outermost))
        except onnx.checker.ValidationError as error:
            raise ValueError(f"its functions are not valid: {error}") from error
        _remove(model, outermost)
    while kept := [each for each in functions if _id_of(each) in unfit]:
        model.functions.extend(kept)
        unfit = _called_by(kept) - set(map(_id_of, model.functions))
    return model
