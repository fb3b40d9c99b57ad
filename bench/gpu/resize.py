"""One Resize row, as a contest. Each input has a batch axis before those of the row."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import halfpixel as hp
from bench import contest, floor
from bench.gpu import device, npp, pytorch
from bench.rows import ResizeRow, random_inputs
from bench.timing import Call, Form


def _new_inputs(row: ResizeRow, batch: int) -> list[Any]:
    if row.images > 1:  # Their sizes differ, so each is a call of its own.
        images = random_inputs(replace(row, images=batch), contest.rng)
        return [device.upload(x[None]) for x in images]
    return [device.random_tensor((batch, *row.shape(row.source)), row.type_name)]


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
    ours, x = device.form(prepare), _new_inputs(row, batch)[0]
    answer = ours.result(x)
    device.require_bits(row, answer, resize(device.download(row.dtype, x)))
    probe = device.upload(contest.probe_like(device.download(row.dtype, x[:1]))).expand_as(x)
    probe = probe.contiguous()

    # A peer counts even if it has another rule for the edges.
    margins = {
        axis + 1: slice(m // 8, -m // 8) for axis, m in zip(row.axes, row.target, strict=True)
    }
    inside = tuple(margins.get(axis, slice(None)) for axis in range(x.ndim))
    probe_result: Any = ours.result(probe)  # It stays on the GPU.
    probe_answer = probe_result[inside].float()

    def objection(rival: Form) -> str | None:
        distance = (rival.result(probe)[inside] - probe_answer).abs().max()
        return contest.distance_objection(float(distance), row.type_name)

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
