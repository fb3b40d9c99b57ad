"""A design's bits as the truth: --against, a folder of `gold --like`, and --write-convention."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest

import halfpixel as hp
from check_cases import checked, resize_case, verdicts, write_cases
from hardware_designs import is_found

DESIGN = {"weight_bits": 6, "rounding": "half_up"}
CASES = "--operator Resize --type uint8 --mode linear --limit 12 --max-elements 2000"


def write(name, keys):
    Path(f"{name}.json").write_text(json.dumps({"format_version": 2} | keys))


@pytest.fixture
def case(cli):
    write("hw", DESIGN)
    write("chip", DESIGN | {"rounding": "floor"})
    made = resize_case(dtype=np.uint8, mode="linear", scale=2.6)
    write_cases(made)
    return made


def test_the_design_passes_and_the_answer_does_not(cli, case):
    options = "--cases cases --against hw.json --no-shrink"
    assert verdicts(checked(cli, f"halfpixel:like=hw.json {options}", 0)) == {"case": "exact"}
    assert verdicts(checked(cli, f"halfpixel {options}", 1)) == {"case": "wrong"}


def test_a_difference_is_explained_from_the_design(cli, case):
    result = checked(cli, "halfpixel:like=chip.json --cases cases --against hw.json", 1)
    assert result["cases"]["case"]["causes"] == ["truncation"]


def test_one_step_in_one_element_fails(cli, case):
    y = case.run(1, hp.convention(DESIGN))[0]
    onnx.save(case.model, "model.onnx")
    np.save("x.npy", case.data)
    command = "explain model.onnx -i x.npy --output y.npy --against hw.json"
    np.save("y.npy", y)
    assert cli.judges(command, 0).startswith("exact")
    y.flat[7] += 1
    np.save("y.npy", y)
    assert cli.judges(command, 1).startswith("wrong")


def test_a_folder_is_judged_against_its_own_convention(cli, case):
    cli.succeeds(f"gold vectors --like hw.json {CASES}")
    assert "against hw" in cli.judges("check halfpixel:like=hw.json --cases vectors", 0)
    assert "wrong" in verdicts(checked(cli, "halfpixel --cases vectors --no-shrink", 1)).values()


@pytest.mark.parametrize("seed", [1, 4])
def test_the_written_convention_gives_the_designs_bits_on_fresh_cases(cli, seed):
    assert is_found(seed, Path())


def test_no_convention_is_written_for_a_device_that_has_none(cli, case):
    Path("device").write_text("head -c 390 /dev/zero | tr '\\0' A > $2")
    command = "check --command 'sh device {case} {output}.bin' --cases cases --no-shrink"
    assert "no convention was found" in cli.judges(f"{command} --write-convention c.json", 1)
    assert not Path("c.json").exists()


def test_a_convention_is_not_written_over_a_file(cli, case):
    cli.fails("check halfpixel --write-convention hw.json", "it exists")


def test_a_designs_own_bytes_seen_as_floats_have_no_other_cause(case):
    call = {"sizes": [1, 2, 17, 45], "mode": "linear"}
    y = hp.resize(case.data, **call, like=DESIGN).astype(np.float32)
    assert hp.explain_resize(case.data, y, **call, against=DESIGN).causes == ["eight-bit-detour"]


def test_a_device_that_refuses_fresh_cases_confirms_nothing(cli, case):
    case.run(1, hp.convention(DESIGN))[0].tofile("y.bin")
    case.data.tofile("x.bin")
    Path("device").write_text("cmp -s x.bin $1/x.bin || exit 77; cp y.bin $2")
    command = "check --command 'sh device {case} {output}.bin' --cases cases --once"
    assert "so it is not confirmed" in cli.judges(f"{command} --write-convention c.json", 0)
