"""Cases made from a case: with other data, or smaller."""

from collections.abc import Iterator
from dataclasses import replace

from halfpixel import _native
from halfpixel._observed import is_text
from halfpixel._onnx.graph import Graph
from halfpixel._onnx.judging import Run
from halfpixel._onnx.tensors import Array
from halfpixel._suite.case import Case, case_of, case_of_native
from halfpixel._suite.models import operation_of
from halfpixel._suite.native import to_native, typed
from halfpixel._suite.seeds import DEFAULT_SEED, checked_seed


def _source(case: Case) -> tuple[str, _native.Operation] | None:
    """The input that the data comes from, with the operation that reads it.

    None if the data is a constant.
    """
    run = Run(Graph(case.model), case.inputs, threads=1)
    written = {name for node in run.graph.nodes if node.inputs for name in node.outputs}
    output = run.graph.output_names[0]
    while (source := run.unit(output)[0][0].inputs[0]) in written:
        output = source
    return (source, to_native(operation_of(run, output))) if source in case.inputs else None


def _with_input(case: Case, name: str, data: Array) -> Case:
    data = typed(data, is_text(case.inputs[name].dtype))
    return case_of(case.model, {**case.inputs, name: data}, case.name)


def with_other_data(case: Case) -> Case:
    """The same model on noise; the case itself if its data is a constant."""
    if (source := _source(case)) is None:
        return case
    name, operation = source
    return _with_input(case, name, operation.other_data())


def vectors_for(case: Case, seed: int = DEFAULT_SEED) -> Iterator[Case]:
    """The same model on each kind of data that suits it; the case alone if that is a constant."""
    if (source := _source(case)) is None:
        yield case
        return
    name, operation = source
    for index in range(operation.vector_count()):
        kind, data = operation.vector_at(index, checked_seed(seed))
        yield replace(_with_input(case, name, data), name=f"{case.name}_{kind}")


def smaller(case: Case) -> Iterator[Case]:
    """Simpler cases of the same name, the boldest first. No chain of them is endless."""
    shrinker = _native.Shrinker(to_native(case))
    for operation in iter(shrinker.next, None):
        candidate = case_of_native(operation, case.name or "case")
        try:
            candidate.answer()
        except (TypeError, ValueError):
            continue  # A user's unit may mix domains, and then has no model of one opset.
        yield candidate
