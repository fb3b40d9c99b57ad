"""What is timed."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import ml_dtypes
import numpy as np

from bench.rows import Array, aligned_empty

BLOCK = 32
LEVELS = 256


@dataclass(frozen=True)
class QuantizeRow:
    """A square matrix. Its parameters stay as they are while its data changes, as in a model."""

    number: int
    operation: Literal["quantize", "dynamic", "dequantize", "fake"]
    source_name: str
    target_name: str
    granularity: Literal["tensor", "first axis", "last axis", "blocks"]
    log2_size: int

    @property
    def source(self) -> np.dtype[Any]:
        return np.dtype(getattr(ml_dtypes, self.source_name, self.source_name))

    @property
    def target(self) -> np.dtype[Any]:
        return np.dtype(getattr(ml_dtypes, self.target_name, self.target_name))

    @property
    def quantized(self) -> np.dtype[Any]:
        """FakeQuantize's 256 levels are those of int8."""
        if self.operation == "fake":
            return np.dtype(np.int8)
        return self.source if self.operation == "dequantize" else self.target

    @property
    def is_float8(self) -> bool:
        return self.quantized.name.startswith("float8")

    @property
    def limits(self) -> tuple[int, int]:
        return {"int8": (-128, 127), "uint8": (0, 255), "int4": (-8, 7)}.get(
            self.quantized.name, (-448, 448)
        )

    @property
    def shape(self) -> tuple[int, int]:
        side = 1 << (self.log2_size // 2)
        return side, side

    @property
    def blocked_shape(self) -> tuple[int, int, int]:
        """A view of the matrix to which the spread parameters broadcast."""
        rows, columns = self.shape
        return (
            (rows, columns // BLOCK, BLOCK) if self.granularity == "blocks" else (rows, columns, 1)
        )

    @property
    def attributes(self) -> dict[str, Any]:
        return {
            "tensor": {},
            "first axis": {"axis": 0},
            "last axis": {"axis": 1},
            "blocks": {"axis": 1, "block_size": BLOCK},
        }[self.granularity]

    @cached_property
    def scale(self) -> Array:
        """No power of two. The type's range covers about four standard deviations."""
        rows, columns = self.shape
        shape = {"tensor": (), "blocks": (rows, columns // BLOCK)}.get(self.granularity, (rows,))
        values = np.random.default_rng(0).uniform(3.5, 4.5, shape) / self.limits[1]
        return np.asarray(values, np.float16 if self.source == np.float16 else np.float32)

    @cached_property
    def zero_point(self) -> Array:
        """Zero for int4 and float8, as their quantizers leave it."""
        values = np.random.default_rng(0).integers(1, 8, self.scale.shape)
        return np.asarray(values * (not self.symmetric)).astype(self.quantized)

    @property
    def symmetric(self) -> bool:
        return self.quantized != np.int8

    @property
    def parameters(self) -> tuple[Array, ...]:
        """What halfpixel is given besides x."""
        if self.operation == "dynamic":
            return ()
        if self.operation == "fake":
            steps = np.array(self.limits, np.float32) - self.zero_point
            low, high = map(np.asarray, steps * self.scale)
            return low, high, low, high
        return (self.scale,) if self.symmetric else (self.scale, self.zero_point)

    def spread(self, parameter: Array) -> Array:
        """As float32, in a shape that broadcasts to blocked_shape."""
        shape = {"tensor": (), "first axis": (-1, 1, 1)}.get(
            self.granularity, (*parameter.shape, 1)
        )
        return parameter.astype(np.float32).reshape(shape)

    def new_output(self) -> Array:
        return aligned_empty(self.shape, self.target)

    def random_inputs(self, rng: np.random.Generator) -> list[Array]:
        """Floats from a normal distribution, and quantized values from all the finite codes."""
        x = aligned_empty(self.shape, self.source)
        if self.operation != "dequantize":
            x[...] = rng.standard_normal(x.shape, np.float32)
            return [x]
        codes = x.view(np.uint8)
        codes[...] = rng.bit_generator.random_raw(x.size // 8).view(np.uint8).reshape(x.shape)
        if self.is_float8:
            codes[codes & 0x7F == 0x7F] = 0
        elif self.source_name == "int4":
            codes &= 0x0F
        return [x]

    def __str__(self) -> str:
        name = {"dynamic": "dynamic quantize", "fake": "FakeQuantize"}.get(
            self.operation, self.operation
        )
        detail = {"blocks": f"blocks of {BLOCK}", "tensor": "per tensor"}.get(
            self.granularity, self.granularity
        )
        if self.operation == "fake":
            detail = f"{LEVELS} levels"
        return f"{name} {self.source_name} → {self.target_name}, {detail}, 2^{self.log2_size}"


def _rows(log2_size: int) -> list[QuantizeRow]:
    return [
        QuantizeRow(21, "quantize", "float32", "int8", "tensor", log2_size),
        QuantizeRow(22, "quantize", "float32", "int8", "first axis", log2_size),
        QuantizeRow(22, "quantize", "float32", "int8", "last axis", log2_size),
        QuantizeRow(23, "dynamic", "float32", "uint8", "tensor", log2_size),
        QuantizeRow(24, "quantize", "float32", "float8_e4m3fn", "tensor", log2_size),
        QuantizeRow(25, "quantize", "float32", "int4", "blocks", log2_size),
        QuantizeRow(26, "quantize", "float16", "int8", "tensor", log2_size),
        QuantizeRow(27, "dequantize", "int8", "float32", "tensor", log2_size),
        QuantizeRow(28, "dequantize", "int4", "float32", "blocks", log2_size),
        QuantizeRow(29, "dequantize", "float8_e4m3fn", "float32", "tensor", log2_size),
        QuantizeRow(30, "fake", "float32", "float32", "tensor", log2_size),
    ]


ROWS = [row for sizes in zip(_rows(18), _rows(24), strict=True) for row in sizes]
