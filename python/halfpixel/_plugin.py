"""Finds the ONNX Runtime plugin, and shows it to a runtime that the caller has imported."""

import threading
from pathlib import Path
from typing import Any

PROVIDER = "halfpixelExecutionProvider"
HOW_TO_GET = "run `make plugin` in halfpixel's source folder, or see its docs/onnxruntime.md"

_LIBRARY = Path(__file__).resolve().with_name("libhalfpixel_onnxruntime.so")
_OLDEST_HOST = (1, 25)  # The first whose InferenceSession takes a plugin by its name.
_registration = threading.Lock()


def library() -> str | None:
    return str(_LIBRARY) if _LIBRARY.is_file() else None


def required_library() -> str:
    if (path := library()) is None:
        raise ImportError(f"halfpixel was built without its ONNX Runtime plugin; {HOW_TO_GET}")
    return path


def register(ort: Any, path: str) -> None:
    """Once in a process: the host refuses a second time."""
    if tuple(map(int, ort.__version__.split(".")[:2])) < _OLDEST_HOST:
        raise ImportError(
            f"session needs ONNX Runtime {'.'.join(map(str, _OLDEST_HOST))} or later, not "
            f"{ort.__version__}; get it with: pip install --upgrade onnxruntime"
        )
    with _registration:
        if all(device.ep_name != PROVIDER for device in ort.get_ep_devices()):
            ort.register_execution_provider_library(PROVIDER, path)
