"""Operations to and from the extension, which has numbers in place of strings."""

import numpy as np

from halfpixel import _native
from halfpixel._observed import is_text
from halfpixel._onnx.tensors import Array
from halfpixel._suite.models import Operation


def typed(array: Array, as_text: bool) -> Array:
    """0 is the empty string, which a crop gives outside its input (R3)."""
    if not as_text:
        return array
    words = [f"s{number}" if number else "" for number in array.flat]
    return np.array(words, object).reshape(array.shape)


def _numbered(strings: Array) -> Array:
    """What typed() made gets its own numbers back, so that shrinking it comes to an end."""
    words = [word.decode() if isinstance(word, bytes) else str(word) for word in strings.flat]
    if all(
        not word or (word[0] == "s" and word[1:].isdecimal() and len(word) < 16) for word in words
    ):
        numbers = [int(word[1:] or 0) for word in words]
    else:
        places = {word: place for place, word in enumerate(sorted({"", *words}))}
        numbers = [places[word] for word in words]
    return np.array(numbers, np.int64).reshape(strings.shape)


def to_native(operation: Operation) -> _native.Operation:
    operands, attributes = dict(operation.operands), dict(operation.attributes)
    if as_text := is_text(operation.data.dtype):
        operands["X"] = _numbered(operation.data)
        attributes.pop("extrapolation_value", None)
    return _native.Operation(
        operation.operator, operation.opset, attributes, operands, operation.delivery, as_text
    )


def from_native(native: _native.Operation) -> Operation:
    operator, opset, attributes, operands, delivery, as_text = native.fields()
    if as_text:
        operands["X"] = typed(operands["X"], as_text)
    return Operation(operator, opset, attributes, operands, delivery)
