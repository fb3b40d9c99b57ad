"""One Resize row, as a contest. Each input has a batch axis before those of the row."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import halfpixel as hp
from bench import contest, floor
from bench.gpu import device, npp, pytorch
from bench.rows import Array, ResizeRow, random_inputs
from bench.timing import Call, Form


def _new_inputs(row: ResizeRow, batch: int) -> list[Array]:
    if row.images > 1:  # Their sizes differ, so each is a call of its own.
        return [x[None] for x in random_inputs(replace(row, images=batch), contest.rng)]
    (x,) = random_inputs(replace(row, channels=batch * row.channels), contest.rng)
    return [x.reshape(batch, *row.shape(row.source))]


def run(row: ResizeRow, seconds: float) -> dict[str, Any]:
    resize = partial(
        hp.resize, sizes=row.target, axes=[axis + 1 for axis in row.axes], **row.attributes
    )
    share, written = floor.needed_share(row), row.new_output().nbytes

    def traffic(x: Any) -> float:
        return float(x.nbytes * share + len(x) * written)

    def prepare(x: Any) -> Call:
        return partial(resize, x, out=x.new_empty(len(x), *row.shape(row.target)))

    samples = [traffic(x[None]) for x in random_inputs(row, contest.rng)]
    batch = device.batch_size(math.fsum(samples) / len(samples))
    ours, x = device.form(prepare, row.dtype), _new_inputs(row, batch)[0]
    answer, probe = resize(x), contest.probe_like(x)
    device.require_bits(row, ours.result(x), answer)

    # A peer counts even if it has another rule for the edges.
    margins = {
        axis + 1: slice(m // 8, -m // 8) for axis, m in zip(row.axes, row.target, strict=True)
    }
    inside = tuple(margins.get(axis, slice(None)) for axis in range(x.ndim))
    probe_answer = resize(probe)[inside]

    def objection(rival: Form) -> str | None:
        return contest.filter_objection(rival.result(probe)[inside], probe_answer)

    entry = contest.Contest(
        row.number,
        str(replace(row, images=batch)) if row.images > 1 else f"{row}; batch of {batch}",
        ours,
        device.copy(traffic),
        partial(_new_inputs, row, batch),
        x,
        answer,
        objection,
    )
    return entry.run({"PyTorch": pytorch.resizes(row), "NPP": npp.resizes(row)}, 1, seconds)
