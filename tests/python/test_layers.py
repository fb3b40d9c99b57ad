"""The layers of docs/architecture.md: code uses only its own layer and those listed below it."""

import ast
import re
from pathlib import Path

import pytest

from halfpixel._schemas import SCHEMAS

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "python/halfpixel"
LAZY_AUDIT = "halfpixel._audit_call.audit"  # __init__.py imports it only for type checkers.
SOURCE = ROOT / "src"


def ranks(heading):
    """Each name in the first column of that section's table, with 0 for the lowest row."""
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    rows = re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)[::-1]
    return {name: rank for rank, row in enumerate(rows) for name in re.findall("`(.*?)`", row)}


def assert_none_looks_up(uses, rank):
    assert {user for user, _, _ in uses} | {used for _, used, _ in uses} >= rank.keys()
    upward = [
        f"{where} uses {used}"
        for user, used, where in uses
        if user != used and rank[used] >= rank[user]
    ]
    assert upward == []


def cpp_layer(path):
    folder, name, *deeper = path.split("/")
    if folder == "halfpixel":
        return "include/halfpixel/"
    if folder != "operators":
        return f"src/{folder}/"
    if deeper:
        return f"src/operators/{name}/"
    return "src/operators/list.cc" if name.startswith("list.") else "src/operators/"


def sources(*folders):
    return [
        it for folder in folders for it in folder.rglob("*") if it.suffix in (".h", ".cc", ".cu")
    ]


def includes(path):
    return re.findall(r'^#include "(.*)"', path.read_text("utf-8"), re.MULTILINE)


def test_cpp():
    uses = [
        (cpp_layer(path.relative_to(base).as_posix()), cpp_layer(included), path)
        for base in (SOURCE, ROOT / "include")
        for path in sources(base)
        for included in includes(path)
    ]
    assert_none_looks_up(uses, ranks("C++ layers"))


def test_the_plugin_uses_only_the_public_headers():
    used = {name for path in sources(ROOT / "plugins") for name in includes(path) if "/" in name}
    assert {name.split("/")[0] for name in used} == {"halfpixel"}


def python_layer(name):
    if (PACKAGE / name).is_dir():
        return f"{name}/"
    if name == "_native":
        return name
    return f"{name}.py" if (PACKAGE / f"{name}.py").is_file() else "__init__.py"


def imports(path):
    """Those inside functions too."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{each.name}" for each in node.names)


def test_python():
    uses = [
        (
            python_layer(path.relative_to(PACKAGE).parts[0].removesuffix(".py")),
            python_layer(f"{name}.__init__".split(".")[1]),
            path,
        )
        for path in PACKAGE.rglob("*.py")
        for name in imports(path)
        if name.split(".")[0] == "halfpixel" and (path.parent, name) != (PACKAGE, LAZY_AUDIT)
    ]
    assert_none_looks_up(uses, ranks("Python layers"))


@pytest.mark.parametrize("folder", ["operation", "diagnose", "cases"])
def test_generic_code_names_no_operator(folder):
    name = re.compile(rf"\b({'|'.join(SCHEMAS)})(Options|Spec|Plan)?\b")
    code = {it: re.sub("//.*", "", it.read_text("utf-8")) for it in sources(SOURCE / folder)}
    assert code
    assert [f"{path}: {found[0]}" for path in code if (found := name.search(code[path]))] == []
