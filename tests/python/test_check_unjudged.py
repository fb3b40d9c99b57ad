"""`check` passes only what it judged, takes no answer for an output, and writes only if asked."""

import json
import os
import shutil
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import onnx
import pytest
from onnx.helper import make_node

import halfpixel as hp
from check_cases import (
    by_command,
    checked,
    dynamic_case,
    resize_case,
    teach,
    verdicts,
    write_answers,
    write_cases,
)
from gold_folders import manifest
from halfpixel._cli import execute
from halfpixel._gold.folder import read_folder
from models import model_of, resize_model, save_case

CHECK = "--cases cases --outputs out"
GOLD = "--operator Resize --type uint8 --mode linear --max-elements 200 --limit 3 --format raw,hex"
X = np.float32([1, 2])


def write_right(*cases):
    write_cases(*cases)
    for case in cases:
        write_answers(f"out/{case.name}", case)


def a_missing_file():
    write_cases(resize_case("b"))


def a_missing_second_output():
    write_right(case := dynamic_case())
    for name in ("y_scale.bin", "y_scale.hex", "output_1.pb"):
        Path("out", case.name, name).unlink()


def a_torn_file():
    write_cases(resize_case("b"))
    Path("out/b.bin").write_bytes(bytes(10))


def a_torn_file_beside_a_whole_one():
    write_right(resize_case("b"))
    Path("out/b/y.npy").write_bytes(b"\x93NUMPY")


def digits_in_either_base():
    save_case("cases/b", resize_model(sizes=[8]), [np.uint8([16, 32, 64, 128])])
    Path("out/b.txt").write_text("10 10 20 20 40 40 80 80")


def too_few_digits():
    x = np.random.default_rng(0).random((4, 4), np.float32) * np.float32(5e-4)
    save_case("cases/b", resize_model(sizes=[6, 6], mode="linear"), [x])
    y = hp.resize(x, sizes=[6, 6], mode="linear")
    np.savetxt("out/b.txt", y, "%.4f")


def another_operator():
    nodes = [
        make_node("Relu", ["X"], ["R"]),
        make_node("DynamicQuantizeLinear", ["R"], list("Ysz")),
    ]
    save_case("cases/b", model_of(nodes), [X])


def a_model_with_no_data():
    Path("cases/b").mkdir()
    onnx.save(resize_model(sizes=[4]), "cases/b/net.onnx")


@pytest.mark.parametrize(
    "add",
    [
        a_missing_file,
        a_missing_second_output,
        a_torn_file,
        a_torn_file_beside_a_whole_one,
        digits_in_either_base,
        too_few_digits,
        another_operator,
        a_model_with_no_data,
    ],
)
def test_every_report_fails_on_an_unjudged_case(cli, add):
    write_right(resize_case("a"))
    add()
    reports = "--report r.json --report r.xml --report r.md --report r.html"
    last = cli.judges(f"check {CHECK} {reports}", 1).splitlines()[-1]
    assert last.startswith("fails: 1 unjudged case in outputs; --allow-unjudged")
    fields = json.loads(Path("r.json").read_text())
    assert (fields["passed"], fields["runtimes"][0]["counts"]["unjudged"]) == (False, 1)
    assert [it.get("type") for it in ElementTree.parse("r.xml").iter("failure")] == ["unjudged"]
    assert "**fails**: 1 unjudged case" in Path("r.md").read_text()
    assert "fails</span> 1 unjudged case" in Path("r.html").read_text()

    cli.judges(f"check {CHECK} --max-error 1e9", 1)
    cli.judges(f"check {CHECK} --strict --write-baseline known.json", 1)
    cli.judges(f"check {CHECK} --strict --baseline known.json", 1)

    last = cli.judges(f"check {CHECK} {reports} --allow-unjudged", 0).splitlines()[-1]
    assert last.endswith("; 1 unjudged case accepted")
    assert len(list(ElementTree.parse("r.xml").iter("skipped"))) == 1


def test_one_output_of_forty_is_no_pass(cli):
    cli.succeeds("gold cases --limit 40 --max-elements 100")
    first = read_folder(Path("cases"))[0]
    Path("out").mkdir()
    assert "no case was judged" in cli.judges(f"check {CHECK} --allow-unjudged", 1)
    write_answers(f"out/{first.name}", first)
    assert "fails: 39 unjudged cases in outputs" in cli.judges(f"check {CHECK}", 1)


def test_a_gap_hides_no_fault_and_a_known_fault_hides_no_gap(cli):
    write_cases(case := dynamic_case())
    Path("out").mkdir()
    np.save(f"out/{case.name}.npy", case.first_expected)
    cli.judges(f"check {CHECK} --allow-unjudged", 0)
    np.save(f"out/{case.name}.npy", ~case.first_expected)
    assert verdicts(checked(cli, f"{CHECK} --allow-unjudged", 1)) == {case.name: "wrong"}
    assert "1 unjudged case" in cli.judges(f"check {CHECK} --write-baseline known.json", 1)
    cli.judges(f"check {CHECK} --baseline known.json --allow-unjudged", 0)


@pytest.mark.parametrize(("declared", "given"), [(np.int8, np.uint8), (np.float32, np.float16)])
def test_the_right_values_in_another_type_are_wrong(cli, declared, given):
    write_cases(case := resize_case(x=np.arange(4).reshape(1, 1, 2, 2).astype(declared)))
    np.save("case.npy", case.first_expected.astype(given))
    options = "--cases cases --outputs . --allow-unjudged --max-error 9"
    result = checked(cli, options, 1)["cases"]["case"]
    assert (result["verdict"], result["causes"]) == ("wrong", ["output-type"])


def test_a_program_must_write_every_output(cli):
    teach(case := dynamic_case())
    runtime = by_command(cli, "cp $right/y.bin {output}.bin", 1)
    assert "{output}/output_1" in runtime["cases"][case.name]["message"]
    by_command(cli, "cp $right/y.bin $right/output_1.pb $right/y_zero_point.hex {output}/", 0)


def test_the_worst_of_a_programs_files_counts(cli):
    teach(case := resize_case(mode="linear"))
    y = case.first_expected
    np.save("near.npy", np.nextafter(y, y * 2))
    (y + 9).tofile("far.bin")
    command = "cp near.npy {output}.npy; cp far.bin {output}.bin"
    assert verdicts(by_command(cli, command, 1, "--once --no-shrink")) == {"case": "wrong"}


def test_filters_leave_out_only_the_skipped_cases_that_they_rule_out(cli):
    write_right(resize_case("a"))
    another_operator()
    cli.judges(f"check {CHECK} --operator Resize", 0)
    cli.judges(f"check {CHECK} --operator Resize,DynamicQuantizeLinear", 1)


def test_a_case_that_a_gold_folder_has_lost_is_unjudged(cli):
    cli.succeeds(f"gold cases {GOLD}")
    shutil.rmtree(Path("cases", lost := manifest("cases")["cases"][1]["name"]))
    found = verdicts(checked(cli, "halfpixel --cases cases -j 1", 1))
    assert (found.pop(lost), set(found.values())) == ("unjudged", {"exact"})


@pytest.mark.parametrize(
    ("source", "verdict"), [(GOLD, "unsupported"), ("--shape 2 --sizes 3 --limit 2", "unjudged")]
)
def test_only_a_case_of_the_suite_may_be_refused(cli, source, verdict):
    cli.succeeds(f"gold cases {source}")
    runtime = checked(cli, "--cases cases --command 'exit 77; {case} {output}'", 1)
    assert set(verdicts(runtime).values()) == {verdict}


def without(*patterns):
    return partial(shutil.copytree, ignore=shutil.ignore_patterns(*patterns))


def linked(link):
    def copy(source, target):
        Path(target).mkdir()
        for path in Path(source).glob("*/y.bin"):
            link(path.resolve(), f"{target}/{path.parent.name}.bin")

    return copy


def by_way_of_windows(source, target):
    shutil.copytree(source, target)
    for path in Path(target).glob("*/*.hex"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))


@pytest.mark.parametrize("like", ["", "--like onnxruntime"])
@pytest.mark.parametrize(
    "copy",
    [
        shutil.copytree,
        os.symlink,
        without("SHA256SUMS", "manifest.json"),
        without("SHA256SUMS", "*.pb", "*.onnx", "*.hex"),
        without("x.*", "y_*", "input_*", "*.onnx"),
        linked(os.symlink),
        linked(os.link),
        by_way_of_windows,
    ],
)
def test_golds_answers_are_no_outputs(cli, capfd, copy, like):
    cli.attempt(f"gold cases {GOLD} {like}")
    copy("cases", "out")
    assert execute(f"check {CHECK} --allow-unjudged --json".split()) == 1
    (runtime,) = json.loads(capfd.readouterr().out)["runtimes"]
    assert {case["verdict"] for case in runtime["cases"]} == {"unjudged"}
    assert "have the device write into an empty folder" in runtime["cases"][0]["message"]


@pytest.mark.parametrize("cases", ["--limit 3", "--cases out"])
def test_a_gold_folder_is_known_without_its_checksums(cli, cases):
    cli.succeeds("gold out --limit 3 --format raw")
    for name in ("SHA256SUMS", "manifest.json"):
        Path("out", name).unlink()
    assert set(verdicts(checked(cli, f"{cases} --outputs out", 1)).values()) == {"unjudged"}


def test_a_copy_of_any_folder_of_cases_is_no_output(cli):
    write_cases(resize_case())
    shutil.copytree("cases", "out")
    assert verdicts(checked(cli, CHECK, 1)) == {"case": "unjudged"}


@pytest.mark.parametrize(
    ("formats", "name"),
    [("raw", "{}/output_0.bin"), ("raw", "{}.bin"), ("hex", "{}/y.bin"), ("onnx", "{}/y.bin")],
)
def test_a_device_may_write_into_a_copy_of_a_gold_folder(cli, formats, name):
    cli.succeeds(f"gold cases --type uint8 --operator Resize --limit 2 --format {formats}")
    shutil.copytree("cases", "out")
    for case in read_folder(Path("cases")):
        case.first_expected.tofile(Path("out", name.format(case.name)))
    assert set(verdicts(checked(cli, CHECK, 0)).values()) == {"exact"}


def test_a_device_may_write_over_the_answers(cli):
    cli.succeeds(f"gold cases {GOLD}")
    first, *rest = read_folder(Path("cases"))
    (~first.first_expected).tofile(f"cases/{first.name}/y.bin")
    found = verdicts(checked(cli, "--cases cases --outputs cases", 1))
    assert found == {first.name: "wrong"} | {case.name: "unjudged" for case in rest}


@pytest.mark.parametrize(
    "command",
    [
        "cp -r {case}/. {output}/",
        "ln -s {case} {output}",
        "cp {case}/y.bin {output}",
        "cat {case}/y*.hex > {output}.hex",
        "ln -s {case}/test_data_set_0/output_0.pb {output}.pb",
        "ln -s $PWD/cases/$(basename {case}) {output}",
    ],
)
def test_a_program_cannot_hand_the_answer_back(cli, command):
    cli.succeeds(f"gold cases {GOLD}")
    runtime = by_command(cli, command, 1, "--no-shrink --once --allow-unjudged")
    assert set(verdicts(runtime).values()) <= {"crashed", "unjudged"}


def test_scripts_are_written_only_if_asked_for(cli):
    teach(resize_case())
    before = set(Path().iterdir())
    check = "check --cases cases --no-shrink --once --command 'false {case} {output}'"
    assert "--scripts DIR writes" in cli.judges(check, 1)
    cli.judges(f"{check} --no-scripts", 1)
    assert set(Path().iterdir()) == before


def test_an_edited_script_is_not_replaced(cli):
    teach(resize_case())

    def script():
        options = "--no-shrink --once --scripts found"
        (finding,) = by_command(cli, "false {output}", 1, options)["findings"]
        return Path(finding["script_path"])

    first = script()
    text = first.read_text()
    assert script() == first
    first.write_text("mine")
    second = script()
    assert (first.read_text(), second.read_text(), script()) == ("mine", text, second)


def test_scripts_that_cannot_be_written_are_an_error_after_the_verdict(cli, capfd):
    write_cases(resize_case())
    command = "touch found; false {case} {output}"
    arguments = ["--cases", "cases", "--no-shrink", "--scripts", "found", "--command", command]
    assert execute(["check", *arguments]) == 2
    output, error = capfd.readouterr()
    assert "fails: 1 case in command" in output
    assert "cannot write found" in error
