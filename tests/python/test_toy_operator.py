"""An operator that was added by one folder and one line gets every command."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper

from models import declare

ROOT = Path(__file__).parents[2]
EXTENSION = ROOT / "build/tests/toy/libtoy_native.so"

# Each process that the commands start takes the toy's extension for the package's own.
SITE = f"""
import importlib.machinery, importlib.util, sys

class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name == "halfpixel._native":
            loader = importlib.machinery.ExtensionFileLoader(name, {str(EXTENSION)!r})
            return importlib.util.spec_from_loader(name, loader)

sys.meta_path.insert(0, Finder)
"""
# A device whose sum has 8 bits. It is given a case's flat files.
DEVICE = """
import pathlib, sys, numpy as np

folder = pathlib.Path(sys.argv[1])
weight = int(dict(it.split(None, 1) for it in (folder / "params.txt").open())["weight"])
a, b = (np.fromfile(folder / name, np.uint8).astype(int) for name in ("x.bin", "b.bin"))
np.rint((a + weight * b) % 256 / (1 + weight)).astype(np.uint8).tofile(sys.argv[2])
"""

A, B = np.random.default_rng(1).integers(0, 256, (2, 200), np.uint8)
MEANS = (A + 3.0 * B) / 4


@pytest.fixture
def halfpixel(tmp_path):
    assert EXTENSION.is_file(), "`make test` builds it"
    (tmp_path / "sitecustomize.py").write_text(SITE)
    node = helper.make_node("Mean", ["a", "b"], ["y"], domain="org.example", weight=3)
    a, b, y = (declare(name, np.uint8, [200]) for name in "aby")
    graph = helper.make_graph([node], "mean", [a, b], [y])
    opsets = [helper.make_opsetid("org.example", 1)]
    onnx.save(helper.make_model(graph, opset_imports=opsets), tmp_path / "mean.onnx")
    np.save(tmp_path / "a.npy", A)
    np.save(tmp_path / "b.npy", B)

    def run(*arguments, status=0):
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        command = [sys.executable, "-m", "halfpixel", *arguments]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    return run


def test_it_runs(halfpixel, tmp_path):
    halfpixel("run", "mean.onnx", "a.npy", "b.npy", "-o", "y.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "y.npy"), np.rint(MEANS))


def test_an_output_is_explained(halfpixel, tmp_path):
    np.save(tmp_path / "y.npy", MEANS.astype(np.uint8))
    command = "explain", "mean.onnx", "--input", "a.npy", "--input", "b.npy", "--output", "y.npy"
    report = json.loads(halfpixel(*command, "--json", status=1))
    assert (report["verdict"], report["causes"]) == ("wrong", ["truncation"])


def test_gold_has_its_cases(halfpixel, tmp_path):
    halfpixel("gold", "gold", "--operator", "Mean", "--format", "raw,c")
    cases = json.loads((tmp_path / "gold/manifest.json").read_text())["cases"]
    assert len(cases) == 6
    for case in cases:
        files = (tmp_path / "gold" / case["name"] / f"{name}.bin" for name in "xby")
        a, b, y = (np.fromfile(each, np.uint8).astype(int) for each in files)
        weight = case["attributes"]["weight"]
        np.testing.assert_array_equal(y, np.rint((a + weight * b) / (1 + weight)))
    assert "int64_t weight;" in (tmp_path / "gold/gold.h").read_text()


def test_a_check_names_the_fault_and_shrinks_its_case(halfpixel, tmp_path):
    (tmp_path / "device.py").write_text(DEVICE)
    device = f"{sys.executable} device.py {{case}} {{output}}"
    report = halfpixel("check", "--command", device, "--operator", "Mean", "--json", status=1)
    (finding,) = json.loads(report)["runtimes"][0]["findings"]
    assert (finding["causes"], len(finding["cases"])) == (["overflow"], 6)
    assert [each["shape"] for each in finding["smallest"]["inputs"].values()] == [[1], [1]]
