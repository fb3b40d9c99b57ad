"""Colours are weighted by alpha in bands of rows, which must not show in the result."""

import sys

import imagecodecs
import numpy as np
import pytest

import halfpixel as hp
from halfpixel._native import weight_by_alpha

CROP = {"coordinate_transformation_mode": "tf_crop_and_resize", "extrapolation_value": 7}


@pytest.mark.parametrize(
    ("stored", "options"),
    [
        (np.uint8, {"scales": [1.5, 1.1], "mode": "cubic"}),
        (np.uint16, {"sizes": [33, 90], "mode": "linear", "antialias": True}),
        (np.uint8, {"scales": [1, 0.7], "mode": "linear", "dtype": np.float32}),
        (np.float32, {"sizes": [700, 300], "mode": "cubic", "roi": [1.9, -0.1, -0.2, 1], **CROP}),
    ],
)
@pytest.mark.parametrize("is_turned", [False, True])
def test_bands_give_the_bits_of_the_whole(stored, options, is_turned):
    x = np.random.default_rng(3).integers(0, 256, (800, 700, 4)).astype(stored)
    x[200:300, :, 3] = 0
    x = x.swapaxes(0, 1)[::-1] if is_turned else x
    options = {**options, "axes": [0, 1]}
    result = hp.resize(x, **options)
    expected = result.copy()
    weight_by_alpha(result, 3, x, **options)

    products = x.astype(float)
    products[..., :3] *= products[..., 3:]
    sums = hp.resize(products, **{**options, "dtype": float, "extrapolation_value": 0})
    visible = sums[..., 3] > 0
    colours = sums[visible, :3] / sums[visible, 3:]
    if result.dtype.kind == "u":
        colours = np.rint(colours).clip(0, np.iinfo(result.dtype).max)
    expected[visible, :3] = colours
    np.testing.assert_array_equal(result, expected)


@pytest.mark.parametrize(
    ("shape", "channel", "reason"), [((4, 4, 2), 2, "alpha_channel"), ((4, 3, 2), 1, "shape")]
)
def test_a_result_or_channel_that_does_not_fit(shape, channel, reason):
    with pytest.raises(ValueError, match=reason):
        weight_by_alpha(np.zeros(shape), channel, np.ones((2, 2, 2)), sizes=[4, 4, 2])


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_memory_stays_within_three_times_the_pictures(tmp_path, run_python):
    x = np.zeros((2000, 2000, 4), np.uint8)
    x[:, 1000:] = 255
    imagecodecs.imwrite(tmp_path / "x.png", x)
    growth = run_python(
        f"""
import os, re
from pathlib import Path
from halfpixel._cli import execute
def peak():
    return 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
os.chdir({str(tmp_path)!r})
before = peak()
assert execute("resize x.png y.png --scales 1.5 1.5 --mode linear --threads 2".split()) == 0
print(peak() - before)
"""
    )
    assert int(growth) < 3 * x.nbytes * (1 + 1.5**2)
