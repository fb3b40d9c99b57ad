"""Whole quantized networks, in halfpixel and in ONNX Runtime."""
