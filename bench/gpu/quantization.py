"""One quantization row, as a contest. Its input is a batch of the row's matrices."""

import math
from functools import partial
from typing import Any

import halfpixel as hp
from bench import contest
from bench.gpu import device, pytorch
from bench.quantization.contest import operation_objection
from bench.quantization.rows import QuantizeRow
from bench.timing import Call, Form

_FUNCTIONS: dict[str, Any] = {"quantize": hp.quantize_linear, "dequantize": hp.dequantize_linear}


def is_covered(row: QuantizeRow) -> bool:
    """The other operators have no CUDA kernels, and int4 does not cross DLPack."""
    return row.operation in _FUNCTIONS and row.quantized.name != "int4"


def run(row: QuantizeRow, seconds: float) -> dict[str, Any]:
    function = partial(
        _FUNCTIONS[row.operation], axis=row.attributes.get("axis", 0) + 1, output_dtype=row.target
    )
    traffic = math.prod(row.shape) * (row.source.itemsize + row.target.itemsize)
    batch = device.batch_size(traffic)
    parameters = [device.upload(each) for each in row.parameters]

    def new_inputs() -> list[Any]:
        return [device.random_tensor((batch, *row.shape), row.source_name)]

    def prepare(x: Any) -> Call:
        return partial(function, x, *parameters, out=function(x, *parameters))

    ours, x = device.form(prepare), new_inputs()[0]
    answer, on_cpu = ours.result(x), function(device.download(row.source, x), *row.parameters)
    device.require_bits(row, answer, on_cpu)

    def objection(rival: Form) -> str | None:
        last = device.download(row.target, rival.result(x)[-1])
        return operation_objection(row, last, on_cpu[-1])

    floors, description = device.copy(lambda _: batch * traffic), f"{row}; batch of {batch}"
    entry = contest.Contest(row.number, description, ours, floors, new_inputs, x, answer, objection)
    return entry.run({"PyTorch": pytorch.quantizers(row)}, 1, seconds)
