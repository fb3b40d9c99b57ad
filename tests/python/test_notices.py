"""THIRD_PARTY_NOTICES covers all that is compiled in, in each project's own words."""

import importlib.metadata
import re
import tomllib

import pytest

from manual import ROOT

NOTICES = (ROOT / "THIRD_PARTY_NOTICES").read_text(encoding="utf-8")
# By how the paths of their headers start.
PROJECTS = {
    "boost/": "Boost",
    "cuda": "CUDA runtime",
    "hwy/": "Highway",
    "nanobind/": "nanobind",
    "numpy/": "NumPy",
    "onnxruntime_": "ONNX Runtime",
}
SYSTEM_HEADERS = re.compile(
    r"\w+|(sys/\w+|\w+intrin|arm_neon|cpuid|sched|pthread|string|std\w+|unistd)\.h"
)


def words(text):
    """Without the marks of a comment, and without years, which move from release to release."""
    return " ".join(re.findall(r"[A-Za-z]+", text))


def test_the_wheel_and_the_sdist_are_told_to_carry_them():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert "THIRD_PARTY_NOTICES" in project["license-files"]


def test_each_project_whose_headers_are_included_has_a_notice():
    headers = {
        header
        for folder in ("include", "src", "python/binding", "plugins")
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".h", ".cc", ".cu")
        for header in re.findall(r"#include <(.*)>", path.read_text(encoding="utf-8"))
    }
    others = {each for each in headers if not each.startswith(tuple(PROJECTS))}
    assert [each for each in others if not SYSTEM_HEADERS.fullmatch(each)] == []
    assert [name for name in PROJECTS.values() if f"\n{name} (https://" not in NOTICES] == []


@pytest.mark.parametrize(
    ("distribution", "pattern", "end"),
    [
        ("nanobind", "*.dist-info/licenses/LICENSE", "\0"),
        ("nanobind", "tsl/robin_map.h", "*/"),
        ("numpy", "*.dist-info/licenses/LICENSE.txt", "\n----"),
        ("onnxruntime", "onnxruntime/LICENSE", "\0"),
    ],
)
def test_a_notice_is_that_of_the_installed_release(distribution, pattern, end):
    (path,) = [each for each in importlib.metadata.files(distribution) if each.match(pattern)]
    notice = words(path.read_text(encoding="utf-8").partition(end)[0])
    assert "Copyright" in notice
    assert notice in words(NOTICES)
