"""Apache TVM: Relax's ONNX front end, built for the CPU."""

import onnx

from halfpixel._onnx.tensors import Array
from halfpixel.runtimes._adapter import Driver, Inputs, ModelRuntime, Run


def load(model: bytes, target: str) -> Run:
    import tvm
    from tvm.relax.frontend.onnx import from_onnx

    proto = onnx.load_from_string(model)
    constants = {tensor.name for tensor in proto.graph.initializer}
    names = [info.name for info in proto.graph.input if info.name not in constants]
    machine = tvm.relax.VirtualMachine(tvm.compile(from_onnx(proto), target), tvm.cpu())

    def run(inputs: Inputs) -> list[Array]:
        given = [tvm.runtime.tensor(inputs[name]) for name in names]
        result = machine["main"](*given)
        return [y.numpy() for y in (result if len(proto.graph.output) > 1 else [result])]

    return run


class Tvm(ModelRuntime):
    package = "apache-tvm"

    def __init__(self, target: str = "llvm") -> None:
        import tvm
        import tvm.relax.frontend.onnx

        try:
            kind = tvm.target.Target(target).kind.name
        except (RuntimeError, TypeError, ValueError) as error:
            raise ValueError(f"target is {target!r}: {error}") from error
        if kind != "llvm":
            raise ValueError(f"target is {target!r}; only those of the kind llvm are run")
        self.version = tvm.__version__
        self.settings = {"target": target}

    def driver(self, model: onnx.ModelProto) -> Driver:
        return Driver(load, self.settings)
