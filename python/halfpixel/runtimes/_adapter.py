"""What the built-in adapters share, and the base of those whose runtime reads ONNX models."""

import contextlib
import re
import warnings
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import onnx

from halfpixel._onnx.tensors import Array
from halfpixel.runtimes import Runtime, Unsupported, _script
from halfpixel.runtimes._codes import from_codes, is_foreign, to_codes

Inputs = Mapping[str, Array]
Run = Callable[[Inputs], Sequence[Array]]

_MOST_MODEL_TEXT = 4000
_SLIPS = (ArithmeticError, AttributeError, LookupError, NameError, StopIteration)
# Native runtimes raise these with the same class as their refusals.
_MACHINE_FAILURE = re.compile(
    r"bad_alloc|bad allocation|out of memory|\bOOM\b|(failed to|cannot|can't) allocate"
    r"|CUDA (failure|error)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Driver:
    """A function that a script can hold (see `_script`), and its keyword arguments."""

    function: Callable[..., Any]
    options: Mapping[str, Any] = field(default_factory=dict)
    coded: bool = False  # Whether it takes and gives the arrays of `_codes`.

    def given(self, x: Array) -> Array:
        return to_codes(x) if self.coded else x


def require(condition: object, lack: str) -> None:
    if not condition:
        raise Unsupported(f"it has no {lack}")


def fresh(inputs: Inputs) -> dict[str, Array]:
    """Copies that a runtime may write to, laid out as a script's arrays are."""
    return {name: np.array(x, order="C") for name, x in inputs.items()}


@contextlib.contextmanager
def refusals(running: bool = False) -> Iterator[None]:
    """Runtimes refuse with exceptions of every kind, failed assertions among them.

    A failure of the machine is no refusal. Nor is a slip in code that has taken the model.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (ImportError, MemoryError, OSError, Unsupported):
        raise
    except Exception as error:
        if _MACHINE_FAILURE.search(str(error)) or (running and isinstance(error, _SLIPS)):
            raise
        raise Unsupported(str(error).strip() or type(error).__name__) from error


def taken(y: Any) -> Array:
    return from_codes(np.array(y))


def check_setting(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise ValueError(f"{name} is {value!r}; choose from {', '.join(choices)}")


def gpu_index(device: str) -> int:
    if not (device.isdecimal() and int(device) < 2**31):
        raise ValueError(f"device is {device!r}; give a GPU's index")
    return int(device)


def header(runtime: Runtime, package: str, comment: str) -> str:
    settings = "".join(f", {name}={value}" for name, value in runtime.settings.items())
    return f"Seen with {package} {runtime.version}{settings}.\n{comment}"


def has_foreign_types(model: onnx.ModelProto) -> bool:
    """Whether an input or an output has a type that NumPy lacks."""
    codes = {info.type.tensor_type.elem_type for info in (*model.graph.input, *model.graph.output)}
    known = codes.intersection(onnx.helper.get_all_tensor_dtypes())
    return any(is_foreign(onnx.helper.tensor_dtype_to_np_dtype(code)) for code in known)


class ModelRuntime(Runtime):
    """The runtime gets the model's bytes as they are."""

    package: str

    @abstractmethod
    def driver(self, model: onnx.ModelProto) -> Driver:
        """Its function takes the model's bytes, and returns what `load` does."""

    def load(self, model: onnx.ModelProto) -> Run:
        driver = self.driver(model)
        with refusals():
            loaded = driver.function(model.SerializeToString(), **driver.options)

        def run(inputs: Inputs) -> list[Array]:
            given = {name: driver.given(x) for name, x in fresh(inputs).items()}
            with refusals(running=True):
                outputs = loaded(given)
            return [taken(y) for y in outputs]

        return run

    def script(
        self,
        model: onnx.ModelProto,
        inputs: Inputs,
        expected: Sequence[Array],
        *,
        comment: str = "",
        earlier_inputs: Inputs | None = None,
    ) -> str:
        driver = self.driver(model)

        def call(inputs: Inputs) -> str:
            return f"run({_script.literal({name: driver.given(x) for name, x in inputs.items()})})"

        text = onnx.printer.to_text(model)
        text = text if len(text) <= _MOST_MODEL_TEXT else text[:_MOST_MODEL_TEXT] + " ..."
        statements = [
            f"{_script.as_comment(text)}model = {_script.literal(model.SerializeToString())}",
            f"run = {driver.function.__name__}(model{_script.keywords(driver.options)})",
            *([call(earlier_inputs)] if earlier_inputs else []),
            f"outputs = {call(inputs)}",
        ]
        return _script.program(
            header(self, self.package, comment),
            driver.function,
            statements,
            [driver.given(y) for y in expected],
        )
