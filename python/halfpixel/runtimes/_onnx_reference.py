"""The Python reference that the onnx package ships."""

import onnx

from halfpixel.runtimes._adapter import Driver, ModelRuntime, Run


def load(model: bytes) -> Run:
    from onnx.reference import ReferenceEvaluator

    evaluator = ReferenceEvaluator(onnx.load_from_string(model))
    return lambda inputs: list(evaluator.run(None, dict(inputs)))


class OnnxReference(ModelRuntime):
    package = "onnx"

    def __init__(self) -> None:
        self.version = onnx.__version__

    def driver(self, model: onnx.ModelProto) -> Driver:
        return Driver(load)
