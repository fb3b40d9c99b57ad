"""halfpixel gold: its options, its manifest, and what it does to a folder."""

import hashlib
import json
import os
import unittest
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx.backend.test import runner
from onnx.backend.test.loader import load_model_tests

import halfpixel as hp
import halfpixel.backend
from gold_folders import contents, manifest, tensor
from halfpixel._cli import execute
from halfpixel._gold import writer
from halfpixel._suite import SUITE_VERSION
from models import declare, resize_model

SMALL = "--shape 1 5 --sizes 1 7 --mode linear --type uint8"


def test_the_manifest_describes_the_files(cli):
    output = cli.succeeds("gold v --limit 40 --seed 3")
    assert output.startswith("40 cases in v: ")
    fields = manifest("v")
    assert (fields["format_version"], fields["suite_version"]) == (1, SUITE_VERSION)
    assert fields["seed"] == 3
    assert Path("v/cases.txt").read_text().split() == [case["name"] for case in fields["cases"]]
    for case in fields["cases"]:
        folder = Path("v", case["name"])
        graph = onnx.load(folder / "model.onnx").graph
        assert [each["name"] for each in case["inputs"]] == [each.name for each in graph.input]
        assert case["rules"]
        assert case["open"] == bool(case["left_open"])
        for entry in case["inputs"] + case["outputs"]:
            assert list(tensor(folder / entry["file"]).shape) == entry["shape"]
        assert (folder / "y_min.pb").exists() == (case["bounds"] is not None)
    assert {case["open"] for case in fields["cases"]} == {False, True}

    rows = [line.split("  ") for line in Path("v/SHA256SUMS").read_text().splitlines()]
    files = contents("v")
    del files["SHA256SUMS"]
    assert {name: digest for digest, name in rows} == {
        name: hashlib.sha256(data).hexdigest() for name, data in files.items()
    }


def test_the_bytes_depend_on_the_seed_alone(cli, run_python):
    options = "--limit 12 --max-elements 500 --format raw,hex,c"
    cli.succeeds(f"gold a {options}")
    cli.succeeds(f"gold b {options} --seed 1")
    run_python(
        f"from halfpixel._cli import execute; execute('gold c {options}'.split())",
        HALFPIXEL_TARGET="plain",
        PYTHONHASHSEED="7",
    )
    assert contents("a") == contents("c")
    assert contents("a")["gold.h"] != contents("b")["gold.h"]


def test_onnx_runs_the_cases_unchanged(cli, monkeypatch):
    cli.succeeds("gold data/v --limit 30 --operator Resize,QuantizeLinear --type float32,uint8")
    spoilt = Path("data/v", manifest("data/v")["cases"][0]["name"], "test_data_set_0/output_0.pb")
    onnx.save_tensor(onnx.numpy_helper.from_array(np.zeros(3, np.int64)), spoilt)
    cases = load_model_tests("data", "v")
    monkeypatch.setattr(runner, "load_model_tests", lambda kind: cases * (kind == "simple"))
    tests = runner.Runner(halfpixel.backend).exclude("_cuda$")
    result = tests.test_suite.run(unittest.TestResult())
    assert (len(result.skipped), len(result.failures), result.errors) == (30, 1, [])
    assert spoilt.parts[2] in result.failures[0][0].id()


def test_the_examples_in_the_help_run(cli):
    Path("hw.json").write_text('{"format_version": 1, "weight_bits": 8}')
    x = declare("x", np.float32, [1, 3, "h", "w"])
    model = resize_model(inputs=[x], scales=[1, 1, 2, 2])
    model.graph.node[0].input[0] = "x"
    onnx.save(model, "model.onnx")
    examples = cli.succeeds("gold --help").partition("Examples:")[2].split("halfpixel ")[1:]
    assert len(examples) == 4
    for example in examples:
        assert cli.succeeds(f"{example} --limit 2").startswith("2 cases in vectors")


def test_filters_narrow_the_suite(cli):
    cli.succeeds(
        "gold v --operator resize --type uint8 --type INT8 --mode linear,cubic --layout NCHW "
        "--max-elements 600 --limit 30"
    )
    cases = manifest("v")["cases"]
    assert {case["operator"] for case in cases} == {"Resize"}
    assert {case["attributes"]["mode"] for case in cases} == {"linear", "cubic"}
    assert {case["outputs"][0]["type"] for case in cases} == {"uint8", "int8"}
    for entry in (case[role][0] for case in cases for role in ("inputs", "outputs")):
        assert len(entry["shape"]) == 4
        assert np.prod(entry["shape"]) <= 600


def test_like_gives_a_conventions_bits_within_the_answers_bounds(cli):
    Path("hw.json").write_text(json.dumps({"format_version": 2, "rounding": "floor"}))
    cli.succeeds(f"gold v {SMALL} --like hw.json")
    fields = manifest("v")
    assert (fields["like"], fields["like_choices"]) == ("hw", {"rounding": "floor"})
    differing = 0
    for folder in Path("v").glob("test_*"):
        x, y = (tensor(folder / f"test_data_set_0/{role}_0.pb") for role in ("input", "output"))
        assert (y == hp.resize(x, sizes=[1, 7], mode="linear", like="hw.json")).all()
        if (y != hp.resize(x, sizes=[1, 7], mode="linear")).any():
            differing += 1
            assert (y == tensor(folder / "y_min.pb")).all()
    assert differing


def test_like_leaves_out_what_it_does_not_model(cli):
    options = "--shape 4 6 --sizes 7 7 --mode linear --like pillow"
    _, note = cli.attempt(f"gold v {options} --type uint8,int64")
    assert "left out test_resize_linear_int64" in note
    assert {case["outputs"][0]["type"] for case in manifest("v")["cases"]} == {"uint8"}
    cli.fails(f"gold w {options} --type int64", "--like models none of these cases")


def test_like_may_give_another_length(cli):
    cli.succeeds("gold v --shape 706 --scales 0.31728045 --type uint8 --limit 1 --like onnxruntime")
    (case,) = manifest("v")["cases"]
    assert (case["outputs"][0]["shape"], case["bounds"]) == ([223], None)
    (output,) = onnx.load(f"v/{case['name']}/model.onnx").graph.output
    assert output.type.tensor_type.shape.dim[0].dim_value != 224


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ("--operator Exp", "there is no operator 'Exp'; use Resize"),
        ("--type float", "there is no type 'float'"),
        ("--format vhdl", "there is no format 'vhdl'; use onnx, raw, hex, c"),
        ("--operator FakeQuantize --type uint8", "no case passes the filters"),
        ("--like nobody", "neither a file nor a profile"),
        ("--seed -1", "--seed"),
        ("--sizes 4", "give --shape too"),
        ("--antialias", "--antialias describes the Resize that --shape makes"),
        ("--shape 4", "exactly one of --sizes and --scales"),
        ("--shape 1 3 4 4 --sizes 8 8", "sizes has 2 values"),
        ("--shape x:4 --sizes 8", "needs --from"),
        ("--shape 4 --shape 5 --sizes 8", "twice"),
        ("--shape 4 --sizes 8 --mode blocked", "no mode blocked"),
        ("--shape 4 --sizes 8 --operator QuantizeLinear", "give --from"),
        ("--shape 4 --sizes 8 --type int4", "int4"),
        ("--shape 4 --sizes 99999999999999999999", "--sizes"),
        ("--shape 99999999999999999999 --sizes 4", "above the limit"),
        ("--shape 100000 100000 100000 --sizes 1 1 1", "above the limit"),
        ("--from absent.onnx", "cannot read absent.onnx"),
        ("--from absent.onnx --sizes 4", "a model's nodes have their own"),
    ],
)
def test_bad_options_write_nothing(cli, options, reason):
    cli.fails(f"gold new/v {options}", reason)


def test_a_second_run_replaces_the_first_and_keeps_files_beside_it(cli):
    cli.succeeds("gold v --limit 3 --format raw,c")
    Path("v/README").write_text("mine")
    next(Path("v").glob("test_*")).joinpath(".DS_Store").write_text("litter")
    cli.succeeds(f"gold v {SMALL}")
    cli.succeeds(f"gold w {SMALL}")
    assert contents("v") == contents("w") | {"README": b"mine"}


def test_the_working_folder_and_a_link_stay_what_they_are(cli):
    Path(".gitkeep").touch()
    cli.succeeds(f"gold . {SMALL}")
    assert Path("manifest.json").is_file()
    Path("target").mkdir()
    Path("link").symlink_to("target")
    cli.succeeds(f"gold link {SMALL}")
    assert Path("link").is_symlink()
    assert Path("target/manifest.json").is_file()


def _add_to_a_case(name):
    return lambda: next(Path("v").glob("test_*")).joinpath(name).write_text("mine")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (_add_to_a_case("my_output.bin"), "my_output.bin was added"),
        (_add_to_a_case("model.onnx"), "model.onnx was changed"),
        (lambda: Path("v/cases.txt").write_text("mine"), "cases.txt was changed"),
        (lambda: Path("v/gold.h").write_text("mine"), "it holds another gold.h"),
        (lambda: Path("v/manifest.json").write_text("{}"), "is no gold folder"),
        (lambda: Path("v/SHA256SUMS").unlink(), "is no gold folder"),
        (lambda: Path("v/.halfpixel-0.tmp").mkdir(), "another run is writing to it"),
    ],
)
def test_nothing_foreign_is_overwritten(cli, change, reason):
    cli.succeeds(f"gold v {SMALL}")
    change()
    before = contents("v")
    cli.fails(f"gold v {SMALL} --format c", reason)
    assert contents("v") == before


def test_other_destinations_are_refused(cli):
    Path("file").write_text("mine")
    cli.fails(f"gold file {SMALL}", "cannot write file: it is not a folder")
    cli.fails(f"gold file/v {SMALL}", "cannot write file/v: Not a directory")
    cli.fails(f"gold . {SMALL}", "it holds file, and is no gold folder")


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(28, "No space left on device")])
@pytest.mark.parametrize(("owner", "step"), [(writer, "write_files"), (os, "rename")])
def test_a_failure_part_way_leaves_the_older_folder(cli, monkeypatch, error, owner, step):
    cli.succeeds("gold v --limit 2")
    before = contents(".")
    real, calls = getattr(owner, step), iter(range(1000))

    def failing(*arguments):
        if next(calls) == 6:
            raise error
        real(*arguments)

    monkeypatch.setattr(owner, step, failing)
    assert execute(["gold", "v", "--limit", "4", "--seed", "1"]) != 0
    assert contents(".") == before
    assert not list(Path().rglob(".halfpixel-*"))
