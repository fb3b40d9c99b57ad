"""ONNX Runtime, with any one execution provider, built in or a plugin."""

import ctypes
import functools
import importlib
import importlib.util
import os
from collections.abc import Mapping
from typing import Any

import onnx

from halfpixel import _plugin
from halfpixel._onnx.tensors import Array
from halfpixel.runtimes._adapter import (
    Driver,
    Inputs,
    ModelRuntime,
    Run,
    check_setting,
    has_foreign_types,
)
from halfpixel.runtimes._codes import is_foreign, packed, type_name, unpacked

_SUFFIX = "ExecutionProvider"
LEVELS = {
    "none": "ORT_DISABLE_ALL",
    "basic": "ORT_ENABLE_BASIC",
    "extended": "ORT_ENABLE_EXTENDED",
    "all": "ORT_ENABLE_ALL",
}
_PACKAGES = {"OpenVINO": "onnxruntime-openvino", "CUDA": "onnxruntime-gpu"}
_OURS = _plugin.PROVIDER.removesuffix(_SUFFIX)
_PROVIDER_DEFAULTS = {
    # Without this, it computes in bfloat16 on a CPU that has it.
    "OpenVINO": {"load_config": '{"CPU":{"INFERENCE_PRECISION_HINT":"f32"}}'},
    _OURS: {"claim": "all"},
}

FOREIGN_TYPES = {
    code: dtype.name
    for code in sorted(onnx.helper.get_all_tensor_dtypes())
    if is_foreign(dtype := onnx.helper.tensor_dtype_to_np_dtype(code))
}


def import_onnxruntime() -> Any:
    """With its telemetry off."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


@functools.cache
def plugin_devices(provider: str, library: str) -> list[Any]:
    """`library` is a file, or a package that knows where its own is. A CPU comes first."""
    ort = import_onnxruntime()
    if library.isidentifier():
        library = importlib.import_module(library).get_library_path()
    if all(device.ep_name != provider for device in ort.get_ep_devices()):
        ort.register_execution_provider_library(provider, library)
    devices = [device for device in ort.get_ep_devices() if device.ep_name == provider]
    return sorted(devices, key=lambda device: device.device.type.name != "CPU")[:1]


def open_session(
    model: bytes,
    level: str,
    provider: str,
    options: Mapping[str, str],
    library: str = "",
    is_precise: bool = False,
) -> Any:
    ort = import_onnxruntime()
    settings = ort.SessionOptions()
    settings.graph_optimization_level = getattr(ort.GraphOptimizationLevel, level)
    settings.intra_op_num_threads = 1
    settings.log_severity_level = 4
    if provider != "CPUExecutionProvider":
        settings.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    if is_precise:
        settings.add_session_config_entry("session.x64quantprecision", "1")
    if library:
        settings.add_provider_for_devices(plugin_devices(provider, library), options)
    providers = None if library else [(provider, options)]
    return ort.InferenceSession(model, settings, providers, enable_fallback=False)


def load(model: bytes, **settings: Any) -> Run:
    session = open_session(model, **settings)
    return lambda inputs: session.run(None, inputs)


def load_coded(model: bytes, **settings: Any) -> Run:
    """Tensors cross as bytes, since run() takes only NumPy's own types."""
    session, values = open_session(model, **settings), import_onnxruntime().OrtValue
    codes = {name: code for code, name in FOREIGN_TYPES.items()}

    def to_value(x: Array) -> Any:
        if not x.dtype.names:
            return values.ortvalue_from_numpy(x)
        value, data = values.ortvalue_from_shape_and_type(x.shape, codes[type_name(x)]), packed(x)
        ctypes.memmove(value.data_ptr(), data, len(data))
        return value

    def to_array(y: Any) -> Any:
        if y.element_type() not in FOREIGN_TYPES:
            return y.numpy().copy()
        data = ctypes.string_at(y.data_ptr(), y.tensor_size_in_bytes())
        return unpacked(data, FOREIGN_TYPES[y.element_type()], y.shape())

    def run(inputs: Inputs) -> list[Array]:
        given = {name: to_value(x) for name, x in inputs.items()}
        return [to_array(y) for y in session.run_with_ort_values(None, given)]

    return run


def _plugin_library(short: str, built_in: list[str]) -> str:
    if short == _OURS:
        try:
            return _plugin.required_library()
        except ImportError as error:
            raise ValueError(str(error)) from None
    module = f"onnxruntime_ep_{short.lower()}"
    if module.isidentifier() and importlib.util.find_spec(module):
        return module
    hint = f"; in its place: pip install {_PACKAGES[short]}" if short in _PACKAGES else ""
    raise ValueError(f"it has no provider {short!r}, only {', '.join(built_in)}{hint}")


class OnnxRuntime(ModelRuntime):
    package = "onnxruntime"

    def __init__(
        self,
        provider: str = "CPU",
        optimization: str = "all",
        library: str = "",
        x64quantprecision: str = "0",
        **options: str,
    ) -> None:
        """Other settings are the provider's options."""
        check_setting("optimization", optimization, LEVELS)
        check_setting("x64quantprecision", x64quantprecision, ("0", "1"))
        ort = import_onnxruntime()
        built_in = [name.removesuffix(_SUFFIX) for name in ort.get_available_providers()]
        spellings = {name.lower(): name for name in (*_PACKAGES, _OURS, *built_in)}
        short = provider.removesuffix(_SUFFIX)
        short = spellings.get(short.lower(), short)
        if short == "CPU" and options:
            raise ValueError(
                f"it has no setting {next(iter(options))!r}; its settings are: provider, "
                "optimization, library, x64quantprecision, and the options of a provider other "
                "than the CPU's"
            )
        options = _PROVIDER_DEFAULTS.get(short, {}) | options
        self.version = ort.__version__
        self.settings = {"provider": short, "optimization": optimization, **options}
        self._options: dict[str, Any] = {
            "level": LEVELS[optimization],
            "provider": short + _SUFFIX,
            "options": options,
        }
        if x64quantprecision == "1":
            self.settings = {**self.settings, "x64quantprecision": "1"}
            self._options["is_precise"] = True
        # Once it is registered, the host lists a plugin among its own providers.
        if library or short == _OURS or short not in built_in:
            self._use_plugin(library or _plugin_library(short, built_in))

    def _use_plugin(self, library: str) -> None:
        provider = self._options["provider"]
        try:
            devices = plugin_devices(provider, library)
        except Exception as error:  # Its exceptions have no common base.
            raise ValueError(f"cannot load the provider in {library}: {error}") from error
        if not devices:
            raise ValueError(f"{library} offers no device for {provider} on this machine")
        self._options["library"] = library
        version = devices[0].ep_metadata.get("version", "")
        self.settings = {**self.settings, "library": f"{library} {version}".strip()}

    def driver(self, model: onnx.ModelProto) -> Driver:
        coded = has_foreign_types(model)
        return Driver(load_coded if coded else load, self._options, coded)
