"""The commands, their options and their errors."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import numpy_helper
from onnx.helper import make_node
from PIL import Image

import halfpixel as hp
import oracle
from models import declare, model_of, resize_model, save_case

COMMANDS = ["resize", "run", "explain", "audit", "deviation", "taps", "compare-quantizers", "info"]
COMMANDS += ["identify", "preprocess"]
X = np.arange(20, dtype=np.float32).reshape(4, 5) ** 2


@pytest.fixture(autouse=True)
def input_files(cli):
    np.save("x.npy", X)
    np.save("empty.npy", X[:0])
    Image.new("RGB", (5, 4), "teal").save("photo.png")
    model = resize_model(inputs=[declare("X", np.float32, [4, 5])], scales=[2, 2])
    model.graph.node[0].input.pop()  # ONNX Runtime refuses empty sizes.
    onnx.save(model, "model.onnx")


def pyramid():
    nodes = [make_node("Resize", ["X", "", "s"], ["A"]), make_node("Resize", ["A", "", "s"], ["B"])]
    return model_of(nodes, outputs=["A", "B"], constants={"s": np.array([0.5, 0.5], np.float32)})


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("--sizes 3 7", {"sizes": [3, 7]}),
        ("--sizes=3,7 --threads 2", {"sizes": [3, 7]}),
        ("--scales .7 1.5e0 --nearest-mode ceil", {"scales": [0.7, 1.5], "nearest_mode": "ceil"}),
        (
            "--axes -1 -2 --sizes 2 3 --mode linear --antialias",
            {"axes": [-1, -2], "sizes": [2, 3], "mode": "linear", "antialias": True},
        ),
        (
            "--sizes 7 7 --mode cubic --cubic-coeff-a -0.5 --exclude-outside",
            {"sizes": [7, 7], "mode": "cubic", "cubic_coeff_a": -0.5, "exclude_outside": True},
        ),
        (
            "--sizes 9 9 --keep-aspect-ratio-policy not_larger --dtype uint8",
            {"sizes": [9, 9], "keep_aspect_ratio_policy": "not_larger", "dtype": np.uint8},
        ),
        (
            "--sizes 3 3 --roi -0.5 0 1 0.5 --extrapolation-value -2 "
            "--coordinate-transformation-mode tf_crop_and_resize",
            {
                "sizes": [3, 3],
                "roi": [-0.5, 0, 1, 0.5],
                "extrapolation_value": -2,
                "coordinate_transformation_mode": "tf_crop_and_resize",
            },
        ),
    ],
)
@pytest.mark.parametrize("order", ["resize x.npy 1.npy {}", "resize {} x.npy 1.npy"])
def test_options_reach_the_operator(cli, order, words, options):
    cli.succeeds(order.format(words))
    np.testing.assert_array_equal(np.load("1.npy"), oracle.resize(X, **options), strict=True)


def test_bfloat16_output(cli):
    cli.succeeds("resize x.npy y.pb --scales 1 1 --dtype bfloat16")
    y = numpy_helper.to_array(onnx.load_tensor("y.pb"))
    np.testing.assert_array_equal(y, X.astype(ml_dtypes.bfloat16), strict=True)


@pytest.mark.parametrize(
    ("words", "note"),
    [
        ("--antialias", "--antialias has no effect without --mode linear or cubic"),
        (
            "--roi 0 0 1 .5",
            "--roi has no effect without --coordinate-transformation-mode tf_crop_and_resize",
        ),
    ],
)
def test_an_option_that_does_nothing_is_pointed_out(cli, words, note):
    cli.succeeds(f"resize x.npy y.npy --sizes 2 2 {words}", note)


@pytest.mark.parametrize("files", ["x.npy y.npy", "photo.png y.png"])
@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("--scales 1 0", "scales[1] is 0"),
        ("--scales -2 1", "scales[0] is -2"),
        ("--scales nan 1", "scales[0] is nan"),
        ("--scales 1 inf", "scales[1] is inf"),
        ("--scales 1 1e300", "overflow"),
        ("--scales 1 1 --mode cubic --cubic-coeff-a nan", "cubic_coeff_a is nan"),
        (
            "--sizes 2 2 --roi 0 0 -inf 1 --coordinate-transformation-mode tf_crop_and_resize",
            "roi[2] is -inf",
        ),
        ("--sizes 2 2 --roi 0 1 --coordinate-transformation-mode tf_crop_and_resize", "roi has 2"),
        ("--scales 1 1 --sizes 2 2", "exactly one of --sizes and --scales"),
        ("", "exactly one of --sizes and --scales"),
        ("--sizes 2 2 --axes 1 1", "repeats axis 1"),
        ("--sizes 2 --axes 7", "axes has 7"),
        ("--sizes 2", "sizes"),
        ("--sizes 2 -2", "sizes[1] is -2"),
        ("--sizes 2 2.5", "--sizes takes whole numbers"),
        ("--sizes 2x2", "not '2x2'"),
        ("--sizes", "--sizes"),
        ("--sizes 1 2147483648", "2^31 - 1"),
        (f"--sizes 1 {10**30}", "overflows 64 bits"),
        ("--sizes 2147483647 2147483647", "the output"),
        ("--sizes 200000 200000 --antialias", "limit"),
        ("--sizes 2 2 --mode bilinear", "'bilinear'"),
        ("--sizes 2 2 --nearest-mode up", "'up'"),
        ("--sizes 2 2 --coordinate-transformation-mode corners", "'corners'"),
        ("--sizes 2 2 --keep-aspect-ratio-policy fit", "'fit'"),
        ("--sizes 2 2 --dtype byte8", "--dtype is 'byte8'"),
        ("--sizes 2 2 --dtype datetime64", "datetime64"),
        ("--sizes 2 2 --threads 0", "--threads"),
        ("--sizes 2 2 --quality 5", "--quality"),
    ],
)
def test_bad_options(cli, files, words, reason):
    Path(files.split()[1]).write_text("an earlier result")
    cli.fails(f"resize {files} {words}", reason)


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("shrink", "shrink"),
        ("resize x.npy", "OUT"),
        ("resize empty.npy y.npy --sizes 2 2", "an empty axis can only stay empty"),
        ("resize photo.png y.png --scales 0.1 0.1", "empty shape [0, 0, 3]"),
        ("resize photo.png y.png --sizes 2 2 2", "3 channels into 2"),
        ("run model.onnx x.npy", "--output"),
        ("run model.onnx -o y.npy", "takes the inputs ['X'], but got 0"),
        ("run model.onnx empty.npy -o y.npy", "'X' has shape [0, 5]"),
        ("run model.onnx x.npy -o y.npy -o z.npy", "has the outputs ['Y']"),
        ("run model.onnx x.npy -o y.npy -o ./y.npy", "two outputs name the same file"),
        ("run model.onnx x.npy -o x.npy", "it is also an input"),
        ("run x.npy model.onnx -o y.npy", "not an ONNX model"),
    ],
)
def test_bad_commands(cli, command, reason):
    cli.fails(command, reason)


def test_run_takes_inputs_of_each_format_in_order(cli):
    node = make_node("Resize", ["X", "", "", "sizes"], ["Y"], mode="linear")
    onnx.save(model_of([node], ["X", "sizes"]), "model.onnx")
    onnx.save_tensor(numpy_helper.from_array(np.array([3, 2])), "sizes.pb")
    cli.succeeds("run model.onnx x.npy sizes.pb -o y.pb --threads 1")
    y = numpy_helper.to_array(onnx.load_tensor("y.pb"))
    np.testing.assert_array_equal(y, oracle.resize(X, sizes=[3, 2], mode="linear"), strict=True)


def test_run_finds_external_data_beside_the_model(cli):
    Path("folder").mkdir()
    onnx.save(
        pyramid(), "folder/m.onnx", save_as_external_data=True, size_threshold=0, location="data"
    )
    cli.succeeds("run folder/m.onnx x.npy -o a.npy -o b.npy")
    assert (np.load("a.npy").shape, np.load("b.npy").shape) == ((2, 2), (1, 1))
    Path("folder/data").write_bytes(b"cut")
    cli.fails("run folder/m.onnx x.npy -o a.npy -o b.npy", "tensor 's'")


def test_run_writes_all_of_its_outputs_or_none(cli):
    onnx.save(pyramid(), "model.onnx")
    cli.fails("run model.onnx x.npy -o a.npy -o b.png", "PNG cannot hold float32")


def test_run_names_an_operator_that_it_lacks(cli):
    onnx.save(model_of([make_node("Relu\x1b[2J", ["X"], ["Y"])]), "model.onnx")
    cli.fails("run model.onnx x.npy -o y.npy", r"unsupported operator Relu\x1b[2J;")


def test_info(cli):
    facts = json.loads(cli.succeeds("info --json"))
    assert (facts["version"], facts["max_bytes"]) == (hp.__version__, hp.max_bytes())
    assert facts["target"] in facts["available_targets"]
    assert re.search(rf"target +{facts['target']}", cli.succeeds("info"))
    assert "pillow" in facts["profiles"]
    for name, releases in facts["profiles"].items():
        assert releases == hp.convention(name).checked_against
        first = releases[0] if name != "cmsis-nn" else "no package"
        assert re.search(rf"profile {name} +checked against {first}", cli.succeeds("info"))
    assert "scale-from-sizes" in facts["causes"]
    assert facts["choices"]["rounding"]["answer"] == "half_even"
    assert cli.succeeds("--version") == f"halfpixel {hp.__version__}\n"


@pytest.mark.parametrize("command", ["", "--help", *(f"{name} --help" for name in COMMANDS)])
def test_help_has_examples_that_run(cli, command):
    for name in ("photo.jpg", "icon.png"):
        Image.new("RGB", (2, 2)).save(name)
    Path("samples").mkdir()
    np.save("samples/first.npy", X)
    Image.new("RGB", (3, 3)).save("small.png")
    Path("preprocessor_config.json").write_text('{"do_resize": true}')
    onnx.save(pyramid(), "pyramid.onnx")
    onnx.save_tensor(numpy_helper.from_array(X), "input_0.pb")
    Path("hw.json").write_text('{"format_version": 1, "weight_bits": 8}')
    save_case("cases/resize_0", onnx.load("model.onnx"), [X])
    y = hp.resize(X, scales=[2, 2])
    np.save("y.npy", y)
    if command.startswith("audit"):  # `run` writes this folder.
        Path("tensors").mkdir()
        np.save("tensors/Y.npy", y)
    y.tofile("y.bin")
    np.savetxt("y.txt", y)
    np.savetxt("dump.hex", y.view(np.uint32), "%08x")
    text = cli.succeeds(command)
    examples = re.findall(r"^ *halfpixel (.*)", text.partition("Examples:")[2], re.MULTILINE)
    assert examples
    for example in examples:
        # TVM refuses this model of two axes, so its audit is not whole.
        cli.succeeds(f"{example} --allow-unjudged" if example.startswith("audit") else example)


def test_help_spells_out_long_options(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert "--coordinate-transformation-mode" in cli.succeeds("resize --help")


def as_a_program(command, **variables):
    return subprocess.run(
        [sys.executable, "-m", "halfpixel", *shlex.split(command)],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )


def test_as_a_program():
    result = as_a_program("resize photo.png y.png --scales 2 2")
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    with Image.open("y.png") as image:
        assert image.size == (10, 8)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("HALFPIXEL_TARGET", "abacus"),
        ("HALFPIXEL_THREADS", "many"),
        ("HALFPIXEL_MAX_BYTES", "1G"),
        ("HALFPIXEL_MAX_BYTES", "50"),
    ],
)
def test_errors_that_the_environment_causes(variable, value):
    result = as_a_program("resize x.npy y.npy --scales 2 2", **{variable: value})
    assert result.returncode == 2
    (line,) = result.stderr.splitlines()
    assert variable in line
    assert value in line
    assert not Path("y.npy").exists()
