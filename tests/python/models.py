"""Small ONNX models for tests."""

import numpy as np
from onnx import ValueInfoProto, helper, numpy_helper


def declare(name, dtype, shape=None):
    code = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return helper.make_tensor_value_info(name, code, shape)


def model_of(nodes, inputs=("X",), outputs=("Y",), opset=19, constants=None, **graph_fields):
    """An input or output that is given as a bare name declares no type."""

    def infos(items):
        return [ValueInfoProto(name=item) if isinstance(item, str) else item for item in items]

    tensors = [numpy_helper.from_array(array, name) for name, array in (constants or {}).items()]
    graph = helper.make_graph(nodes, "test", infos(inputs), infos(outputs), tensors, **graph_fields)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)])


def resize_model(opset=19, inputs=("X",), outputs=("Y",), **options):
    """One Resize of opset 11 or later, from hp.resize's arguments."""
    types = {"roi": np.float32, "scales": np.float32, "sizes": np.int64}
    constants = {name: np.array(options.pop(name, []), dtype) for name, dtype in types.items()}
    node = helper.make_node("Resize", ["X", *types], ["Y"], **options)
    return model_of([node], inputs, outputs, opset, constants)
