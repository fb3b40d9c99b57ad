"""An audit, from the model's file to its results."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import onnx

from halfpixel._audit.entries import Entries
from halfpixel._audit.fixing import Fix
from halfpixel._audit.gaps import GIVE_INPUT, Gap, Obstacle
from halfpixel._audit.hazards import Examiner
from halfpixel._audit.layer_hazards import layer_hazards, without_saturation
from halfpixel._audit.network.pieces import Network
from halfpixel._audit.network.stage import Evidence, Stage
from halfpixel._audit.pinning import lengths_of
from halfpixel._audit.question import Question, Target
from halfpixel._audit.ranges import Shapes, at_roundest, plan_sweeps
from halfpixel._audit.results import OTHERS, SATURATION, Audit, Hazard, Node
from halfpixel._audit.subject import Subject
from halfpixel._audit.sweeping import Sweeper
from halfpixel._audit.trials import excerpts_of, not_run, run_trials
from halfpixel._audit.unexamined import (
    MERGED_PAIRS,
    QUANTIZED_LAYER,
    gap_by_name,
    requantizers,
    unexamined,
)
from halfpixel._check.checking import Progress
from halfpixel._model.editing import set_attributes
from halfpixel._model.graphs import all_nodes
from halfpixel._model.inference import Site
from halfpixel._model.inputs import Inputs
from halfpixel._onnx.schemas import domain_name, full_name, is_ours
from halfpixel._text import count_of, some_of

_ONE_TURN = Gap(
    "sizes",
    "its loop may give it other shapes or parameters at each turn, and only one turn was audited",
    "audit the loop's body as a model of its own, with --shape for each turn",
)
_NOT_INLINED = Gap(
    "skipped",
    "its function uses other versions of operators than the model, so it is not inlined",
    "export the model and its functions at one opset",
)
_OTHER_FIRST_LENGTH = 60  # Large enough for a scale near 1 to change it.


def _name_uniquely(nodes: Sequence[Node]) -> None:
    seen = Counter[str]()
    for node in nodes:
        seen[node.name] += 1
        if seen[node.name] > 1:
            node.name += f" ({seen[node.name]})"


def _entry(node: onnx.NodeProto, within: str, gap: Gap) -> Node:
    name = node.name or next(iter(node.output), node.op_type)
    return Node(name, node.op_type, within, gaps=[gap], is_known=False)


def _left_in_functions(model: onnx.ModelProto) -> list[Node]:
    entries = []
    for function in model.functions:
        ours = [node for node in all_nodes(function.node) if is_ours(node)]
        entries += [_entry(node, function.name, _NOT_INLINED) for node in ours]
        entries += [
            _entry(node, function.name, gap)
            for _, node, gap in unexamined(function.node)
            if not is_ours(node)
        ]
    return entries


def _is_bad_input(node: Node) -> bool:
    return not node.hazards and any(
        gap.kind == "invalid" or (gap.kind, gap.remedy) == ("skipped", GIVE_INPUT)
        for gap in node.gaps
    )


def _custom_operators(model: onnx.ModelProto) -> list[str]:
    functions = {(function.domain, function.name) for function in model.functions}
    return sorted(
        {
            full_name(node)
            for node in all_nodes(model.graph.node)
            if not onnx.defs.has(node.op_type, domain_name(node.domain))
            and not is_ours(node)
            and not gap_by_name(node)
            and (node.domain, node.op_type) not in functions
        }
    )


class Auditor:
    def __init__(
        self,
        subject: Subject,
        question: Question,
        ranges: Mapping[str, list[range]],
        evidence: Evidence,
    ) -> None:
        self._subject, self._question, self._evidence = subject, question, evidence
        self._feeds = feeds = evidence.inputs[0]() if evidence.inputs else {}
        self._ranges = ranges
        self._examiner = Examiner(question, subject.model, subject.obstacles)
        self._shapes, self._sweeps = plan_sweeps(subject.model.graph, ranges)
        if both := self._shapes.keys() & feeds.keys():
            raise ValueError(f"the input {min(both)!r} has both --shape and --input; give one")
        self._shapes |= {name: list(x.shape) for name, x in feeds.items()}
        self._inputs = Inputs(subject.model.graph, self._shapes)
        for sweep in self._sweeps:  # The model may fix the axis, at the range's first size.
            Inputs(subject.model.graph, sweep.at(sweep.sizes[-1], self._shapes))
        self._sites: list[Site] = []
        self._site_nodes: list[Node] = []
        self._entries = Entries(subject.model.graph)
        self._layer_hazards: dict[int, Hazard] = {}  # By position.
        self._stage: Stage | None = None
        against = question.against.name if question.against else ""
        self.audit = Audit(
            str(subject.path), [], question.runtimes, against, strict=question.strict
        )

    @cached_property
    def _network(self) -> Network:
        return Network(self._subject.model, self._subject.path.parent)

    def _sites_at(self, shapes: Shapes) -> list[Site]:
        return self._subject.resolve(self._subject.infer(shapes), shapes, self._feeds)

    def _settle_shapes(self) -> None:
        """A range is swept with the others held, so they must be at sizes that the model takes."""
        self._sites = self._sites_at(self._shapes)
        if self._sweeps and not all(site.is_resolved for site in self._sites):
            sites = self._sites_at(shapes := at_roundest(self._shapes, self._sweeps))
            if sum(it.is_resolved for it in sites) > sum(it.is_resolved for it in self._sites):
                self._shapes, self._sites = shapes, sites

    def _examine_resizes(self, shapes: Shapes, with_figures: bool) -> list[Node]:
        return self._examiner.examine_resizes(self._sites_at(shapes), with_figures)

    def _survey(self, progress: Progress) -> list[Node]:
        """A node for each site, with its hazards at every size."""
        self._settle_shapes()
        sites = self._sites
        if any(site.resizes and not site.is_resolved for site in sites):
            self._inputs.require_fixed(self._subject.path)
        nodes = self._examiner.examine(sites)
        if resizes := [node for site, node in zip(sites, nodes, strict=True) if site.resizes]:
            Sweeper(resizes, self._shapes, self._sweeps, self._examine_resizes, progress).run()
        self._examiner.add_hazards_of_any_shape(sites, nodes)
        for site, node in zip(sites, nodes, strict=True):
            if not site.is_steady and not node.skipped:
                node.add_gap(_ONE_TURN)
        return nodes

    def run(self, progress: Progress) -> None:
        self._find_hazards(progress)
        if self._feeds and (self._question.named or self._evidence.has_outputs):
            self._judge_real_inputs(progress)
        self._add_layer_hazards()
        self.audit.nodes = self._entries.nodes
        _name_uniquely(self.audit.nodes)

    def _find_hazards(self, progress: Progress) -> None:
        subject, audit, entries = self._subject, self.audit, self._entries
        self._site_nodes = self._survey(progress)
        for site, node in zip(self._sites, self._site_nodes, strict=True):
            if site.nest:
                entries.others.append(node)
            else:
                entries.by_position[site.position] = node
        if any(site.resizes for site in self._sites):
            self._inputs.warn_of_guesses()
            self._doubt_guessed_lengths()
        self._add_unexamined()
        entries.others += _left_in_functions(subject.model)
        if any(QUANTIZED_LAYER in node.gaps for node in entries.by_position.values()):
            self._layer_hazards = layer_hazards(self._network, self._question, self._shapes)
            layers = (it for it in self._network.pieces if it.is_layer and it.is_unit)
            entries.absorb(self._network, layers)
        audit.nodes = entries.nodes
        if audit.nodes and all(map(_is_bad_input, audit.nodes)):
            name, gap = audit.nodes[0].name, audit.nodes[0].gaps[0]
            raise ValueError(
                f"no node of {subject.path} can be audited; {name}: {gap.reason}; {gap.remedy}"
            )
        if missing := [str(file) for file in subject.missing]:
            audit.notes.append(f"the external data {some_of(missing)} is missing")
        if custom := _custom_operators(subject.model):
            audit.notes.append(
                f"operators that are not ONNX's were passed over: {', '.join(custom)}"
            )

    def _doubt_guessed_lengths(self) -> None:
        """An open first axis was taken as 1, which does no harm unless a node resizes it."""
        if not (self._inputs.guessed and self._inputs.are_fixed):
            return
        longer = {
            name: [_OTHER_FIRST_LENGTH, *(self._inputs.tensors[name].shape or [])[1:]]
            for name in self._inputs.guessed
        }
        others = self._subject.infer(self._shapes | longer)
        for site, other, node in zip(self._sites, others, self._site_nodes, strict=True):
            pairs = zip(lengths_of(site), lengths_of(other), strict=False) if site.resizes else ()
            # Sizes that fix the batch at 1 show that the model is meant for no other.
            if any(n != n2 and (n != m or m2 not in (m, n2)) for (n, m), (n2, m2) in pairs):
                reason = "it resizes an input's open first axis, which was taken as 1"
                node.add_gap(Gap("sizes", reason, "give its length, or a range, with --shape"))

    def _add_unexamined(self) -> None:
        examined = {site.place: it for site, it in zip(self._sites, self._site_nodes, strict=True)}
        for place, node, gap in unexamined(self._subject.model.graph.node):
            nest, position = place
            if place not in examined and nest:
                self._entries.others.append(_entry(node, " / ".join(it for _, it in nest), gap))
            elif place not in examined:
                self._entries.by_position[position] = _entry(node, "", gap)
            elif not (examined[place].is_examined_as_unit or examined[place].skipped):
                examined[place].add_gap(gap)
        if self._question.has_optimiser:
            for site in requantizers(self._sites):
                examined[site.place].add_gap(MERGED_PAIRS)

    def _add_layer_hazards(self) -> None:
        """A run says what does happen. What could, on other inputs, is then only a note."""
        latent, judged = 0, {run.label for run in self.audit.runs if run.points}
        for position, hazard in self._layer_hazards.items():
            node = self._entries.of(position)
            if left := [
                it for it in hazard.runtimes if it not in judged and (it != OTHERS or not judged)
            ]:
                node.add(replace(hazard, runtimes=left))
            elif SATURATION not in node.causes:
                latent += 1
        if latent:
            self.audit.notes.append(
                f"{count_of(latent, 'layer')} did not saturate here, but by the weights could on "
                "other inputs, on x86 without VNNI; --fix mends that"
            )

    def _judge_real_inputs(self, progress: Progress) -> None:
        if lacking := [name for name in self._inputs.tensors if name not in self._feeds]:
            raise ValueError(f"running the model needs --input for {lacking[0]!r} too")
        self._subject.require_data()
        self._stage = stage = Stage(
            self._subject, self._network, self._question, self._evidence, progress
        )
        stage.enter(self._entries)
        self.audit.runs = stage.runs
        for target in self._question.named:
            self._try_alone(target, stage.settled[target.label] | self._entries.absorbed, progress)
        if self._evidence.dumps:
            reason = "it is in a subgraph, whose tensors a dump does not name"
            for site, node in zip(self._sites, self._site_nodes, strict=True):
                if site.nest:
                    node.add_gap(Gap("absent", reason, "audit the subgraph as a model of its own"))
        self.audit.notes += stage.notes

    def _try_alone(self, target: Target, settled: set[int], progress: Progress) -> None:
        """The nodes in subgraphs, and those that the whole run could not show by themselves."""
        pairs = zip(self._subject.infer(self._shapes), self._site_nodes, strict=True)
        left = [(site, node) for site, node in pairs if site.nest or site.position not in settled]
        if not left:
            return
        sites, nodes = [site for site, _ in left], [node for _, node in left]
        try:
            tapped = self._subject.run(sites, self._feeds)
        except Obstacle as obstacle:
            for node in nodes:
                node.add_gap(not_run(obstacle))
            return
        if excerpts := excerpts_of(sites, tapped, nodes, self._subject.model.ir_version):
            self.audit.results.append(run_trials(target, excerpts, self._question, progress))

    def fixed_model(self, progress: Progress) -> onnx.ModelProto:
        def survey(model: onnx.ModelProto) -> list[Node]:
            subject = Subject(self._subject.path, model)
            return Auditor(subject, self._question, self._ranges, self._evidence)._survey(progress)

        graph, entries = self._subject.model.graph, self._entries.by_position
        fix = Fix(self._subject, self._question, self._shapes, bool(self._sweeps))
        model, notes = fix.apply(self._sites, self._site_nodes, survey)
        self.audit.notes += notes
        others = {
            graph.node[at].output[0]: it
            for at, it in entries.items()
            if not is_ours(graph.node[at])
        }
        for node in model.graph.node:
            if (entry := others.get(next(iter(node.output), ""))) and entry.restated:
                set_attributes(node, entry.restated)
                changes = ", ".join(f"{key}={value}" for key, value in entry.restated.items())
                entry.rewritten = f"{node.op_type} with {changes}"
        risky = [
            at for at, it in entries.items() if at in self._layer_hazards or SATURATION in it.causes
        ]
        layers = {graph.node[at].output[0]: entries[at] for at in risky}
        model = without_saturation(model, self._subject, layers, self._feeds, self._shapes)
        for entry in others.values():
            if entry.is_fragile and not (entry.rewritten or entry.left_alone):
                entry.left_alone = "it has no other form"
        if self._stage:
            self._stage.notes.clear()
            self.audit.fixed_runs = self._stage.check_fixed(model)
            self.audit.notes += self._stage.notes
        return model
