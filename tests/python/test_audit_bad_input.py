"""`halfpixel audit` on files and options that it must refuse, or work around."""

import os
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper

from audited import HALVE, audit, noise, resize_node, save, save_resize, save_text
from models import declare, model_of


def save_with_weights(location, count=81):
    """A Resize after nodes that compute on external weights, which are not written."""
    nodes = [
        helper.make_node("ReduceMax", ["w"], ["peak"]),
        helper.make_node("NonZero", ["w"], ["places"]),
        helper.make_node("Sum", ["x", "w", "peak"], ["sum"]),
        resize_node("sum", mode="linear"),
    ]
    x = declare("x", np.float32, [1, 1, 9, 9])
    model = model_of(nodes, [x], ["y"], constants={"scales": HALVE})
    weights = model.graph.initializer.add(name="w", dims=[count // 81, 1, 9, 9], data_type=1)
    weights.data_location = onnx.TensorProto.EXTERNAL
    weights.external_data.add(key="location", value=location)
    save(model)


@pytest.mark.parametrize("content", [b"", b"not a model", b"\x08\x07"])
def test_a_file_that_is_no_model(cli, content):
    Path("model.onnx").write_bytes(content)
    cli.fails("audit model.onnx", "cannot read model.onnx")


def test_an_unknown_opset(cli):
    save_resize([1, 1, 4, 4], opset=999, scales=HALVE)
    cli.fails("audit model.onnx", "unknown opset 999")


def test_a_function_that_calls_itself(cli):
    save_text("""g (float[1] x) => (float[1] y) { y = local.f(x) }
        <domain: "local", opset_import: ["local": 1]> f (x) => (y) { y = local.f(x) }""")
    cli.fails("audit model.onnx", "its functions are not valid")


@pytest.mark.parametrize("location", ["../w.bin", "/w.bin", "a/../../w.bin", "link.bin"])
def test_external_data_outside_the_folder(cli, location):
    Path("link.bin").symlink_to("..")
    save_with_weights(location)
    cli.fails("audit model.onnx", "points outside the model's folder")


def test_missing_external_data_stops_only_a_run(cli):
    save_with_weights("w.bin")
    assert audit(cli)["notes"] == ["the external data w.bin is missing"]
    noise([1, 1, 9, 9], name="x.npy")
    cli.fails("audit model.onnx -i x.npy --runtime onnxruntime", "w.bin, which is missing")
    np.ones(81, np.float32).tofile("w.bin")
    assert audit(cli, "-i x.npy --runtime onnxruntime", 0)["nodes"][0]["runs"]


def test_a_model_above_2_gb_is_audited_without_its_weights(cli, run_python):
    count = 81 * 10**7
    save_with_weights("w.bin", count)
    Path("w.bin").touch()
    os.truncate("w.bin", 4 * count)
    output = run_python(
        "from halfpixel._cli import execute\n"
        "status = execute(['audit', 'model.onnx', '--fix', 'fixed.onnx'])\n"
        "print(status, open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    status, kilobytes = map(int, output.splitlines()[-1].split())
    assert status == 1 and "scale-ratio" in output
    assert kilobytes < 10**6


def test_a_bad_node_is_skipped_by_name(cli):
    nodes = [resize_node(target="bad", mode="fancy"), resize_node(target="good")]
    x = declare("x", np.float32, [1, 1, 8, 8])
    save(model_of(nodes, [x], ["good"], constants={"scales": np.float32([1, 1, 2, 2])}))
    assert "unjudged 1 Resize: bad\n         mode is 'fancy'" in cli.judges("audit model.onnx", 1)
    save_resize([1, 1, 8, 8], scales=HALVE, mode="fancy")
    cli.fails("audit model.onnx", "no node of model.onnx can be audited")


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("", "--shape x:1x3x?x?"),
        ("--shape x:1x3x?x?", "'?', which is no length"),
        ("--shape z:1x3x8x8", "no input 'z'"),
        ("--shape 1x4x8x8", "the model declares x:1x3x?x?"),
        ("--shape 1x3..4x8x8", "the model declares x:1x3x?x?"),
        ("--shape 1x3x9..8x8", "holds no size"),
        ("--shape 1x3x8..9/0x8", "holds no size"),
        ("--shape 1x3x1..99999x8", "more than 8192 sizes"),
        ("--shape 1x3x8x8 --shape x:1x3x8x8", "given twice"),
        ("--shape 1x3x8x8 --input x.npy", "both --shape and --input"),
        ("--input doubles.npy", "has type double, but the model declares float"),
        ("--input x.npy --runtime nothing", "there is no runtime 'nothing'"),
        ("--input x.npy --runtime onnxruntime:optimization=most", "optimization is 'most'"),
        ("--input x.npy --against nothing", "neither a file nor a profile"),
        ("--input x.npy --report a.txt", "ends in .html or .json"),
        ("--input x.npy --report a.json --fix a.json", "the same file"),
        ("--input x.npy --fix nowhere/a.onnx", "does not exist"),
    ],
)
def test_bad_options(cli, options, reason):
    save_resize([1, 3, "h", "w"], scales=HALVE)
    np.save("doubles.npy", noise([1, 3, 8, 8], name="x.npy").astype(np.float64))
    cli.fails(f"audit model.onnx {options}", reason)


@pytest.mark.parametrize("option", ["--runtime ", "--against ", "--runtime halfpixel:like="])
def test_a_report_does_not_replace_a_convention_file(cli, option):
    save_resize([1, 3, 8, 8], scales=HALVE)
    Path("hw.json").write_text('{"format_version": 1}')
    cli.fails(f"audit model.onnx {option}hw.json --report hw.json", "it is also an input")
