"""Runs one seeded case through a package and through its profile, and compares them."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

import numpy as np

import halfpixel as hp
from halfpixel.runtimes import Unsupported
from peers import quantize_cases, resize_cases, runtimes
from peers.calls import Array, Call, Outputs
from peers.draws import Draws

CASES = {"resize": resize_cases, "quantize": quantize_cases}


@dataclass(frozen=True)
class Peer:
    profile: str
    distribution: str
    runtime: str | None  # As `halfpixel check` names it; otherwise, see peers.adapters.
    heavy: bool = False  # To install or to run.

    def parts(self) -> list[str]:
        return [part for part, cases in CASES.items() if hasattr(cases, self.profile)]

    def case(self, part: str, seed: int) -> Call:
        make: Callable[[Draws], Call] = getattr(CASES[part], self.profile)
        return make(Draws(f"{self.profile} {part} {seed}"))

    def run(self, call: Call) -> Outputs:
        if self.runtime:
            return runtimes.run(self.runtime, call)
        outputs: Outputs = importlib.import_module(f"peers.adapters.{self.profile}").run(call)
        return outputs


PEERS = {
    peer.profile: peer
    for peer in (
        Peer("onnxruntime", "onnxruntime", "onnxruntime:optimization=none"),
        Peer("openvino", "openvino", "openvino", heavy=True),
        Peer("tvm", "apache-tvm", "tvm", heavy=True),
        Peer("pytorch", "torch", "pytorch", heavy=True),
        Peer("tflite", "ai-edge-litert", "tflite", heavy=True),
        Peer("opencv", "opencv-python-headless", None),
        Peer("pillow", "pillow", None),
    )
}


class Outcome(Enum):
    SAME_BITS = "same bits"
    WITHIN_ROUNDING = "within rounding"
    MISMATCH = "mismatch"
    PROFILE_REFUSES = "profile refuses"
    PACKAGE_REFUSES = "package refuses"


def _difference(ours: Array, theirs: Array) -> str:
    """Empty if the bits are the same, where any NaN equals any NaN."""
    if (ours.dtype, ours.shape) != (theirs.dtype, theirs.shape):
        return f"the profile gives {ours.dtype}{ours.shape}, not {theirs.dtype}{theirs.shape}"
    bits = f"u{ours.itemsize}"
    differs = (ours.view(bits) != theirs.view(bits)) & ((ours == ours) | (theirs == theirs))
    if not differs.any():
        return ""
    first = tuple(np.argwhere(differs)[0].tolist())
    return (
        f"{differs.sum()} of {ours.size} differ; at {list(first)} the profile gives "
        f"{ours[first]!s}, not {theirs[first]!s}"
    )


def _within_rounding(profile: str, call: Call, ours: Array, theirs: Array) -> bool:
    """Only the floats of a filter and of FakeQuantize may be inexact."""
    filters = call.operator == "resize" and call.mode != "nearest" and ours.dtype.kind == "f"
    if not (filters or call.operator == "fake_quantize") or ours.shape != theirs.shape:
        return False
    explain = getattr(hp, f"explain_{call.operator}")
    explanation = explain(call.x, theirs, **call.options)
    # An inexact fit is listed only where the profile departs from the answer by more than rounding.
    return profile in explanation.profiles or all(
        each.verdict in ("exact", "rounding")
        for each in (explanation, explain(call.x, ours, **call.options))
    )


def judge(peer: Peer, call: Call) -> tuple[Outcome, str]:
    """The outcome, and its reason."""
    try:
        ours = call.evaluate(peer.profile)
    except (TypeError, ValueError) as error:
        return Outcome.PROFILE_REFUSES, str(error)
    try:
        theirs = peer.run(call)
    except Unsupported as error:
        return Outcome.PACKAGE_REFUSES, str(error)
    pairs = zip(ours, theirs, strict=True)
    difference = "; ".join(filter(None, (_difference(*map(np.asarray, pair)) for pair in pairs)))
    if not difference:
        return Outcome.SAME_BITS, ""
    close = _within_rounding(peer.profile, call, ours[0], theirs[0])
    return Outcome.WITHIN_ROUNDING if close else Outcome.MISMATCH, difference
