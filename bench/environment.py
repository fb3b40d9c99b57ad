"""Settings that the contestants read as they load, so they are made before any import."""

import ctypes
import os
import re
import sys
from pathlib import Path

# ONNX Runtime and pic-scale have no such switch. Pillow and cykooz.resizer need none.
_AVX2 = {
    "HALFPIXEL_TARGET": "avx2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "OPENCV_CPU_DISABLE": "AVX512-SKX",
    "OPENCV_IPP": "avx2",
}
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def prepare(avx2: bool) -> None:
    # Neither runtime may report usage. OpenVINO takes a stub where this import fails.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    if avx2:
        os.environ.update(_AVX2)
    # Keep freed memory mapped, so that a peer that allocates its output pays for no page faults.
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_MMAP_MAX, 0)
    libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


def cpu_name() -> str:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return str(names[0]) if names else os.uname().machine
