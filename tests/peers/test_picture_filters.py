"""Area and Lanczos under like=, and PyTorch's fake quantization, against the real packages."""

import cv2
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import halfpixel as hp

DRAWS = 300


def by_pillow(x, sizes, mode):
    flag = {"area": Image.Resampling.BOX, "lanczos": Image.Resampling.LANCZOS}[mode]
    return np.asarray(Image.fromarray(x).resize(sizes[::-1], flag))


def by_opencv(x, sizes, mode):
    flag = {"area": cv2.INTER_AREA, "lanczos": cv2.INTER_LANCZOS4}[mode]
    return cv2.resize(x, sizes[::-1], interpolation=flag)


def by_pytorch(x, sizes, mode):
    import torch

    batch = torch.from_numpy(np.atleast_3d(x)[None]).permute(0, 3, 1, 2)
    y = torch.nn.functional.interpolate(batch, sizes, mode=mode, antialias=mode == "lanczos")
    return y[0].permute(1, 2, 0).numpy().reshape(*sizes, *x.shape[2:])


def draw(random, dtype, has_channels):
    sizes = random.integers(1, random.choice([12, 90]), 2)
    whole = random.random() < 0.3
    shape = sizes * random.integers(1, 6, 2) if whole else random.integers(1, 200, 2)
    channels = [(), (3,), (3,), (4,)][random.integers(4)] if has_channels else ()
    x = random.integers(0, random.choice([4, 256]), (*shape, *channels)).astype(dtype)
    return x if dtype == np.uint8 else x / dtype(7), tuple(map(int, sizes))


@pytest.mark.parametrize(
    ("like", "mode", "dtype"),
    [
        *[
            ("pillow", mode, dtype)
            for mode in ("area", "lanczos")
            for dtype in (np.uint8, np.float32)
        ],
        ("opencv", "area", np.uint8),
        ("opencv", "area", np.float32),
        ("opencv", "lanczos", np.uint8),
        ("pytorch", "area", np.float32),
        ("pytorch", "lanczos", np.uint8),
    ],
)
def test_the_packages_bits_or_a_refusal(heavy, like, mode, dtype):
    if like == "pytorch":
        heavy("torch")
    package = {"pillow": by_pillow, "opencv": by_opencv, "pytorch": by_pytorch}[like]
    judged = 0
    for seed in range(DRAWS):
        x, sizes = draw(np.random.default_rng(seed), dtype, (like, dtype) != ("pillow", np.float32))
        try:
            ours = hp.resize(x, sizes=sizes, axes=[0, 1], mode=mode, like=like)
        except ValueError:
            continue
        assert_array_equal(ours, package(x, sizes, mode), f"seed {seed}: {x.shape} to {sizes}")
        judged += 1
    assert judged > (DRAWS / 3 if dtype == np.float32 else DRAWS * 0.9)


def test_fake_quantization_of_pytorch(heavy):
    heavy("torch")
    import torch

    same = 0
    for seed in range(DRAWS):
        random = np.random.default_rng(seed)
        scale, zero = np.float32(random.uniform(0.001, 0.3)), int(random.integers(256))
        x = ((random.integers(-300, 300, 500) + random.choice([0, 0.5], 500)) * scale).astype("f")
        ends = np.float32([-zero, 255 - zero]) * scale
        theirs = torch.fake_quantize_per_tensor_affine(torch.from_numpy(x), scale, zero, 0, 255)
        ours = hp.fake_quantize(x, *ends, *ends, 256, like="pytorch")
        # A neighbouring scale may have the very same bounds, and then nothing tells the two apart.
        twins = [np.nextafter(scale, np.float32(side)) for side in (0, 1)]
        if not any(np.array_equal(np.float32([-zero, 255 - zero]) * it, ends) for it in twins):
            assert_array_equal(ours, theirs.numpy(), f"seed {seed}")
            explanation = hp.explain_fake_quantize(x, theirs.numpy(), *ends, *ends, 256)
            assert "unexplained" not in explanation.causes, f"seed {seed}: {explanation}"
            same += 1
    assert same > DRAWS * 0.8
