"""halfpixel's own kernels, or with `like`, a profile or a convention standing in for a runtime."""

import onnx

import halfpixel as hp
from halfpixel.runtimes._adapter import Driver, ModelRuntime, Run


def load(model: bytes, like: str | None) -> Run:
    """Unlike the backend, this runs DequantizeLinear, Resize and QuantizeLinear as one (R8)."""
    from halfpixel._suite import answer

    proto = onnx.load_from_string(model)
    return lambda inputs: list(answer(proto, inputs, like, threads=1).values())


class Halfpixel(ModelRuntime):
    package = "halfpixel"

    def __init__(self, like: str | None = None) -> None:
        self.version = hp.__version__
        if like is not None:
            hp.convention(like)  # A bad one is an error now, not a refusal of every case.
            self.settings = {"like": like}

    def driver(self, model: onnx.ModelProto) -> Driver:
        return Driver(load, {"like": self.settings.get("like")})
