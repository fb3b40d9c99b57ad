"""Gives a runtime a node alone, on its real input, where a whole run could not judge it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import onnx

from halfpixel._audit import gaps
from halfpixel._audit.disagreement import disagreement, output_of
from halfpixel._audit.gaps import Gap, Obstacle
from halfpixel._audit.question import Question, Target
from halfpixel._audit.results import Node
from halfpixel._check.checking import Checks, Options, Progress
from halfpixel._check.comparing import first_array
from halfpixel._check.packages import PackageRunner
from halfpixel._check.processes import Processes
from halfpixel._check.results import JUDGED, Budget, Outcome, RuntimeResult
from halfpixel._check.runner import Outputs
from halfpixel._model.excerpts import case_on, chains, model_of_sites
from halfpixel._model.inference import Site
from halfpixel._native import Convention, default_threads
from halfpixel._onnx.graph import reason_of
from halfpixel._onnx.tensors import Array
from halfpixel._onnx.units import DEQUANTIZER
from halfpixel._schemas import SCHEMAS
from halfpixel._suite import Case
from halfpixel.runtimes._registry import Choice, find

OTHER_CHOICE = "another runtime may choose otherwise"
_SECONDS = 120
_MOST_JOBS = 4  # Each holds a runtime, and several copies of a large tensor.


@dataclass(frozen=True)
class Excerpt:
    """A node alone, or a Resize with its quantizers, and its real input."""

    name: str
    node: Node
    model: onnx.ModelProto
    x: Array


def _with_values(tapped: Site | Obstacle) -> Site:
    if isinstance(tapped, Obstacle):
        raise tapped
    return tapped


def not_run(error: Exception) -> Gap:
    remedy = error.remedy if isinstance(error, Obstacle) else "mend the node"
    return Gap("not-run", reason_of(error), remedy)


def excerpts_of(
    sites: Sequence[Site], tapped: Sequence[Site | Obstacle], nodes: Sequence[Node], ir_version: int
) -> list[Excerpt]:
    """Tells each node that has none why."""
    indices = {site.place: index for index, site in enumerate(sites)}
    excerpts, seen = [], Counter[str]()
    for chain in chains(sites):
        node = nodes[indices[chain[len(chain) // 2].place]]
        if node.skipped:
            continue
        try:
            members = [_with_values(tapped[indices[site.place]]) for site in chain]
            alone, x = model_of_sites(members, ir_version), members[0].data.known("input")
            members[0].operation(x)
        except (TypeError, ValueError) as error:
            node.add_gap(not_run(error))
            continue
        name = f"{node.name} with its quantizers" if len(chain) > 1 else node.name
        seen[name] += 1  # Several quantizers may read one Resize.
        if seen[name] > 1:
            name += f" ({seen[name]})"
        excerpts.append(Excerpt(name, node, alone, x))
    return excerpts


class _NodeRunner(PackageRunner):
    """It also sets each output beside that of --against."""

    def __init__(
        self, label: str, choice: Choice, processes: Processes, against: Convention | None
    ) -> None:
        super().__init__(choice, processes, _SECONDS)
        self.name = label
        self.against = against
        self.disagreements: dict[str, str] = {}  # For each case that its profile models.
        self.uncompared: dict[str, str] = {}  # For each other case, why.

    def run(self, cases: Sequence[Case]) -> Iterator[Outputs]:
        for case, outputs in zip(cases, super().run(cases), strict=True):
            if self.against:
                self._compare(case, first_array(outputs), self.against)
            yield outputs

    def _compare(self, case: Case, observed: Array, against: Convention) -> None:
        try:
            phrase = disagreement(case, observed, output_of(case, against))
        except (TypeError, ValueError) as error:  # The verdict on the answer then stands.
            self.uncompared[case.name] = reason_of(error)
            return
        self.disagreements[case.name] = phrase and f"against {against.name}, {phrase}"

    def script(self, cases: Sequence[Case], comment: str) -> str:
        return ""  # It would hold a whole tensor.


def _is_judged(outcome: Outcome) -> bool:
    return outcome.verdict in (*JUDGED, "crashed")


def is_fragile_choice(operator: str) -> bool:
    """Whether a choice that ONNX allows there can move more than a tie or a last bit."""
    return "coordinate_transformation_mode" in SCHEMAS[operator].settings


def _counted(outcome: Outcome, disagreements: Mapping[str, str], strict: bool) -> Outcome:
    """It fails if the node is fragile."""
    if not _is_judged(outcome):
        return replace(outcome, failures=())
    if (phrase := disagreements.get(outcome.case)) is not None:
        return replace(outcome, failures=(phrase,) if phrase else ())
    counts = is_fragile_choice(outcome.operator) or (strict and outcome.operator != DEQUANTIZER)
    if outcome.verdict == "allowed" and counts:
        return replace(outcome, failures=(OTHER_CHOICE,))
    return outcome


def _record(runner: _NodeRunner, excerpts: Sequence[Excerpt], outcomes: Sequence[Outcome]) -> None:
    """What the runtime did with a node settles what its profile could not say."""
    label = runner.name
    for node in (excerpt.node for excerpt in excerpts):
        node.gaps = [gap for gap in node.gaps if gap.runtime != label]
    for excerpt, outcome in zip(excerpts, outcomes, strict=True):
        node = excerpt.node
        node.outcomes.append((label, outcome))
        if not _is_judged(outcome):
            reason = f"{label} did not run it: {outcome.message}"
            node.add_gap(gaps.refused(label, reason))
        # Where the source has no such call, a hazard says so already.
        is_misstated = any(hazard.name == "export-mismatch" for hazard in node.hazards)
        if runner.against and outcome.case in runner.uncompared and not is_misstated:
            node.add_gap(
                gaps.unmodelled_source(runner.against.name, runner.uncompared[outcome.case])
            )


def run_trials(
    target: Target, excerpts: Sequence[Excerpt], question: Question, progress: Progress
) -> RuntimeResult:
    """Adds each outcome to its node."""
    makers = [partial(case_on, each.model, each.x, each.name) for each in excerpts]
    options = Options(Budget(), min(default_threads(), _MOST_JOBS), False, None)
    with Processes() as processes:
        runner = _NodeRunner(target.label, find(target.runner), processes, question.against)
        (checks := Checks(options, processes, progress)).run([runner], makers)
    (result,) = checks.results()
    count = partial(_counted, disagreements=runner.disagreements, strict=question.strict)
    findings = [replace(it, outcomes=tuple(map(count, it.outcomes))) for it in result.findings]
    outcomes = tuple(map(count, result.outcomes))
    _record(runner, excerpts, outcomes)
    return replace(result, outcomes=outcomes, findings=tuple(findings))
