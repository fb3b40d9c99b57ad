"""like=, convention files, and what can be learned of a convention."""

import csv
import json
import pickle
from fractions import Fraction
from pathlib import Path

import numpy as np
import onnx
import pytest
from PIL import Image

import halfpixel as hp
from halfpixel import _native, backend
from models import resize_model

X = np.random.default_rng(5).integers(0, 256, (9, 11), np.uint8)
LINEAR = {"sizes": [13, 8], "mode": "linear"}
WORDS = "--sizes 13 8 --mode linear"
CHOICES = {"step_bits": 10, "weight_bits": 4, "between_bits": 2, "rounding": "half_up"}
FILE = json.dumps(
    {"format_version": 2, "name": "npu", "description": "ünit 2", **CHOICES}, indent=1
)
TRANSFORMATIONS = ["half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners"]
FLOOR = {"rounding": "floor"}


@pytest.fixture(autouse=True)
def files(cli):
    Path("hw.json").write_text(FILE)
    np.save("x.npy", X)


def test_every_form_of_like_gives_the_same_bits():
    expected = hp.resize(X, **LINEAR, like=CHOICES)
    assert (expected != hp.resize(X, **LINEAR)).any()
    numpy_values = CHOICES | {"step_bits": np.int64(10), "weight_bits": 4.0, "edge": None}
    convention = hp.convention("hw.json")
    loose = CHOICES | {"format_version": 2.0, "name": None, "step_bits": "10"}
    for like in (loose, "hw.json", Path("hw.json"), convention, convention.choices, numpy_values):
        np.testing.assert_array_equal(hp.resize(X, **LINEAR, like=like), expected)
    assert (convention.name, convention.checked_against) == ("npu", [])
    np.testing.assert_array_equal(hp.resize(X, **LINEAR, like={}), hp.resize(X, **LINEAR))


def test_every_operator_takes_like_and_keeps_its_plans_apart():
    x = np.float32([0, 0.7, 1.7, 255])
    calls = [
        (lambda like: hp.resize(np.uint8([0, 1]), sizes=[4], mode="linear", like=like), FLOOR),
        (lambda like: hp.quantize_linear(x, 1, like=like), FLOOR),
        (lambda like: hp.dynamic_quantize_linear(x, like=like)[0], FLOOR),
        (lambda like: hp.fake_quantize(x, 0, 255, 0, 255, 256, like=like), FLOOR),
        (
            lambda like: hp.dequantize_linear(np.uint8([3]), 1, 1, like=like),
            {"zero_point": "ignored"},
        ),
    ]
    theirs = [[0, 0, 0, 1], [0, 0, 1, 255], [0, 0, 1, 255], [0, 0, 1, 255], [3]]
    ours = [[0, 0, 1, 1], [0, 1, 2, 255], [0, 1, 2, 255], [0, 1, 2, 255], [2]]
    for (call, like), *expected in zip(calls, theirs, ours, strict=True):
        assert [call(each).tolist() for each in (like, None, like, None)] == expected * 2


@pytest.mark.parametrize("like", ["opencv", "hw.json", CHOICES])
def test_plans_are_cached(like):
    hp.resize(X, **LINEAR, like=like)
    before = _native.plan_cache_info()
    hp.resize(X, **LINEAR, like=like)
    after = _native.plan_cache_info()
    assert (after["hits"], after["misses"]) == (before["hits"] + 1, before["misses"])


@pytest.mark.parametrize("like", ["opencv", "hw.json"])
def test_a_convention_can_be_pickled(like):
    copy = pickle.loads(pickle.dumps(hp.convention(like)))
    assert copy.name == hp.convention(like).name
    np.testing.assert_array_equal(*(hp.resize(X, **LINEAR, like=each) for each in (copy, like)))


def test_an_edited_file_takes_effect():
    hp.resize(X, **LINEAR, like="hw.json")
    Path("hw.json").write_text('{"format_version": 1}')
    np.testing.assert_array_equal(hp.resize(X, **LINEAR, like="hw.json"), hp.resize(X, **LINEAR))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_as_windows_saves_it(encoding):
    text = json.dumps(json.loads(FILE), indent=1, ensure_ascii=False)
    Path("saved.json").write_text(text, encoding, newline="\r\n")
    assert hp.convention("saved.json").choices == hp.convention(CHOICES).choices


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (b"[]", "JSON object"),
        (b'{"weight_bits": 8}', '"format_version": 2'),
        (b'{"format_version": 3, "new_key": 1}', "reads version 2; upgrade"),
        (b'{"format_version": true}', "must be the number 2"),
        (b'{"format_version": 1,\n}', "not JSON: .* line [12]"),
        (b'{"format_version": 1, "name": "\xe9"}', "save it as UTF-8"),
        (b'{"format_version": 1, "name": 3}', "name is 3"),
        (b'{"format_version": 1, "weight_bit": 8}', "'weight_bit'.*'weight_bits'"),
        (b'{"format_version": 1, "weight_bit": null}', "'weight_bit'.*'weight_bits'"),
        (b'{"format_version": 1, "weight_bits": 8.5}', "weight_bits is '8.5'"),
        (b'{"format_version": 1, "weight_bits": [8]}', r"weight_bits is \[8\]"),
        (b'{"format_version": 1, "rounding": "\\ud800"}', "half_even"),
        (b'{"format_version": 1, "edge": "zero", "edge": "wrap"}', "'edge' twice"),
    ],
)
def test_bad_files(content, reason):
    Path("bad.json").write_bytes(content)
    with pytest.raises(ValueError, match=f"cannot read bad.json: .*{reason}"):
        hp.resize(X, **LINEAR, like="bad.json")


def test_bad_likes():
    with pytest.raises(ValueError, match=r"'pilow'.* the profiles are .*pillow"):
        hp.resize(X, **LINEAR, like="pilow")
    with pytest.raises(ValueError, match=r"cannot read missing.json: No such file"):
        hp.quantize_linear(np.float32([1]), 1, like="missing.json")
    with pytest.raises(TypeError, match="not int"):
        hp.resize(X, **LINEAR, like=3)
    with pytest.raises(ValueError, match="pillow"):
        hp.quantize_linear(np.float32([1]), 1, like="pillow")


def test_like_on_the_command_line_and_in_the_backend(cli):
    expected = hp.resize(X, **LINEAR, like=CHOICES)
    onnx.save(resize_model(**LINEAR), "m.onnx")
    cli.succeeds(f"resize x.npy a.npy {WORDS} --like hw.json")
    cli.succeeds("run m.onnx x.npy -o b.npy --like hw.json")
    (prepared,) = backend.prepare(onnx.load("m.onnx"), like="hw.json").run([X])
    for y in (np.load("a.npy"), np.load("b.npy"), prepared):
        np.testing.assert_array_equal(y, expected)
    cli.fails(f"resize x.npy c.npy {WORDS} --like pilow", "the profiles are")
    cli.fails("run m.onnx x.npy -o c.npy --like x.npy", "cannot read x.npy")


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA"])
def test_a_picture_like_pillow_is_pillows(cli, mode):
    image = Image.frombytes(mode, (11, 9), np.random.default_rng(6).bytes(99 * len(mode)))
    image.save("in.png")
    cli.succeeds(f"resize in.png out.png {WORDS} --antialias --like pillow")
    expected = image.resize((8, 13), Image.Resampling.BILINEAR)
    with Image.open("out.png") as result:
        np.testing.assert_array_equal(np.asarray(result), np.asarray(expected))


def test_a_profiles_choices_give_its_bits():
    choices = hp.resize_choices(X, **LINEAR, like="opencv")
    assert choices["weight_bits"] == "11"
    np.testing.assert_array_equal(
        *(hp.resize(X, **LINEAR, like=like) for like in (choices, "opencv"))
    )


@pytest.mark.parametrize("integer_length", [False, True])
@pytest.mark.parametrize(
    "output_length", ["simplest", "stored", "float32_product", "float64_product", "rounded"]
)
def test_lengths_alone_give_the_same_bits_on_the_kernels(output_length, integer_length):
    """One more choice, which the mode does not use, sends a call to the conventions' evaluator."""
    lengths = {"output_length": output_length, "integer_length": integer_length}
    rng = np.random.default_rng(1)
    for _ in range(300):
        x = rng.standard_normal(rng.choice([1, 2, 3, 7, 10, 50, 100], 2)).astype(np.float32)
        options = {
            "scales": rng.choice([0.3, 0.57, 0.7, 0.9, 1, 1.1, 1.7, 2.5], 2).astype(np.float32),
            "mode": str(rng.choice(["nearest", "linear", "cubic"])),
            "antialias": bool(rng.integers(2)),
            "coordinate_transformation_mode": str(rng.choice(TRANSFORMATIONS)),
        }
        unused = (
            {"weight_bits": 8} if options["mode"] == "nearest" else {"nearest_ties": "half_even"}
        )
        y, evaluated = (hp.resize(x, **options, like=like) for like in (lengths, lengths | unused))
        assert (y.shape, y.tobytes()) == (evaluated.shape, evaluated.tobytes()), (x.shape, options)


def test_deviation(cli):
    errors = hp.resize(X, **LINEAR, like=CHOICES).astype(int) - hp.resize(X, **LINEAR)
    found = hp.resize_deviation(X, **LINEAR, like="hw.json")
    assert (found.elements, found.differing) == (errors.size, np.count_nonzero(errors))
    assert found.worst_error == abs(errors).max() == abs(errors[found.worst_index])
    assert (found.mean_bias, found.mean_error) == pytest.approx((errors.mean(), abs(errors).mean()))
    printed = json.loads(cli.succeeds(f"deviation x.npy {WORDS} --like hw.json --json"))
    assert (printed["convention"], printed["mean_bias"]) == ("npu", found.mean_bias)
    text = cli.succeeds(f"deviation x.npy {WORDS} --like hw.json")
    assert f"worst error  {abs(errors).max()} at" in text
    on_noise = f"deviation --shape 9x11 --input-dtype int16 {WORDS} --like hw.json"
    assert cli.succeeds(on_noise) == cli.succeeds(on_noise) != text
    cli.fails(f"deviation {WORDS} --like hw.json", "exactly one of an input file and --shape")
    cli.fails(f"deviation --shape 9999999 9999999 {WORDS} --like hw.json", "above the limit")

    found = hp.quantize_deviation(np.float32([0.7, 1.2, 2.9, 3]), 1, like=FLOOR)
    assert (found.differing, found.worst_error, found.mean_bias) == (2, 1, -0.5)


def test_tap_tables_give_the_conventions_bits():
    like = {"step_bits": 10, "weight_bits": 4, "pass_order": "first_axis_first", **FLOOR}
    tables = hp.tap_tables(X, **LINEAR, like=like)
    assert [(table.axis, table.input_length) for table in tables] == [(0, 9), (1, 11)]
    sums = X.astype(int)
    for table in tables:
        assert {taps.denominator for taps in table.outputs} == {16}
        rows = np.moveaxis(sums, table.axis, 0)
        sums = np.stack(
            [taps.numerators @ rows[taps.samples] for taps in table.outputs], table.axis
        )
    np.testing.assert_array_equal(np.clip(sums >> 8, 0, 255), hp.resize(X, **LINEAR, like=like))


def test_the_answers_taps_are_fractions():
    (table,) = hp.tap_tables(X[0, :3], scales=[2.5], mode="linear")
    taps = table.outputs[3]
    assert (taps.coordinate, taps.samples) == (Fraction(9, 10), [0, 1])
    assert [Fraction(each, taps.denominator) * 10 for each in taps.numerators] == [1, 9]


def test_taps_are_exported(cli):
    command = f"taps --shape 9 11 {WORDS} --like hw.json"
    cli.succeeds(f"{command} -o taps.json")
    cli.succeeds(f"{command} -o taps.csv")
    assert Path("taps.csv").read_text() == cli.succeeds(command)
    exported = json.loads(Path("taps.json").read_text())
    assert exported == json.loads(cli.succeeds(f"{command} --json"))
    assert (exported["format_version"], exported["choices"]["weight_bits"]) == (1, "4")
    tables = hp.tap_tables(X, **LINEAR, like="hw.json")
    assert exported["tables"][1]["outputs"][5]["numerators"] == tables[1].outputs[5].numerators
    rows = list(csv.DictReader(Path("taps.csv").read_text().splitlines()))
    numerators = [each for table in tables for taps in table.outputs for each in taps.numerators]
    assert [int(row["numerator"]) for row in rows] == numerators
    cli.fails(f"{command} -o hw.json", "it is also an input")
    cli.fails(f"{command} -o taps.txt", "use the extension .json or .csv")


def test_compare_quantizers(cli):
    parameters = np.float32(0.039215686), np.int8(23)
    intervals = hp.compare_quantizers("openvino", None, *parameters)
    (at_three,) = [each for each in intervals if each.low <= 3 <= each.high]
    assert (at_three.first, at_three.second) == (100, 99)
    ends = np.float32([[each.low, each.high] for each in intervals])
    assert hp.quantize_linear(ends, *parameters).tolist() == [[e.second] * 2 for e in intervals]
    assert hp.compare_quantizers(None, {}, 0.1) == []
    with pytest.raises(ValueError, match="int8 holds -128 to 127"):
        hp.compare_quantizers(None, FLOOR, 0.1, 200, output_dtype="int8")
    with pytest.raises(ValueError, match="scale must be one value"):
        hp.compare_quantizers(None, FLOOR, [0.1, 0.2])

    command = "compare-quantizers openvino --scale 0.039215686 --zero-point 23 --dtype int8"
    assert len(cli.succeeds(command).splitlines()) == len(intervals) + 2
    assert json.loads(cli.succeeds(f"{command} --json"))["count"] == sum(e.count for e in intervals)
    assert "agree on every" in cli.succeeds("compare-quantizers answer --scale 1")
    cli.fails("compare-quantizers openvino --scale 0", "scale")


def test_json_spells_nan_as_a_string(cli):
    Path("nan.json").write_text('{"format_version": 1, "nan_to": "highest"}')
    text = cli.succeeds("compare-quantizers nan.json --scale 1 --json")
    (interval,) = json.loads(text, parse_constant=pytest.fail)["intervals"]
    assert interval == {"low": "NaN", "high": "NaN", "count": 2**24 - 2, "first": 255, "second": 0}
