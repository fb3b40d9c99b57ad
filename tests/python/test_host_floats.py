"""The host's rounding mode and flush-to-zero change no result, and are left as they were."""

import ctypes
import ctypes.util
import platform
import sys
from contextlib import contextmanager

import numpy as np
import pytest

import halfpixel as hp

# Words of fenv_t: where the control register is, its flush-to-zero bits, and its rounding's shift.
CONTROL = {"x86_64": (7, 0x8040, 13), "aarch64": (0, 1 << 24, 22)}.get(platform.machine())
pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or CONTROL is None, reason="it knows only Linux's fenv_t"
)

TINY = np.float32([1e-40, -3e-39, 2e-38, 7e-42])  # Three are subnormal.
CODES = np.int8([1, -77, 100, 3])
CROP = {"roi": [-1, 1], "sizes": [9], "coordinate_transformation_mode": "tf_crop_and_resize"}

# float32 holds none of the Python numbers, so each must be rounded on its way in.
CALLS = {
    "resize": lambda: hp.resize(TINY, scales=[1.7], mode="cubic"),
    "profile": lambda: hp.resize(TINY[None], scales=[1, 1.7], mode="linear", like="onnxruntime"),
    "crop": lambda: hp.resize(TINY, **CROP, extrapolation_value=0.1),
    "crop, tiny": lambda: hp.resize(TINY, **CROP, extrapolation_value=1e-40),
    "quantized": lambda: hp.resize(CODES, sizes=[7], x_scale=TINY[:1], y_scale=3e-40),
    "quantize": lambda: hp.quantize_linear(TINY, 3e-40),
    "dequantize": lambda: hp.dequantize_linear(CODES, 0.1),
    "dynamic": lambda: hp.dynamic_quantize_linear(TINY),
    "fake": lambda: hp.fake_quantize(TINY, -3e-39, 2e-38, 0.1, 0.7, 256),
    "explain": lambda: str(hp.explain_resize(TINY, TINY[:3], mode="linear")),
    "explain dynamic": lambda: str(hp.explain_dynamic_quantize(TINY, CODES.view("u1"), 0.1, 3)),
    "compare": lambda: hp.compare_quantizers("pytorch", None, 0.1)[:9],
}


@contextmanager
def hostile_floats(rounding):
    word, flush, shift = CONTROL
    libm = ctypes.CDLL(ctypes.util.find_library("m"))
    original, hostile, found = ((ctypes.c_uint32 * 8)() for _ in range(3))
    libm.fegetenv(original)
    hostile[:] = original
    hostile[word] |= flush | rounding << shift
    libm.fesetenv(hostile)
    try:
        assert (TINY * np.float32(1)).view(np.uint32)[0] == 0
        yield
        libm.fegetenv(found)
    finally:
        libm.fesetenv(original)
    # Python's own arithmetic may raise the six flags.
    assert found[word] >> 6 == hostile[word] >> 6


def bits(result):
    if isinstance(result, tuple):
        return tuple(map(bits, result))
    return result.tobytes() if isinstance(result, np.ndarray | np.generic) else result


@pytest.mark.parametrize("name", CALLS)
def test_a_call_ignores_and_keeps_the_settings(name):
    results = []
    for rounding in range(4):  # Before the plain call, whose plan would be cached.
        with hostile_floats(rounding):
            results.append(CALLS[name]())
    assert list(map(bits, results)) == [bits(CALLS[name]())] * 4
