"""Times the exact answer of a whole network beside ONNX Runtime's."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import onnx

import halfpixel as hp
from bench.networks.sources import NETWORKS, pictures, quantized, session
from bench.report import Record
from bench.rows import Array
from bench.timing import Form, race
from halfpixel import _native

_FORMS = ("QDQ", "QOperator")


def _form(run: Callable[[dict[str, Array]], Any]) -> Form:
    return Form(lambda x: partial(run, {"x": x}))


def _race(name: str, threads: int, seconds: float) -> Record:
    """Each of ONNX Runtime's settings has the time of the faster of the model's two forms."""
    paths = {form: quantized(name, form) for form in _FORMS}
    forms = {"ours": _form(hp.backend.prepare(onnx.load(paths["QDQ"]), threads=threads).run)}
    for form, setting in itertools.product(_FORMS, ("precise", "default")):
        loaded = session(paths[form], threads, saturates=setting == "default")
        forms[f"{setting} {form}"] = _form(partial(loaded.run, None))
    inputs = itertools.cycle(list(pictures(8, seed=2)))
    timings = race(forms, lambda: [next(inputs)], threads, seconds)
    record: Record = {"network": name, "threads": threads, "spread": timings["ours"].spread}
    for setting in ("ours", "precise", "default"):
        record[setting] = min(it.milliseconds for key, it in timings.items() if setting in key)
    return record


def run(seconds: float) -> Iterator[Record]:
    for name, threads in itertools.product(NETWORKS, sorted({1, _native.default_threads()})):
        yield _race(name, threads, 15 * seconds)
