"""Small ONNX models for tests."""

from pathlib import Path

import numpy as np
import onnx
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


def save_case(folder, model, *data_sets):
    """In ONNX's test layout. Each data set is a list of inputs."""
    for number, inputs in enumerate(data_sets):
        data = Path(folder, f"test_data_set_{number}")
        data.mkdir(parents=True)
        for index, array in enumerate(inputs):
            onnx.save_tensor(numpy_helper.from_array(array), data / f"input_{index}.pb")
    onnx.save(model, Path(folder, "model.onnx"))
