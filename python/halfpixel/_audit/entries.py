"""The audit's nodes, by their positions in the main graph, and what a followed run adds to them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import onnx

from halfpixel._audit import gaps
from halfpixel._audit.gaps import Gap
from halfpixel._audit.network.following import Follower
from halfpixel._audit.network.pieces import Network, Piece
from halfpixel._audit.results import Finding, Node
from halfpixel._audit.unexamined import MERGED_PAIRS, QUANTIZED_LAYER, gap_by_name
from halfpixel._onnx.schemas import is_ours
from halfpixel._onnx.units import DEQUANTIZER

_ONLY_AT_TIES = "odd-zero-point"  # A hazard that a run shows as near ties, or not at all.
_OWN_TROUBLE = ("invalid", "skipped")
_NOT_STRICT = "it is off near ties, and only exact passes when strict"


class Entries:
    def __init__(self, graph: onnx.GraphProto) -> None:
        self._graph = graph
        self.by_position: dict[int, Node] = {}
        self.others: list[Node] = []  # In subgraphs and functions, or for the model as a whole.
        self._whole: set[Piece] = set()
        self.absorbed: set[int] = set()  # The quantizers and activations of units.

    @property
    def nodes(self) -> list[Node]:
        places = sorted(self.by_position)
        return [*(self.by_position[place] for place in places), *self.others]

    def of(self, position: int) -> Node:
        node = self._graph.node[position]
        name = node.name or next(iter(node.output), node.op_type)
        return self.by_position.setdefault(position, Node(name, node.op_type))

    def add_gap_to_all(self, gap: Gap, model: str) -> None:
        if not self.nodes:
            self.others.append(Node(model, "model"))
        for node in self.nodes:
            node.add_gap(gap)

    def add_finding(self, finding: Finding, pieces: Collection[Piece], strict: bool) -> None:
        nodes = [self.of(position) for position in sorted({it.position for it in pieces})]
        finding.nodes = nodes
        for node in nodes:
            node.is_near_ties |= finding.kind == "ties"
            if finding.fails(strict):
                node.findings.append(finding.causes)

    def add_run(self, follower: Follower, strict: bool) -> set[int]:
        """Returns the positions of the nodes that need no trial of their own in that runtime."""
        source, label, settled = follower.source, follower.source.label, set[int]()
        groups = follower.groups.values()
        unseen = {piece for it in groups if it.finding.kind == "unseen" for piece in it.pieces}
        unseen.difference_update(*(it.pieces for it in groups if it.finding.fails(strict=False)))
        for piece, gap in follower.gaps.items():
            has_trial = is_ours(piece.node) and source.origin != "dumps" and gap.runtime == label
            if gap != gaps.no_rules(source.label) and not has_trial:
                self.of(piece.position).add_gap(gap)
        for piece in source.reference.network.pieces:
            outcome = follower.outcomes.get(piece)
            if outcome and (piece.position in self.by_position or outcome.verdict != "exact"):
                node = self.of(piece.position)
                if piece in unseen and not strict:
                    outcome = replace(outcome, failures=())
                if strict and node.is_near_ties and outcome.differing and not outcome.fails:
                    outcome = replace(outcome, failures=(_NOT_STRICT,))
                node.outcomes.append((source.label, outcome))
            is_judged = outcome or (piece.operator == DEQUANTIZER and piece in follower.judged)
            gap_left = follower.gaps.get(piece)
            if is_judged and (gap_left is None or gap_left.runtime != label):
                settled.update(piece.nodes)
                if known := self.by_position.get(piece.position):
                    known.gaps = [it for it in known.gaps if it.runtime != source.label]
        return settled

    def absorb(self, network: Network, units: Iterable[Piece]) -> None:
        """Each becomes one entry, under its operator's name. A quantizer's own trouble stays."""
        self._whole.update(units)
        for piece in self._whole:
            self.of(piece.position)
        members = {position for piece in self._whole for position in piece.nodes}
        for piece in network.pieces:
            members.difference_update([piece.position] if piece in self._whole else piece.nodes)
        self.absorbed = {
            position
            for position in members
            if not any(gap.kind in _OWN_TROUBLE for gap in self.of(position).gaps)
        }
        for position in self.absorbed:
            del self.by_position[position]

    def close_gaps(self, pieces: Sequence[Piece], followers: Sequence[Follower]) -> None:
        """Those that only asked for a run. One that a run left open now has its own reason."""
        for piece in pieces:
            if (node := self.by_position.get(piece.position)) is None:
                continue
            is_judged = all(piece in it.judged and piece not in it.gaps for it in followers)
            if is_judged:
                node.hazards = [each for each in node.hazards if each.name != _ONLY_AT_TIES]
            for gap in [each for each in node.gaps if each.kind == "operator"]:
                node.gaps.remove(gap)
                for follower in followers:
                    if left := _left_open(gap, piece, follower):
                        node.add_gap(left)
            node.is_known = True

    def drop_requests_for_a_run(self) -> None:
        """One was tried, and why it failed is the better reason."""
        for node in self.nodes:
            if any(gap.kind == "not-run" for gap in node.gaps):
                node.gaps = [gap for gap in node.gaps if gap.kind != "operator"]
                node.is_known = True


def _left_open(gap: Gap, piece: Piece, follower: Follower) -> Gap | None:
    source = follower.source
    if follower.gaps.get(piece) == gaps.no_rules(source.label):
        return follower.gaps[piece]
    if gap == MERGED_PAIRS:
        return gap if source.origin in ("prediction", "nodes") else None
    is_private = gap_by_name(piece.node) == QUANTIZED_LAYER and piece not in follower.outcomes
    if is_private and source.origin == "run" and source.label.startswith("onnxruntime"):
        return gaps.own_reference(source.label)
    return None
