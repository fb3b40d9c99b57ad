"""All the cases as one C header, for a device that has no files."""

import math
from collections.abc import Mapping
from typing import TextIO

from halfpixel._gold.flat import SETTINGS, TENSORS, FlatCase, scalars_of, type_name
from halfpixel._gold.formats import plain_name, storage_of
from halfpixel._observed import is_text
from halfpixel._onnx.tensors import Array
from halfpixel._suite import Case

HEADER = "gold.h"

_BYTES_IN_A_LINE = 32
_C_TYPES = {
    "STRING": "const char *",
    "INT": "int64_t ",
    "FLOAT": "double ",
    "INTS": "gold_integers ",
    "FLOATS": "gold_reals ",
}

_OPENING = """\
/* Gold vectors, written by halfpixel. It compiles as C99 and as C++. */
#ifndef HALFPIXEL_GOLD_H
#define HALFPIXEL_GOLD_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#define GOLD_FORMAT_VERSION 1

typedef struct { size_t count; const int64_t *values; } gold_integers;
typedef struct { size_t count; const double *values; } gold_reals;

/* Row-major. An absent tensor has no type; it and an empty one have no data. */
typedef struct {
  const char *type;
  gold_integers shape;
  size_t bytes;
  const void *data;
} gold_tensor;

typedef struct {
  const char *name;
  const char *op;
  int opset;
  int open;
"""
_CLOSING = """\
}};

#define GOLD_CASE_COUNT {count}

#endif
"""


def _literal(value: str | int | float) -> str:
    if isinstance(value, str):
        return f'"{plain_name(value)}"'
    if isinstance(value, float) and not math.isfinite(value):
        return "NAN" if math.isnan(value) else "-" * (value < 0) + "INFINITY"
    return repr(value)


class Header:
    """Each case is written as it comes, so that only one is ever in memory."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._names: list[str] = []
        file.write(_OPENING)
        file.writelines(f"  gold_tensor {name};\n" for name in TENSORS)
        file.writelines(f"  {_C_TYPES[kind]}{name};\n" for name, kind in SETTINGS.items())
        file.write("} gold_case;\n")

    def add(self, case: Case, flat: FlatCase, results: Mapping[str, Array]) -> None:
        """The case's name is a C identifier. The struct has no strings, or third input."""
        if is_text(flat.x.dtype) or not flat.parameters.keys() <= set(TENSORS):
            return
        self._file.write("\n")
        prefix = f"gold_{len(self._names)}"
        arrays = {"x": flat.x, **flat.parameters, **results}
        tensors = {name: self._tensor(f"{prefix}_{name}", array) for name, array in arrays.items()}
        tensors = dict.fromkeys(("y_min", "y_max"), tensors["y"]) | tensors
        fields = [
            _literal(case.name),
            _literal(case.operator),
            case.opset,
            int(bool(case.left_open)),
        ]
        lines = [", ".join(map(str, fields))]
        lines += (f"/* {name} */ {tensors.get(name, '{0, {0, 0}, 0, 0}')}" for name in TENSORS)
        lines.append(", ".join(self._setting(prefix, name, flat) for name in SETTINGS))
        body = ",\n  ".join(lines)
        self._file.write(f"static const gold_case gold_{case.name} = {{\n  {body}}};\n")
        self._names.append(case.name)

    def close(self) -> None:
        self._file.write("\n/* It ends in a null pointer. */\n")
        self._file.write("static const gold_case *const gold_cases[] = {\n")
        self._file.writelines(f"  &gold_{name},\n" for name in self._names)
        self._file.write("  0\n" + _CLOSING.format(count=len(self._names)))

    def _setting(self, prefix: str, name: str, flat: FlatCase) -> str:
        value = flat.settings.get(name, [] if SETTINGS[name] in ("INTS", "FLOATS") else None)
        if isinstance(value, list):
            return self._list(f"{prefix}_{name}", value)
        return "0" if value is None else _literal(value)

    def _list(self, identifier: str, values: list[int] | list[float]) -> str:
        if not values:
            return "{0, 0}"
        kind = _C_TYPES["INT" if isinstance(values[0], int) else "FLOAT"]
        items = ", ".join(map(_literal, values))
        self._file.write(f"static const {kind}{identifier}[] = {{{items}}};\n")
        return f"{{{len(values)}, {identifier}}}"

    def _tensor(self, identifier: str, array: Array) -> str:
        shape = self._list(f"{identifier}_shape", list(array.shape))
        words = storage_of(array)
        data = self._data(identifier, words, scalars_of(array).dtype.name) if words.size else "0"
        return f'{{"{type_name(array.dtype)}", {shape}, {words.nbytes}, {data}}}'

    def _data(self, identifier: str, words: Array, scalar: str) -> str:
        """Floats are given as bits, which keeps every NaN; the union lets C read them as floats."""
        word = f"uint{8 * words.itemsize}_t"
        real = {"float32": "float", "float64": "double"}.get(scalar)
        if real:
            members = f"{word} bits[{words.size}]; {real} values[{words.size}];"
            self._file.write(f"static const union {{ {members} }} {identifier} = {{{{\n")
        else:
            self._file.write(f"static const {word} {identifier}[] = {{\n")
        data = words.astype(words.dtype.newbyteorder(">")).tobytes()
        for start in range(0, len(data), _BYTES_IN_A_LINE):
            line = data[start : start + _BYTES_IN_A_LINE].hex(",", words.itemsize)
            self._file.write(f"0x{line.replace(',', ',0x')},\n")
        self._file.write("}};\n" if real else "};\n")
        return f"{identifier}.values" if real else identifier
