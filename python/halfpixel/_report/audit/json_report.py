"""All that an audit found, as one JSON object. Keys are listed, so that the format stays put."""

import json
from typing import Any

import halfpixel as hp
from halfpixel._audit.drift import Drift
from halfpixel._audit.results import OTHERS, Audit, Finding, Hazard, NetworkRun, Node
from halfpixel._report.json_report import case_fields
from halfpixel._text import to_json

FORMAT_VERSION = 1


def _hazard(hazard: Hazard) -> dict[str, Any]:
    return {
        "name": hazard.name,
        "axis": hazard.axis,
        "attribute": hazard.attribute or None,
        "message": hazard.sentence,
        "runtimes": [name for name in hazard.runtimes if name != OTHERS],
        "sizes_at_fault": [
            {"range": label, "runtime": runtime or None, "sizes": sizes}
            for label, by_runtime in hazard.sizes.items()
            for runtime, sizes in by_runtime.items()
        ],
    }


def _node(node: Node) -> dict[str, Any]:
    return {
        "name": node.name,
        "operator": node.operator,
        "within": node.within or None,
        "dtype": node.dtype,
        "shape": node.shape,
        "output_shape": node.output_shape,
        "fragile": node.is_fragile,
        "causes": node.causes,
        "near_ties": node.is_near_ties,
        "hazards": [_hazard(hazard) for hazard in node.hazards],
        "unjudged": [
            {
                "kind": it.kind,
                "runtime": it.runtime or None,
                "reason": it.reason,
                "remedy": it.remedy,
            }
            for it in node.gaps
        ],
        "unmodelled": {
            gap.runtime: gap.reason for gap in node.gaps if gap.kind in ("unmodelled", "refused")
        },
        "skipped": node.skipped or None,
        "runs": [{"runtime": name, **case_fields(outcome)} for name, outcome in node.outcomes],
        "not_run": node.not_run or None,
        "rewritten": node.rewritten or None,
        "left_alone": node.left_alone or None,
    }


def _drift(drift: Drift) -> list[dict[str, Any]]:
    return [
        {
            "name": each.name,
            "total": each.total,
            "differing": each.distance.differing,
            "stands_out": each.stands_out,
            "max_error": each.distance.max_error,
            "step": each.step,
            "relative_error": each.distance.relative_error,
            "classes": each.classes,
            "changed_classes": each.changed_classes,
        }
        for each in drift.outputs.values()
    ]


def _finding(finding: Finding, strict: bool) -> dict[str, Any]:
    return {
        "kind": finding.kind,
        "title": finding.title or None,
        "causes": finding.causes,
        "passed": not finding.fails(strict),
        "nodes": [node.name for node in finding.nodes],
        "worst": finding.worst or None,
        "message": finding.sentence or None,
        "effect": _drift(finding.effect),
        "remedy": finding.remedy,
        "tried": [
            {"change": each.change, "nodes_left": each.left, "outputs": _drift(each.drift)}
            for each in finding.attempts
        ],
    }


def _run(run: NetworkRun, strict: bool) -> dict[str, Any]:
    return {
        "name": run.label,
        "origin": run.origin,
        "samples": run.samples,
        "outputs": _drift(run.drift),
        "findings": [_finding(each, strict) for each in run.findings],
        "layers": [
            {"name": it.name, "own_error": it.own, "error_so_far": it.accumulated}
            for it in run.points
        ],
    }


def _runtimes(audit: Audit) -> list[dict[str, Any]]:
    found = {
        run.label: (run.version or hp.__version__, run.settings)
        for run in audit.runs
        if run.origin not in ("dumps", "expected")
    }
    found |= {each.name: (each.version, each.settings) for each in audit.results}
    return [{"name": name, "version": it[0], "settings": it[1]} for name, it in found.items()]


def as_dict(audit: Audit) -> dict[str, Any]:
    fields: dict[str, Any] = json.loads(render(audit))
    return fields


def render(audit: Audit) -> str:
    fields = {
        "format_version": FORMAT_VERSION,
        "halfpixel_version": hp.__version__,
        "passed": audit.passed,
        "unjudged": len(audit.unjudged),
        "allow_unjudged": audit.allow_unjudged,
        "command": audit.command,
        "model": audit.model,
        "against": audit.against or None,
        "profiles": [name for name in audit.runtimes if name != OTHERS],
        "runtimes": _runtimes(audit),
        "strict": audit.strict,
        "fixed_model": audit.fixed_model or None,
        "notes": [
            *audit.notes,
            *(note for run in audit.runs for note in run.notes),
            *(note for each in audit.results for note in each.notes),
        ],
        "networks": [_run(run, audit.strict) for run in audit.runs],
        "fixed_networks": [_run(run, audit.strict) for run in audit.fixed_runs],
        "nodes": [_node(node) for node in audit.nodes],
    }
    return to_json(fields) + "\n"
