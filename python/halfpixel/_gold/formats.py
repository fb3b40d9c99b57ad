"""The flat files of a case: its parameters for scanf, and its tensors as raw bytes or hex."""

import re
from collections.abc import Callable, Collection, Mapping

import numpy as np

from halfpixel._files.numerals import Element
from halfpixel._gold.flat import FlatCase, codes_of, scalars_of, type_name
from halfpixel._gold.layout import Files
from halfpixel._observed import is_text
from halfpixel._onnx.tensors import Array
from halfpixel._operation import Setting
from halfpixel._suite import Case

PARAMETERS = "params.txt"
# Within a version, a line may be added only at the end of an operator's.
PARAMETERS_VERSION = 1

_LONGEST_WORD = 127


def plain_name(name: str) -> str:
    """Safe as a folder's name, a word for scanf and the name of a unit test."""
    return re.sub(r"[^A-Za-z0-9]+", "_", name)[:_LONGEST_WORD] or "_"


def _line(key: str, value: Setting) -> str:
    words = [len(value), *value] if isinstance(value, list) else [value]
    return " ".join(map(str, [key, *words])) + "\n"


def parameter_file(case: Case, flat: FlatCase) -> bytes:
    fields: dict[str, Setting] = {
        "format_version": PARAMETERS_VERSION,
        "name": plain_name(case.name),
        "operator": case.operator,
        "opset": case.opset,
        "open": int(bool(case.left_open)),
    }

    def describe(name: str, array: Array) -> None:
        fields[f"{name}_type"] = type_name(array.dtype)
        fields[f"{name}_shape"] = list(array.shape)

    describe("x", flat.x)
    describe("y", flat.outputs["y"])
    fields |= flat.settings
    for name, array in flat.parameters.items():
        describe(name, array)
        wide = np.int64 if "int" in array.dtype.name else np.float64
        fields[name] = array.astype(wide).ravel().tolist()
    return "".join(_line(key, value) for key, value in fields.items()).encode()


def storage_of(array: Array) -> Array:
    """The scalars as C holds them: an int4 or an int2 fills an int8_t."""
    scalars = scalars_of(array)
    if scalars.dtype.name in ("int2", "int4"):
        return scalars.astype(np.int8).view(np.uint8)
    return codes_of(scalars)


def raw_bytes(array: Array) -> bytes:
    words = storage_of(array)
    return words.astype(words.dtype.newbyteorder("<")).tobytes()


def hex_lines(array: Array) -> bytes:
    """A simulator warns of more digits than the word has bits for."""
    codes = codes_of(array)
    digits = codes.astype(codes.dtype.newbyteorder(">")).tobytes().hex().encode()
    rows = np.frombuffer(digits, np.uint8).reshape(codes.size, 2 * codes.itemsize)
    width = Element.of(scalars_of(array).dtype).hex_digits
    return np.pad(rows[:, -width:], ((0, 0), (0, 1)), constant_values=ord("\n")).tobytes()


_ENCODERS: dict[str, tuple[str, Callable[[Array], bytes]]] = {
    "raw": (".bin", raw_bytes),
    "hex": (".hex", hex_lines),
}


def flat_files(
    case: Case, flat: FlatCase, results: Mapping[str, Array], formats: Collection[str]
) -> Files:
    """`results` are the outputs and bounds to write. Strings have no flat form."""
    chosen = [encoder for name, encoder in _ENCODERS.items() if name in formats]
    if chosen:
        yield PARAMETERS, parameter_file(case, flat)
    for name, array in {"x": flat.x, **flat.parameters, **results}.items():
        if not is_text(array.dtype):
            yield from ((name + suffix, encode(array)) for suffix, encode in chosen)
