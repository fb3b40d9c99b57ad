"""A few seeds of each kernel that docs/results/suite.md measures on many."""

import pytest

from faulty_kernels import KNOWN, LATER, NAMELESS, tally


@pytest.mark.parametrize("bugs", [KNOWN, LATER], ids=["at hand", "written later"])
def test_the_first_cause_is_the_true_one(bugs):
    counts = tally(bugs, range(100, 102))
    assert counts["true"] >= 0.9 * counts.total() > 0, counts
    assert counts["false"] == 0, counts


def test_a_fault_with_no_name_gets_no_cause():
    counts = tally(NAMELESS, [100])
    assert counts["unexplained"] == counts.total() > 0, counts
