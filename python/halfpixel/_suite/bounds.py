"""The verdict `rounding`, as the least and the greatest value of each output element."""

from collections.abc import Callable
from typing import Any

from halfpixel import _native
from halfpixel._observed import is_text
from halfpixel._onnx.operators import Call
from halfpixel._onnx.tensors import Array

_RANGES: dict[Callable[..., Any], Callable[..., tuple[Array, Array]]] = {
    _native.resize: _native.rounding_of_resize,
    _native.dequantize_linear: _native.rounding_of_dequantize,
    _native.fake_quantize: _native.rounding_of_fake_quantize,
}


def rounding_bounds(call: Call, answer: Array) -> tuple[Array, Array]:
    """For the call's first output. Both ends are included."""
    if call.function not in _RANGES or is_text(answer.dtype):
        return answer, answer
    return _RANGES[call.function](answer, *call.arguments, **call.keywords)
