"""The sentences that an audit's text and page share. They are not yet escaped."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from halfpixel._audit.results import OTHERS, Audit, Group, Node
from halfpixel._check.results import JUDGED, Outcome, RuntimeResult
from halfpixel._report.wording import NOTHING_JUDGED
from halfpixel._text import count_of, runs_of, some_of


def runtimes_phrase(names: Sequence[str]) -> str:
    return ", ".join("other honest arithmetic" if name == OTHERS else name for name in names)


def contents(audit: Audit) -> str:
    counts = Counter(node.operator for node in audit.nodes).most_common()
    return ", ".join(f"{count:,} {operator}" for operator, count in counts) or "no node to audit"


def question(audit: Audit) -> str:
    return f"{runtimes_phrase(audit.runtimes)}, against {audit.against or 'the answer'}"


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
    parts = [" + ".join(outcome.causes)] * bool(outcome.causes)
    if outcome.differing:
        parts.append(
            f"{outcome.differing:,} of {outcome.total:,} outputs are not the answer, "
            f"by up to {outcome.max_error:.3g}"
        )
    return "; ".join(parts + [line for line in outcome.failures if line.startswith("against ")])


def alike_outcomes(result: RuntimeResult) -> list[list[Outcome]]:
    """Those worth a line, by operator, verdict and cause. The worst of each comes first."""
    groups = defaultdict(list)
    for each in result.outcomes:
        if each.fails or each.verdict not in ("exact", "rounding"):
            groups[not each.fails, each.operator, each.verdict, each.causes].append(each)
    return [
        sorted(groups[key], key=lambda each: -each.differing / max(each.total, 1))
        for key in sorted(groups)
    ]


def _by_reason(
    label: str, pairs: Iterable[tuple[Node, str]]
) -> Iterator[tuple[str, str, list[str]]]:
    names = defaultdict(list)
    for node, reason in pairs:
        if reason:
            names[reason].append(node.name)
    return ((label, reason, each) for reason, each in names.items())


def remarks(audit: Audit) -> list[tuple[str, str, list[str]]]:
    """A label, a reason, and the nodes that it holds for."""
    nodes = audit.nodes
    unmodelled = ((node, reason) for node in nodes for reason in node.unmodelled.values())
    return [
        *_by_reason("skipped", ((node, node.skipped) for node in nodes)),
        *_by_reason("not run", ((node, node.not_run) for node in nodes if not node.skipped)),
        *_by_reason("unknown", unmodelled),
        *_by_reason("rewrote", ((node, node.rewritten) for node in nodes)),
        *_by_reason("left", ((node, node.left_alone) for node in nodes)),
    ]


def conclusion(audit: Audit) -> str:
    """Follows the word "passes" or "fails"."""
    if not audit.nodes:
        return "the model has no Resize, Upsample or quantization node"
    fragile = [node for node in audit.nodes if node.is_fragile]
    skipped = sum(bool(node.skipped) for node in audit.nodes)
    audited = count_of(len(audit.nodes) - skipped, "node")
    parts = [f"{len(fragile) or 'none'} of {audited} {'are' if len(fragile) > 1 else 'is'} fragile"]
    parts += [f"{skipped:,} more could not be audited"] * bool(skipped)
    parts += [f"{NOTHING_JUDGED} in {result.name}" for result in audit.results if not result.judged]
    if audit.fixed_model and fragile:
        mended = sum(bool(node.rewritten and not node.left_alone) for node in fragile)
        parts.append(f"{audit.fixed_model} mends {mended or 'none'}")
    return "; ".join(parts)
