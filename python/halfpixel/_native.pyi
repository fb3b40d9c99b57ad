from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import (
    Any,
    Protocol,
    SupportsFloat,
    SupportsIndex,
    TypeAlias,
    TypedDict,
    TypeVar,
    Unpack,
    overload,
)

import numpy as np
from numpy.typing import DTypeLike, NDArray

class _DLPackTensor(Protocol):
    def __dlpack__(self) -> object: ...

# It may be on a GPU, where a result is an array of its own library.
class _CudaTensor(_DLPackTensor, Protocol):
    @property
    def __cuda_array_interface__(self) -> Any: ...

class Convention:
    @property
    def name(self) -> str: ...
    @property
    def checked_against(self) -> list[str]: ...
    @property
    def choices(self) -> dict[str, str]: ...

class Diagnosis:
    def fields(self) -> dict[str, Any]: ...
    def failures(
        self,
        strict: bool,
        fail_on: Sequence[str],
        max_error: float | None,
        max_bias: float | None,
        allow_unjudged: bool,
        /,
    ) -> list[str]: ...
    def with_output_type(
        self, output: str, observed: str, declared: str, values_were_judged: bool, /
    ) -> Diagnosis: ...
    def with_hidden_codes(self) -> Diagnosis: ...

_Array: TypeAlias = NDArray[Any] | _DLPackTensor
_Reals: TypeAlias = Sequence[SupportsFloat] | _Array | None
_Integers: TypeAlias = Sequence[SupportsIndex] | _Array | None
_Flag: TypeAlias = SupportsIndex | np.bool_
_Parameter: TypeAlias = _Array | np.generic | float | Sequence[_Parameter]
_Type: TypeAlias = DTypeLike | bytes | SupportsIndex | None
_Bound: TypeAlias = NDArray[np.float32]
_Like: TypeAlias = str | bytes | PathLike[str] | Mapping[str, Any] | Convention
_Out = TypeVar("_Out", bound=_Array)

__version__: str

# help() of each function shows the defaults.
class _Running(TypedDict, total=False):
    threads: SupportsIndex | None
    like: _Like | None

class _Resize(_Running, total=False):
    scales: _Reals
    sizes: _Integers
    roi: _Reals
    axes: _Integers
    mode: str | bytes
    coordinate_transformation_mode: str | bytes
    nearest_mode: str | bytes
    cubic_coeff_a: SupportsFloat
    exclude_outside: _Flag
    antialias: _Flag
    extrapolation_value: SupportsFloat
    keep_aspect_ratio_policy: str | bytes
    x_scale: _Parameter | None
    x_zero_point: _Parameter | None
    y_scale: _Parameter | None
    y_zero_point: _Parameter | None
    dtype: DTypeLike | None

class _Dequantize(_Running, total=False):
    axis: SupportsIndex
    block_size: SupportsIndex
    output_dtype: _Type

class _Quantize(_Dequantize, total=False):
    precision: _Type
    saturate: _Flag

@overload
def resize(x: _CudaTensor, *, out: None = None, **options: Unpack[_Resize]) -> Any: ...
@overload
def resize(x: _Array, *, out: None = None, **options: Unpack[_Resize]) -> NDArray[Any]: ...
@overload
def resize(x: _Array, *, out: _Out, **options: Unpack[_Resize]) -> _Out: ...
@overload
def quantize_linear(
    x: _CudaTensor,
    scale: _Parameter,
    zero_point: _Parameter | None = None,
    *,
    out: None = None,
    **options: Unpack[_Quantize],
) -> Any: ...
@overload
def quantize_linear(
    x: _Array,
    scale: _Parameter,
    zero_point: _Parameter | None = None,
    *,
    out: None = None,
    **options: Unpack[_Quantize],
) -> NDArray[Any]: ...
@overload
def quantize_linear(
    x: _Array,
    scale: _Parameter,
    zero_point: _Parameter | None = None,
    *,
    out: _Out,
    **options: Unpack[_Quantize],
) -> _Out: ...
@overload
def dequantize_linear(
    x: _CudaTensor,
    scale: _Parameter,
    zero_point: _Parameter | None = None,
    *,
    out: None = None,
    **options: Unpack[_Dequantize],
) -> Any: ...
@overload
def dequantize_linear(
    x: _Array,
    scale: _Parameter,
    zero_point: _Parameter | None = None,
    *,
    out: None = None,
    **options: Unpack[_Dequantize],
) -> NDArray[Any]: ...
@overload
def dequantize_linear(
    x: _Array,
    scale: _Parameter,
    zero_point: _Parameter | None = None,
    *,
    out: _Out,
    **options: Unpack[_Dequantize],
) -> _Out: ...
@overload
def dynamic_quantize_linear(
    x: _Array, *, out: None = None, **options: Unpack[_Running]
) -> tuple[NDArray[Any], NDArray[np.float32], NDArray[np.uint8]]: ...
@overload
def dynamic_quantize_linear(
    x: _Array, *, out: _Out, **options: Unpack[_Running]
) -> tuple[_Out, NDArray[np.float32], NDArray[np.uint8]]: ...
@overload
def fake_quantize(
    x: _Array,
    input_low: _Parameter,
    input_high: _Parameter,
    output_low: _Parameter,
    output_high: _Parameter,
    levels: SupportsIndex,
    *,
    out: None = None,
    **options: Unpack[_Running],
) -> NDArray[Any]: ...
@overload
def fake_quantize(
    x: _Array,
    input_low: _Parameter,
    input_high: _Parameter,
    output_low: _Parameter,
    output_high: _Parameter,
    levels: SupportsIndex,
    *,
    out: _Out,
    **options: Unpack[_Running],
) -> _Out: ...
def fake_quantize_bounds(
    scale: _Parameter, zero_point: _Parameter | None = None, *, output_dtype: _Type = None
) -> tuple[_Bound, _Bound, _Bound, _Bound, int]: ...
def make_convention(choices: Sequence[tuple[str, str]], name: str, /) -> Convention: ...
def profile(label: str, /) -> Convention: ...
def profiles() -> list[Convention]: ...
def choice_keys() -> list[tuple[str, str, str]]: ...
def cause_names() -> list[str]: ...
def remedy_for(cause: str, /) -> str: ...
def distance(
    observed: NDArray[Any], reference: NDArray[Any], /
) -> tuple[int, int, float, float, float, float, float]: ...

# These take the output, and then the typed call's arguments.
def explain_resize(
    y: _Array, absolute: float, relative: float, /, *arguments: Any, **options: Any
) -> Diagnosis: ...

explain_quantize = explain_resize
explain_dequantize = explain_resize
explain_fake_quantize = explain_resize

def resize_deviation(x: _Array, **options: Any) -> dict[str, Any]: ...
def quantize_deviation(
    x: _Array, scale: _Parameter, zero_point: _Parameter | None = None, **options: Any
) -> dict[str, Any]: ...
def weight_by_alpha(
    result: NDArray[Any], alpha_channel: int, x: _Array, /, **options: Any
) -> None: ...
def resize_choices(x: _Array, **options: Any) -> dict[str, str]: ...
def tap_tables(
    x: _Array, **options: Any
) -> list[tuple[int, int, list[tuple[str, list[int], list[str], str]]]]: ...
def compare_quantizers(
    first: _Like | None,
    second: _Like | None,
    scale: _Parameter,
    zero_point: _Parameter | None = None,
    *,
    output_dtype: _Type = None,
) -> list[tuple[float, float, int, float, float]]: ...
def max_bytes() -> int: ...
def set_max_bytes(n: int) -> None: ...
def available_targets() -> list[str]: ...
def active_target() -> str: ...
def as_ndarray(function: str, name: str, value: object, /) -> NDArray[Any]: ...
def default_threads() -> int: ...
def call_in_default_floats(function: Callable[..., Any], /, *rest: Any, **options: Any) -> Any: ...
def plan_cache_info() -> dict[str, int]: ...
def last_statistics() -> dict[str, int]: ...
def copy_to_cuda(array: _Array, /, index: int = 0) -> _DLPackTensor: ...
def copy_from_cuda(tensor: _DLPackTensor, /) -> NDArray[Any]: ...

SUITE_VERSION: int

# The arguments of Operation.
Fields: TypeAlias = tuple[str, int, dict[str, Any], dict[str, NDArray[Any]], str, list[int], bool]

class Operation:
    def __init__(
        self,
        operator: str,
        opset: int,
        attributes: dict[str, Any],
        operands: dict[str, NDArray[Any]],
        delivery: str,
        declared_shape: Sequence[int],
        is_text: bool,
        /,
    ) -> None: ...
    def settings(self) -> list[tuple[str, Any]]: ...
    def outputs(self) -> list[tuple[np.dtype[Any], tuple[int, ...]]]: ...
    def run(self, threads: int | None, like: _Like | None, /) -> list[NDArray[Any]]: ...
    def reference(self) -> list[NDArray[Any]]: ...
    def explain(
        self,
        first: NDArray[Any] | None,
        later: list[NDArray[Any] | None],
        absolute: float,
        relative: float,
        threads: int | None,
        against: _Like | None,
        /,
    ) -> Diagnosis: ...
    def bounds(self) -> tuple[NDArray[Any], NDArray[Any]]: ...

_Samples: TypeAlias = list[tuple[Operation, NDArray[Any]]]

def fit_convention(samples: _Samples, /) -> tuple[dict[str, str], list[int]]: ...
def separating_operations(
    samples: _Samples, like: _Like, fresh: list[Operation], /
) -> list[int]: ...
def identify(
    x: NDArray[Any], y: NDArray[Any], stored: Callable[[NDArray[Any]], NDArray[Any]] | None, /
) -> list[tuple[Any, ...]]: ...

class Plan:
    def __init__(self, operation: Operation, like: _Like | None, /) -> None: ...
    def run(
        self, data: list[NDArray[Any]], threads: int | None, /
    ) -> list[NDArray[Any]] | None: ...

def schemas() -> list[dict[str, Any]]: ...
def family_versions() -> dict[str, int]: ...
def traits(operation: Operation, /) -> tuple[list[str], list[str], list[str]]: ...
def vector_count(operation: Operation, /) -> int: ...
def vector_at(operation: Operation, index: int, seed: int, /) -> tuple[str, Fields]: ...
def with_other_data(operation: Operation, /) -> Fields: ...

class Shrinker:
    def __init__(self, operation: Operation, /) -> None: ...
    def next(self) -> Fields | None: ...

class Filters:
    def __init__(
        self,
        operators: Sequence[str],
        types: Sequence[str],
        modes: Sequence[str],
        layouts: Sequence[str],
        max_elements: int | None,
        /,
    ) -> None: ...
    def admits(self, operation: Operation, /) -> bool: ...
    def select(self, seed: int, /) -> list[int]: ...

def suite_case(index: int, seed: int, /) -> tuple[str, Fields]: ...

class Question:
    def __init__(
        self,
        against: Convention | None,
        runtimes: Sequence[tuple[str, Convention | None, bool]],
        any_runtime: bool,
        exported_by_pytorch: bool,
        with_figures: bool,
        /,
    ) -> None: ...

_Findings: TypeAlias = tuple[
    list[tuple[str, int | None, str, str, list[str]]], list[tuple[str, str, bool]]
]

def hazards(operation: Operation, question: Question, /) -> _Findings: ...
def source_choices(resize: Operation, source: Convention, /) -> dict[str, str]: ...
def portable_form(
    resize: Operation, question: Question, fixed_shape: bool, takes_sizes: bool, /
) -> tuple[dict[int, list[int]], dict[str, str], list[int], str]: ...
def simplest_fraction(value: float, /) -> str: ...

class PreprocessPlan:
    @staticmethod
    def from_settings(settings: dict[str, str], /) -> PreprocessPlan: ...
    @staticmethod
    def from_text(text: str, /) -> PreprocessPlan: ...
    def text(self) -> str: ...
    def settings(self) -> dict[str, str]: ...
    def placement(self, height: int, width: int, /) -> tuple[int, int, int, int]: ...
    def run(self, pictures: list[Any], out: Any, threads: int | None, /) -> Any: ...
