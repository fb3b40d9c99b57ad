"""Gold vectors as files: ONNX's test layout, flat formats, and the manifest that lists them."""
