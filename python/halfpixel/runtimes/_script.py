"""Writes a stand-alone program from the very functions that an adapter runs.

Those functions import their runtime themselves, and use nothing of halfpixel's but each other and
plain constants.
"""

import ast
import base64
import inspect
import sys
import textwrap
import zlib
from collections.abc import Callable, Mapping, Sequence
from types import ModuleType
from typing import Any

import numpy as np

from halfpixel._onnx.tensors import Array
from halfpixel.runtimes._codes import bits_of, from_codes, is_foreign, type_name

_WIDTH = 100
_MOST_LISTED = 1000  # Elements; a longer list is of no use to a reader.
_IMPORTS = {
    "base64": "import base64",
    "inf": "from math import inf",
    "ml_dtypes": "import ml_dtypes",
    "nan": "from math import nan",
    "np": "import numpy as np",
    "sys": "import sys",
    "zlib": "import zlib",
}


def differs(observed: Array, expected: Array) -> bool:
    """Prints how. Any NaN equals any NaN, but the sign of a zero counts."""
    if (observed.dtype, observed.shape) != (expected.dtype, expected.shape):
        print(f"got {observed.dtype} {observed.shape}, expected {expected.dtype} {expected.shape}")
        return True
    wrong = (observed != expected) & ((observed == observed) | (expected == expected))
    if observed.dtype.kind in "fV":
        signs = np.signbit(observed.astype(float)) != np.signbit(expected.astype(float))
        wrong |= signs & (observed == expected)
    print(f"{wrong.sum()} of {wrong.size} elements differ")
    for index in np.argwhere(wrong)[:10].tolist():
        print(f"  {index}: got {observed[tuple(index)]!s}, expected {expected[tuple(index)]!s}")
    return bool(wrong.any())


def decoded(y: Array, tables: Mapping[str, Array]) -> Array:
    """The values of a type that NumPy lacks, from their codes."""
    if not y.dtype.names:
        return y
    codes = y[y.dtype.names[0]]
    if y.dtype.names[0] == "bfloat16":
        return np.asarray(codes.astype(np.uint32) << np.uint32(16)).view(np.float32)
    return np.asarray(tables[y.dtype.names[0]][codes]) if y.dtype.names[0] in tables else codes


def _table(like: Array) -> Array:
    codes = np.arange(2 ** bits_of(type_name(like)), dtype=np.uint8)
    with np.errstate(invalid="ignore"):
        values = from_codes(codes.view(like.dtype)).astype(np.float32)
    return np.where(np.isnan(values), np.nan, values)  # A NaN with a sign has no numeral.


def _wrapped(text: str) -> str:
    indent = "    "
    return textwrap.fill(
        text, _WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )


def _bytes(data: bytes) -> str:
    lines = base64.encodebytes(zlib.compress(data, 9)).decode().split()
    return "zlib.decompress(base64.b64decode(\n{}))".format("".join(f'    "{x}"\n' for x in lines))


def _numerals(x: Array) -> list[str] | None:
    """None unless they read back as the same bits."""
    if x.size > _MOST_LISTED:
        return None
    if x.dtype.kind in "biu":
        return [str(value) for value in x.flat]
    if x.dtype.kind == "c":
        return None
    with np.errstate(all="ignore"):
        numerals = [str(value) for value in (x.astype(float) if is_foreign(x.dtype) else x).flat]
        read = np.array([float(numeral) for numeral in numerals]).astype(x.dtype)
    return numerals if read.tobytes() == x.tobytes() else None


def _array(x: Array) -> str:
    if x.dtype.names:
        return f"{_array(x[type_name(x)])}.view({x.dtype.descr})"
    if x.dtype.kind in "OSUT":
        return f"np.array({x.ravel().tolist()!a}, object).reshape({x.shape})"
    module = "ml_dtypes" if is_foreign(x.dtype) else "np"
    dtype = "bool" if x.dtype == bool else f"{module}.{x.dtype.name}"
    if (numerals := _numerals(x)) is None:
        return f"np.frombuffer({_bytes(x.tobytes())}, {dtype}).reshape({x.shape}).copy()"
    listed = ", ".join(numerals)
    listed = listed if len(listed) < _WIDTH // 2 else f"\n{_wrapped(listed)}\n"
    cast = f").astype({dtype})" if is_foreign(x.dtype) else f", {dtype})"
    return f"np.array([{listed}]{cast}" + ("" if x.ndim == 1 else f".reshape({x.shape})")


def literal(value: object) -> str:
    """An expression for `value`."""
    match value:
        case np.ndarray() | np.generic():
            return _array(np.asarray(value))
        case bytes():
            return _bytes(value)
        case list() | tuple():
            return f"[{', '.join(map(literal, value))}]"
        case Mapping():
            items = ", ".join(f"{key!a}: {literal(item)}" for key, item in value.items())
            return f"{{{items}}}"
    return ascii(value)


def keywords(options: Mapping[str, Any]) -> str:
    return "".join(f", {name}={literal(value)}" for name, value in options.items())


def as_comment(text: str) -> str:
    """Whatever the text holds, none of it becomes code."""
    lines = (line.encode("ascii", "backslashreplace").decode() for line in text.splitlines())
    shown = ("".join(c if c.isprintable() else " " for c in line) for line in lines)
    return "".join(f"# {line}".rstrip() + "\n" for line in shown)


def _names(tree: ast.AST) -> list[str]:
    return [node.id for node in ast.walk(tree) if isinstance(node, ast.Name)]


class _Untyped(ast.NodeTransformer):
    """Annotations name things that a script does not import."""

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST | None:
        return node.value and ast.copy_location(ast.Assign([node.target], node.value), node)


def _define(function: Callable[..., Any], imports: set[str], definitions: dict[str, str]) -> None:
    """Adds the function, without its annotations, and all that it uses."""
    tree = _Untyped().visit(ast.parse(inspect.getsource(function)))
    definitions[function.__name__] = ast.unparse(tree)
    scope = vars(sys.modules[function.__module__])
    for name in _names(tree):
        if name in definitions or name not in scope:
            continue
        if isinstance(value := scope[name], ModuleType):
            imports.add(_IMPORTS.get(name, f"import {name}"))
        elif callable(value):
            _define(value, imports, definitions)
        else:
            definitions[name] = f"{name} = {literal(value)}"


def program(
    header: str, function: Callable[..., Any], statements: Sequence[str], expected: Sequence[Array]
) -> str:
    """The statements call `function`, and leave its results in `outputs`."""
    statements = [*statements, f"expected = {literal(expected)}"]
    functions: list[Callable[..., Any]] = [function, differs]
    if coded := [y for y in expected if y.dtype.names]:
        functions.append(decoded)
        tables = {type_name(y): _table(y) for y in coded if y.itemsize == 1}
        statements.append(f"tables = {literal(tables)}")
        statements += [f"{x} = [decoded(y, tables) for y in {x}]" for x in ("outputs", "expected")]
    statements.append("sys.exit(any([differs(y, right) for y, right in zip(outputs, expected)]))")
    body = "\n".join(statements)

    imports = {_IMPORTS[name] for name in _names(ast.parse(body)) if name in _IMPORTS}
    definitions: dict[str, str] = {}
    for each in functions:
        _define(each, imports, definitions)
    # Python reads an encoding from a comment in the first two lines, so those hold our own text.
    head = as_comment(f"Exits 1 if the outputs are not the expected ones.\n\n{header}")
    ordered = "\n".join(sorted(imports, key=lambda line: (line.startswith("from"), line)))
    return "\n\n\n".join([f"{head}\n{ordered}", *definitions.values(), body]) + "\n"
