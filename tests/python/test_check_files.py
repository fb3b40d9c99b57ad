"""`check` on programs, and on outputs that were made elsewhere."""

import errno
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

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
from halfpixel import _suite as suite
from halfpixel._check.folder import FolderRunner
from halfpixel._check.judging import Judge
from halfpixel._check.results import Budget

ANSWER = "$right/output_0.pb"
SCRIPTS = "--no-shrink --scripts scripts"


def answer_of(case):
    return case.expected["Y"]


@pytest.mark.parametrize(
    "command",
    [
        f"cp {ANSWER} {{output}}",
        f"cp {ANSWER} {{output}}.pb",
        f"cp {ANSWER} {{output}}/output_0.pb",
        "cp -r {case} {output}; cp $right/y.bin {output}/output_0.bin",
        "cp -r {case} {output}; cp $right/y.bin {output}",
        "cat $right/y.bin > {output}",
        'cp "$right/y.hex" "{output}"',
        "mkdir {output} && cp $right/y.hex {output}",
    ],
)
def test_a_program_may_write_its_output_in_any_form(cli, command):
    teach(resize_case("floats"), resize_case("bytes", np.uint8))
    assert set(verdicts(by_command(cli, command, 0)).values()) == {"exact"}


@pytest.mark.parametrize(
    ("command", "verdict", "words"),
    [
        ("echo no cubic; exit 77", "unjudged", "no cubic"),
        ("echo oops >&2; exit 3", "crashed", "status 3. It printed:\noops"),
        ("sh -c 'kill -SEGV $$'; exit $?", "crashed", "SIGSEGV"),
        ("sleep 600", "crashed", "no output in 0.5 s"),
        ("true", "crashed", "wrote no output"),
        ("head -c 10 $right/y.bin > {output}.bin", "unjudged", "{output}.bin: it holds 2 float32"),
        ("touch {output}", "unjudged", "empty"),
    ],
)
def test_a_program_that_gives_no_answer_does_not_pass(cli, command, verdict, words):
    teach(resize_case())
    options = "--no-shrink --timeout 0.5" if "sleep" in command else "--no-shrink"
    case = by_command(cli, command + " # {case} {output}", 1, options)["cases"]["case"]
    assert case["verdict"] == verdict
    assert words in case["message"]


def test_a_program_runs_three_times_with_other_data_between(cli):
    teach(resize_case())
    command = "cksum < {case}/x.bin >> inputs; cp $right/y.bin {output}"
    by_command(cli, command, 0)
    by_command(cli, command, 0, "--once")
    first, other, again, once = Path("inputs").read_text().splitlines()
    assert first == again == once != other


def test_names_stay_text_in_a_command(cli, monkeypatch):
    (scratch := Path("a b;$(touch c)").resolve()).mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    name = "-x; touch d '$(touch e)' {output}"
    teach(resize_case(name))
    assert verdicts(by_command(cli, "cp $right/y.bin {output}", 0)) == {name: "exact"}
    assert sorted(path.name for path in Path().iterdir()) == [
        scratch.name,
        "cases",
        "compute",
        "taught",
    ]


@pytest.mark.parametrize(
    "mended",
    [
        "cp $right/y.bin $2",
        "cp $right/y.hex $2",
        "od -An -v -f $right/y.bin > $2",
        "cp -r $right $2",
    ],
)
def test_the_script_of_a_program_fails_until_it_is_mended(cli, monkeypatch, mended):
    monkeypatch.setenv("TMPDIR", str(Path.cwd()))
    teach(resize_case(mode="linear"))
    Path("device").write_text("tr '\\101-\\103' '\\104' < $right/y.bin > $2")
    (finding,) = by_command(cli, "sh device {case} {output}", 1, SCRIPTS)["findings"]
    command = [sys.executable, "-I", "-S", finding["script_path"]]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, "is not the answer" in result.stderr) == (1, True)
    assert re.search(r"element \d+: got [\d.e+]+, expected [\d.]+\n", result.stdout)
    Path("device").write_text(mended)
    assert script_status(finding) == 0


def script_status(finding):
    command = [sys.executable, "-I", "-S", finding["script_path"]]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "Traceback" not in result.stderr
    return result.returncode


@pytest.mark.parametrize(
    ("faulty", "mended"),
    [
        ("cp wrong.npy $2.npy", "cp right.npy $2.npy; echo done > $2.log"),
        ("cp wrong.pb $2", "cp right.pb $2"),
        ("cat $right/y.bin | tr '\\1' '\\2' > $2.bin", "cat $right/y.bin > $2.bin"),
        ("cp -r $right $2; echo 55 > $2/y.hex", "cp -r $right $2"),
    ],
)
def test_an_answer_among_other_bytes_is_not_the_output(cli, monkeypatch, faulty, mended):
    """The answer is one byte, 1, which the header of a .npy or a .pb file has too."""
    monkeypatch.setenv("TMPDIR", str(Path.cwd()))
    right = np.ones((1, 1, 1, 1), np.uint8)
    teach(resize_case(x=right, scale=1))
    for name, array in (("right", right), ("wrong", right + 8)):
        np.save(name, array)
        onnx.save_tensor(onnx.numpy_helper.from_array(array), f"{name}.pb")
    Path("device").write_text(faulty)
    (finding,) = by_command(cli, "sh device {case} {output}", 1, f"{SCRIPTS} --once")["findings"]
    assert script_status(finding) == 1
    Path("device").write_text(mended)
    assert script_status(finding) == 0


@pytest.mark.parametrize("suffix", [".npy", ".pb"])
def test_the_script_of_a_program_sees_another_shape(cli, monkeypatch, suffix):
    monkeypatch.setenv("TMPDIR", str(Path.cwd()))
    x = np.ones((1, 1, 2, 3), np.uint8)
    teach(resize_case(x=x, scale=1))

    def save(array):
        np.save("y", array)
        onnx.save_tensor(onnx.numpy_helper.from_array(array), "y.pb")

    save(x.reshape(1, 1, 3, 2))
    command = f"cp y{suffix} {{output}} # {{case}}"
    (finding,) = by_command(cli, command, 1, f"{SCRIPTS} --once")["findings"]
    assert script_status(finding) == 1
    save(x)
    assert script_status(finding) == 0


def test_the_script_of_a_program_sees_a_later_output(cli, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(Path.cwd()))
    teach(dynamic_case())
    Path("device").write_text("cp $right/y*.hex $2; echo 42000000 > $2/y_scale.hex")
    options = f"{SCRIPTS} --once"
    (finding,) = by_command(cli, "sh device {case} {output}/", 1, options)["findings"]
    assert script_status(finding) == 1
    Path("device").write_text("cp $right/y*.hex $2")
    assert script_status(finding) == 0


def test_an_output_that_comes_one_run_late_is_unwritten(cli):
    case = resize_case(mode="linear")
    teach(case)
    np.zeros_like(answer_of(case)).tofile("held")
    runtime = by_command(cli, "cp held {output}; cp $right/y.bin held", 1)
    assert runtime["cases"]["case"]["causes"] == ["unwritten-output"]


def test_outputs_made_elsewhere(cli):
    cases = {name: resize_case(name) for name in ("flat", "nested", "off", "absent", "torn")}
    write_cases(*cases.values())
    y = answer_of(cases["flat"])
    Path("out/nested").mkdir(parents=True)
    np.save("out/flat.npy", y)
    Path("out/nested/y.txt").write_text("\r\n".join(map(str, y.flat)), encoding="utf-16")
    cases["off"].answer({"scale": "from_sizes"})["Y"].tofile("out/off.bin")
    Path("out/torn.npy").write_bytes(Path("out/flat.npy").read_bytes()[:-9])

    runtime = checked(cli, "--cases cases --outputs out", 1)
    assert verdicts(runtime) == {
        "absent": "unjudged",
        "flat": "exact",
        "nested": "exact",
        "off": "wrong",
        "torn": "unjudged",
    }
    assert runtime["cases"]["off"]["causes"] == ["scale-from-sizes"]
    assert "out/absent/output_0.npy" in runtime["cases"]["absent"]["message"]


def test_outputs_in_a_gold_folder_are_not_judged_on_other_cases(cli):
    cli.succeeds("gold v --limit 1 --seed 3")
    case = suite.case_at(0, seed=3)
    np.save(f"v/{case.name}.npy", case.first_expected)
    cli.fails("check --outputs v --limit 1", "give it as --cases too")
    cli.judges("check --outputs v --limit 1 --seed 3", 0)
    cli.succeeds("gold w --limit 1 --shape 2 --sizes 3")
    cli.fails("check --outputs w", "give it as --cases too")


def test_a_full_scratch_folder_is_named(cli, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    cli.fails("check --command 'true {case} {output}' --limit 1", "_000: No space left")


def test_the_summary_says_why_an_output_cannot_be_read(cli):
    write_cases(resize_case())
    Path("case.txt").write_text("1,5; " * 360)
    summary = cli.judges("check --cases cases --outputs .", 1)
    assert "write 1.5 for 1,5" in summary
    assert "--output-shape" not in summary


def test_a_copied_answer_does_not_hide_the_output_beside_it(cli):
    case = resize_case()
    write_cases(case)
    write_cases(case, folder="out")
    (answer_of(case) + 1).tofile("out/case/y.bin")
    assert verdicts(checked(cli, "--cases cases --outputs out", 1)) == {"case": "wrong"}


def test_refusals_of_the_suite_pass_unless_they_are_all_or_the_check_is_strict(cli):
    first = suite.case_at(0)
    write_answers("right", first)
    command = f"grep -q {first.name} {{case}}/params.txt || exit 77; cp right/y.bin {{output}}.bin"
    check = f"check --command {shlex.quote(command)} --once --no-shrink --limit 2"
    cli.judges("check --command 'exit 77; {case} {output}' --limit 2", 1)
    cli.judges(check, 0)
    cli.judges(f"{check} --strict", 1)
    cli.judges(f"{check} --strict --write-baseline known.json", 0)
    cli.judges(f"{check} --strict --baseline known.json", 0)


def test_one_failing_runtime_fails_the_check(cli):
    teach(resize_case())
    commands = (
        "--command 'cp $(sh compute {case})/y.bin {output}' --command 'false {case} {output}'"
    )
    report = json.loads(cli.judges(f"check {commands} --cases cases --no-shrink --json", 1))
    passed = {runtime["name"]: runtime["passed"] for runtime in report["runtimes"]}
    assert passed == {"command": True, "command-2": False}


def test_filters_narrow_a_folder(cli):
    write_cases(resize_case("bytes", np.uint8), resize_case("floats"))
    runtime = checked(cli, "--cases cases --outputs cases --type uint8", 0)
    assert verdicts(runtime) == {"bytes": "exact"}


@pytest.mark.parametrize("name", sorted({*suite.TYPES} - {"string", "float8e8m0"}))
def test_what_gold_writes_reads_back_as_exact(tmp_path, name):
    """Strings have no flat form, and float8e8m0 is never an output."""
    case = next(suite.generate(suite.Filters(types=(name,), max_elements=2000)))
    write_answers(tmp_path / case.name, case)
    judge = Judge(FolderRunner("outputs", tmp_path, None), Budget(), again=False)
    outcome = judge.trial(case).outcome
    assert outcome.verdict == "exact", outcome.message
