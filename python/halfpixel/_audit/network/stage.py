"""Follows the network in each runtime, and in the dumps, and tries the remedies."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import onnx

from halfpixel._audit.drift import Drift
from halfpixel._audit.entries import Entries
from halfpixel._audit.gaps import Gap
from halfpixel._audit.network import remedies
from halfpixel._audit.network.dump_layout import Layout
from halfpixel._audit.network.dump_store import Store
from halfpixel._audit.network.dumps import Dumps
from halfpixel._audit.network.expected import Changes, Search, drift_of
from halfpixel._audit.network.following import Follower, Group
from halfpixel._audit.network.pieces import Network, Piece, Values
from halfpixel._audit.network.reference import Reference, Stuck
from halfpixel._audit.network.sources import NodeByNode, Prediction, Source
from halfpixel._audit.network.tapped import Tapped
from halfpixel._audit.network.unsigned import with_unsigned_weights
from halfpixel._audit.question import Question, Target, target_named
from halfpixel._audit.results import SATURATION, Attempt, Finding, NetworkRun
from halfpixel._audit.samples import Sample
from halfpixel._audit.subject import Subject
from halfpixel._check.checking import Progress
from halfpixel._check.packages import PackageRunner
from halfpixel._check.processes import Processes
from halfpixel._check.runner import Crashed, Refused
from halfpixel._onnx.units import QUANTIZER
from halfpixel.runtimes._registry import find, reads_onnx

_SECONDS = 600  # For one run of a whole model, loading included.
_LARGEST_MODEL = 2**31 - 2**20  # One message of protobuf's holds no more.
EXPECTED = "expected"


@dataclass(frozen=True)
class Evidence:
    inputs: Sequence[Sample] = ()
    dumps: Store | None = None
    layout: Layout | None = None
    expected: Sequence[Sample] = ()  # One for each of `inputs`.

    def __post_init__(self) -> None:
        if self.has_outputs and not self.inputs:
            raise ValueError("--dumps and --expected need the --input that they were made from")
        if self.dumps and len(self.inputs) > 1:
            raise ValueError(f"--dumps is of one run, but --input has {len(self.inputs)} samples")
        if self.expected and len(self.expected) != len(self.inputs):
            counts = f"{len(self.inputs)} and {len(self.expected)}"
            raise ValueError(f"--input and --expected have {counts} samples; give as many of each")
        if self.layout not in (None, "first", "last") or (self.layout and not self.dumps):
            raise ValueError("--dump-layout goes with --dumps, and is first or last")

    @property
    def has_outputs(self) -> bool:
        return bool(self.dumps or self.expected)


def _words(changes: Changes) -> str:
    """Each node is named, unless all have the same change."""
    stated = {
        piece.name: ", ".join(f"{key}={value}" for key, value in change.items())
        for piece, change in changes.items()
    }
    if len(set(stated.values())) == 1:
        return next(iter(stated.values()))
    return "; ".join(f"{words} in {name}" for name, words in stated.items())


def _require_numbers(sample: Values) -> Values:
    if all(x.size == 0 or (x.dtype.kind == "f" and np.isnan(x).all()) for x in sample.values()):
        raise ValueError("a sample of --input is empty or all NaN, so nothing can be judged by it")
    return sample


class Stage:
    def __init__(
        self,
        subject: Subject,
        network: Network,
        question: Question,
        evidence: Evidence,
        progress: Progress,
    ) -> None:
        self._subject, self._question = subject, question
        self._evidence, self._progress = evidence, progress
        self._network = network
        self._reference = Reference(self._network, question.against)
        self.runs: list[NetworkRun] = []
        self.notes: list[str] = []
        self.settled: dict[str, set[int]] = {}  # By runtime: the nodes that need no trial.
        self.changes: Changes = {}  # Those that reproduce --expected.

    def enter(self, entries: Entries) -> None:
        """Does all its work, and adds the results to the audit's nodes."""
        followers = []
        for target in self._question.named:
            if follower := self._in_runtime(target, entries):
                followers.append(follower)
        if store := self._evidence.dumps:
            first = self._evidence.inputs[0]()
            source = Dumps(store, self._reference, self._evidence.layout, first)
            followers.append(self._follow(source))
            self._add_run(followers[-1], entries)
        if self._evidence.expected:
            self._compare_with_expected(entries)
        if len(followers) == len(self._question.named) + bool(store):
            pieces = [*self._network.fixed, *self._network.pieces]
            entries.close_gaps(pieces if followers else self._compared, followers)
        else:
            entries.drop_requests_for_a_run()
        settled = set.intersection(*self.settled.values()) if self.settled else set()
        units = [piece for piece in self._network.pieces if piece.is_unit]
        entries.absorb(self._network, [it for it in units if it.position in settled or store])

    @contextmanager
    def _source(self, target: Target, reference: Reference) -> Iterator[tuple[Source, NetworkRun]]:
        run = NetworkRun(target.label, "prediction", len(self._evidence.inputs))
        if target.is_predicted:
            yield Prediction(target.label, reference, target.convention), run
            return
        choice = find(target.runner)
        with Processes() as processes:
            runner = PackageRunner(choice, processes, _SECONDS)
            runner.start()
            kind = Tapped if reads_onnx(choice) else NodeByNode
            run.origin, run.version, run.settings = kind.origin, runner.version, runner.settings
            sizes = (file.stat().st_size for file in self._subject.data_files)
            if kind is Tapped and sum(sizes) > _LARGEST_MODEL:
                raise Refused("a model of over 2 GiB cannot be handed to it")
            yield kind(target.label, reference, runner), run

    def _follow(self, source: Source, replays: bool = True) -> Follower:
        follower, samples = Follower(source, replays), self._evidence.inputs
        self._progress.begin(source.label, len(samples) * len(source.reference.network.pieces))
        for sample in samples:
            follower.follow(_require_numbers(sample()), self._progress.advance)
        return follower

    def _in_runtime(self, target: Target, entries: Entries) -> Follower | None:
        label, model = target.label, str(self._subject.path)
        self.settled[label] = set()
        try:
            with self._source(target, self._reference) as (source, run):
                follower = self._follow(source)
        except Refused as error:
            remedy = f"restate the model in a form that {label} takes"
            reason = f"{label} cannot load the model, or run it: {error}"
            entries.add_gap_to_all(Gap("not-run", reason, remedy), model)
            return None
        except Crashed as error:
            remedy = "Report it to the runtime's makers, with the model and the input."
            crash = Finding(
                "crashed", f"the runtime {error.how}", sentence=str(error), remedy=remedy
            )
            self.runs.append(NetworkRun(label, "run", len(self._evidence.inputs), findings=[crash]))
            return None
        except Stuck as stuck:
            if target.is_predicted:  # It has nothing to say of that node in any case.
                self.notes.append(f"{stuck}; so each node was predicted alone")
            else:
                entries.of(stuck.piece.position).add_gap(Gap("not-run", str(stuck), stuck.remedy))
            return None
        self._add_run(follower, entries, run)
        for group in follower.groups.values():
            if group.finding.fails(strict=False):
                self._try_remedies(target, group)
        return follower

    def _add_run(self, follower: Follower, entries: Entries, run: NetworkRun | None = None) -> None:
        source, strict = follower.source, self._question.strict
        run = run or NetworkRun(source.label, source.origin, len(self._evidence.inputs))
        run.drift, run.notes = follower.drift, list(dict.fromkeys(source.notes))
        run.points, run.judged = list(follower.points.values()), len(follower.judged)
        for piece in follower.gaps.keys() & follower.points.keys():
            if follower.points[piece].kind is None:
                follower.points[piece].own = None
        for group in follower.findings:
            entries.add_finding(group.finding, group.pieces, strict)
            run.findings.append(group.finding)
        self.settled[source.label] = entries.add_run(follower, strict)
        self.runs.append(run)

    def _rerun(self, target: Target, reference: Reference) -> Follower:
        with self._source(target, reference) as (source, _):
            return self._follow(source, replays=False)

    def _try_remedies(self, target: Target, group: Group) -> None:
        finding = group.finding
        remedies.reword(target, finding)
        trials = [
            (change, target_named(label), self._reference)
            for change, label in remedies.settings_to_try(target, finding)
        ]
        if SATURATION in finding.causes and not trials:
            layers = [piece for piece in self._network.pieces if piece.is_layer]
            model, changed = with_unsigned_weights(self._network, layers)
            if changed:
                trials.append((remedies.UNSIGNED_WEIGHTS, target, self._reference_of(model)))
        for change, other, reference in trials:
            with suppress(Refused, Crashed, Stuck):  # It is then no remedy to speak of.
                again = self._rerun(other, reference)
                alike = (it for it in again.groups.values() if it.finding.title == finding.title)
                same = [piece for each in alike for piece in each.pieces]
                unjudged = {it.position for it in again.gaps} & {it.position for it in group.pieces}
                left = unjudged.union(piece.position for piece in same)
                finding.attempts.append(Attempt(change, len(left), again.drift))

    def _reference_of(self, model: onnx.ModelProto) -> Reference:
        return Reference(Network(model, self._network.folder))

    def _drift_from_expected(self, reference: Reference, changes: Changes) -> Drift:
        drift = Drift()
        pieces = [it.restated(changes.get(it, {})) for it in reference.network.pieces]
        for sample, expected in zip(self._evidence.inputs, self._evidence.expected, strict=True):
            drift_of(expected(), reference.outputs(sample(), pieces), drift)
        return drift

    @cached_property
    def _compared(self) -> list[Piece]:
        """Those that feed an output which every sample of --expected has."""
        names = set.intersection(*(set(expected()) for expected in self._evidence.expected))
        return self._network.feeding(names)

    def _compare_with_expected(self, entries: Entries) -> None:
        evidence, reference = self._evidence, Reference(self._network)
        run = NetworkRun(EXPECTED, "expected", len(evidence.inputs))
        run.drift, compared = self._drift_from_expected(reference, {}), set(self._compared)
        self.runs.append(run)
        for piece in self._network.pieces:
            run.judged += piece in compared
            if piece not in compared:
                reason = "it feeds only outputs that --expected lacks"
                gap = Gap("absent", reason, "give every output of the model", EXPECTED)
                entries.of(piece.position).add_gap(gap)
        if not run.drift.stands_out:
            return
        pairs = ((x(), y()) for x, y in zip(evidence.inputs, evidence.expected, strict=True))
        telling = next(it for it in pairs if drift_of(it[1], reference.outputs(it[0])).stands_out)
        changes, reproduces = Search(reference, *telling).run()
        after = self._drift_from_expected(reference, changes)
        words = _words(changes)
        if reproduces and not after.stands_out:
            self.changes = changes
            finding = Finding(
                "fault",
                f"other-attribute {words}",
                ("other-attribute",),
                sentence="The source computed what the model gives with that change.",
                remedy="Let --fix write it, or export the model again at a later opset.",
            )
            entries.add_finding(finding, changes, strict=True)
            for piece, change in changes.items():
                entries.of(piece.position).restated = change
        else:
            finding = Finding(
                "differs",
                "the source's outputs",
                sentence="No change of attributes that was tried reproduces them.",
                remedy=_advice(self._network),
            )
        finding.effect = run.drift
        if changes:
            label = words if self.changes else f"{words}, which is only a candidate"
            finding.attempts.append(Attempt(label, 0 if self.changes else len(changes), after))
        run.findings.append(finding)

    def check_fixed(self, model: onnx.ModelProto) -> list[NetworkRun]:
        """The runs of the model that --fix made, wherever the original had a finding."""
        reference, runs = self._reference_of(model), []
        failed = {it.label for it in self.runs if any(each.fails(False) for each in it.findings)}
        for target in (each for each in self._question.named if each.label in failed):
            try:
                with self._source(target, reference) as (source, run):
                    follower = self._follow(source, replays=False)
            except (Refused, Crashed, Stuck) as error:
                self.notes.append(f"the fixed model did not run in {target.label}: {error}")
                continue
            run.drift, run.findings = follower.drift, [it.finding for it in follower.findings]
            runs.append(run)
        if self.changes:
            drift = self._drift_from_expected(reference, {})
            runs.append(NetworkRun(EXPECTED, "expected", len(self._evidence.inputs), drift=drift))
        return runs


def _advice(network: Network) -> str:
    nodes = chain.from_iterable(piece.nodes.values() for piece in network.pieces)
    if any(node.op_type == QUANTIZER for node in nodes):
        return "A quantized model does not give a float model's outputs; audit the float export."
    return "Check that the source had this very input, and ran in evaluation mode."
