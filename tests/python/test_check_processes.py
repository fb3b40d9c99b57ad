"""`check` on packages: child processes that die, hang or are interrupted, and bad arguments."""

import subprocess
import sys

import numpy as np
import pytest

from check_cases import checked, resize_case, verdicts, write_cases
from children import eventually, has_ended, recorded_pids
from halfpixel._check.checking import settled
from halfpixel._check.judging import Trial
from halfpixel._check.results import Outcome


def test_each_way_to_fail_is_a_verdict_and_the_run_goes_on(cli, stand_in):
    expected = {
        "exit": "crashed",
        "hang": "crashed",
        "nothing": "wrong",
        "raise": "crashed",
        "refuse": "unjudged",
        "segfault": "crashed",
        "well": "exact",
    }
    write_cases(*map(resize_case, expected))
    runtime = checked(cli, "stand-in --cases cases --timeout 2 --no-shrink -j 1", 1)
    assert verdicts(runtime) == expected
    assert (runtime["version"], runtime["settings"]) == ("7.1", {"start": "well"})
    for name, words in [
        ("exit", "exited with status 0"),
        ("hang", "no output in 2 s"),
        ("raise", "KeyError: 'lost'"),
        ("refuse", "no such kernel"),
        ("segfault", "SIGSEGV"),
        ("segfault", "about to fall"),
    ]:
        assert words in runtime["cases"][name]["message"]
    crashes = {
        each["detail"]: each["cases"]
        for each in runtime["findings"]
        if each["verdict"] == "crashed"
    }
    assert crashes == {"died": ["exit", "segfault"], "hung": ["hang"], "failed": ["raise"]}
    assert len(recorded_pids()) == 2
    eventually(lambda: all(map(has_ended, recorded_pids())))


def test_a_case_is_not_blamed_for_the_damage_of_an_earlier_one(cli, stand_in):
    write_cases(resize_case("spill"), resize_case("victim"))
    runtime = checked(cli, "stand-in --cases cases --no-shrink -j 1", 1)
    assert verdicts(runtime) == {"spill": "wrong", "victim": "exact"}
    assert "victim: it did not crash again in a new process" in runtime["notes"][0]


def test_a_known_failure_does_not_excuse_a_new_crash(cli, stand_in):
    check = "stand-in --cases cases --no-shrink -j 1"
    write_cases(resize_case("spill"), resize_case("well"))
    checked(cli, f"{check} --write-baseline known.json", 0)
    write_cases(resize_case("victim"))
    runtime = checked(cli, f"{check} --baseline known.json", 1)
    assert verdicts(runtime) == {"spill": "wrong", "victim": "crashed", "well": "exact"}
    assert [each["cases"] for each in runtime["findings"]] == [["victim"], ["spill"]]
    checked(cli, f"{check} --write-baseline known.json", 0)


def test_a_crash_that_does_not_recur_stands_if_no_other_case_is_suspect():
    crash = Trial(Outcome("victim", "Resize", (), "crashed", failures=("died",)), after_others=True)
    well, alone = (Trial(Outcome(name, "Resize", (), "exact")) for name in ("well", "victim"))
    outcomes = [trial.outcome for trial in settled([well, crash], {"victim": alone}, [])]
    assert [(each.verdict, each.fails) for each in outcomes] == [
        ("exact", False),
        ("crashed", True),
    ]
    assert "did not crash again" in outcomes[1].message


def test_onnxruntime_from_the_suite_to_a_script_that_needs_nothing_else(cli):
    arguments = "onnxruntime --operator Resize --type uint8 --mode linear --layout nchw --limit 6"
    runtime = checked(cli, f"{arguments} --fail-on truncation -j 1 --scripts found", 1)
    (finding,) = (each for each in runtime["findings"] if each["causes"] == ["truncation"])
    assert (finding["status"], len(runtime["cases"])) == ("fails", 6)
    assert np.prod(finding["smallest"]["inputs"]["X"]["shape"]) <= 4
    assert finding["script_path"] == "found/onnxruntime-resize-allowed-truncation.py"
    program = (
        "import runpy, sys; sys.modules['halfpixel'] = sys.modules['onnx'] = None\n"
        "runpy.run_path(sys.argv[1])"
    )
    command = [sys.executable, "-c", program, finding["script_path"]]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (1, "")
    assert "elements differ" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("", "name a runtime"),
        ("onnxruntim", "there is no runtime 'onnxruntim'"),
        (".", "give cases with --cases"),
        ("stand-in:start=badly", "did not start: it was killed by SIGABRT"),
        ("stand-in:speed=1", "its settings are: start"),
        ("halfpixel --fail-on truncate", "no cause named 'truncate'"),
        ("halfpixel --max-error -1", "--max-error is -1"),
        ("halfpixel --timeout 0", "--timeout is 0"),
        ("halfpixel --timeout nan", "--timeout is nan"),
        ("halfpixel --jobs 0", "--jobs"),
        ("halfpixel --cases absent", "no such folder"),
        ("halfpixel --operator FakeQuantize --type string", "no case passes the filters"),
        ("halfpixel --report absent/a.html", "does not exist"),
        ("halfpixel --scripts /dev/null/a", "is not a folder"),
        ("halfpixel --scripts a --no-scripts", "either"),
        ("--outputs absent", "is not a folder"),
        ("--outputs . --output-format octal", "'octal'"),
        ("--command 'run {case}'", "has no {output}"),
        ("--command 'run \"{case} {output}'", "the shell cannot read"),
        ("--command './absent {case} {output}'", "cannot run --command"),
    ],
)
def test_bad_input(cli, stand_in, arguments, reason):
    cli.fails(f"check {arguments}", reason)
