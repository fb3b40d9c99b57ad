"""All that a check found, as one JSON object."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import halfpixel as hp
from halfpixel._check.results import (
    VERDICTS,
    Check,
    Example,
    Finding,
    Outcome,
    RuntimeResult,
    Verdict,
)
from halfpixel._observed import Array
from halfpixel._report import wording
from halfpixel._report.faults import fault_count
from halfpixel._report.matrix import cells_of
from halfpixel._report.tensors import attribute_value, plain_values
from halfpixel._text import to_json

FORMAT_VERSION = 1
_MOST_VALUES = 4096


def _counts(counts: Mapping[Verdict, int]) -> dict[Verdict, int]:
    return {name: counts.get(name, 0) for name in VERDICTS}


def _tensor(array: Array) -> dict[str, Any]:
    values = plain_values(array) if array.size <= _MOST_VALUES else None
    return {"dtype": array.dtype.name, "shape": array.shape, "values": values}


def _example(example: Example) -> dict[str, Any]:
    return {
        "opset": example.opset,
        "attributes": {key: attribute_value(value) for key, value in example.attributes.items()},
        "inputs": {name: _tensor(array) for name, array in example.inputs.items()},
        "expected": _tensor(example.expected),
        "observed": None if example.observed is None else _tensor(example.observed),
        "message": example.outcome.message,
    }


def _finding(finding: Finding) -> dict[str, Any]:
    shown = finding.smallest or finding.example
    return {
        "name": finding.name,
        "operator": finding.operator,
        "verdict": finding.verdict,
        "causes": finding.causes,
        "detail": finding.detail,
        "status": wording.status_of(finding),
        "cases": [outcome.case for outcome in finding.outcomes],
        "smallest": _example(shown) if shown else None,
        "script": finding.script or None,
        "script_path": finding.script_path or None,
    }


def case_fields(outcome: Outcome) -> dict[str, Any]:
    """Keys are listed, so that a change to the class cannot change the stored format."""
    return {
        "name": outcome.case,
        "operator": outcome.operator,
        "verdict": outcome.verdict,
        "causes": outcome.causes,
        "rivals": outcome.rivals,
        "passed": not outcome.fails,
        "failures": outcome.failures,
        "known": outcome.known,
        "unjudged": outcome.is_unjudged,
        "differing": outcome.differing,
        "total": outcome.total,
        "non_finite": outcome.non_finite,
        "max_error": outcome.max_error,
        "mean_bias": outcome.mean_bias,
        "seconds": round(outcome.seconds, 6),
        "message": outcome.message,
    }


def _runtime(runtime: RuntimeResult) -> dict[str, Any]:
    return {
        "name": runtime.name,
        "version": runtime.version,
        "settings": runtime.settings,
        "passed": runtime.passed,
        "counts": _counts(runtime.counts),
        "unjudged": runtime.unjudged,
        "faults": fault_count(runtime),
        "baseline_used": runtime.baseline_used,
        "seconds": round(runtime.seconds, 3),
        "notes": runtime.notes,
        "findings": [_finding(finding) for finding in wording.ordered_findings(runtime)],
        "features": {name: _counts(cell.counts) for name, cell in cells_of(runtime).items()},
        "cases": [case_fields(outcome) for outcome in runtime.outcomes],
    }


def render(check: Check) -> str:
    fields = {
        "format_version": FORMAT_VERSION,
        "halfpixel_version": hp.__version__,
        "passed": check.passed,
        "unjudged": sum(runtime.unjudged for runtime in check.runtimes),
        "command": check.command,
        "suite_version": check.suite_version,
        "seed": check.seed,
        "folder": check.folder or None,
        "budget": asdict(check.budget),
        "baseline": check.baseline or None,
        "against": check.against or None,
        "interrupted": check.is_interrupted,
        "runtimes": [_runtime(runtime) for runtime in check.runtimes],
    }
    return to_json(fields) + "\n"
