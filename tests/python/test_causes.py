"""Outputs that are easy to blame on the wrong cause, or on none."""

import numpy as np
import pytest
from PIL import Image

import halfpixel as hp
from audited import run_in_onnxruntime, save_resize

cv2 = pytest.importorskip("cv2")
F32 = np.float32


def noise(*shape):
    return np.random.default_rng(3).integers(0, 256, shape, np.uint8)


def words(explanation):
    return " ".join(str(explanation).split())


def first(explanation):
    assert explanation.fits, explanation
    return explanation.fits[0].causes[0]


def test_a_package_outranks_a_coarse_step():
    found = hp.explain_resize(np.arange(5, dtype=np.uint8), np.uint8([0, 1, 3]))
    assert {it.value for it in found.fits[0].causes} == {"asymmetric", "floor"}
    assert found.causes == ["other-attribute"]
    assert found.profiles["opencv"]


@pytest.mark.parametrize("divisor", [1, 255])
def test_8_bit_results_as_floats(divisor):
    x = noise(30, 40)
    x, y = (it.astype(F32) / divisor for it in (x, cv2.resize(x, (28, 21))))
    found = hp.explain_resize(x, y, mode="linear")
    assert (found.verdict, found.causes) == ("wrong", ["eight-bit-detour"])
    assert found.profiles == {"opencv": True}


def test_8_bit_results_of_another_mode():
    x = noise(60, 80)
    y = np.asarray(Image.fromarray(x).resize((32, 24), Image.BICUBIC))
    found = hp.explain_resize(x / F32(255), y / F32(255), mode="linear")
    assert first(found).name == "other-attribute" and "eight-bit-detour" in found.causes


def test_printed_numbers_in_python(cli):
    x = np.arange(1, 17, dtype=F32).reshape(4, 4)
    printed = [[3.1667], [8.5], [13.8333]]
    assert hp.explain_resize(x, printed, mode="linear")
    assert hp.explain(save_resize([4, 4], sizes=[3, 1], mode="linear"), [x], printed)
    assert not hp.explain_resize(x, [[3.1677], [8.5], [13.8333]], mode="linear")


@pytest.mark.parametrize("others", [0, 2000])
def test_adding_a_half_to_the_size(others):
    spread = np.random.default_rng(0).uniform(-100, 100, others)
    x = F32([1, 0.49999997, -0.49999997, *spread])
    y = (np.sign(x) * np.floor(np.abs(x) + F32(0.5))).astype(np.int8)
    assert hp.explain_quantize(x, y, F32(1), np.int8(0)).causes == ["tie-rule"]


def test_an_empty_range_that_gives_nan():
    x = np.linspace(0, 4, 20, dtype=F32)
    found = hp.explain_fake_quantize(x, np.full_like(x, np.nan), 2, 2, 0, 1, 256)
    assert found.causes == ["nan-handling"]


def test_a_coordinate_that_rounding_takes_past_the_end():
    y = np.ones((51, 40), F32)
    y[-1] = 0
    options = {"mode": "cubic", "coordinate_transformation_mode": "align_corners"}
    assert hp.explain_resize(np.ones((110, 72), F32), y, **options).causes == ["edge-handling"]


def test_unwritten_output_beside_a_runtime_s_rounding(cli):
    save_resize([1, 1, 60, 80], np.uint8, sizes=[1, 1, 44, 60], mode="cubic", antialias=1)
    x = noise(1, 1, 60, 80) // 128 * 255
    y = run_in_onnxruntime("model.onnx", x=x)
    y[:, :, 22:] = 0
    assert first(hp.explain("model.onnx", [x], y)).name == "unwritten-output"


def test_likely_values_are_not_unwritten():
    x = noise(30, 40)
    y = hp.resize(x, sizes=[50, 50], mode="linear")
    y[30:] = noise(20, 50)
    assert hp.explain_resize(x, y, mode="linear").causes == ["unexplained"]


def test_a_negative_coordinate_that_is_truncated():
    x = y = noise(32, 32).astype(F32)
    c = (np.arange(64) + 0.5) / 2 - 0.5
    below = c.astype(int)
    t = (c - below)[:, None]
    for _ in range(2):
        y = (y[below] * (1 - t) + y[np.minimum(below + 1, 31)] * t).T
    found = hp.explain_resize(x, y.astype(F32), mode="linear")
    assert found.causes == ["edge-handling"]
    assert "first row and column" in found.differences.place


def test_the_largest_cause_leads():
    x = noise(60, 80)
    y = np.asarray(Image.fromarray(x).resize((32, 24), Image.BILINEAR))
    found = hp.explain_resize(x, y, mode="linear")
    assert first(found).attribute == "antialias" and first(found).share > 0.9
    assert "% of the error" in words(found) and first(found).remedy in words(found)


def test_other_filters():
    x = noise(24, 24)
    averaged = cv2.resize(x.astype(F32), (22, 22), interpolation=cv2.INTER_AREA)
    assert hp.explain_resize(x.astype(F32), averaged, mode="linear").causes == ["other-filter"]
    for size in (15, 37):
        y = np.asarray(Image.fromarray(x).resize((size, size), Image.LANCZOS))
        found = hp.explain_resize(x, y, mode="cubic")
        assert first(found).name == "other-filter" and found.profiles["pillow"]


def test_the_length_of_a_crop_as_onnx_writes_it():
    x = np.arange(10, dtype=F32)
    options = {"mode": "linear", "coordinate_transformation_mode": "tf_crop_and_resize"}
    y = hp.resize(x, sizes=[10], roi=[0, 0.5], **options)
    found = hp.explain_resize(x, y, scales=[2], roi=[0, 0.5], **options)
    assert (found.verdict, found.causes) == ("allowed", ["output-length"])


def test_fake_quantization_of_the_frameworks():
    x, y = F32([-3, -1.2, 0, 1.2, 507.5, 600]), F32([-2, -2, 0, 2, 508, 508])
    assert first(hp.explain_fake_quantize(x, y, -1, 509, -1, 509, 256)).name == "nudged-range"
    found = hp.explain_fake_quantize(F32([0.5, 1.5, 2.5]), F32([0, 2, 2]), -1, 254, -1, 254, 256)
    assert found.profiles == {"pytorch": True}
    assert "then added a whole zero point" in words(found)


def test_overflow_in_a_tail():
    y = np.uint8([255] * 8 + [0, 0])
    found = hp.explain_quantize(np.full(10, 2**32, F32), y, F32(0.5), np.uint8(0))
    assert found.causes == ["overflow"] and "tail" in first(found).sentence


def test_a_multiplier_and_a_shift():
    for seed in range(20):
        random = np.random.default_rng(seed)
        scale = F32(random.uniform(0.01, 0.1))
        x = (random.uniform(-120, 120, 50_000) * scale).astype(F32)
        fraction, exponent = np.frexp(1 / float(scale))
        factor = np.ldexp(np.round(np.ldexp(fraction, 15)), exponent - 15)
        y = np.floor(x.astype(float) * factor + 0.5).astype(np.int8)
        found = hp.explain_quantize(x, y, scale, np.int8(0))
        named = found.fits or found.candidates
        assert found.verdict == "exact" or named[0].causes[0].name == "fixed-point-multiplier"
        assert found.differences.count < 20 or found.fits


def bilinear_in_11_bits(x, sizes, half=1 << 21, one=2048):
    for length in sizes:
        c = np.clip((np.arange(length) + 0.5) * len(x) / length - 0.5, 0, len(x) - 1)
        below = c.astype(int)
        w = np.floor((c - below) * 2048 + 0.5).astype(int)[:, None]
        x = (x[below] * (one - w) + x[np.minimum(below + 1, len(x) - 1)] * w).T
    return np.clip((x + half) >> 22, 0, 255).astype(np.uint8)


@pytest.mark.parametrize("sizes", [(47, 55), (60, 80), (21, 28), (15, 20)])
@pytest.mark.parametrize("fault", [{"half": 1 << 20}, {"one": 2047}])
def test_a_design_s_own_small_faults(sizes, fault):
    x, design = noise(30, 40), {"weight_bits": 11, "rounding": "half_up"}
    sound, y = bilinear_in_11_bits(x, sizes), bilinear_in_11_bits(x, sizes, **fault)
    assert hp.explain_resize(x, sound, mode="linear", against=design).verdict == "exact"
    assert hp.explain_resize(x, y, mode="linear", against=design).verdict == "wrong"
    assert "rounds-between-passes" not in hp.explain_resize(x, y, mode="linear").causes


def test_too_little_evidence_makes_a_candidate():
    x = np.uint8([0, 255, 10, 200, 30, 90, 250, 7, 99])
    y = hp.resize(x, sizes=[14], mode="linear", like={"weight_bits": 8})
    found = hp.explain_resize(x, y, mode="linear")
    assert (found.causes, found.fits) == (["unexplained"], [])
    assert "fixed-point-weights" in {it.causes[0].name for it in found.candidates}
    assert "maybe:" in str(found) and found.separating_input is not None


def test_where_is_about_the_large_errors():
    x = noise(40, 48)
    y = cv2.resize(x, (96, 80))
    y[:, 15::16] += 50
    place = hp.explain_resize(x, y, mode="linear").differences.place
    assert place == "only at every 16th index, from 15, of axis 1, for errors above 1"
