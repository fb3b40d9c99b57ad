"""Convention files of format version 1 give the bits that they gave in release 0.1.0."""

import numpy as np
import pytest

import halfpixel as hp

STORED = """{"format_version": 1, "name": "npu", "step_bits": 16, "weight_bits": 8,%s
"rounding": "half_up"}"""
X = np.uint8([10, 200, 30, 160, 90, 250, 0])
CALLS = [
    {"coordinate_transformation_mode": "align_corners"},
    {"coordinate_transformation_mode": "tf_crop_and_resize", "roi": [0.1, 0.9]},
    {},
]
FRACTIONAL = [[10, 108, 155, 189], [124, 59, 156, 137], [51, 90, 155, 170]]
WHOLE = [[10, 30, 90, 0], [124, 56, 104, 150], [51, 90, 155, 170]]


def outputs_of(path, text):
    path.write_text(text)
    return [hp.resize(X, scales=[0.7], mode="linear", like=path, **call).tolist() for call in CALLS]


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        ("", FRACTIONAL),
        ('"integer_length": null,', FRACTIONAL),
        ('"integer_length": false,', FRACTIONAL),
        ('"integer_length": true,', WHOLE),
    ],
)
def test_a_stored_file_keeps_its_bits(tmp_path, key, expected):
    assert outputs_of(tmp_path / "hw.json", STORED % key) == expected


def test_version_2_leaves_the_length_to_the_answer(tmp_path):
    text = (STORED % "").replace('"format_version": 1', '"format_version": 2')
    assert outputs_of(tmp_path / "hw.json", text) == WHOLE
