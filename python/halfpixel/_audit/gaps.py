"""What keeps a node from being judged in full, and what would get it judged."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "invalid",  # The node breaks its operator's rules.
    "skipped",  # Its input's shape, or a parameter, could not be had.
    "operator",  # Only a run can judge it, and none has.
    "unmodelled",  # No profile says what a runtime, or the source, makes of it.
    "refused",  # A runtime does not take it.
    "not-run",  # A runtime was to be given its real input, and was not.
    "fused",  # No tap shows it by itself and leaves the run as it was.
    "absent",  # A tensor that it reads or writes is not among the dumps.
    "sizes",  # It was audited at only some of the sizes that it may meet.
]

GIVE_INPUT = "give --input, with data that the model takes"


@dataclass(frozen=True)
class Gap:
    kind: Kind
    reason: str
    remedy: str
    runtime: str = ""  # Empty if it holds for all.


class Obstacle(ValueError):
    """Why the model could not be run, or a node not be reached in it."""

    def __init__(self, reason: str, remedy: str) -> None:
        super().__init__(reason)
        self.remedy = remedy


def refused(runtime: str, reason: str) -> Gap:
    remedy = (
        f"restate the node in a form that {runtime} takes, or name other runtimes with --runtime"
    )
    return Gap("refused", reason, remedy, runtime)


def unmodelled(runtime: str, reason: str) -> Gap:
    remedy = f"run it with --runtime {runtime} --input FILE, or name other runtimes with --runtime"
    return Gap("unmodelled", reason, remedy, runtime)


def unmodelled_source(source: str, reason: str) -> Gap:
    return Gap("unmodelled", reason, "leave out --against, to compare with the answer", source)


def no_rules(runtime: str) -> Gap:
    reason = f"halfpixel has no rules for it, and {runtime} did not run the whole model"
    return Gap(
        "operator", reason, "audit it in a runtime that reads ONNX, or with --dumps", runtime
    )


def own_reference(runtime: str) -> Gap:
    reason = "halfpixel has no rules for it, and the reference run would use the same kernel"
    return Gap("operator", reason, "quantize the model in QDQ form", runtime)
