"""What a check asks of a runtime, whichever way it is reached."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from halfpixel._observed import Array, Uncertainty
from halfpixel._suite import Case


class Refused(Exception):
    """The runtime declined the case."""


class Crashed(Exception):
    """The runtime ended without an output."""

    def __init__(self, how: Literal["died", "hung", "failed"], message: str) -> None:
        super().__init__(message)
        self.how = how
        self.after_others = False  # The process had run other cases, which may have damaged it.


class Unreadable(Exception):
    """What the runtime gave is not the model's outputs."""


class Unjudged(Exception):
    """What the runtime gave is not known: its file is missing, or cannot be read with certainty."""


@dataclass(frozen=True)
class Outputs:
    arrays: Mapping[str, Array]  # By name. The first output is always there.
    uncertainties: Mapping[str, Uncertainty] = field(default_factory=dict)  # Of printed floats.
    notes: Sequence[str] = ()
    gaps: Sequence[str] = ()  # Why a later output, or another file of one, could not be read.
    others: Sequence["Outputs"] = ()  # What other files of the same run hold. The worst counts.


class Runner(ABC):
    """Many threads may call one at a time."""

    # False for outputs that were made elsewhere, which allow no second run and no shrinking.
    takes_new_cases = True

    def __init__(self, name: str) -> None:
        self.name = name
        self.version = ""
        self.settings: Mapping[str, str] = {}
        self.notes: list[str] = []

    def start(self) -> None:  # noqa: B027 - Most are ready at once.
        """Learns the version and the settings. Raises ValueError if the runtime is of no use."""

    @abstractmethod
    def run(self, cases: Sequence[Case]) -> Iterator[Outputs]:
        """Runs cases that share one model, in order, or raises one of the exceptions above."""

    def script(self, cases: Sequence[Case], comment: str) -> str:
        """Python source that repeats run(cases), and needs only the runtime. May be empty."""
        return ""

    def isolated(self) -> "Runner":
        """The same runtime, with a new process for each call of run()."""
        return self

    def release(self) -> None:  # noqa: B027 - Most hold nothing.
        """Frees what it holds. A later run starts afresh."""
