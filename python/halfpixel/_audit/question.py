"""Which runtimes an audit is for, and what they are compared with."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import onnx

from halfpixel import _native
from halfpixel._audit import gaps
from halfpixel._audit.gaps import Gap
from halfpixel._audit.results import OTHERS
from halfpixel._conventions import convention
from halfpixel._model.inference import Site
from halfpixel._native import Convention
from halfpixel.runtimes import _registry as registry

_USUAL = ("onnxruntime", "openvino", "tvm")
# Our plugin gives the answer, but for this choice of its host.
_PLUGIN = {"output_length": "float32_product"}
# A profile was measured with these settings, and says nothing of others.
_PROFILED = {
    "provider": "cpu",
    "device": "cpu",
    "precision": "f32",
    "kernels": "default",
    "target": "llvm",
}


@dataclass(frozen=True)
class Target:
    label: str  # As the user typed it.
    runner: str  # What `check` calls it.
    convention: Convention | None = None  # None for the answer, and if nothing is known of it.
    is_known: bool = True
    optimization: str = "none"  # The level of ONNX Runtime's optimiser.
    like: str | None = None  # The profile or the file that its convention was read from.

    @property
    def is_predicted(self) -> bool:
        return self.runner.partition(":")[0] == "halfpixel"


def target_named(label: str) -> Target:
    name = label.partition(":")[0]
    profiles = {each.name: each for each in _native.profiles()}
    if name not in registry.names():
        try:
            return Target(label, f"halfpixel:like={label}", convention(label), like=label)
        except ValueError as error:
            if "neither a file nor a profile" not in str(error):
                raise
        known = ", ".join(dict.fromkeys([*registry.names(), *profiles]))
        raise ValueError(f"there is no runtime {label!r}; choose from {known}, or name a file")
    settings = dict(registry.settings_of(label))
    if name == "onnxruntime" and "cpu" in settings:  # Another machine, which only a profile has.
        return Target(label, f"halfpixel:like={label}", convention(label), optimization="all")
    if name == "halfpixel":
        like = settings.get("like")
        return Target(label, label, None if like is None else convention(like), like=like)
    provider = settings.get("provider", "CPU").removesuffix("ExecutionProvider")
    if name == "onnxruntime" and provider == "halfpixel" and settings.get("claim", "all") == "all":
        return Target(label, label, convention(_PLUGIN))
    settings["provider"] = provider
    is_profiled = all(settings.get(key, it).lower() == it for key, it in _PROFILED.items())
    if name not in profiles or not is_profiled:
        return Target(label, label, is_known=False)
    level = settings.get("optimization", "all") if name == "onnxruntime" else "none"
    is_precise = settings.get("x64quantprecision") == "1"
    profile = convention("onnxruntime:cpu=vnni") if is_precise else profiles[name]
    return Target(label, label, profile, optimization=level)


def _is_from_pytorch(model: onnx.ModelProto) -> bool:
    """A tool that rewrites a model puts in its own name, but keeps the exporter's metadata."""
    lists = [model.graph.metadata_props, *(node.metadata_props for node in model.graph.node)]
    return model.producer_name == "pytorch" or any(
        entry.key.startswith("pkg.torch") for entries in lists for entry in entries
    )


class Question:
    def __init__(
        self,
        labels: Sequence[str],
        against: str | None,
        strict: bool = False,
        has_outputs: bool = False,
    ) -> None:
        """With outputs that were made elsewhere, it is about those, and not the usual runtimes."""
        self.strict = strict
        self.named = [target_named(label) for label in dict.fromkeys(labels)]
        self.against = None if against is None else convention(against)
        likes = [against, *(target.like for target in self.named)]
        self.files = [Path(like) for like in likes if like and Path(like).is_file()]
        targets = self.named or [target_named(name) for name in _USUAL if not has_outputs]
        self._known = [target for target in targets if target.is_known]
        self.unknown = [target.label for target in targets if not target.is_known]
        self.has_optimiser = any(target.optimization != "none" for target in targets)
        self._any_runtime = bool(self.unknown) or not (self.named or has_outputs)
        self.runtimes = [target.label for target in self._known] + [OTHERS] * self._any_runtime

    def about(self, model: onnx.ModelProto, with_figures: bool = True) -> _native.Question:
        runtimes = [(it.label, it.convention, it.optimization != "none") for it in self._known]
        return _native.Question(
            self.against, runtimes, self._any_runtime, _is_from_pytorch(model), with_figures
        )

    def fuses_units(self, label: str) -> bool:
        """Without its optimiser, ONNX Runtime computes a unit in floats."""
        levels = (it.optimization for it in self._known if it.label == label)
        return not label.startswith("onnxruntime") or next(levels) in ("extended", "all")

    def gap_of_doubt(self, name: str, reason: str, is_refused: bool) -> Gap:
        if name not in self.runtimes:
            return gaps.unmodelled_source(name, reason)
        return gaps.refused(name, reason) if is_refused else gaps.unmodelled(name, reason)

    def gaps_of_old_operators(self, site: Site) -> Iterator[Gap]:
        """A profile sees a Resize's attributes, and not which operator stated them."""
        for target in self._known if site.opset < 11 else ():
            name = target.convention.name if target.convention else ""
            if name == "tvm" and len(site.inputs) > 1:
                yield gaps.refused(target.label, "tvm loads neither Upsample-9 nor Resize-10")
            settings = site.operation().settings()
            is_nearest = settings["mode"] == "nearest"
            is_whole = all(scale.is_integer() for scale in settings["scales"])
            if (
                name == "openvino"
                and site.node.op_type == "Upsample"
                and is_nearest
                and not is_whole
            ):
                reason = "openvino has other coordinates for a nearest Upsample by a fraction"
                yield gaps.unmodelled(target.label, reason)
