"""One model's race: ONNX Runtime alone, against itself with the plugin."""

from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
import onnxruntime

import halfpixel as hp
from bench.contest import rng
from bench.models.sources import Model
from bench.report import Record
from bench.timing import Form, Timing, race_rounds
from halfpixel._plugin import PROVIDER

# Of the output's range. The host's Resize rounds otherwise, and later layers carry that on.
_TOLERANCE = 1e-3


def _nodes_taken(session: Any) -> int:
    parts = session.get_provider_graph_assignment_info()
    return sum(len(part.get_nodes()) for part in parts if part.ep_name == PROVIDER)


def _form(model: Model, session: Any) -> Form:
    return Form(lambda x: partial(session.run, None, model.feed(x)), lambda outputs: outputs[0])


def run(model: Model, threads: int, seconds: float) -> Record:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    sessions = {
        "host": onnxruntime.InferenceSession(model.path(), options, ["CPUExecutionProvider"]),
        "default": hp.ort.session(model.path(), sess_options=options),
        "all": hp.ort.session(model.path(), claim="all", sess_options=options),
    }
    forms = {name: _form(model, session) for name, session in sessions.items()}

    x = model.new_input(rng)
    expected = forms["host"].result(x)
    for name, form in forms.items():
        if not np.abs(form.result(x) - expected).max() <= _TOLERANCE * np.ptp(expected):
            raise RuntimeError(f"{model.name}: the output under {name!r} is not the host's")

    rounds = race_rounds(forms, lambda: [model.new_input(rng)], threads, seconds)
    return {
        "description": model.description,
        "threads": threads,
        "timings": {name: asdict(Timing.of(times)) for name, times in rounds.items()},
        # Within a round, so that a machine whose speed drifts slows both sides alike.
        "ratio_quartiles": {
            name: np.quantile(np.divide(rounds["host"], times), [0.25, 0.5, 0.75]).tolist()
            for name, times in rounds.items()
        },
        "nodes": {name: _nodes_taken(session) for name, session in sessions.items()},
    }
