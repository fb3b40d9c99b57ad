"""The sentences that an audit's text and page share. They are not yet escaped."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from halfpixel._audit.gaps import Gap
from halfpixel._audit.results import OTHERS, Audit, Group, Node
from halfpixel._check.results import JUDGED, Outcome, RuntimeResult
from halfpixel._text import count_of, runs_of, some_of


def runtimes_phrase(names: Sequence[str]) -> str:
    return ", ".join("other honest arithmetic" if name == OTHERS else name for name in names)


def operators_phrase(nodes: Sequence[Node]) -> str:
    counts = Counter(node.operator for node in nodes).most_common()
    return ", ".join(f"{count:,} {operator}" for operator, count in counts)


def contents(audit: Audit) -> str:
    nothing = "no node that resizes or quantizes" if audit.runs else "no node to audit"
    return operators_phrase(audit.nodes) or nothing


def question(audit: Audit) -> str:
    names = [*audit.runtimes, *(it.label for it in audit.runs if it.origin == "dumps")]
    if not names:
        return "the source's outputs"
    return f"{runtimes_phrase(names)}, against {audit.against or 'the answer'}"


def nodes_phrase(names: Sequence[str]) -> str:
    return f"{count_of(len(names), 'node')} ({some_of(names)})"


def example(group: Group) -> str:
    node, hazard = group.members[0]
    return f"{node.name}: {hazard.sentence}" if len(group.names) > 1 else hazard.sentence


def sizes_lines(group: Group) -> Iterator[str]:
    for label, by_runtime in group.sizes.items():
        alike = defaultdict(list)
        for runtime, sizes in by_runtime.items():
            alike[runs_of(sizes)].append(runtime)
        for runs, runtimes in alike.items():
            yield f"{label}, in {runtimes_phrase(runtimes)}: {runs}"


def difference(outcome: Outcome) -> str:
    """What a runtime did with a node."""
    if outcome.verdict not in JUDGED:
        return outcome.message.strip().partition("\n")[0]
    parts = [" + ".join(outcome.causes)] if outcome.causes else []
    if outcome.differing:
        parts.append(
            f"{outcome.differing:,} of {outcome.total:,} outputs are not the answer, "
            f"by up to {outcome.max_error:.3g}"
        )
    return "; ".join(parts + [line for line in outcome.failures if line.startswith("against ")])


def alike_outcomes(result: RuntimeResult) -> list[list[Outcome]]:
    """Those worth a line, by operator, verdict and cause. The worst of each comes first.

    A refusal is left to the list of what is unjudged.
    """
    groups = defaultdict(list)
    for each in result.outcomes:
        if each.fails or each.verdict in ("allowed", "wrong"):
            groups[not each.fails, each.operator, each.verdict, each.causes].append(each)
    return [
        sorted(groups[key], key=lambda each: -each.differing / max(each.total, 1))
        for key in sorted(groups)
    ]


def alike_gaps(audit: Audit) -> list[tuple[Gap, list[Node]]]:
    """The first of each sort, and its nodes. Runtimes put a node's lengths into their refusals."""
    groups: dict[tuple[str, ...], tuple[Gap, list[Node]]] = {}
    for node in audit.nodes:
        for gap in node.gaps:
            reason = re.sub(r"\d+", "0", gap.reason) if gap.kind == "refused" else gap.reason
            groups.setdefault((gap.runtime, reason, gap.remedy), (gap, []))[1].append(node)
    return sorted(groups.values(), key=lambda group: -len(group[1]))


def _by_reason(
    label: str, pairs: Iterable[tuple[Node, str]]
) -> Iterator[tuple[str, str, list[str]]]:
    names = defaultdict(list)
    for node, reason in pairs:
        if reason:
            names[reason].append(node.name)
    return ((label, reason, each) for reason, each in names.items())


def remarks(audit: Audit) -> list[tuple[str, str, list[str]]]:
    """What --fix did: a label, a reason, and the nodes that it holds for."""
    nodes = audit.nodes
    return [
        *_by_reason("rewrote", ((node, node.rewritten) for node in nodes)),
        *_by_reason("left", ((node, node.left_alone) for node in nodes)),
    ]


def conclusion(audit: Audit) -> str:
    """Follows the word "passes" or "fails"."""
    findings = [it for run in audit.runs for it in run.findings if it.fails(audit.strict)]
    parts = [
        "the source's outputs are not reproduced" if it.kind == "differs" else it.title
        for it in findings
        if not it.nodes
    ]
    if not audit.nodes and not parts:
        if judged := min((run.judged for run in audit.runs), default=0):
            return f"none of {count_of(judged, 'node')} stands out from float rounding"
        return "the model has no Resize, Upsample or quantization node"
    fragile = [node for node in audit.nodes if node.is_fragile]
    audited = sum(node.is_fragile or not node.skipped for node in audit.nodes)
    if any(node.skipped for node in fragile):  # Their weights were, and so were those of the rest.
        audited = len(audit.nodes)
    verb = "are" if len(fragile) > 1 else "is"
    if audited:
        parts.append(f"{len(fragile) or 'none'} of {count_of(audited, 'node')} {verb} fragile")
    if unjudged := len(audit.unjudged):
        verb = "are" if unjudged > 1 else "is"
        accepts = "accepts" if audit.allow_unjudged else "would accept"
        share = f"{unjudged:,} of {count_of(len(audit.nodes), 'node')}"
        parts.append(f"{share} {verb} unjudged, which --allow-unjudged {accepts}")
    if audit.fixed_model and fragile:
        mended = sum(bool(node.rewritten and not node.left_alone) for node in fragile)
        parts.append(f"{audit.fixed_model} mends {mended or 'none'}")
    return "; ".join(parts)
