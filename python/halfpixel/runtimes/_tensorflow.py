"""TensorFlow's image operations, and its UniformDequantize, on the CPU."""

import os
from typing import Any

import numpy as np

from halfpixel._onnx.tensors import Array
from halfpixel._operation import Operation
from halfpixel.runtimes import Unsupported
from halfpixel.runtimes._adapter import Driver, require
from halfpixel.runtimes._library import (
    LibraryRuntime,
    Linear,
    Resize,
    along,
    from_nhwc,
    to_nhwc,
)

# align_corners and half_pixel_centers, which TensorFlow Lite has too.
FLAGS: dict[tuple[str, ...], tuple[bool, bool]] = {
    ("nearest", "asymmetric", "floor"): (False, False),
    ("nearest", "half_pixel", "round_prefer_ceil"): (False, True),
    ("nearest", "align_corners", "round_prefer_ceil"): (True, False),
    ("linear", "asymmetric"): (False, False),
    ("linear", "half_pixel"): (False, True),
    ("linear", "align_corners"): (True, False),
}
_CUBIC_FLAGS = {("cubic", *way[1:]): flags for way, flags in FLAGS.items() if way[0] == "linear"}
_OPERATIONS = {
    "nearest": "ResizeNearestNeighbor",
    "linear": "ResizeBilinear",
    "cubic": "ResizeBicubic",
}
_KERNELS: dict[tuple[str, ...], str] = {
    ("linear", "half_pixel"): "triangle",
    ("cubic", "half_pixel"): "keyscubic",
}
_CROPS: dict[tuple[str, ...], str] = {
    ("nearest", "tf_crop_and_resize", "round_prefer_ceil"): "nearest",
    ("linear", "tf_crop_and_resize"): "bilinear",
}
_QUANTIZED = ("uint8", "int8", "int32")


def import_tensorflow() -> Any:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    import tensorflow

    return tensorflow


def operate(operation: str, **arguments: Any) -> Any:
    tf = import_tensorflow()
    with tf.device("CPU"):
        return getattr(tf.raw_ops, operation)(**arguments).numpy()


def resize_images(x: Array, order: list[int], operation: str, **options: Any) -> Any:
    """`order` puts the resized axes last."""
    return from_nhwc(operate(operation, images=to_nhwc(x, order), **options), order)


def crop(x: Array, order: list[int], box: list[float], **options: Any) -> Any:
    image = to_nhwc(x, order)
    boxes = {"boxes": [box] * len(image), "box_ind": list(range(len(image)))}
    return from_nhwc(operate("CropAndResize", image=image, **boxes, **options), order)


def dequantize(x: Array, scale: Array, zero_point: Array, axis: int | None) -> Any:
    y = operate(
        "UniformDequantize",
        input=import_tensorflow().bitcast(x, "q" + x.dtype.name),
        scales=scale,
        zero_points=zero_point,
        Tout="float32",
        quantization_axis=-1 if axis is None else axis,
        quantization_min_val=np.iinfo(x.dtype).min,
        quantization_max_val=np.iinfo(x.dtype).max,
    )
    return np.asarray(y)


class TensorFlow(LibraryRuntime):
    package = "tensorflow"

    def __init__(self) -> None:
        self.version = import_tensorflow().__version__

    def resize(self, resize: Resize) -> Driver:
        copies = resize.mode == "nearest" and resize.transformation != "tf_crop_and_resize"
        require(
            copies or resize.x.dtype == np.float32, "filter or crop that gives other than float32"
        )
        require(not resize.quantization, "Resize that takes a scale and a zero point")
        spatial = resize.spatial_axes([2], channels_last=True)
        size, options = along(resize.sizes, spatial, 2, 1), {"order": resize.order(spatial)}
        if resize.antialias:
            return Driver(resize_images, options | _scale_and_translate(resize, spatial, size))
        require(resize.is_given_by_sizes, "scale but the ratio of the sizes")
        if resize.transformation == "tf_crop_and_resize":
            starts, ends = zip(*along(resize.roi, spatial, 2, (0.0, 1.0)), strict=True)
            cropping = {
                "box": [*starts, *ends],
                "crop_size": size,
                "method": resize.choose(_CROPS),
                "extrapolation_value": resize.extrapolation_value,
            }
            return Driver(crop, options | cropping)
        align_corners, centres = resize.choose(FLAGS | _CUBIC_FLAGS)
        resize.require_filter(-0.5 if centres else -0.75, exclude_outside=centres)
        flags = {"size": size, "align_corners": align_corners, "half_pixel_centers": centres}
        return Driver(resize_images, options | {"operation": _OPERATIONS[resize.mode]} | flags)

    def quantize(self, operation: Operation) -> Driver:
        raise Unsupported(
            "it has no equivalent of QuantizeLinear: UniformQuantize documents another formula, "
            "and tf.quantization.quantize takes a range in place of a scale and a zero point"
        )

    def dequantize(self, operation: Operation) -> Driver:
        return Driver(dequantize, Linear.of(operation, _QUANTIZED).options())


def _scale_and_translate(resize: Resize, spatial: list[int], size: list[int]) -> dict[str, Any]:
    """What tf.image.resize runs for antialias."""
    kernel = resize.choose(_KERNELS)
    resize.require_filter(-0.5, exclude_outside=True)
    return {
        "operation": "ScaleAndTranslate",
        "size": size,
        "scale": along([*map(float, resize.scales)], spatial, 2, 1.0),
        "translation": [0.0, 0.0],
        "kernel_type": kernel,
        "antialias": True,
    }
