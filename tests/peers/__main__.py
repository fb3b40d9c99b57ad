"""Lists the seeded cases on which a profile and its package part. Run it in the folder tests."""

import argparse
from collections import Counter

from peers.judge import CASES, PEERS, Outcome, judge

parser = argparse.ArgumentParser("python -m peers", description=__doc__)
parser.add_argument("profile", choices=PEERS)
parser.add_argument("part", choices=CASES)
parser.add_argument("--seeds", nargs=2, type=int, default=[0, 500], metavar=("START", "STOP"))
parser.add_argument("--only", nargs="+", default=[], help="words that a call's text must hold")
parser.add_argument("--all", action="store_true", help="list refusals and rounding too")
arguments = parser.parse_args()

peer = PEERS[arguments.profile]
if arguments.part not in peer.parts():
    parser.error(f"{peer.profile} has no {arguments.part} cases")
counts: Counter[Outcome] = Counter()
for seed in range(*arguments.seeds):
    call = peer.case(arguments.part, seed)
    if not all(word in str(call) for word in arguments.only):
        continue
    outcome, reason = judge(peer, call)
    counts[outcome] += 1
    if outcome == Outcome.MISMATCH or (arguments.all and reason):
        print(f"{seed}: {call}\n    {outcome.value}: {reason}")
print(", ".join(f"{outcome.value}: {counts[outcome]}" for outcome in Outcome))
raise SystemExit(counts[Outcome.MISMATCH] > 0)
