"""Each profile gives its package's bits on the layers, and on trained networks."""

import platform

import numpy as np
import onnx
import pytest

import halfpixel as hp
from halfpixel.runtimes import Unsupported
from halfpixel.runtimes._registry import find
from layer_models import layer_cases, saturating_dot

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the profiles are x86's")


def saturates():
    model, x = saturating_dot()
    return find("onnxruntime").start().load(model)({"X": x})[0] != -3132


# With VNNI these packages run other kernels, which have no profile.
NEEDS_AVX2 = ("openvino", "pytorch:engine=x86", "pytorch:engine=fbgemm", "pytorch:engine=onednn")


@pytest.mark.filterwarnings("ignore:.* deprecated")
@pytest.mark.parametrize(
    ("runtime", "profile"),
    [
        ("onnxruntime", "onnxruntime:cpu={cpu}"),
        ("onnxruntime:x64quantprecision=1", "onnxruntime:cpu=vnni"),
        *((name, name) for name in (*NEEDS_AVX2, "pytorch:engine=qnnpack")),
        *((f"tflite:kernels={it}",) * 2 for it in ("default", "builtin", "reference", "micro")),
    ],
)
def test_profile_equals_package(runtime, profile, heavy):
    if not runtime.startswith("onnxruntime"):
        heavy(runtime)
    if runtime in NEEDS_AVX2 and not saturates():
        pytest.skip("the profile is of a CPU without VNNI")
    like = hp.convention(profile.format(cpu="avx2" if saturates() else "vnni"))
    package = find(runtime).start()
    judged, not_the_answer = 0, 0
    for case in (*layer_cases(seed=4), *layer_cases(seed=5)):
        try:
            (ours,) = case.run(1, like)
        except ValueError:
            continue
        try:
            (y,) = package.load(case.model)(case.inputs)
        except Unsupported:
            continue
        np.testing.assert_array_equal(ours, y, case.name, strict=True)
        judged += 1
        not_the_answer += not np.array_equal(ours, case.first_expected)
    assert judged >= 80
    assert not_the_answer >= 10


@pytest.mark.parametrize("form", ["QDQ", "QOperator"])
@pytest.mark.parametrize("name", ["ResNet-18", "MobileNetV2"])
def test_every_logit_of_a_trained_network(name, form, heavy):
    heavy(name)
    from bench.networks.sources import pictures, quantized, session

    path = quantized(name, form)
    for cpu, is_default in (("avx2" if saturates() else "vnni", True), ("vnni", False)):
        ours = hp.backend.prepare(onnx.load(path), like=f"onnxruntime:cpu={cpu}")
        theirs = session(path, 1, saturates=is_default)
        for x in pictures(16, seed=3):
            np.testing.assert_array_equal(ours.run(x)[0], theirs.run(None, {"x": x})[0])
