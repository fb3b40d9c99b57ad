"""A baseline passes what it lists, and nothing else."""

import json
from pathlib import Path

import numpy as np
import pytest

from check_cases import checked, resize_case, write_cases
from findings import check, outcome, runtime
from halfpixel._check.results import Budget
from halfpixel._report import Reporter

FILE = Path("known.json")
X, Y = "truncation", "tie-rule"
GARBAGE = "unwritten-output"
STRICT = {"failures": ("only exact passes",)}

# Every later release must read this.
VERSION_1 = """{"format_version": 1, "known": {"npu": {"suite_version": 1, "seed": 0, "findings": [
  {"verdict": "crashed", "causes": [], "cases": {"b": null}},
  {"verdict": "wrong", "causes": ["overflow"], "cases": {"a": 2.0}}
]}}}"""


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(*runtimes, **fields):
    return Reporter(write_baseline=FILE).publish(check(*runtimes, **fields))


def passes(*runtimes, **fields):
    return Reporter(baseline=FILE).publish(check(*runtimes, **fields))


def first_run(**fields):
    return runtime(outcome("a", "wrong", "overflow"), outcome("b", "crashed"), **fields)


def listed(name="npu"):
    findings = json.loads(FILE.read_text())["known"][name]["findings"]
    return sorted(case for finding in findings for case in finding["cases"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_version_1_is_read(encoding):
    FILE.write_text(VERSION_1, encoding, newline="\r\n")
    assert passes(first_run(version="2.0"))


def test_writing_accepts_the_failures():
    assert not Reporter().publish(check(first_run()))
    assert write(first_run())
    written = json.loads(FILE.read_text())
    assert written["format_version"] == 2
    assert written["known"]["npu"].items() >= json.loads(VERSION_1)["known"]["npu"].items()


def test_the_file_depends_on_the_verdicts_alone():
    a, b = outcome("a", "wrong", X, Y), outcome("b", "wrong", Y, X, seconds=3)
    write(runtime(a, b, outcome("c")), runtime(b, name="gpu"))
    before = FILE.read_bytes()
    FILE.unlink()
    write(runtime(b, name="gpu", version="9"), runtime(b, outcome("c"), a, seconds=5))
    assert FILE.read_bytes() == before


def test_a_new_case_does_not_hide_behind_a_known_cause(capsys):
    write(first_run())
    assert not passes(runtime(outcome("a", "wrong", "overflow"), outcome("c", "wrong", "overflow")))
    output = capsys.readouterr().out
    assert "Resize: overflow, 2 cases (1 new), off by up to 1 (c)\n" in output
    assert "fails: 1 new failure in npu; 1 known failure in the baseline known.json" in output


def case(verdict, *causes, **fields):
    return outcome("a", verdict, *causes, **STRICT | fields)


@pytest.mark.parametrize(
    ("before", "after", "is_known"),
    [
        (case("wrong", X), case("wrong", Y), False),
        (case("wrong", X), case("wrong", X, Y), False),
        (case("wrong", X), case("wrong", "unexplained"), False),
        (case("wrong", X), case("crashed"), False),
        (case("wrong", X), case("unsupported"), False),
        (case("crashed"), case("wrong", X), False),
        (case("unsupported"), case("crashed"), False),
        (case("allowed", X), case("wrong", X), False),
        (case("rounding"), case("allowed", X), False),
        (case("wrong", X), case("wrong", X, max_error=2.5), False),
        (case("wrong", X), case("wrong", X, non_finite=1), False),
        (case("wrong", "unexplained"), case("wrong", "unexplained", max_error=200), False),
        (case("wrong", "unexplained"), case("wrong", "unexplained", differing=0), False),
        (case("wrong", X), case("wrong", X, max_error=1.01), True),
        (case("wrong", X, max_error=0), case("wrong", X, max_error=0), True),
        (case("wrong", X, max_error=1e308), case("wrong", X, max_error=1e308), True),
        (case("wrong", X, non_finite=1), case("wrong", X, non_finite=1), True),
        (case("wrong", X, Y), case("allowed", Y), True),
        (case("wrong", X, rivals=(Y,)), case("wrong", Y, rivals=(X,)), True),
        (case("wrong", "unexplained"), case("wrong", X), True),
        (case("wrong", "unwritten-output"), case("wrong", "unexplained", max_error=1e30), True),
        (case("rounding"), case("rounding", max_error=1.5), True),
        (case("rounding"), case("rounding", max_error=5), False),
        (case("allowed", X), case("allowed", X, max_error=5), False),
        (case("wrong", "unexplained"), case("unjudged"), False),
        (case("unjudged"), case("unjudged"), False),
        (case("unsupported"), case("unsupported"), True),
    ],
)
def test_how_a_known_case_may_change(before, after, is_known):
    write(runtime(before, outcome("b")))
    assert passes(runtime(after, outcome("b"))) == is_known


@pytest.mark.parametrize(
    ("name", "fields", "reason"),
    [
        ("gpu", {}, "it lists npu"),
        ("npu", {"seed": 5}, "it is for seed 0, not 5"),
        ("npu", {"suite_version": 99}, "it is for suite version 1, not 99"),
    ],
)
def test_it_is_not_for_other_runtimes_or_data(name, fields, reason, capsys):
    write(first_run())
    assert not passes(first_run(name=name), **fields)
    output = capsys.readouterr().out
    assert f"note: the baseline is not used: {reason}" in output
    assert output.endswith(f"the baseline known.json was not used for {name}\n")


def test_it_serves_a_folder_of_the_same_cases():
    write(first_run())
    assert passes(first_run(), folder="gold", suite_version=None, seed=None)


def test_it_cannot_pass_a_run_that_judged_nothing():
    write(first_run())
    nothing = runtime(outcome("a", "unsupported"), outcome("b", "crashed"))
    assert not passes(nothing)
    assert not write(nothing)
    assert listed() == ["a", "b"]


def test_stale_entries_are_noted(capsys):
    write(first_run())
    assert passes(runtime(outcome("a"), outcome("b", "unsupported")))
    output = capsys.readouterr().out
    assert "note: 1 case of the baseline passed" in output
    assert "note: it refused 1 case of the baseline" in output


def test_an_update_keeps_what_did_not_run():
    write(first_run(), first_run(name="gpu"))
    write(runtime(outcome("a"), outcome("c", "wrong", X)))
    assert (listed(), listed("gpu")) == (["b", "c"], ["a", "b"])


def test_an_update_does_not_replace_the_entries_of_another_seed(cli):
    cli.judges("check halfpixel --limit 1 --write-baseline known.json", 0)
    cli.fails("check halfpixel --limit 1 --seed 1 --write-baseline known.json", "would be lost")


@pytest.mark.parametrize("before", [outcome("a"), outcome("a", "wrong", X)])
def test_a_case_that_used_to_run_may_not_be_refused(before, capsys):
    write(runtime(before, outcome("b"), outcome("c", "unsupported")))
    later = runtime(outcome("a", "unsupported"), outcome("b"), outcome("c", "unsupported"))
    assert not passes(later)
    assert "fails  unsupported Resize: used to run, 1 case (a)" in capsys.readouterr().out
    assert write(later)
    assert passes(later)


def test_a_case_that_was_not_judged_keeps_its_entry():
    write(runtime(outcome("a", "wrong", X), outcome("b"), outcome("c")))
    before = FILE.read_text()
    unjudged = [outcome(name, "unjudged", failures=("not judged",)) for name in "abd"]
    assert not write(runtime(*unjudged, outcome("c")))
    assert FILE.read_text() == before


@pytest.mark.parametrize(
    ("before", "after", "is_known"),
    [
        (case("allowed", Y, digest="1"), case("allowed", Y, digest="1"), True),
        (case("allowed", Y, digest="1"), case("wrong", X, digest="1"), True),
        (case("allowed", Y, digest="1"), case("allowed", Y, digest="2"), False),
        (case("rounding", digest="1"), case("rounding", digest="2"), False),
        (case("rounding", digest="1"), case("rounding", digest=""), False),
        (case("wrong", "unexplained", digest="1"), case("wrong", X, digest="2"), False),
        (case("rounding", digest=""), case("rounding", digest="2"), True),
        (case("wrong", GARBAGE, digest="1"), case("wrong", GARBAGE, digest="2"), True),
    ],
)
def test_a_strict_baseline_holds_the_bits_that_are_steady(before, after, is_known):
    write(runtime(before), budget=Budget(strict=True))
    assert passes(runtime(after), budget=Budget(strict=True)) == is_known


def test_a_strict_check_needs_a_baseline_with_bits(capsys):
    found = runtime(case("wrong", X, digest="1"))
    write(found)
    assert not passes(found, budget=Budget(strict=True))
    assert "it was written without --strict" in capsys.readouterr().out


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_a_strict_baseline_sees_other_bits_of_one_verdict_and_cause(cli, dtype):
    """Ties that went up go down; or a float's last bit goes the other way."""
    tested = resize_case(dtype=dtype, scale=2, mode="linear")
    write_cases(tested)
    exact = resize_case(scale=2, mode="linear").first_expected
    up, down = np.floor(exact + 0.5), np.ceil(exact - 0.5)
    if dtype == np.float32:
        up, down = np.nextafter(exact, exact * 2), np.nextafter(exact, exact / 2)
    arguments = "--cases cases --outputs . --strict"
    np.save("case.npy", up.astype(dtype))
    before = checked(cli, f"{arguments} --write-baseline known.json", 0)["cases"]["case"]
    checked(cli, f"{arguments} --baseline known.json", 0)
    checked(cli, "--cases cases --outputs . --write-baseline known.json", 0)
    checked(cli, f"{arguments} --baseline known.json", 0)
    np.save("case.npy", down.astype(dtype))
    after = checked(cli, f"{arguments} --baseline known.json", 1)["cases"]["case"]
    assert (after["verdict"], after["causes"]) == (before["verdict"], before["causes"])
    assert after["failures"][0] == "its bits are not those that the baseline holds"


def test_with_both_options_the_older_file_judges():
    write(first_run())
    worse = check(runtime(outcome("c", "wrong", X)))
    assert not Reporter(baseline=FILE, write_baseline=FILE).publish(worse)
    assert listed() == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ('"format_version": 1', '"format_version": 3', "upgrade halfpixel"),
        ('"known"', '"runtimes"', "it is not a baseline"),
        ("]}}}", "", "it is not JSON"),
        ('"seed": 0', '"seed": "0"', r'known.npu.seed is "0", but must be a whole number'),
        ('"findings"', '"finding"', "known.npu.findings is missing"),
        ('"crashed"', '"crash"', r"findings\[0\].verdict is 'crash'"),
        ('["overflow"]', '"overflow"', "must be a list"),
        ('{"b": null}', '["b"]', "must be an object"),
        ('"b"', '"a"', "has the case 'a' in two findings"),
        ("overflow", "Overflow", "'Overflow', which is not the name of a cause"),
        ("2.0", "Infinity", "takes a largest error, or null"),
        ("2.0", "NaN", "takes a largest error, or null"),
    ],
)
@pytest.mark.parametrize("option", ["baseline", "write_baseline"])
def test_a_bad_file_is_refused(option, old, new, reason):
    FILE.write_text(VERSION_1.replace(old, new))
    with pytest.raises(ValueError, match=f"^cannot read known.json: .*{reason}"):
        Reporter(**{option: FILE})


def test_a_missing_file_is_refused():
    with pytest.raises(ValueError, match=r"cannot read known\.json: No such file"):
        Reporter(baseline=FILE)
