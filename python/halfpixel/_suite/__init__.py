"""The gold suite as ONNX models. The cases themselves come from src/cases."""

from collections.abc import Iterator

from halfpixel._native import SUITE_VERSION, family_versions, suite_case
from halfpixel._operation import Operation
from halfpixel._suite.case import Case, Skipped, answer, case_of, case_of_operation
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
    "version_of_case",
    "with_other_data",
]

_ALL = Filters()
_FAMILY_VERSIONS = family_versions()


def version_of_case(name: str) -> int:
    """The suite version since which it has had the same bytes; 0 if it is of no family."""
    return _FAMILY_VERSIONS.get(name.removeprefix("test_").rpartition("_")[0], 0)


def select(filters: Filters = _ALL, seed: int = DEFAULT_SEED) -> list[int]:
    """Indices for case_at(). The first few are a small suite in themselves."""
    return filters.native().select(checked_seed(seed))


def case_at(index: int, seed: int = DEFAULT_SEED) -> Case:
    name, fields = suite_case(index, checked_seed(seed))
    return case_of_operation(Operation.from_native(fields), name)


def generate(filters: Filters = _ALL, seed: int = DEFAULT_SEED) -> Iterator[Case]:
    return (case_at(index, seed) for index in select(filters, seed))
