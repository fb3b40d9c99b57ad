"""One quantization row, as a contest."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import halfpixel as hp
from bench import contest, floor
from bench.quantization import exact
from bench.quantization.peers import Peer
from bench.quantization.rows import LEVELS, QuantizeRow
from bench.rows import Array
from bench.timing import Form

# The same operation, loosely rounded, lands within one step; a float output may add an ulp to that.
_TOLERANCE = 1.01


def ours(row: QuantizeRow, threads: int) -> Form:
    y = row.new_output()
    functions: dict[str, Callable[..., Any]] = {
        "quantize": hp.quantize_linear,
        "dynamic": hp.dynamic_quantize_linear,
        "dequantize": hp.dequantize_linear,
        "fake": hp.fake_quantize,
    }
    function = partial(functions[row.operation], out=y, threads=threads, **row.attributes)
    parameters = (*row.parameters, LEVELS) if row.operation == "fake" else row.parameters
    return Form(lambda x: partial(function, x, *parameters), lambda _: y)


def operation_objection(row: QuantizeRow, result: Array, answer: Array) -> str | None:
    distance = exact.steps_apart(row, result, answer)
    return None if distance <= _TOLERANCE else f"another operation: off by {distance:.3g} steps"


def run(
    row: QuantizeRow, peers: Mapping[str, Peer], threads: int, seconds: float
) -> dict[str, Any]:
    form = ours(row, threads)
    x = row.random_inputs(contest.rng)[0]
    answer = form.result(x).copy()
    exact.check(row, x, answer)

    def objection(rival: Form) -> str | None:
        return operation_objection(row, rival.result(x), answer)

    parameter_bytes = sum(each.nbytes for each in row.parameters)

    def bytes_read(x: Array) -> int:
        return x.nbytes + parameter_bytes

    floors = floor.moves(
        bytes_read(x), bytes_read, answer.nbytes, threads, reads_twice=row.operation == "dynamic"
    )
    entry = contest.Contest(
        row.number,
        str(row),
        form,
        floors,
        partial(row.random_inputs, contest.rng),
        x,
        answer,
        objection,
    )
    return entry.run({name: peer(row, threads) for name, peer in peers.items()}, threads, seconds)
