"""What users stored with release 0.1 opens whole, though some answers and verdicts have changed.

That release wrote the baseline and the folder. Never write them again.
"""

import json
import shutil
from pathlib import Path

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx.helper import make_node

import halfpixel as hp
from check_cases import checked, verdicts
from halfpixel._cli import execute
from models import model_of, resize_model, save_case

BASELINE = Path(__file__).parent / "baseline_v1.json"
GOLD = Path(__file__).parent / "gold_v1_corners"
GOLD_CASE = "test_resize_linear_float32_noise"
SUITE = (
    "--strict --max-elements 40 --operator Resize,QuantizedResize,DynamicQuantizeLinear "
    "--type uint8,int8,float32 --once --no-shrink -j 1"
)
OUTPUTS = "--strict --cases cases --outputs out"
CORNERS = {"mode": "linear", "coordinate_transformation_mode": "align_corners"}


def save(name, model, x, *outputs):
    save_case(f"cases/{name}", model, [x])
    Path("out", name).mkdir(parents=True)
    for index, y in enumerate(outputs):
        onnx.save_tensor(onnx.numpy_helper.from_array(y), f"out/{name}/output_{index}.pb")


def write_outputs():
    """Those that the baseline's section `outputs` was made from."""
    ramp = np.float32([1, 2, 3, 4])
    corners = resize_model(scales=[0.6], **CORNERS)
    save("whole_length", corners, ramp, np.float32([1, 4]))
    save("off", corners, ramp, np.float32([1, 3]))

    unit = [
        make_node("DequantizeLinear", ["X", "one", "zero"], ["D"]),
        make_node("Resize", ["D", "", "", "sizes"], ["R"], mode="linear"),
        make_node("QuantizeLinear", ["R", "one", "zero"], ["Y"]),
    ]
    constants = {"one": np.float32(1), "zero": np.int8(0), "sizes": np.int64([6])}
    model = model_of(unit, constants=constants)
    save("truncated", model, np.int8([2, 7, 4]), np.int8([2, 3, 5, 6, 4, 4]))

    dynamic = make_node("DynamicQuantizeLinear", ["X"], ["Y", "scale", "zero_point"])
    model = model_of([dynamic], outputs=dynamic.output)
    outputs = np.zeros(3, np.uint8), np.zeros((), np.float32), np.zeros((), np.uint8)
    save("zeros", model, np.zeros(3, np.float32), *outputs)

    x = np.random.default_rng(0).uniform(0, 255, (64, 64)).astype(ml_dtypes.bfloat16)
    y = hp.resize(x, sizes=[75, 75], **CORNERS | {"mode": "cubic"})
    save("narrow", resize_model(sizes=[75, 75], mode="cubic"), x, y)


def listed(path, runtime):
    findings = json.loads(Path(path).read_text())["known"][runtime]["findings"]
    return {name: (it["verdict"], it["causes"]) for it in findings for name in it["cases"]}


@pytest.mark.parametrize("runtime", ["halfpixel:like=onnxruntime", "halfpixel:like=tvm"])
def test_the_cases_of_a_baseline_stay_known(cli, capfd, runtime):
    execute(["check", runtime, *SUITE.split(), "--baseline", str(BASELINE), "--json"])
    (result,) = json.loads(capfd.readouterr().out)["runtimes"]
    passed = {case["name"] for case in result["cases"] if case["passed"]}
    assert result["baseline_used"]
    assert ("allowed", ["integer-length"]) in listed(BASELINE, runtime).values()
    assert not listed(BASELINE, runtime).keys() - passed


def test_outputs_stay_known_under_other_answers_and_verdicts(cli):
    write_outputs()
    before = {name: verdict for name, (verdict, _) in listed(BASELINE, "outputs").items()}
    now = verdicts(checked(cli, f"{OUTPUTS} --baseline {BASELINE}", 0))
    assert {name: (before[name], now[name]) for name in now} == {
        "whole_length": ("allowed", "exact"),
        "off": ("wrong", "wrong"),
        "truncated": ("allowed", "wrong"),
        "zeros": ("allowed", "wrong"),
        "narrow": ("rounding", "wrong"),
    }


@pytest.mark.parametrize("name", ["whole_length", "off", "truncated", "zeros", "narrow"])
def test_an_old_entry_excuses_no_new_fault(cli, name):
    write_outputs()
    path = f"out/{name}/output_0.pb"
    y = onnx.numpy_helper.to_array(onnx.load_tensor(path)).copy()
    y.flat[::2] = 100
    onnx.save_tensor(onnx.numpy_helper.from_array(y), path)
    cases = checked(cli, f"{OUTPUTS} --baseline {BASELINE}", 1)["cases"]
    assert [each for each in cases if not cases[each]["passed"]] == [name]


def test_an_update_keeps_all_that_it_did_not_judge(cli):
    write_outputs()
    shutil.copy(BASELINE, "known.json")
    checked(cli, f"{OUTPUTS} --type int8 --write-baseline known.json", 0)
    for runtime in ("halfpixel:like=onnxruntime", "halfpixel:like=tvm"):
        assert listed("known.json", runtime) == listed(BASELINE, runtime)
    older, newer = listed(BASELINE, "outputs"), listed("known.json", "outputs")
    assert [name for name in older if older[name] != newer[name]] == ["truncated"]
    checked(cli, f"{OUTPUTS} --baseline known.json", 0)


def test_a_gold_folder_is_run_against_todays_answer(cli):
    assert verdicts(checked(cli, f"halfpixel --cases {GOLD} -j 1", 0)) == {GOLD_CASE: "exact"}


def test_a_device_that_gives_a_gold_folders_bits_still_passes(cli):
    shutil.copy(GOLD / GOLD_CASE / "y.bin", f"{GOLD_CASE}.bin")
    case = checked(cli, f"--cases {GOLD} --outputs .", 0)["cases"][GOLD_CASE]
    assert (case["verdict"], case["causes"]) == ("allowed", ["fractional-length"])
    fields = json.loads(cli.judges(f"explain {GOLD / GOLD_CASE} {GOLD_CASE}.bin --json", 0))
    assert (fields["verdict"], fields["causes"][0]) == ("allowed", "fractional-length")


def test_a_gold_folders_former_answers_are_no_outputs(cli):
    shutil.copytree(GOLD, "back")
    assert verdicts(checked(cli, f"--cases {GOLD} --outputs back", 1)) == {GOLD_CASE: "unjudged"}
