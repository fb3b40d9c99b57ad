"""What can be tried against a finding: another setting of the runtime, or another form of model."""

from collections.abc import Iterator

from halfpixel._audit.question import Target
from halfpixel._audit.results import SATURATION, Finding
from halfpixel.runtimes._registry import settings_of

UNSIGNED_WEIGHTS = "uint8 weights"
_SESSION_REMEDY = (
    "Set session.x64quantprecision to 1 in ONNX Runtime's session options. Or let --fix write "
    "uint8 weights, or quantize with reduce_range."
)


def _with(label: str, key: str, value: str) -> Iterator[tuple[str, str]]:
    settings = dict(settings_of(label))
    if settings.get(key) != value:
        pairs = (f"{name}={it}" for name, it in (settings | {key: value}).items())
        yield f"{key}={value}", f"{label.partition(':')[0]}:{','.join(pairs)}"


def settings_to_try(target: Target, finding: Finding) -> Iterator[tuple[str, str]]:
    """Each change, and the runtime's label with it."""
    name, saturates = target.label.partition(":")[0], SATURATION in finding.causes
    if name == "onnxruntime" and target.is_predicted:
        if saturates:
            yield "x64quantprecision=1 (as predicted)", "onnxruntime:cpu=vnni"
    elif name == "onnxruntime":
        change = ("x64quantprecision", "1") if saturates else ("optimization", "none")
        yield from _with(target.label, *change)
    elif name == "openvino" and dict(settings_of(target.label)).get("precision"):
        yield from _with(target.label, "precision", "f32")


def reword(target: Target, finding: Finding) -> None:
    if target.label.partition(":")[0] == "onnxruntime" and SATURATION in finding.causes:
        finding.remedy = _SESSION_REMEDY
