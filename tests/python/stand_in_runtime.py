"""A plugin that gives the answer, but for the fault that a model's graph is named after."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from halfpixel._suite import answer
from halfpixel.runtimes import Runtime, Unsupported


def _hang():
    """With a process of its own, and a record of both for the test."""
    helper = subprocess.Popen(["sleep", "600"])
    record = Path(f"record-{os.getpid()}")
    record.write_text(f"{os.getpid()} {helper.pid}")
    record.rename(f"pids-{os.getpid()}")
    time.sleep(600)


class StandIn(Runtime):
    version = "7.1"

    def __init__(self, start="well"):
        if start == "badly":
            print("no device", flush=True)
            os.abort()
        if start == "slowly":
            _hang()
        self.settings = {"start": start}
        self._poisoned = False

    def load(self, model):
        fault = model.graph.name
        if fault == "refuse":
            raise Unsupported("no such kernel")

        def run(inputs):
            print("chatter")
            outputs = list(answer(model, inputs).values())
            if fault == "segfault" or (fault == "victim" and self._poisoned):
                print("about to fall", file=sys.stderr)
                os.kill(os.getpid(), signal.SIGSEGV)
            elif fault == "spill":
                self._poisoned = True
                outputs[0] = outputs[0][..., 1:]
            elif fault == "exit":
                os._exit(0)
            elif fault == "hang":
                _hang()
            elif fault == "raise":
                raise KeyError("lost")
            return [] if fault == "nothing" else outputs

        return run
