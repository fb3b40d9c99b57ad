"""`halfpixel check` finds the known faults of the real packages, with no hint of where they are."""

import json
import subprocess
import sys

import pytest

# For each runtime: how many cases it gets, and the operator, verdict and cause of each fault.
FAULTS = {
    "onnxruntime": (
        None,
        [
            ("Resize", "allowed", "truncation"),
            ("Resize", "allowed", "float-coordinate"),
            ("Resize", "allowed", "output-length"),
            ("Resize", "wrong", "same-shape-copy"),
            ("Resize", "wrong", "saturation-range"),
        ],
    ),
    "onnx-reference": (
        None,
        [
            ("Resize", "allowed", "stored-scale"),
            ("Resize", "allowed", "output-length"),
            ("QuantizeLinear", "wrong", "overflow"),
            ("QuantizeLinear", "wrong", "other-precision"),
        ],
    ),
    "openvino": (
        None,
        [
            ("Resize", "wrong", "unwritten-output"),
            ("QuantizeLinear", "wrong", "fake-quantize-lowering"),
        ],
    ),
    # It compiles each case, which is slow.
    "tvm": (400, [("Resize", "wrong", "scale-from-sizes")]),
    "pytorch": (None, [("QuantizeLinear", "wrong", "reciprocal-scale")]),
}
MOSTLY_NAMED = ("onnxruntime", "openvino", "tvm", "pytorch")


@pytest.mark.parametrize("name", FAULTS)
def test_known_faults_are_found_and_named(name, heavy):
    heavy(f"the suite in {name}")
    limit, faults = FAULTS[name]
    command = [sys.executable, "-m", "halfpixel", "check", name, "--json"]
    command += ["--once", "--no-shrink", *(["--limit", str(limit)] if limit else [])]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 1, result.stderr
    (report,) = json.loads(result.stdout)["runtimes"]

    found = {
        (case["operator"], case["verdict"], cause)
        for case in report["cases"]
        for cause in case["causes"]
    }
    assert not set(faults) - found
    if name in MOSTLY_NAMED:
        differing = [case for case in report["cases"] if case["verdict"] in ("allowed", "wrong")]
        named = [case for case in differing if "unexplained" not in case["causes"]]
        assert len(named) >= 0.95 * len(differing)
