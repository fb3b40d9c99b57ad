"""preprocessor() and its command. tests/peers holds them to transformers and timm."""

import json
import pickle
from pathlib import Path

import cv2
import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import halfpixel as hp

MEAN, STD = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])
CLIP = {"image_processor_type": "CLIPImageProcessor", "size": 40, "crop_size": 36}
DETR = {"image_processor_type": "DetrImageProcessor", "size": 40, "max_size": 60}
TIMM = {"pretrained_cfg": {"input_size": [3, 48, 48], "crop_pct": 0.9}}


def noise(*shape):
    return np.random.default_rng(shape[0]).integers(0, 256, shape, np.uint8)


def sizes(count, longest=400):
    return np.random.default_rng(count).integers(12, longest, (count, 2)).tolist()


def test_a_letterbox_is_opencvs():
    settings = {"resize": "inside", "size": 160, "crop": 160, "fill": 114, "order": "bgr"}
    letterbox = hp.preprocessor(like="opencv", rescale="divide", **settings)
    for height, width in sizes(100):
        x, ratio = noise(height, width, 3), min(160 / height, 160 / width)
        y = cv2.resize(x, (round(width * ratio), round(height * ratio)))
        rows, columns = ((160 - side) / 2 for side in y.shape[:2])
        margins = [round(each + nudge) for each in (rows, columns) for nudge in (-0.1, 0.1)]
        assert letterbox.placement(height, width) == (*margins[::2], *y.shape[:2])
        y = cv2.copyMakeBorder(y, *margins, cv2.BORDER_CONSTANT, value=(114, 114, 114))
        expected = y[..., ::-1].transpose(2, 0, 1).astype(np.float32) / 255
        assert_array_equal(letterbox(x), expected[None], strict=True)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("channels", [(), (2,), (3,), (4,)])
def test_a_timm_config_gives_pillows_resize_and_crop(channels, threads):
    for height, width in sizes(12):
        picture = Image.fromarray(noise(height, width, *channels))
        size = [int(53 * side / min(height, width)) for side in (width, height)]
        left, top = (round((side - 48) / 2) for side in size)
        y = picture.convert("RGB").resize(size).crop((left, top, left + 48, top + 48))
        expected = ((np.float32(y) / 255 - MEAN) / STD).transpose(2, 0, 1)
        ours = hp.preprocessor(TIMM, threads=threads)([picture, np.asfortranarray(picture)])
        assert_array_equal(ours, np.stack([expected] * 2), strict=True)


def test_with_no_profile_it_resizes_by_the_answer():
    x = noise(50, 70, 3)
    plan = hp.preprocessor(resize="cover", size=30, multiple=14, dtype=np.uint8, layout="hwc")
    assert_array_equal(plan(x)[0], hp.resize(x, sizes=[28, 42, 3], mode="linear"), strict=True)


def test_alpha_over_white_is_pillows():
    x = np.stack(np.broadcast_arrays(*[np.arange(256)] * 3, np.c_[:256]), -1).astype(np.uint8)
    white = Image.new("RGBA", (256, 256), "white")
    expected = np.asarray(Image.alpha_composite(white, Image.fromarray(x)))[..., :3]
    plan = hp.preprocessor(alpha="over_white", dtype="uint8", layout="hwc")
    assert_array_equal(plan(x)[0], expected)


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16, np.int8, np.uint16])
def test_other_types_start_from_float32(dtype):
    x, is_integer = noise(50, 70, 3), np.issubdtype(dtype, np.integer)
    floats = hp.preprocessor(CLIP)(x)
    codes = {"scale": 0.0173, "zero_point": 9} if is_integer else {}
    expected = hp.quantize_linear(floats, 0.0173, dtype(9)) if is_integer else floats.astype(dtype)
    assert_array_equal(hp.preprocessor(CLIP, dtype=dtype, **codes)(x), expected, strict=True)


def test_a_batch_that_the_caller_owns_is_padded_with_zero():
    plan, pictures = hp.preprocessor(DETR), [noise(50, 70, 3), noise(90, 30)]
    assert plan(pictures).shape == (2, 3, 60, 56)
    out = np.full((2, 64, 64, 3), np.nan, np.float32).transpose(0, 3, 1, 2)
    assert plan(pictures, out) is out
    for padded, picture in zip(out, pictures, strict=True):
        (alone,) = plan(picture)
        assert_array_equal(padded, np.pad(alone, [(0, 0), *[(0, 64 - n) for n in alone.shape[1:]]]))


def test_a_plan_survives_its_file_and_a_pickle(cli):
    plan, x = hp.preprocessor(CLIP, dtype="float16"), noise(50, 70, 3)
    plan.save("plan.txt")
    Path("windows.txt").write_text(plan.text(), "utf-8-sig", newline="\r\n")
    for other in (
        *map(hp.preprocessor, ["plan.txt", "windows.txt"]),
        pickle.loads(pickle.dumps(plan)),
    ):
        assert_array_equal(other(x), plan(x), strict=True)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("halfpixel_preprocessor 2\nend", "upgrade halfpixel"),
        ("halfpixel_preprocessor 1\ncrop 22", "cut short"),
        ("halfpixel_preprocessor 1\nblur 2\nend", "'blur' is not a setting"),
        ('{"model_type": "vit"}', "no preprocessor_config.json"),
        ("{", "not JSON"),
    ],
)
def test_a_bad_file(cli, text, reason):
    Path("config").write_text(text)
    cli.fails("preprocess config --write-plan plan.txt", reason)


@pytest.mark.parametrize(
    ("config", "settings", "reason"),
    [
        ({"image_processor_type": "Qwen2VLImageProcessor"}, {}, "Qwen2VLImageProcessor is not"),
        ({"do_resize": True, "do_center_crop": True}, {}, "names no processor"),
        (CLIP | {"do_flip_channel_order": True}, {}, "do_flip_channel_order is True"),
        (CLIP | {"image_mean": None}, {}, "image_mean is None"),
        (CLIP | {"resample": 5}, {}, "resample is 5"),
        (CLIP | {"size": {"longest_edge": 9}}, {}, "size is"),
        (CLIP | {"size": "224"}, {}, "whole numbers"),
        (CLIP | {"image_std": [1, 0, 1]}, {}, "std is '1,0,1'"),
        (DETR | {"pad_size": {"height": 9, "width": 9}}, {}, "pad_size is"),
        ({"pretrained_cfg": {"interpolation": "hamming"}}, {}, "interpolation is 'hamming'"),
        (CLIP, {"like": "opencv"}, "pytorch and pillow"),
        (CLIP, {"dtype": "int8"}, "needs a scale"),
        (None, {"size": 3}, "needs a rule"),
        (None, {"dtype": "uint8", "zero_point": -1}, "beyond the range"),
    ],
)
def test_what_is_not_modelled_is_refused_by_name(config, settings, reason):
    with pytest.raises(ValueError, match=reason):
        hp.preprocessor(config, **settings)


def test_the_model_type_beside_a_config_names_its_processor(cli):
    Path("preprocessor_config.json").write_text('{"do_resize": true, "size": 32}')
    assert hp.preprocessor(".").settings["resize"] == "fixed"
    Path("config.json").write_text('{"model_type": "resnet"}')
    assert hp.preprocessor(".").settings["resize"] == "shortest_edge"
    Path("config.json").write_text('{"model_type": "beit"}')
    with pytest.raises(ValueError, match="beit is not modelled"):
        hp.preprocessor(".")
    Path("processor_config.json").write_text(json.dumps({"image_processor": CLIP}))
    assert hp.preprocessor(".").settings == hp.preprocessor(CLIP).settings


def test_a_null_flag_is_off_and_a_setting_replaces_what_its_key_implied():
    assert "crop" not in hp.preprocessor(CLIP | {"do_center_crop": None}).settings
    x = noise(50, 70, 3)
    np.testing.assert_allclose(
        hp.preprocessor(CLIP, rescale="divide")(x), hp.preprocessor(CLIP)(x), atol=1e-5
    )
    assert hp.preprocessor(DETR, resize="none")(x).shape == (1, 3, 50, 70)


@pytest.mark.parametrize(
    ("pictures", "reason"),
    [
        ([], "no picture"),
        ([noise(9, 9, 3), noise(3, 9, 9)], r"picture 1 is uint8 of the shape \[3, 9, 9\]"),
        ([Image.new("I;16", (9, 9))], "the mode I;16"),
        ([np.zeros((9, 9, 3))], "picture 0 is float64"),
        ([noise(9, 9, 3), noise(9, 9, 3)], r"the batch is float32 \[1, 3, 36, 36\]"),
    ],
)
def test_bad_pictures_leave_the_batch_alone(pictures, reason):
    out = np.zeros((1, 3, 36, 36), np.float32)
    with pytest.raises(ValueError, match=reason):
        hp.preprocessor(CLIP)(pictures, out)
    assert not out.any()


@pytest.mark.parametrize("config", [CLIP, DETR])
def test_the_command(cli, config):
    Path("c.json").write_text(json.dumps(config))
    pictures = [Image.fromarray(noise(*shape)) for shape in [(50, 70, 4), (90, 30), (44, 45, 3)]]
    pictures.append(pictures[2].quantize(7))
    for index, picture in enumerate(pictures):
        picture.save(f"{index}.png")
    cli.succeeds("preprocess c.json 0.png 1.png 2.png 3.png -o x.npy --write-plan plan.txt")
    assert_array_equal(np.load("x.npy"), hp.preprocessor("plan.txt")(pictures), strict=True)
    cli.fails("preprocess c.json 0.png missing.png -o x.npy", "missing.png")
    cli.fails("preprocess c.json 0.png", "-o FILE")
