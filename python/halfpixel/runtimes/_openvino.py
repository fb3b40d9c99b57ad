"""OpenVINO through its ONNX front end, which also reads nodes of its own domain."""

import functools
import sys
from typing import Any

import numpy as np
import onnx

from halfpixel._onnx.tensors import Array
from halfpixel.runtimes._adapter import (
    Driver,
    Inputs,
    ModelRuntime,
    Run,
    check_setting,
    has_foreign_types,
)
from halfpixel.runtimes._codes import packed, type_name, unpacked

FOREIGN_TYPES = {
    "bfloat16": "bf16",
    "float8_e4m3fn": "f8e4m3",
    "float8_e5m2": "f8e5m2",
    "float8_e8m0fnu": "f8e8m0",
    "float4_e2m1fn": "f4e2m1",
    "int4": "i4",
    "uint4": "u4",
    "uint2": "u2",
}


def import_openvino() -> Any:
    """Importing it sends a usage event, unless its telemetry package cannot be imported."""
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    return openvino


@functools.cache
def core() -> Any:
    return import_openvino().Core()


def compiled(model: bytes, device: str, precision: str) -> Any:
    # Its threads are left alone: limited to one, it turns some refusals into empty outputs.
    settings = {"INFERENCE_PRECISION_HINT": precision}
    return core().compile_model(core().read_model(model), device, settings)


def named(port: Any, inputs: Inputs) -> Array:
    """It drops the inputs that it does not use, and may give one several names."""
    return next(inputs[name] for name in port.get_names() if name in inputs)


def load(model: bytes, device: str, precision: str) -> Run:
    request = compiled(model, device, precision).create_infer_request()
    return lambda inputs: list(
        request.infer([named(port, inputs) for port in request.model_inputs]).to_tuple()
    )


def load_coded(model: bytes, device: str, precision: str) -> Run:
    """Tensors cross as bytes, since infer() converts what NumPy's types do not match."""
    request = compiled(model, device, precision).create_infer_request()
    names = {theirs: ours for ours, theirs in FOREIGN_TYPES.items()}

    def to_array(y: Any) -> Any:
        name = names.get(y.element_type.get_type_name())
        return unpacked(y.data.tobytes(), name, list(y.shape)) if name else y.data.copy()

    def run(inputs: Inputs) -> list[Array]:
        for port in request.model_inputs:
            x = named(port, inputs)
            if x.dtype.names and names.get(port.element_type.get_type_name()) != type_name(x):
                raise TypeError(f"it reads a {type_name(x)} input as {port.element_type}")
            tensor = import_openvino().Tensor(port.element_type, list(x.shape))
            tensor.data.reshape(-1).view(np.uint8)[:] = np.frombuffer(packed(x), np.uint8)
            request.set_tensor(port, tensor)
        request.infer()
        return [to_array(y) for y in request.output_tensors]

    return run


class OpenVino(ModelRuntime):
    package = "openvino"

    def __init__(self, device: str = "CPU", precision: str = "f32") -> None:
        """Its own default precision is bfloat16 on a CPU that has it."""
        check_setting("precision", precision, ("f32", "f16", "bf16"))
        devices = core().available_devices
        families = [name.partition(".")[0] for name in devices]
        check_setting("device", device, dict.fromkeys(devices + families))
        self.version = import_openvino().__version__.partition("-")[0]
        self.settings = {"device": device, "precision": precision}

    def driver(self, model: onnx.ModelProto) -> Driver:
        coded = has_foreign_types(model)
        return Driver(load_coded if coded else load, self.settings, coded)
