"""Stand-in runtimes with one fault each. Run this file for the table in docs/results/suite.md."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

import halfpixel as hp
from halfpixel import _suite as suite
from halfpixel._operation import Operation
from onnx_cases import CASES, INTEGER_CASES, QUANTIZATION_CASES

RESIZE = ("Resize", "Upsample", "QuantizedResize")
QUANTIZE = ("QuantizeLinear", "DynamicQuantizeLinear")
DEQUANTIZE = ("DequantizeLinear",)
PRODUCTS = ("Conv", "MatMul", "Gemm", "QLinearConv", "QLinearMatMul", "QGemm")
POOLS = ("AveragePool", "GlobalAveragePool")


@dataclass(frozen=True)
class Fault:
    cause: str
    description: str
    operators: tuple[str, ...]
    run: Callable[[Operation], np.ndarray]


def like(**choices):
    convention = hp.convention(choices)
    return lambda operation: operation.run(1, convention)[0]


def writes_only_the_input_planes(operation):
    y = operation.run(1)[0]
    x = operation.data
    if y.size and y.ndim == 4:
        y.reshape(-1, *y.shape[2:])[x.shape[0] * x.shape[1] :] = 0
    return y


def gives_unsigned_bytes(operation):
    y = operation.run(1)[0]
    return y.view(np.uint8) if y.dtype == np.int8 else y


def of_pictures(change):
    """`change` takes a Resize's operation on 4 axes, and its answer."""

    def run(operation):
        y = operation.run(1)[0]
        is_picture = y.ndim == 4 and y.size and y.dtype in (np.uint8, np.int8, np.float32)
        return change(operation, y) if is_picture else y

    return run


def reads_rows_of_4(operation, y):
    x = operation.data
    rows = np.arange(x.size) // x.shape[-1]
    places = np.arange(x.size) + rows * (-x.shape[-1] % 4)
    return operation.on(x.take(places, mode="clip").reshape(x.shape)).run(1)[0]


def reads_int8_as_uint8(operation, y):
    if y.dtype != np.int8 or "x_scale" in operation.operands:
        return y
    return operation.on(operation.data.view(np.uint8)).run(1)[0].view(np.int8)


def works_in_8_bits(operation, y):
    x = operation.data
    if x.dtype != np.float32 or not (x.min() >= 0 and x.max() <= 255):
        return y
    return operation.on(np.rint(x).astype(np.uint8)).run(1)[0].astype(np.float32)


def swaps_the_scales(operation, y):
    scales = operation.operands.get("scales")
    if scales is None or scales.size != 4:
        return y
    operands = {**operation.operands, "scales": scales[[0, 1, 3, 2]]}
    return replace(operation, operands=operands, declared_shape=()).run(1)[0]


def has_seams(operation, y):
    """In a linear Resize of the last axis, each output reads one tile of 8 samples."""
    x, options = operation.data, operation.settings()
    if options["mode"] != "linear" or options["antialias"] or options["roi"]:
        return y
    for table in hp.tap_tables(x, **options):
        for j, output in enumerate(table.outputs if table.axis == 3 else ()):
            first, *others = output.samples
            if others and first // 8 != others[-1] // 8:
                cut = x.copy()
                cut[..., first + 1] = x[..., first]
                y[..., j] = operation.on(cut).run(1)[0][..., j]
    return y


def takes_area(operation, y):
    return like(mode="area")(operation) if not operation.settings()["exclude_outside"] else y


def holds_bit_1(operation, y):
    return y if y.dtype == np.float32 else y | 2


def nearest_by(nearest_mode, index_of):
    """Takes sample index_of(p, q) for the coordinate p/q."""

    def run(operation):
        y, options = operation.data, operation.settings()
        if (
            (options["mode"], options["nearest_mode"]) != ("nearest", nearest_mode)
            or options["roi"]
            or "y_scale" in operation.operands
            or y.dtype == object
            or not operation.run(1)[0].size
        ):
            return operation.run(1)[0]
        for table in hp.tap_tables(y, **options):
            ratios = (taps.coordinate.as_integer_ratio() for taps in table.outputs)
            y = np.take(y, [index_of(p, q) for p, q in ratios], table.axis, mode="clip")
        return y

    return run


FAULTS = [
    Fault(*row)
    for row in [
        ("scale-from-sizes", "m/n for the scale", RESIZE, like(scale="from_sizes")),
        ("stored-scale", "The scale's binary value", RESIZE, like(scale="stored")),
        ("output-length", "A float32 product", RESIZE, like(output_length="float32_product")),
        ("fractional-length", "n·s for m", RESIZE, like(integer_length=False)),
        ("float-coordinate", "float32", RESIZE, like(coordinate_precision="float32")),
        ("fixed-point-coordinate", "A 16-bit step", RESIZE, like(step_bits=16)),
        ("other-attribute", "Ignores `antialias`", RESIZE, like(antialias=False)),
        ("same-shape-copy", "Copies the tensor", RESIZE, like(same_shape="copy_tensor")),
        ("edge-handling", "Mirrors the edge", RESIZE, like(edge="symmetric")),
        ("truncation", "In Resize", RESIZE, like(rounding="toward_zero")),
        ("truncation", "In a quantizer", QUANTIZE, like(rounding="toward_zero")),
        ("tie-rule", "Ties up, in Resize", RESIZE, like(rounding="half_up")),
        ("tie-rule", "Ties away from zero, in a quantizer", QUANTIZE, like(rounding="half_away")),
        ("fixed-point-weights", "11 bits", RESIZE, like(weight_bits=11)),
        ("rounds-between-passes", "To the tensor's type", RESIZE, like(between_bits=0)),
        ("other-precision", "float16 sums", RESIZE, like(sum_precision="float16")),
        (
            "other-precision",
            "Always divides in float32",
            QUANTIZE,
            like(quantizer_precision="float32"),
        ),
        ("reciprocal-scale", "x·(1/scale)", QUANTIZE, like(reciprocal_scale=True)),
        (
            "zero-point-before-rounding",
            "round(x/scale + z)",
            QUANTIZE,
            like(zero_point="before_rounding"),
        ),
        ("fake-quantize-lowering", "By Q6's formula", QUANTIZE, like(lowering="formula")),
        ("ignores-zero-point", "In a quantized Resize", RESIZE, like(zero_point="ignored")),
        ("ignores-zero-point", "In DequantizeLinear", DEQUANTIZE, like(zero_point="ignored")),
        ("overflow", "A cubic overshoot wraps round", RESIZE, like(overflow="wrap")),
        ("overflow", "A quantizer converts through int32", QUANTIZE, like(overflow="int32")),
        ("saturation-range", "Resize clamps int8 at 0", RESIZE, like(range="non_negative")),
        ("saturation-range", "A quantizer stops at −127", QUANTIZE, like(range="narrow")),
        ("nan-handling", "Zero weights spread NaN", RESIZE, like(zero_weights_count=True)),
        ("nan-handling", "NaN quantizes to 0", QUANTIZE, like(nan_to="zero")),
        ("pair-saturation", "Along the sum", PRODUCTS, like(pair_saturation="flat")),
        ("accumulator-width", "24 bits", PRODUCTS, like(accumulator_bits=24)),
        ("ignores-bias-scale", "Adds its codes", PRODUCTS, like(bias="ignores_scale")),
        ("quantizes-twice", "In a pool", POOLS, like(pool_form="quantized_twice")),
        ("float-requantization", "float32", PRODUCTS, like(scaling="float32")),
        (
            "fixed-point-multiplier",
            "15 bits",
            PRODUCTS,
            like(scaling="fixed_point", multiplier_bits=15),
        ),
        (
            "double-rounding",
            "As TFLite",
            PRODUCTS,
            like(scaling="fixed_point", double_rounding=True, rounding="half_away"),
        ),
        ("other-filter", "Area for any mode", RESIZE, of_pictures(takes_area)),
        ("nudged-range", "As TensorFlow", ("FakeQuantize",), like(lowering="nudged")),
        ("wrong-stride", "Reads rows padded to 4", RESIZE, of_pictures(reads_rows_of_4)),
        ("wrong-plane", "Reverses the channels", RESIZE, of_pictures(lambda _, y: y[:, ::-1])),
        ("signedness", "Reads int8 as uint8", RESIZE, of_pictures(reads_int8_as_uint8)),
        ("swapped-axes", "Exchanges two scales", RESIZE, of_pictures(swaps_the_scales)),
        ("tile-seam", "Tiles of 8 columns", RESIZE, of_pictures(has_seams)),
        ("stuck-bit", "Bit 1 is always set", RESIZE, of_pictures(holds_bit_1)),
        ("eight-bit-detour", "Floats go through uint8", RESIZE, of_pictures(works_in_8_bits)),
        ("output-type", "Gives int8 codes as uint8", QUANTIZE, gives_unsigned_bytes),
        (
            "unwritten-output",
            "Writes only as many planes as the input has",
            RESIZE,
            writes_only_the_input_planes,
        ),
        (
            "other-attribute",
            "`round_prefer_floor` as (p + ⌊q/2⌋) div q",
            RESIZE,
            nearest_by("round_prefer_floor", lambda p, q: (p + q // 2) // q),
        ),
        (
            "unexplained",
            "`round_prefer_ceil` as (p + ⌊(q + 1)/2⌋) div q",
            RESIZE,
            nearest_by("round_prefer_ceil", lambda p, q: (p + (q + 1) // 2) // q),
        ),
    ]
]


@cache
def gold_probes() -> list[suite.Case]:
    return list(suite.generate())


@cache
def onnx_probes() -> list[suite.Case]:
    """They are held to the answer, like ours, so that no case catches a runtime with no fault."""
    return [
        suite.case_of(case.model, case.data_sets[0][0], case.name)
        for case in CASES + QUANTIZATION_CASES + INTEGER_CASES
    ]


def fails_onnx_comparison(y: np.ndarray, expected: np.ndarray) -> bool:
    """With the tolerances of ONNX's runner. Integers must be equal."""
    if y.dtype != expected.dtype:
        return True
    if y.shape != expected.shape or y.dtype.kind in "biuO":
        return not np.array_equal(y, expected)
    with np.errstate(all="ignore"):
        y, expected = y.astype(complex), expected.astype(complex)
        return not np.allclose(y, expected, rtol=1e-3, atol=1e-7, equal_nan=True)


def catches(fault: Fault, probes: Sequence[suite.Case]) -> Iterator[tuple[suite.Case, np.ndarray]]:
    for case in probes:
        if case.operator not in fault.operators:
            continue
        # A runtime does not take its lengths from the model's declaration.
        y = fault.run(replace(case, declared_shape=()))
        expected = next(iter(case.expected.values()))
        if (y.shape, y.dtype) == (
            expected.shape,
            expected.dtype,
        ) and y.tobytes() == expected.tobytes():
            continue
        if fails_onnx_comparison(y, expected):
            yield case, y


def table() -> str:
    lines = ["| cause | planted as | gold cases | ONNX's cases |", "|---|---|---|---|"]
    for fault in FAULTS:
        gold, theirs = (
            sum(1 for _ in catches(fault, each())) for each in (gold_probes, onnx_probes)
        )
        lines.append(f"| `{fault.cause}` | {fault.description} | {gold} | {theirs} |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(table())
