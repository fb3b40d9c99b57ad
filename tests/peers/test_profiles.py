"""Each profile gives its package's bits, or for an interpolated float, a value within rounding."""

import importlib.metadata
import platform
from collections import defaultdict

import pytest

import halfpixel as hp
from halfpixel import _native
from peers.judge import PEERS, Outcome, judge

JUDGED = 500
# A profile that refuses more than a third of its cases cannot reach that count.
MOST_SEEDS = 750


@pytest.fixture(params=PEERS)
def peer(request, heavy):
    peer = PEERS[request.param]
    if peer.heavy:
        heavy(peer.distribution)
    return peer


def test_profile_names_the_installed_release(peer):
    release = importlib.metadata.version(peer.distribution).partition("+")[0]
    assert f"{peer.distribution} {release}" in hp.convention(peer.profile).checked_against


def test_every_profile_that_names_a_release_is_held_to_it():
    named = {each.name for each in _native.profiles() if each.checked_against}
    assert named == {*PEERS, "tosa"}  # test_tosa.py has that one.


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the profiles are of x86-64 builds")
@pytest.mark.parametrize(
    ("peer", "part"),
    [(name, part) for name, peer in PEERS.items() for part in peer.parts()],
    indirect=["peer"],
)
def test_profile_equals_package(peer, part):
    reports = defaultdict(list)
    judged = 0
    for seed in range(MOST_SEEDS):
        call = peer.case(part, seed)
        outcome, reason = judge(peer, call)
        reports[outcome].append(f"seed {seed}: {call}: {reason}")
        judged += outcome not in (Outcome.PROFILE_REFUSES, Outcome.PACKAGE_REFUSES)
        if judged == JUDGED:
            break
    mismatches = reports[Outcome.MISMATCH]
    assert not mismatches, "\n".join([f"{len(mismatches)} of {judged} differ", *mismatches[:5]])
    assert judged == JUDGED, {outcome.value: len(each) for outcome, each in reports.items()}
