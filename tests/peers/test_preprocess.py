"""preprocessor() gives the bits of the real transformers and timm."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import halfpixel as hp
from peers import pipelines

BACK_ENDS = [None, "pillow"]


def pictures(count):
    """Of odd sizes: grey, RGB and RGBA, portrait and landscape, and some smaller than any crop."""
    random = np.random.default_rng(19)
    for index in range(count):
        shorter = random.integers(9, 200) if index % 3 == 0 else random.integers(200, 700)
        shape = [shorter, int(shorter * random.uniform(1, 2.3))][:: random.choice([1, -1])]
        shape = {7: [224, 224], 8: [256, 301], 10: [301, 224]}.get(index, shape)
        yield random.integers(0, 256, (*shape, *[(3,), (), (3,), (4,)][index % 4]), np.uint8)


def assert_same_bits(ours, theirs, picture):
    assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), picture.shape
    if ours.tobytes() != theirs.tobytes():
        assert_array_equal(ours, theirs, f"from {picture.shape}")
        pytest.fail(f"a zero has another sign, from {picture.shape}")


def compare(config, kind, like, count):
    real, ours = pipelines.processor(config, kind, like), hp.preprocessor(config, like=like)
    for index, pixels in enumerate(pictures(count)):
        picture = Image.fromarray(pixels) if index % 8 < 4 or pixels.ndim == 2 else pixels
        assert_same_bits(ours([picture]), pipelines.by_transformers(real, [picture]), pixels)


@pytest.mark.parametrize("like", BACK_ENDS)
@pytest.mark.parametrize("name", [*pipelines.HUB, *pipelines.DEFAULTS])
def test_transformers(heavy, name, like):
    heavy("transformers")
    compare(*pipelines.config_and_class(name), like, 100)


@pytest.mark.parametrize("like", BACK_ENDS)
@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        ("CLIP", {"size": 100, "crop_size": {"height": 151, "width": 120}}),
        ("CLIP", {"do_resize": False, "crop_size": 201}),
        ("CLIP", {"resample": 0, "do_normalize": False}),
        ("CLIP", {"resample": 1, "do_rescale": False}),
        ("ViT", {"size": [97, 131], "do_rescale": False, "do_normalize": False}),
        ("ViT", {"size": {"max_height": 150, "max_width": 211}, "rescale_factor": 0.01}),
        ("CLIP", {"do_normalize": None, "do_center_crop": None}),
        ("Siglip", {"size": 99}),
        ("ConvNext", {"size": 384}),
        ("Detr", {"size": 300, "max_size": 400}),
    ],
)
def test_other_keys(heavy, kind, keys, like):
    heavy("transformers")
    compare({"image_processor_type": f"{kind}ImageProcessor"} | keys, kind, like, 16)


@pytest.mark.parametrize("like", BACK_ENDS)
def test_a_batch_is_padded(heavy, like):
    heavy("transformers")
    config, kind = pipelines.config_and_class("detr")
    batch = list(pictures(3))
    theirs = pipelines.by_transformers(pipelines.processor(config, kind, like), batch)
    assert_same_bits(hp.preprocessor(config, like=like)(batch), theirs, batch[0])


@pytest.mark.parametrize(
    ("keys", "count"),
    [
        ({}, 100),
        ({"crop_mode": "squash", "interpolation": "bilinear"}, 16),
        ({"crop_mode": "border", "interpolation": "lanczos"}, 16),
        ({"input_size": [3, 160, 200], "interpolation": "box"}, 16),
        ({"crop_pct": 1.15, "interpolation": "nearest"}, 16),
    ],
)
def test_timm(heavy, keys, count):
    heavy("timm")
    config = pipelines.downloaded(pipelines.TIMM, "config.json")
    config["pretrained_cfg"] |= keys
    real, ours = pipelines.timm_transform(config), hp.preprocessor(config)
    for pixels in pictures(count):
        assert_same_bits(ours(pixels)[0], real(pipelines.as_rgb(pixels)).numpy(), pixels)
