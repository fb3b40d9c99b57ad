"""halfpixel explain"""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx.helper import make_node

import halfpixel as hp
from models import declare, model_of, resize_model, save_case

X = np.random.default_rng(8).integers(0, 256, (9, 11), np.uint8)
LINEAR = {"sizes": [13, 8], "mode": "linear"}
RIGHT = hp.resize(X, **LINEAR)
TRUNCATED = hp.resize(X, **LINEAR, like={"rounding": "floor"})
COMMAND = "explain m.onnx --input x.npy --output"


@pytest.fixture(autouse=True)
def files(cli):
    onnx.save(resize_model(inputs=[declare("X", np.uint8, ["height", 11])], **LINEAR), "m.onnx")
    for name, array in {"x": X, "right": RIGHT, "truncated": TRUNCATED}.items():
        np.save(name, array)


def verdict(cli, command, status=0):
    return json.loads(cli.judges(f"{command} --json", status), parse_constant=pytest.fail)


@pytest.mark.parametrize(
    ("budget", "status"),
    [
        ("", 0),
        ("--strict", 1),
        ("--fail-on overflow", 0),
        ("--fail-on overflow,truncation", 1),
        ("--fail-on truncation --fail-on overflow", 1),
        ("--max-error 1 --max-bias 0.9", 0),
        ("--max-error 0.5", 1),
        ("--max-bias 0.1", 1),
    ],
)
def test_a_budget_sets_the_exit_status(cli, budget, status):
    lines = cli.judges(f"{COMMAND} truncated.npy {budget}", status).splitlines()
    assert lines[0].startswith("allowed")
    assert lines[-1].startswith(["passes", "fails: "][status])
    assert cli.judges(f"{COMMAND} right.npy {budget}", 0).startswith("exact")


def test_json(cli):
    result = verdict(cli, f"{COMMAND} truncated.npy --strict", 1)
    assert (result["format_version"], result["passed"], result["verdict"]) == (1, False, "allowed")
    assert result["causes"][0] == result["fits"][0]["causes"][0]["name"] == "truncation"
    assert result["differences"]["count"] == np.count_nonzero(TRUNCATED != RIGHT)
    assert (result["expected_shape"], len(result["failures"])) == ([13, 8], 1)


def test_json_is_valid_with_nan_and_overflow(cli):
    onnx.save(resize_model(scales=[1]), "m.onnx")
    np.save("x.npy", [1, 2, -1e308])
    np.save("y.npy", [np.nan, 2, 1e308])
    result = verdict(cli, f"{COMMAND} y.npy", 1)
    assert (result["verdict"], result["differences"]["count"]) == ("wrong", 2)


def test_every_format_gives_the_same_report(cli):
    TRUNCATED.tofile("y.bin")
    onnx.save_tensor(onnx.numpy_helper.from_array(TRUNCATED), "y.pb")
    np.savetxt("y.csv", TRUNCATED, "%d", ",")
    np.savetxt("y.mem", TRUNCATED.ravel(), "%02x")
    Path("y.log").write_text(repr(TRUNCATED))
    X.tofile("x.raw")
    np.savetxt("x.hex", X, "%02x")
    expected = cli.judges(f"{COMMAND} truncated.npy", 0)
    for name in ("y.bin", "y.pb", "y.csv", "Y=y.mem", "y.log"):
        assert cli.judges(f"{COMMAND} {name}", 0) == expected
    for name in ("x.raw", "X=x.hex", "x.raw --input-shape 9 11"):
        assert cli.judges(f"explain m.onnx -o truncated.npy -i {name}", 0) == expected


def test_printed_floats_keep_their_verdict_and_cause(cli):
    x = np.random.default_rng(9).random((3, 3), np.float32)
    np.save("x.npy", x)
    onnx.save(resize_model(scales=[2.5, 2.5], mode="linear"), "m.onnx")
    right = hp.resize(x, scales=[2.5, 2.5], mode="linear")
    np.savetxt("y.txt", right, "%.9g")
    assert verdict(cli, f"{COMMAND} y.txt")["verdict"] == "exact"
    np.savetxt("y.txt", right, "%.4f")
    result = verdict(cli, f"{COMMAND} y.txt")
    assert result["verdict"] == "rounding"
    assert "at most 4 significant digits" in result["notes"][0]
    right[3, 3] += 0.001
    np.savetxt("y.txt", right, "%.4f")
    assert verdict(cli, f"{COMMAND} y.txt", 1)["causes"] == ["unexplained"]
    np.savetxt("y.txt", hp.resize(x, sizes=[7, 7], mode="linear"), "%.4f")
    assert "scale-from-sizes" in verdict(cli, f"{COMMAND} y.txt", 1)["causes"]


def test_a_flat_output_of_another_length(cli):
    x = np.arange(640, dtype=np.float32)
    np.save("x.npy", x)
    onnx.save(resize_model(scales=[0.7]), "m.onnx")
    hp.resize(x, scales=[0.7])[:447].tofile("y.bin")
    cli.fails(f"{COMMAND} y.bin", "447 float32 elements (1788 bytes), but the output has 448")
    assert "output-length" in verdict(cli, f"{COMMAND} y.bin --output-shape 447")["causes"]


def test_a_case_folder(cli):
    node = make_node("Resize", ["X", "", "", "sizes"], ["Y"], mode="linear")
    sizes = np.array(LINEAR["sizes"])
    save_case("case", model_of([node], ["X", "sizes"]), [X, sizes], [X // 2, sizes])
    assert "test_data_set_0 was used" in cli.attempt("explain case right.npy --strict")[1]
    assert verdict(cli, "explain case/test_data_set_0 --output right.npy")["verdict"] == "exact"
    assert verdict(cli, "explain case/test_data_set_1 right.npy", 1)["verdict"] == "wrong"
    assert verdict(cli, "explain case/test_data_set_1 right.npy -i X=x.npy")["verdict"] == "exact"


def test_several_outputs(cli):
    names = ["Y", "scale", "zero_point"]
    onnx.save(model_of([make_node("DynamicQuantizeLinear", ["X"], names)], outputs=names), "m.onnx")
    np.save("x.npy", np.float32([-10, 0, 500]))
    for name, text in {"y.txt": "0 5 255", "two.txt": "2.0", "five.txt": "5"}.items():
        Path(name).write_text(text)
    assert verdict(cli, f"{COMMAND} y.txt -o two.txt -o five.txt")["verdict"] == "exact"
    assert verdict(cli, f"{COMMAND} scale=five.txt -o y.txt", 1)["verdict"] == "wrong"


def test_the_separating_input_is_written_only_where_it_is_asked_for(cli):
    constants = {"s": np.array(0.039215686, np.float32), "z": np.array(23, np.int8)}
    node = make_node("QuantizeLinear", ["X", "s", "z"], ["Y"])
    onnx.save(model_of([node], constants=constants), "m.onnx")
    x, y = np.float32([0, 2, 3, 5, 6, -2, -5, -6]), [23, 74, 100, 127, 127, -28, -104, -128]
    np.save("x.npy", x)
    Path("y.txt").write_text(str(y))
    before = sorted(Path().iterdir())
    assert verdict(cli, f"{COMMAND} y.txt", 1)["separating_input"] is None
    assert sorted(Path().iterdir()) == before
    result = verdict(cli, f"{COMMAND} y.txt --separating-input next.npy", 1)
    assert result["separating_input"] == "next.npy"
    expected = hp.explain_quantize(x, y, *constants.values()).separating_input
    np.testing.assert_array_equal(np.load("next.npy"), expected, strict=True)


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("explain m.onnx --input x.npy", "give the output to judge"),
        ("explain m.onnx --output right.npy", "input 'X' has no file"),
        ("explain . right.npy", "no case folder"),
        ("explain x.npy right.npy", "not an ONNX model"),
        ("explain m.onnx -i right.npy -o right.npy", "the model declares [?, 11]"),
        (f"{COMMAND} missing.txt", "cannot read missing.txt"),
        (f"{COMMAND} Z=right.npy", "with a name in ['Y']"),
        (f"{COMMAND} right.npy -o right.npy", "but got 2 files"),
        (f"{COMMAND} right.npy --fail-on typo", "typo"),
        (f"{COMMAND} right.npy --max-error nan", "error"),
        (f"{COMMAND} right.npy --output-format octal", "use one of decimal, hex"),
        (f"{COMMAND} right.npy --output-shape -4", "negative length"),
        (f"{COMMAND} right.npy --separating-input x.npy", "it is also an input"),
    ],
)
def test_bad_input(cli, command, reason):
    cli.fails(command, reason)
