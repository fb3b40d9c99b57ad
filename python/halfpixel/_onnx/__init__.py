"""ONNX graphs, nodes and tensors, in terms of the Python API."""
