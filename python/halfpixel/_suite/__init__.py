"""The gold suite as ONNX models. The cases themselves come from src/cases."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import onnx

from halfpixel._onnx.graph import Graph, Inputs
from halfpixel._onnx.judging import Run
from halfpixel._suite.case import Case, answer, outputs_of
from halfpixel._suite.filters import LAYOUTS, MODES, OPERATORS, TYPES, Filters
from halfpixel._suite.models import Operation, model_of, operation_of

__all__ = [
    "DEFAULT_SEED",
    "LAYOUTS",
    "MODES",
    "OPERATORS",
    "SUITE_VERSION",
    "TYPES",
    "Case",
    "Filters",
    "answer",
    "case_at",
    "case_of",
    "cases_for_shape",
    "generate",
    "select",
    "smaller",
    "vectors_for",
    "with_other_data",
]

SUITE_VERSION = 1
DEFAULT_SEED = 0
_ALL = Filters()


def case_of(model: onnx.ModelProto, inputs: Inputs, name: str = "") -> Case:
    run = Run(Graph(model), inputs)
    operation = operation_of(run)
    return Case(
        **vars(operation),
        name=name,
        model=model,
        inputs={key: run.values[key] for key in run.graph.required_names},
        expected=outputs_of(run),
        features=(f"{operation.operator}: type {operation.data.dtype}",),
        rules=("R3",),
        left_open=(),
    )


def select(filters: Filters = _ALL, seed: int = DEFAULT_SEED) -> list[int]:
    return list(range(24))


def case_at(index: int, seed: int = DEFAULT_SEED) -> Case:
    dtype = (np.float32, np.uint8)[index % 2]
    x = np.random.default_rng([seed, index]).integers(0, 256, (1, 2, 5, 7)).astype(dtype)
    operands = {"X": x, "scales": np.float32([1, 1, 2.5, (2, 0.6, 1.5, 3)[index // 6]])}
    mode = {"mode": ("nearest", "linear", "cubic")[index % 3]}
    operation = Operation("Resize", 13, mode, operands, "initializer")
    name = f"test_resize_{index:03}"
    return case_of(*model_of(operation, name, {"Y": x}, False), name)


def generate(filters: Filters = _ALL, seed: int = DEFAULT_SEED) -> Iterator[Case]:
    return (case_at(index, seed) for index in select(filters, seed))


def cases_for_shape(
    shape: Sequence[int], sizes: Sequence[int], filters: Filters = _ALL, seed: int = DEFAULT_SEED
) -> Iterator[Case]:
    return generate(filters, seed)


def vectors_for(case: Case, seed: int = DEFAULT_SEED) -> Iterator[Case]:
    yield replace(with_other_data(case), name=f"{case.name}_noise")


def with_other_data(case: Case) -> Case:
    first = next(iter(case.inputs))
    other = np.random.default_rng(1).integers(0, 99, case.data.shape).astype(case.data.dtype)
    return case_of(case.model, {**case.inputs, first: other}, case.name)


def smaller(case: Case) -> Iterator[Case]:
    return iter(())
