"""What an adapter for `halfpixel check` is made of.

A package adds a runtime by naming a subclass of `Runtime` in the entry-point group
`halfpixel.runtimes`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any

import onnx
from numpy.typing import NDArray

__all__ = ["Runtime", "Unsupported"]


class Unsupported(Exception):
    """The runtime refuses the case, or has no way to express it."""


class Runtime(ABC):
    """It is made in a child process, with the user's settings as keyword arguments, all text."""

    version: str = "unknown"
    settings: Mapping[str, str] = MappingProxyType({})
    """All that can change a result, defaults too. Reports record it."""

    @abstractmethod
    def load(
        self, model: onnx.ModelProto
    ) -> Callable[[Mapping[str, NDArray[Any]]], Sequence[NDArray[Any]]]:
        """A function from the inputs, by name, to the outputs, in the graph's order.

        Either step may raise `Unsupported`. The function is called more than once, and must return
        arrays that a later call does not change.
        """

    def script(
        self,
        model: onnx.ModelProto,
        inputs: Mapping[str, NDArray[Any]],
        expected: Sequence[NDArray[Any]],
        *,
        comment: str = "",
        earlier_inputs: Mapping[str, NDArray[Any]] | None = None,
    ) -> str | None:
        """A Python program that needs only the runtime, and exits 1 unless it gives `expected`.

        It runs `earlier_inputs` first. None if the adapter writes no scripts.
        """
        return None
