"""Whole models in ONNX Runtime, with and without the plugin."""
