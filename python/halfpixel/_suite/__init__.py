"""The gold suite as ONNX models. The cases themselves come from src/cases."""

from collections.abc import Iterator

from halfpixel._native import SUITE_VERSION, suite_case
from halfpixel._suite.case import Case, Skipped, answer, case_of, case_of_native
from halfpixel._suite.filters import LAYOUTS, MODES, OPERATORS, TYPES, Filters
from halfpixel._suite.seeds import DEFAULT_SEED, checked_seed
from halfpixel._suite.variants import smaller, vectors_for, with_other_data

__all__ = [
    "DEFAULT_SEED",
    "LAYOUTS",
    "MODES",
    "OPERATORS",
    "SUITE_VERSION",
    "TYPES",
    "Case",
    "Filters",
    "Skipped",
    "answer",
    "case_at",
    "case_of",
    "generate",
    "select",
    "smaller",
    "vectors_for",
    "with_other_data",
]

_ALL = Filters()


def select(filters: Filters = _ALL, seed: int = DEFAULT_SEED) -> list[int]:
    """Indices for case_at(). The first few are a small suite in themselves."""
    return filters.native().select(checked_seed(seed))


def case_at(index: int, seed: int = DEFAULT_SEED) -> Case:
    name, operation = suite_case(index, checked_seed(seed))
    return case_of_native(operation, name)


def generate(filters: Filters = _ALL, seed: int = DEFAULT_SEED) -> Iterator[Case]:
    return (case_at(index, seed) for index in select(filters, seed))
