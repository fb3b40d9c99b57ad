"""An audit, from the model's file to its results."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import onnx

from halfpixel._audit.fixing import Fix
from halfpixel._audit.hazards import examine
from halfpixel._audit.optimised import optimised_excerpts
from halfpixel._audit.question import Question
from halfpixel._audit.ranges import Shapes, at_roundest, plan_sweeps
from halfpixel._audit.results import Audit, Node
from halfpixel._audit.subject import Subject, is_resolved
from halfpixel._audit.sweeping import sweep_all
from halfpixel._audit.trials import excerpts_of, run_trials
from halfpixel._check.checking import Progress
from halfpixel._model.graphs import all_nodes
from halfpixel._model.inference import Site, is_ours
from halfpixel._model.inputs import Inputs
from halfpixel._onnx.schemas import domain_name, full_name
from halfpixel._onnx.tensors import Array
from halfpixel._text import some_of
from halfpixel.runtimes._registry import find

_FUSED = {"QLinearConv", "QLinearMatMul"}  # They quantize their own sums.


def _name_uniquely(nodes: Sequence[Node]) -> None:
    seen = Counter[str]()
    for node in nodes:
        seen[node.name] += 1
        if seen[node.name] > 1:
            node.name += f" ({seen[node.name]})"


def _left_in_functions(model: onnx.ModelProto) -> list[Node]:
    reason = "its function uses other versions of operators than the model, so it is not inlined"
    return [
        Node(node.name or node.output[0], node.op_type, function.name, skipped=reason)
        for function in model.functions
        for node in all_nodes(function.node)
        if is_ours(node) and node.output
    ]


def _custom_operators(model: onnx.ModelProto) -> list[str]:
    functions = {(function.domain, function.name) for function in model.functions}
    return sorted(
        {
            full_name(node)
            for node in all_nodes(model.graph.node)
            if not onnx.defs.has(node.op_type, domain_name(node.domain))
            and not is_ours(node)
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
        self._native = question.about(subject.model)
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

    def _examine(self, sites: Sequence[Site]) -> list[Node]:
        nodes = examine(sites, self._native)
        for site, node in zip(sites, nodes, strict=True):
            if node.skipped and (obstacle := self._subject.obstacles.get(site.place)):
                node.skipped += f": {obstacle}"
        return nodes

    def _sites_at(self, shapes: Shapes) -> list[Site]:
        return self._subject.resolve(self._subject.infer(shapes), shapes, self._feeds)

    def _settle_shapes(self) -> None:
        """A range is swept with the others held, so they must be at sizes that the model takes."""
        self._sites = self._sites_at(self._shapes)
        if self._sweeps and not all(map(is_resolved, self._sites)):
            sites = self._sites_at(shapes := at_roundest(self._shapes, self._sweeps))
            if sum(map(is_resolved, sites)) > sum(map(is_resolved, self._sites)):
                self._shapes, self._sites = shapes, sites

    def _survey(self, progress: Progress) -> list[Node]:
        """A node for each site, with its hazards at every size."""
        self._settle_shapes()
        if any(site.resizes and not is_resolved(site) for site in self._sites):
            self._inputs.require_fixed(self._subject.path)
        nodes = self._examine(self._sites)
        self.audit.notes += sweep_all(
            nodes,
            self._shapes,
            self._sweeps,
            lambda shapes: self._examine(self._sites_at(shapes)),
            progress,
        )
        return nodes

    def find_hazards(self, progress: Progress) -> None:
        subject, audit = self._subject, self.audit
        audit.nodes = self._survey(progress)
        if any(site.resizes for site in self._sites):
            self._inputs.warn_of_guesses()
        audit.nodes += _left_in_functions(subject.model)
        _name_uniquely(audit.nodes)
        if audit.nodes and all(node.skipped for node in audit.nodes):
            first = audit.nodes[0]
            raise ValueError(
                f"no node of {subject.path} can be audited; {first.name}: {first.skipped}"
            )
        self._add_notes()

    def _add_notes(self) -> None:
        notes = self.audit.notes
        if missing := [str(file) for file in self._subject.missing]:
            notes.append(f"the external data {some_of(missing)} is missing")
        if custom := _custom_operators(self._subject.model):
            notes.append(f"operators that are not ONNX's were skipped: {', '.join(custom)}")
        operators = {full_name(node) for node in all_nodes(self._subject.model.graph.node)}
        if fused := sorted(operators & _FUSED):
            notes.append(f"the rounding inside {' and '.join(fused)} is not audited")
        for label in self._question.unknown:
            notes.append(f"{label} has no profile, so all that honest arithmetic can do counts")
        if not all(site.is_steady for site in self._sites):
            notes.append("a loop may change its tensors' shapes; only one turn was audited")

    def try_runtimes(self, progress: Progress) -> None:
        """With no runtime named, or no input, there is nothing to try."""
        subject, audit, question = self._subject, self.audit, self._question
        if not (question.named and self._feeds and self._sites):
            return
        if lacking := [name for name in self._inputs.tensors if name not in self._feeds]:
            raise ValueError(f"running the model needs --input for {lacking[0]!r} too")
        choices = {target.label: find(target.runner) for target in question.named}
        sites = subject.infer(self._shapes)
        nodes = audit.nodes[: len(sites)]
        tapped = subject.run(sites, self._feeds)
        excerpts = excerpts_of(sites, tapped, nodes, subject.model.ir_version)
        audit.results += run_trials(choices, excerpts, question.against, progress)
        for target in question.named:
            if target.optimization == "none":
                continue
            try:
                changed, notes = optimised_excerpts(
                    subject, target.optimization, self._feeds, excerpts, nodes
                )
            except ValueError as error:
                changed, notes = [], [f"the optimised graph was not tapped: {error}"]
            audit.notes += notes
            if changed:
                runtime = {f"{target.label} (optimised graph)": choices[target.label]}
                (result,) = run_trials(runtime, changed, question.against, progress)
                known = set(map(id, audit.nodes))
                made = {id(it.node): it.node for it in changed if id(it.node) not in known}
                within = "the optimised graph"
                audit.nodes += [replace(node, within=within) for node in made.values()]
                audit.results.append(result)
        _name_uniquely(audit.nodes)

    def fixed_model(self, progress: Progress) -> onnx.ModelProto:
        def survey(model: onnx.ModelProto) -> list[Node]:
            subject = Subject(self._subject.path, model)
            return Auditor(subject, self._question, self._ranges, self._feeds)._survey(progress)

        fix = Fix(self._subject, self._question, self._shapes, bool(self._sweeps))
        model, notes = fix.apply(self._sites, self.audit.nodes, survey)
        self.audit.notes += notes
        return model
