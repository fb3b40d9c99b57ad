"""halfpixel as a contestant: its public Python call."""

from functools import partial

import halfpixel as hp
from bench.rows import ResizeRow
from bench.timing import Form


def ours(row: ResizeRow, threads: int) -> Form:
    options = {"sizes": row.target, "axes": tuple(row.axes), "threads": threads, **row.attributes}
    y = row.new_output()
    return Form(lambda x: partial(hp.resize, x, out=y, **options))
