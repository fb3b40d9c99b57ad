"""The suite catches each planted fault, and ONNX's own cases miss many."""

from itertools import islice

import pytest

import halfpixel as hp
from halfpixel import _native
from planted_faults import FAULTS, catches, gold_probes, onnx_probes

MISSED_BY_ONNX = {
    ("stored-scale", "The scale's binary value"),
    ("output-length", "A float32 product"),
    ("float-coordinate", "float32"),
    ("same-shape-copy", "Copies the tensor"),
    ("truncation", "In Resize"),
    ("tie-rule", "Ties up, in Resize"),
    ("rounds-between-passes", "To the tensor's type"),
    ("other-precision", "Always divides in float32"),
    ("ignores-zero-point", "In a quantized Resize"),
    ("overflow", "A cubic overshoot wraps round"),
    ("overflow", "A quantizer converts through int32"),
    ("saturation-range", "Resize clamps int8 at 0"),
    ("nan-handling", "Zero weights spread NaN"),
    ("nan-handling", "NaN quantizes to 0"),
    ("accumulator-width", "24 bits"),
    ("ignores-bias-scale", "Adds its codes"),
    ("quantizes-twice", "In a pool"),
    ("float-requantization", "float32"),
    ("fixed-point-multiplier", "15 bits"),
    ("double-rounding", "As TFLite"),
    ("nudged-range", "As TensorFlow"),
    ("wrong-plane", "Reverses the channels"),
    ("signedness", "Reads int8 as uint8"),
    ("tile-seam", "Tiles of 8 columns"),
    ("stuck-bit", "Bit 1 is always set"),
    ("output-type", "Gives int8 codes as uint8"),
    ("unwritten-output", "Writes only as many planes as the input has"),
}


def test_every_cause_is_planted():
    assert {fault.cause for fault in FAULTS} == set(_native.cause_names())


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: f"{fault.cause}: {fault.description}")
def test_the_suite_catches_it_and_its_cause_is_named(fault):
    caught = islice(catches(fault, gold_probes()), 8)
    results = (hp.explain(case.model, case.inputs, y, threads=1) for case, y in caught)
    assert any(fault.cause in result.causes for result in results)


def test_what_onnx_own_cases_miss():
    missed = [fault for fault in FAULTS if not any(catches(fault, onnx_probes()))]
    assert {(fault.cause, fault.description) for fault in missed} == MISSED_BY_ONNX
