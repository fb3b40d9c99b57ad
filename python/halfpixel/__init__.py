"""The one correctly rounded answer for ONNX Resize and quantization."""

import importlib
from typing import TYPE_CHECKING

from halfpixel._conventions import convention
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

# `backend` is left out so that a star import does not load onnx.
__all__ = [
    "Convention",
    "__version__",
    "convention",
    "dequantize_linear",
    "dynamic_quantize_linear",
    "fake_quantize",
    "fake_quantize_bounds",
    "max_bytes",
    "quantize_linear",
    "resize",
    "set_max_bytes",
]

_LAZY_MODULES = ("backend",)

if TYPE_CHECKING:
    from halfpixel import backend as backend
else:

    def __getattr__(name: str) -> object:
        if name in _LAZY_MODULES:
            return importlib.import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*__all__, *_LAZY_MODULES})
