"""Cases made from a case: with other data, or smaller."""

from collections.abc import Iterator
from dataclasses import replace

from halfpixel import _native
from halfpixel._onnx.graph import Graph
from halfpixel._onnx.judging import Run
from halfpixel._onnx.steps import Step
from halfpixel._operation import Operation
from halfpixel._suite.case import Case, case_of, case_of_operation
from halfpixel._suite.seeds import DEFAULT_SEED, checked_seed


def _first_reader(case: Case) -> tuple[Step, _native.Operation] | None:
    """What reads the input that the data comes from. None if the data is a constant."""
    run = Run(Graph(case.model), case.inputs, threads=1)
    step = run.step_for(run.graph.output_names[0])
    while step.source in run.graph.wiring.writers:
        step = run.step_for(step.source)
    return (step, run.operation(step).native()) if step.source in case.inputs else None


def _with_data_of(fields: "_native.Fields", reader: Step, case: Case) -> Case:
    operands = Operation.from_native(fields).operands
    data = {name: operands[key] for key, name in reader.sources.items() if name in case.inputs}
    return case_of(case.model, {**case.inputs, **data}, case.name)


def with_other_data(case: Case) -> Case:
    """The same model on noise; the case itself if its data is a constant."""
    if (reader := _first_reader(case)) is None:
        return case
    step, operation = reader
    return _with_data_of(_native.with_other_data(operation), step, case)


def vectors_for(case: Case, seed: int = DEFAULT_SEED) -> Iterator[Case]:
    """The same model on each kind of data that suits it; the case alone if that is a constant."""
    if (reader := _first_reader(case)) is None:
        yield case
        return
    step, operation = reader
    for index in range(_native.vector_count(operation)):
        kind, fields = _native.vector_at(operation, index, checked_seed(seed))
        yield replace(_with_data_of(fields, step, case), name=f"{case.name}_{kind}")


def smaller(case: Case) -> Iterator[Case]:
    """Simpler cases of the same name, the boldest first. No chain of them is endless."""
    for fields in iter(_native.Shrinker(case.native()).next, None):
        try:
            candidate = case_of_operation(Operation.from_native(fields), case.name or "case")
            candidate.answer()
        except (TypeError, ValueError):
            continue  # A user's unit may mix domains, and then has no model of one opset.
        yield candidate
