"""identify() names the call of a real package, as a line that gives the same picture."""

import json

import cv2
import numpy as np
import pytest
from PIL import Image

import halfpixel as hp

SIZE = (61, 47)


def photo(height=131, width=173, channels=3):
    random = np.random.default_rng(height)
    coarse = random.integers(0, 256, (height // 9, width // 9, channels), np.uint8)
    smooth = cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    return (smooth + random.normal(0, 9, smooth.shape)).clip(0, 255).astype(np.uint8)


def pasted(call, x):
    x = Image.fromarray(x) if call.package == "pillow" else x
    return np.asarray(eval(call.line, {"x": x, "np": np, "cv2": cv2, "Image": Image}))


@pytest.mark.parametrize("name", ["NEAREST", "BOX", "BILINEAR", "BICUBIC", "LANCZOS"])
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_pillow(name, channels):
    x = photo(channels=channels)
    y = Image.fromarray(x).resize(SIZE, Image.Resampling[name])
    assert f"x.resize({SIZE}, Image.{name})" in [call.line for call in hp.identify(x, y).calls]


@pytest.mark.parametrize("name", ["NEAREST", "LINEAR", "CUBIC", "AREA", "LANCZOS4"])
def test_opencv(name):
    y = cv2.resize(photo(), SIZE, interpolation=getattr(cv2, f"INTER_{name}"))
    lines = [call.line for call in hp.identify(photo(), y).calls]
    assert f"cv2.resize(x, {SIZE}, interpolation=cv2.INTER_{name})" in lines


@pytest.mark.parametrize(
    "make",
    [
        lambda x: cv2.resize(x, SIZE)[..., ::-1],
        lambda x: cv2.resize(x, SIZE) / np.float32(255),
        lambda x: cv2.resize(x[:, 21:152], (48, 48), interpolation=cv2.INTER_AREA),
        lambda x: np.asarray(Image.fromarray(x).resize((84, 64)))[4:60, 14:70],
        lambda x: np.asarray(Image.fromarray(x).resize((64, 64)))[4:60, 4:60, ::-1],
    ],
)
def test_the_line_gives_the_output_through_bgr_a_crop_and_a_division(make):
    y = make(photo())
    call = hp.identify(photo(), y).calls[0]
    assert call.steps
    np.testing.assert_array_equal(pasted(call, photo()), y, strict=True)


@pytest.mark.parametrize("quality", [75, 95])
def test_through_a_jpeg(cli, quality):
    Image.fromarray(photo()).save("x.png")
    Image.fromarray(photo()).resize(SIZE, Image.Resampling.LANCZOS).save("y.jpg", quality=quality)
    assert f"x.resize({SIZE}, Image.LANCZOS)" in cli.judges("identify x.png y.jpg", 0)


@pytest.mark.parametrize(
    "make",
    [
        lambda x: cv2.GaussianBlur(cv2.resize(x, SIZE), (3, 3), 0),
        lambda x: np.asarray(Image.fromarray(x).resize(SIZE, Image.Resampling.HAMMING)),
        lambda x: cv2.resize(x, SIZE)[::-1],
    ],
)
def test_it_says_that_it_cannot(cli, make):
    np.save("x.npy", photo())
    np.save("y.npy", make(photo()))
    found = json.loads(cli.judges("identify x.npy y.npy --json", 1))
    assert (found["identified"], found["calls"]) == (False, [])


@pytest.mark.parametrize("offset", [0, 1000])
def test_floats_far_from_zero_or_with_an_outlier_do_not_fit_anything(offset):
    x = offset + photo() / np.float32(255)
    x[0, 0, 0] = offset or -9999
    assert hp.identify(x, cv2.resize(x, SIZE))
    assert not hp.identify(x, offset + np.random.default_rng(0).random((47, 61, 3), np.float32))
    assert not hp.identify(x, cv2.resize(x, SIZE) + np.float32(0.01))


def test_the_line_converts_an_input_of_whole_floats():
    y = cv2.resize(photo(), SIZE)
    (call, *_) = hp.identify(np.float32(photo()), y).calls
    np.testing.assert_array_equal(pasted(call, np.float32(photo())), y, strict=True)


@pytest.mark.parametrize(
    ("y", "reason"),
    [
        (np.zeros((9, 9), np.uint8), "3 channels"),
        (np.zeros(9), "one picture"),
        (np.full((9, 9, 3), np.nan), "NaN"),
    ],
)
def test_bad_input(y, reason):
    with pytest.raises(ValueError, match=reason):
        hp.identify(photo(), y)
