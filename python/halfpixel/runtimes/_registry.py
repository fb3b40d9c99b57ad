"""Finds a runtime from what the user typed, without importing it."""

import importlib.metadata
import importlib.util
import inspect
import pkgutil
import re
from dataclasses import dataclass

from halfpixel.runtimes import Runtime

_GROUP = "halfpixel.runtimes"

# For each name: its adapter, the module that it needs, and the package that has that.
_BUILT_IN = {
    "halfpixel": ("_halfpixel:Halfpixel", "halfpixel", "halfpixel"),
    "onnxruntime": ("_onnxruntime:OnnxRuntime", "onnxruntime", "onnxruntime"),
    "onnx-reference": ("_onnx_reference:OnnxReference", "onnx", "onnx"),
    "openvino": ("_openvino:OpenVino", "openvino", "openvino"),
    "tvm": ("_tvm:Tvm", "tvm", "apache-tvm"),
    "pytorch": ("_pytorch:PyTorch", "torch", "torch"),
    "tensorflow": ("_tensorflow:TensorFlow", "tensorflow", "tensorflow"),
    "tflite": ("_tflite:TfLite", "ai_edge_litert", "ai-edge-litert"),
    "halfpixel-cuda": ("_halfpixel_cuda:HalfpixelCuda", "halfpixel", "halfpixel"),
    "pytorch-cuda": ("_pytorch:PyTorchCuda", "torch", "torch"),
}


@dataclass(frozen=True)
class Choice:
    """A runtime and the user's settings, to be sent to a child process."""

    label: str  # As it was typed.
    name: str
    adapter: str  # module:class
    settings: tuple[tuple[str, str], ...]

    def start(self) -> Runtime:
        """Imports the runtime. Raises ValueError for a bad setting or a broken installation."""
        try:
            adapter = pkgutil.resolve_name(self.adapter)
        except (ImportError, AttributeError) as error:
            raise ValueError(f"{self.name}: cannot load {self.adapter}: {error}") from error
        if not (isinstance(adapter, type) and issubclass(adapter, Runtime)):
            raise ValueError(f"{self.name}: {self.adapter} is not a halfpixel.runtimes.Runtime")
        settings, signature = dict(self.settings), inspect.signature(adapter)
        try:
            signature.bind(**settings)
        except TypeError as error:
            known = ", ".join(signature.parameters) or "none"
            raise ValueError(f"{self.name}: {error}; its settings are: {known}") from None
        try:
            return adapter(**settings)
        except ImportError as error:
            raise ValueError(f"{self.name} is installed but does not import: {error}") from error
        except ValueError as error:
            raise ValueError(f"{self.name}: {error}") from error


def _added() -> dict[str, str]:
    entries = importlib.metadata.entry_points(group=_GROUP)
    return {entry.name: f"{entry.module}:{entry.attr or ''}" for entry in entries}


def names() -> list[str]:
    return list(dict.fromkeys([*_BUILT_IN, *sorted(_added())]))


def settings_of(label: str) -> tuple[tuple[str, str], ...]:
    name, _, text = label.partition(":")
    settings: dict[str, str] = {}
    # A value may hold commas, as a path or JSON does.
    for item in re.split(r",(?=[\w.]+=)", text) if text else ():
        key, equals, value = item.partition("=")
        if not (key and equals):
            raise ValueError(f"{name}: {item!r} is not a setting; write {name}:KEY=VALUE,KEY=VALUE")
        if key in settings:
            raise ValueError(f"{name}: the setting {key!r} is given twice")
        settings[key] = value
    return tuple(settings.items())


def find(label: str) -> Choice:
    """`label` is NAME or NAME:KEY=VALUE,... Raises ValueError if there is no such runtime here."""
    name = label.partition(":")[0]
    if name in _BUILT_IN:
        adapter, module, package = _BUILT_IN[name]
        if importlib.util.find_spec(module) is None:
            raise ValueError(f"{name} is not installed; install it with: pip install {package}")
        return Choice(label, name, f"{__package__}.{adapter}", settings_of(label))
    if name not in (added := _added()):
        raise ValueError(f"there is no runtime {name!r}; choose from {', '.join(names())}")
    return Choice(label, name, added[name], settings_of(label))


def reads_onnx(choice: Choice) -> bool:
    """Whether it takes a whole model, and not only one operation. One that was added is asked."""
    return choice.name not in ("pytorch", "pytorch-cuda", "tensorflow", "tflite", "halfpixel-cuda")
