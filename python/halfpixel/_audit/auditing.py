"""An audit, from the model's file to its results."""

from collections import Counter
from collections.abc import Mapping, Sequence

import onnx

from halfpixel._audit.fixing import Fix
from halfpixel._audit.gaps import GIVE_INPUT, Gap, Obstacle
from halfpixel._audit.hazards import Examiner
from halfpixel._audit.optimised import OptimisedGraph, unseen
from halfpixel._audit.pinning import lengths_of
from halfpixel._audit.question import Question, Target
from halfpixel._audit.ranges import Shapes, at_roundest, plan_sweeps
from halfpixel._audit.results import Audit, Node
from halfpixel._audit.subject import Subject
from halfpixel._audit.sweeping import Sweeper
from halfpixel._audit.tapping import unknown_operators
from halfpixel._audit.trials import Excerpt, excerpts_of, not_run, run_trials
from halfpixel._audit.unexamined import MERGED_PAIRS, gap_by_name, requantizers, unexamined
from halfpixel._check.checking import Progress
from halfpixel._model.graphs import all_nodes
from halfpixel._model.inference import Site
from halfpixel._model.inputs import Inputs
from halfpixel._onnx.schemas import domain_name, full_name, is_ours
from halfpixel._onnx.tensors import Array
from halfpixel._text import some_of
from halfpixel.runtimes._registry import find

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
        feeds: Mapping[str, Array],
    ) -> None:
        self._subject, self._question, self._feeds = subject, question, feeds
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
        against = question.against.name if question.against else ""
        self.audit = Audit(str(subject.path), [], question.runtimes, against)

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

    def find_hazards(self, progress: Progress) -> None:
        subject, audit = self._subject, self.audit
        audit.nodes = self._survey(progress)
        if any(site.resizes for site in self._sites):
            self._inputs.warn_of_guesses()
            self._doubt_guessed_lengths()
        self._add_unexamined()
        audit.nodes += _left_in_functions(subject.model)
        _name_uniquely(audit.nodes)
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
        for site, other, node in zip(self._sites, others, self.audit.nodes, strict=True):
            pairs = zip(lengths_of(site), lengths_of(other), strict=False) if site.resizes else ()
            # Sizes that fix the batch at 1 show that the model is meant for no other.
            if any(n != n2 and (n != m or m2 not in (m, n2)) for (n, m), (n2, m2) in pairs):
                reason = "it resizes an input's open first axis, which was taken as 1"
                node.add_gap(Gap("sizes", reason, "give its length, or a range, with --shape"))

    def _add_unexamined(self) -> None:
        nodes = self.audit.nodes
        examined = {site.place: node for site, node in zip(self._sites, nodes, strict=True)}
        for place, node, gap in unexamined(self._subject.model.graph.node):
            if place not in examined:
                nodes.append(_entry(node, " / ".join(name for _, name in place[0]), gap))
            elif not (examined[place].is_examined_as_unit or examined[place].skipped):
                examined[place].add_gap(gap)
        if self._question.has_optimiser:
            for site in requantizers(self._sites):
                examined[site.place].add_gap(MERGED_PAIRS)

    def try_runtimes(self, progress: Progress) -> None:
        """With no runtime named, or no input, there is nothing to try."""
        subject, audit, question = self._subject, self.audit, self._question
        if not (question.named and self._feeds and self._sites):
            return
        if lacking := [name for name in self._inputs.tensors if name not in self._feeds]:
            raise ValueError(f"running the model needs --input for {lacking[0]!r} too")
        subject.require_data()
        choices = {target.label: find(target.runner) for target in question.named}
        sites = subject.infer(self._shapes)
        nodes = audit.nodes[: len(sites)]
        is_on_trial = any(
            target.runner.partition(":")[0] == "onnxruntime" for target in question.named
        )
        try:
            tapped = subject.run(sites, self._feeds, whole=is_on_trial)
        except Obstacle as obstacle:
            for node in nodes:
                node.add_gap(not_run(obstacle))
            return
        if is_on_trial and (unknown := unknown_operators(subject.model, subject.model.graph.node)):
            reason = f"onnxruntime cannot load the model, since it has no operator {unknown[0]}"
            for node in nodes:
                node.add_gap(Gap("not-run", reason, "audit the parts around that operator apart"))
        excerpts = excerpts_of(sites, tapped, nodes, subject.model.ir_version)
        audit.results += run_trials(choices, excerpts, question.against, progress)
        for target in question.named:
            if target.optimization != "none":
                self._try_optimised(target, excerpts, progress)
        _name_uniquely(audit.nodes)

    def _try_optimised(
        self, target: Target, originals: Sequence[Excerpt], progress: Progress
    ) -> None:
        audit, label = self.audit, f"{target.label} (optimised graph)"
        nodes = audit.nodes[: len(self._sites)]
        try:
            graph = OptimisedGraph(self._subject, target.optimization, self._feeds)
        except ValueError as error:
            for node in nodes:
                node.add_gap(unseen(label, str(error)))
            return
        changed, made = graph.changes(label, self._sites, nodes, originals)
        audit.nodes += made
        if changed:
            runtime = {label: find(target.runner)}
            audit.results += run_trials(runtime, changed, self._question.against, progress)

    def fixed_model(self, progress: Progress) -> onnx.ModelProto:
        def survey(model: onnx.ModelProto) -> list[Node]:
            subject = Subject(self._subject.path, model)
            return Auditor(subject, self._question, self._ranges, self._feeds)._survey(progress)

        fix = Fix(self._subject, self._question, self._shapes, bool(self._sweeps))
        model, notes = fix.apply(self._sites, self.audit.nodes, survey)
        self.audit.notes += notes
        return model
