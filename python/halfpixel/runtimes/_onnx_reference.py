"""The Python reference that the onnx package ships."""

from typing import Any

import onnx

from halfpixel.runtimes._adapter import Driver, ModelRuntime, Run


def load(model: bytes) -> Run:
    from onnx.reference import ReferenceEvaluator

    evaluator: Any = ReferenceEvaluator(onnx.load_from_string(model))
    return lambda inputs: evaluator.run(None, inputs)


class OnnxReference(ModelRuntime):
    package = "onnx"

    def __init__(self) -> None:
        self.version = onnx.__version__

    def driver(self, model: onnx.ModelProto) -> Driver:
        return Driver(load)
