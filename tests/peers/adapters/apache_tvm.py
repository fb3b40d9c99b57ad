"""Apache TVM through its ONNX importer, for the plain target "llvm"."""

import numpy as np
import tvm
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

from peers.adapters.onnx_model import model_of
from peers.calls import Call, Outputs, Unsupported


def run(call: Call) -> Outputs:
    model = model_of(call)
    try:
        executable = tvm.compile(from_onnx(model), "llvm")
    except (AssertionError, NotImplementedError, RuntimeError, TypeError, ValueError) as error:
        raise Unsupported(str(error)) from error
    machine = relax.VirtualMachine(executable, tvm.cpu())
    result = machine["main"](tvm.runtime.tensor(np.ascontiguousarray(call.x)))
    return tuple(y.numpy() for y in (result if len(model.graph.output) > 1 else [result]))
