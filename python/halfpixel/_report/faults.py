"""Counts what is wrong by distinct faults, since one fault may mark hundreds of cases."""

from halfpixel._check.results import Finding, RuntimeResult


def _marks(finding: Finding) -> frozenset[str]:
    """`detail` names the attributes that were misread, or the way of a crash."""
    return frozenset([finding.operator, finding.verdict, *finding.causes, *finding.detail.split()])


def fault_by_case(runtime: RuntimeResult) -> dict[str, str]:
    """For each case that is wrong or crashed, the name of the finding that stands for its fault.

    A finding that has all the causes of another, and more, shows that other's fault again.
    """
    faulty = [finding for finding in runtime.findings if finding.verdict in ("wrong", "crashed")]
    faulty.sort(key=lambda finding: (len(_marks(finding)), -len(finding.outcomes)))
    faults: dict[str, str] = {}
    for finding in faulty:
        simplest = next(other for other in faulty if _marks(other) <= _marks(finding))
        faults |= {outcome.case: simplest.name for outcome in finding.outcomes}
    return faults


def fault_count(runtime: RuntimeResult) -> int:
    return len(set(fault_by_case(runtime).values()))
