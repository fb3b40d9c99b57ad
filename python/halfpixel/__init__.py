"""The one correctly rounded answer for ONNX Resize and quantization."""

import importlib
from typing import TYPE_CHECKING

from halfpixel._conventions import convention
from halfpixel._explain import (
    explain,
    explain_dequantize,
    explain_dynamic_quantize,
    explain_fake_quantize,
    explain_quantize,
    explain_resize,
)
from halfpixel._explanation import Explanation
from halfpixel._identify import identify
from halfpixel._native import (
    Convention,
    __version__,
    dequantize_linear,
    dynamic_quantize_linear,
    fake_quantize,
    fake_quantize_bounds,
    max_bytes,
    quantize_linear,
    resize,
    set_max_bytes,
)
from halfpixel._preprocess import preprocessor
from halfpixel._studies import (
    compare_quantizers,
    quantize_deviation,
    resize_choices,
    resize_deviation,
    tap_tables,
)

# `audit` and `backend` are left out so that a star import does not load onnx.
__all__ = [
    "Convention",
    "Explanation",
    "__version__",
    "compare_quantizers",
    "convention",
    "dequantize_linear",
    "dynamic_quantize_linear",
    "explain",
    "explain_dequantize",
    "explain_dynamic_quantize",
    "explain_fake_quantize",
    "explain_quantize",
    "explain_resize",
    "fake_quantize",
    "fake_quantize_bounds",
    "identify",
    "max_bytes",
    "preprocessor",
    "quantize_deviation",
    "quantize_linear",
    "resize",
    "resize_choices",
    "resize_deviation",
    "set_max_bytes",
    "tap_tables",
]

_LAZY_MODULES = ("backend", "ort", "testing")

if TYPE_CHECKING:
    from halfpixel import backend as backend
    from halfpixel import ort as ort
    from halfpixel import testing as testing
    from halfpixel._audit_call import audit as audit
else:

    def __getattr__(name: str) -> object:
        if name == "audit":
            return importlib.import_module(f"{__name__}._audit_call").audit
        if name in _LAZY_MODULES:
            return importlib.import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*__all__, *_LAZY_MODULES, "audit"})
