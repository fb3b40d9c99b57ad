"""All that an audit found, as one JSON object. Keys are listed, so that the format stays put."""

from typing import Any

import halfpixel as hp
from halfpixel._audit.results import OTHERS, Audit, Hazard, Node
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
        "runtimes": [
            {"name": each.name, "version": each.version, "settings": each.settings}
            for each in audit.results
        ],
        "fixed_model": audit.fixed_model or None,
        "notes": [*audit.notes, *(note for each in audit.results for note in each.notes)],
        "nodes": [_node(node) for node in audit.nodes],
    }
    return to_json(fields) + "\n"
