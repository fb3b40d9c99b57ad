from collections.abc import Sequence
from typing import Any, Protocol, SupportsFloat, SupportsIndex, TypeAlias, TypeVar, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

class _DLPackTensor(Protocol):
    def __dlpack__(self) -> object: ...

_Array: TypeAlias = NDArray[Any] | _DLPackTensor
_Reals: TypeAlias = Sequence[SupportsFloat] | _Array | None
_Integers: TypeAlias = Sequence[SupportsIndex] | _Array | None
_Flag: TypeAlias = SupportsIndex | np.bool_
_Out = TypeVar("_Out", bound=_Array)

__version__: str

@overload
def resize(
    x: _Array,
    *,
    scales: _Reals = None,
    sizes: _Integers = None,
    roi: _Reals = None,
    axes: _Integers = None,
    mode: str | bytes = "nearest",
    coordinate_transformation_mode: str | bytes = "half_pixel",
    nearest_mode: str | bytes = "round_prefer_floor",
    cubic_coeff_a: SupportsFloat = -0.75,
    exclude_outside: _Flag = False,
    antialias: _Flag = False,
    extrapolation_value: SupportsFloat = 0.0,
    keep_aspect_ratio_policy: str | bytes = "stretch",
    dtype: DTypeLike | None = None,
    out: None = None,
    threads: SupportsIndex | None = None,
    _declared_shape: _Integers = None,
) -> NDArray[Any]: ...
@overload
def resize(
    x: _Array,
    *,
    scales: _Reals = None,
    sizes: _Integers = None,
    roi: _Reals = None,
    axes: _Integers = None,
    mode: str | bytes = "nearest",
    coordinate_transformation_mode: str | bytes = "half_pixel",
    nearest_mode: str | bytes = "round_prefer_floor",
    cubic_coeff_a: SupportsFloat = -0.75,
    exclude_outside: _Flag = False,
    antialias: _Flag = False,
    extrapolation_value: SupportsFloat = 0.0,
    keep_aspect_ratio_policy: str | bytes = "stretch",
    dtype: DTypeLike | None = None,
    out: _Out,
    threads: SupportsIndex | None = None,
    _declared_shape: _Integers = None,
) -> _Out: ...

reference_resize = resize

def max_bytes() -> int: ...
def set_max_bytes(n: int) -> None: ...
def available_targets() -> list[str]: ...
def active_target() -> str: ...
def default_threads() -> int: ...
def plan_cache_info() -> dict[str, int]: ...
def last_statistics() -> dict[str, int]: ...
