"""Reading cases back: from a gold folder, or from any folder in ONNX's layout."""

import json
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx.helper import make_node

from gold_folders import contents, manifest, tensor
from halfpixel._gold.folder import read_folder
from halfpixel._gold.writer import write_folder
from halfpixel._suite import Skipped, case_at
from models import model_of, resize_model, save_case

# Written once by release 0.1. Never write it again: it stands for the folders that users keep.
VERSION_1 = Path(__file__).parent / "gold_v1"
X = np.float32([1, 2])


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def names(folder):
    return [case.name for case in read_folder(Path(folder)) if not isinstance(case, Skipped)]


def skipped(folder):
    cases = read_folder(Path(folder))
    return {case.name: case.reason for case in cases if isinstance(case, Skipped)}


def test_a_gold_folder_gives_its_cases_back():
    cases = [case_at(index) for index in range(30)]
    write_folder(Path("v"), cases, {})
    for read, case in zip(read_folder(Path("v")), cases, strict=True):
        for field in ("name", "operator", "model", "features", "rules", "left_open"):
            assert getattr(read, field) == getattr(case, field)
        np.testing.assert_equal(
            *(
                [onnx.numpy_helper.from_array(y) for y in each.expected.values()]
                for each in (read, case)
            )
        )


def test_a_version_1_folder_is_read():
    (case,) = read_folder(VERSION_1)
    assert (case.name, case.operator, case.attributes) == (
        "test_ramp",
        "Resize",
        {"mode": "linear"},
    )
    assert case.expected["y"].tolist() == [0, 2, 8, 10]
    assert "R6" in case.rules


def test_version_1_is_still_what_is_written():
    """A later release may add keys, and lines at the end of the parameters."""
    write_folder(Path("v"), read_folder(VERSION_1), {}, ["raw", "hex"])
    old, new = contents(VERSION_1), contents("v")
    assert manifest(VERSION_1)["cases"][0].items() <= manifest("v")["cases"][0].items()
    for name in old.keys() - {"manifest.json", "SHA256SUMS", ".gitattributes"}:
        assert new[name].startswith(old[name]) if "params" in name else new[name] == old[name]
    assert tensor("v/test_ramp/y_max.pb").tolist() == [0, 3, 8, 10]


def test_a_version_1_folder_is_replaced(cli):
    shutil.copytree(VERSION_1, "v")
    cli.succeeds("gold v --limit 1")
    assert not Path("v/test_ramp").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_that_an_editor_saved(encoding):
    shutil.copytree(VERSION_1, "v")
    text = Path("v/manifest.json").read_text().replace("R6", "R0")
    Path("v/manifest.json").write_text(text, encoding, newline="\r\n")
    assert "R0" in read_folder(Path("v"))[0].rules


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"format_version": 2}, "upgrade halfpixel"),
        ({"cases": [{"name": 1}]}, "each of its cases needs a name"),
        ({"cases": None}, "each of its cases needs a name"),
    ],
)
def test_a_bad_manifest(change, reason):
    shutil.copytree(VERSION_1, "v")
    Path("v/manifest.json").write_text(json.dumps(manifest("v") | change))
    with pytest.raises(ValueError, match=reason):
        read_folder(Path("v"))


def test_cases_may_be_removed_from_a_gold_folder_and_added():
    shutil.copytree(VERSION_1, "v")
    Path("v/test_ramp").rename("v/mine")
    assert names("v") == ["mine"]
    assert "the folder lacks it" in skipped("v")["test_ramp"]


@pytest.mark.parametrize("name", ["x.bin", "test_data_set_0/input_0.pb", "y.bin"])
def test_an_edit_to_what_a_device_is_given_is_noted(caplog, name):
    shutil.copytree(VERSION_1, "v")
    path = Path("v/test_ramp", name)
    path.write_bytes(path.read_bytes()[:-1] + b"A")
    assert names("v") == ["test_ramp"]
    assert (f"since gold wrote them: test_ramp/{name};" in caplog.text) == (name != "y.bin")


def test_any_folder_in_onnxs_layout():
    model = resize_model(sizes=[4])
    for name in ("case_10", "case_2", "deeper/one", ".hidden"):
        save_case(f"v/{name}", model, [X])
    save_case("v/zoo", model, [X], [X + 1])
    Path("v/zoo/model.onnx").rename("v/zoo/net.onnx")
    save_case("v/relu", model_of([make_node("Relu", ["X"], ["Y"])]), [X])
    Path("v/deeper/loop").symlink_to("..")
    Path("v/manifest.json").write_text("[]")
    sets = ["zoo/test_data_set_0", "zoo/test_data_set_1"]
    assert names("v") == ["case_2", "case_10", "deeper/one", *sets]
    assert skipped("v") == {"relu": "it has other operators than halfpixel's: Relu"}
    assert names("v/case_2") == ["case_2"]
    (case,) = read_folder(Path("v/zoo/test_data_set_1"))
    assert (case.name, case.expected["Y"].tolist()) == (sets[1], [2, 2, 3, 3])


def test_inputs_go_by_their_names_where_they_have_them():
    model = model_of([make_node("Resize", ["X", "", "scales"], ["Y"])], ["X", "scales"])
    save_case("v", model, [X, np.float32([2])])
    assert read_folder(Path("v"))[0].expected["Y"].shape == (4,)
    for index, (name, array) in enumerate({"scales": np.float32([3]), "X": X}.items()):
        path = f"v/test_data_set_0/input_{index}.pb"
        onnx.save_tensor(onnx.numpy_helper.from_array(array, name), path)
    assert read_folder(Path("v"))[0].expected["Y"].shape == (6,)


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda: shutil.rmtree("v"), "there is no such folder"),
        (lambda: shutil.rmtree("v/a"), "has no cases"),
        (lambda: Path("v/a/model.onnx").unlink(), "has test data, but no model.onnx"),
        (lambda: Path("v/a/model.onnx").write_text("text"), "cannot read v/a/model.onnx"),
        (lambda: shutil.rmtree("v/a/test_data_set_0"), "has a model, but no test_data_set_0"),
        (lambda: Path("v/a/test_data_set_0/input_0.pb").unlink(), "cannot run v/a/test_data_set_0"),
        (lambda: Path("v/a/test_data_set_0/input_0.pb").write_bytes(b""), "the file is empty"),
    ],
)
def test_a_damaged_folder(damage, reason):
    save_case("v/a", resize_model(sizes=[4]), [X])
    damage()
    with pytest.raises(ValueError, match=reason):
        read_folder(Path("v"))
