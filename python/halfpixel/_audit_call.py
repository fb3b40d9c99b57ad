"""audit(), for a test suite."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from halfpixel._audit.auditing import Auditor
from halfpixel._audit.network.dump_layout import Layout
from halfpixel._audit.network.dump_store import Store
from halfpixel._audit.network.stage import Evidence
from halfpixel._audit.question import Question
from halfpixel._audit.ranges import parse_ranges
from halfpixel._audit.results import Audit
from halfpixel._audit.samples import Declarations, Sample, checked_input, samples_in
from halfpixel._audit.subject import Subject
from halfpixel._model.functions import inlined
from halfpixel._model.inputs import input_named, required_inputs
from halfpixel._observed import Array, as_array
from halfpixel._report import audit as report


@dataclass(frozen=True, eq=False, repr=False)
class AuditReport:
    """It is true if the audit passes, and prints as the command's report."""

    _audit: Audit

    @property
    def passed(self) -> bool:
        return self._audit.passed

    def as_dict(self) -> dict[str, Any]:
        """The command's JSON."""
        return report.as_dict(self._audit)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return report.as_text(self._audit)


class _Silence:
    def begin(self, title: str, total: int) -> None: ...

    def advance(self, fails: bool) -> None: ...


def _named(sample: Any, infos: Declarations, role: str) -> dict[str, Array]:
    if not isinstance(sample, Mapping):
        listed = sample if isinstance(sample, list | tuple) else [sample]
        if len(listed) > len(infos):
            raise ValueError(
                f"the model has the {role}s {list(infos)}, but got {len(listed)}; give several "
                "samples as a list of dicts"
            )
        sample = dict(zip(infos, listed, strict=False))
    if strangers := sample.keys() - infos.keys():
        raise ValueError(f"the model has no {role} {min(strangers)!r}; it has {list(infos)}")
    arrays = {name: np.asarray(as_array(value, name)) for name, value in sample.items()}
    if role == "output":
        return arrays
    return {name: checked_input(infos[name], x) for name, x in arrays.items()}


def _samples(given: Any, infos: Declarations, role: str) -> Sequence[Sample]:
    if given is None:
        return ()
    if isinstance(given, str | os.PathLike):
        return samples_in(dict(zip(infos, [Path(given)], strict=False)), infos, role).each
    is_list = isinstance(given, list | tuple) and len(given) > 0
    are_several = is_list and (len(infos) == 1 or all(isinstance(it, Mapping) for it in given))
    return [partial(_named, each, infos, role) for each in (given if are_several else [given])]


def audit(
    model: onnx.ModelProto | str | os.PathLike[str],
    inputs: Any = None,
    *,
    runtimes: str | Iterable[str] = (),
    dumps: str | os.PathLike[str] | None = None,
    dump_layout: Layout | None = None,
    expected: Any = None,
    against: str | os.PathLike[str] | None = None,
    shapes: Mapping[str, str | Sequence[int]] | None = None,
    strict: bool = False,
    allow_unjudged: bool = False,
) -> AuditReport:
    """Does what `halfpixel audit` does, with the options of the same names.

    `inputs` and `expected` are each an array, a dict by name, a list in the model's order, a list
    of samples, or the path of a file or a folder.
    """
    if isinstance(model, onnx.ModelProto):
        subject = Subject(Path(model.graph.name or "model").with_suffix(".onnx"), inlined(model))
    elif isinstance(model, str | os.PathLike):
        subject = Subject(Path(model))
    else:
        raise TypeError(f"audit: model is a {type(model).__name__}; give a ModelProto or a path")
    graph = subject.model.graph
    evidence = Evidence(
        _samples(inputs, required_inputs(graph), "input"),
        None if dumps is None else Store(Path(dumps), None),
        dump_layout,
        _samples(expected, {info.name: info for info in graph.output}, "output"),
    )
    question = Question(
        [runtimes] if isinstance(runtimes, str) else list(map(os.fspath, runtimes)),
        None if against is None else os.fspath(against),
        strict,
        evidence.has_outputs,
    )
    ranges = {
        input_named(graph, name).name: parse_ranges(
            shape if isinstance(shape, str) else "x".join(map(str, shape))
        )
        for name, shape in (shapes or {}).items()
    }
    auditor = Auditor(subject, question, ranges, evidence)
    auditor.run(_Silence())
    auditor.audit.allow_unjudged = allow_unjudged
    return AuditReport(auditor.audit)
