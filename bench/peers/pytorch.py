"""PyTorch: the operators behind interpolate(), which take an output buffer."""

from functools import partial
from typing import Any

import torch

from bench.peers import Offers
from bench.rows import Array, ResizeRow
from bench.timing import Call, Form


def operator_of(row: ResizeRow) -> tuple[Any, tuple[Any, ...]]:
    if row.mode == "nearest":
        return torch._C._nn.upsample_nearest2d, (row.target,)
    name = f"upsample_bi{row.mode}2d" if len(row.target) == 2 else "upsample_trilinear3d"
    return getattr(torch._C._nn, f"_{name}_aa" if row.antialias else name), (row.target, False)


def _form(row: ResizeRow, route: str) -> Form:
    operator, arguments = operator_of(row)
    y = row.new_output()

    def view(array: Array) -> torch.Tensor:
        tensor = torch.from_numpy(array)
        if route == "planes as a batch":
            return tensor[:, None]
        return tensor[None].permute(0, 3, 1, 2) if row.channels_last else tensor[None]

    def load(x: Array) -> Call:
        source, target = view(x), view(y)
        if route not in ("through channels_last", "through float32"):
            return partial(operator, source, *arguments, out=target)
        layout = torch.channels_last if x.ndim == 3 else torch.channels_last_3d
        change: dict[str, Any] = (
            {"dtype": torch.float32} if "float32" in route else {"memory_format": layout}
        )
        inner, outer = torch.empty_like(source, **change), torch.empty_like(target, **change)
        return lambda: target.copy_(operator(inner.copy_(source), *arguments, out=outer))

    return Form(load, lambda _: y)


def forms(row: ResizeRow, threads: int) -> Offers:
    torch.set_num_threads(threads)
    torch.set_grad_enabled(False)
    routes = ["direct"]
    if not row.channels_last:
        routes += ["planes as a batch", "through channels_last"]
    if row.type_name == "float16":
        routes.append("through float32")
    return {route: partial(_form, row, route) for route in routes}
