"""Builds what a check would find, for the tests of the reports."""

from collections import defaultdict

import numpy as np

from halfpixel._check.results import Check, Example, Finding, Outcome, RuntimeResult


def outcome(case, verdict="exact", *causes, **fields):
    """It fails as under the default budget. An output that differs is off by 1."""
    defaults = {"operator": "Resize", "features": ("Resize: mode linear",), "total": 4}
    if verdict in ("allowed", "rounding", "wrong"):
        defaults |= {"differing": 1, "max_error": 1.0, "message": f"{verdict}: 1 of 4 differ"}
    if verdict in ("wrong", "crashed"):
        defaults |= {"failures": (f"the verdict is {verdict}",)}
    return Outcome(case=case, verdict=verdict, causes=causes, **defaults | fields)


def example(of, **fields):
    expected = np.float32([[0, 0, 1, 1]])
    defaults = {
        "opset": 19,
        "attributes": {"mode": "nearest"},
        "inputs": {"X": np.float32([[0, 1]]), "sizes": np.int64([1, 4])},
        "expected": expected,
        "observed": None if of.verdict == "crashed" else np.float32([[0, 1, 1, 1]]),
        "worked_element": "[0,1] reads column 1/2",
    }
    return Example(outcome=of, **defaults | fields)


def runtime(*outcomes, name="npu", **fields):
    groups = defaultdict(list)
    for each in outcomes:
        if each.verdict not in ("exact", "unsupported"):
            groups[each.verdict, each.causes].append(each)
    findings = tuple(
        Finding(
            name=f"finding-{number}",
            operator="Resize",
            verdict=verdict,
            causes=causes,
            outcomes=tuple(members),
            example=example(members[0]),
            smallest=example(members[0]),
            script="print(1 < 2)\n",
        )
        for number, ((verdict, causes), members) in enumerate(groups.items())
    )
    defaults = {"version": "1.0", "findings": findings}
    return RuntimeResult(name=name, outcomes=outcomes, **defaults | fields)


def check(*runtimes, **fields):
    return Check(runtimes, **{"suite_version": 1, "seed": 0} | fields)
