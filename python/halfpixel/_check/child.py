"""The process in which a package runs. It answers each request with a kind and a value.

It only runs models. Cases are made and judged in the parent, out of reach of a stray write.
"""

import math
import os
import resource
import signal
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
import onnx

from halfpixel._observed import Array
from halfpixel.runtimes import Runtime, Unsupported
from halfpixel.runtimes._registry import Choice

_GRACE_SECONDS = 10


class Server:
    """Its methods are the requests."""

    _runtime: Runtime

    def __init__(self) -> None:
        self._loaded: dict[int, Callable[[Mapping[str, Array]], Sequence[Array]]] = {}

    def start(self, choice: Choice) -> tuple[str, dict[str, str]]:
        try:
            self._runtime = choice.start()
        except ValueError as error:
            raise Unsupported(str(error)) from error
        settings = {str(key): str(value) for key, value in self._runtime.settings.items()}
        return str(self._runtime.version), settings

    def run(self, model: bytes | None, inputs: Mapping[str, Array], slot: int = 0) -> list[Array]:
        """With no model, it runs the last one of that slot again."""
        if model is not None:
            self._loaded.pop(slot, None)
            self._loaded[slot] = self._runtime.load(onnx.load_from_string(model))
        outputs = self._loaded[slot](inputs)
        if not isinstance(outputs, Sequence):
            raise TypeError(f"the adapter gave a {type(outputs).__name__}, not a list of arrays")
        return [_plain(output) for output in outputs]

    def script(self, model: bytes, *arguments: Any, **options: Any) -> str:
        return self._runtime.script(onnx.load_from_string(model), *arguments, **options) or ""


def _plain(output: Any) -> Array:
    """A runtime's own objects would make the parent import it."""
    array = np.asarray(output)
    if array.dtype.kind == "O" and any(type(each) not in (str, bytes) for each in array.flat):
        return array.astype(str).astype(object)
    return array


def _serve(connection: Connection) -> None:
    server = Server()
    while True:
        seconds, request, arguments, options = connection.recv()
        # If the parent is killed outright while the runtime hangs, nobody else ends this process.
        signal.alarm(math.ceil(seconds) + _GRACE_SECONDS)
        reply: tuple[str, Any]
        try:
            reply = "done", getattr(server, request)(*arguments, **options)
        except Unsupported as error:
            reply = "refused", str(error)
        except Exception as error:
            reply = "failed", "".join(traceback.format_exception_only(error)).strip()
        connection.send(reply)
        signal.alarm(0)


def main() -> None:
    # A runtime that crashes on many cases would fill the working folder with dumps.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    descriptor = int(sys.argv[1])
    os.set_inheritable(descriptor, False)
    connection = Connection(descriptor)
    try:
        _serve(connection)
    except (EOFError, ConnectionError):
        os._exit(0)  # A runtime's threads may keep an orderly exit waiting.


if __name__ == "__main__":
    main()
