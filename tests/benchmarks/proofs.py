"""The share of true identities that `prove` proves, and in how many lines.

python -m tests.benchmarks.proofs [identities of each kind] [seed]
"""

import statistics
import sys
import time
from random import Random

import probalg
from tests.identities import KINDS


def measure(make, count, seed):
    lengths, seconds, missed = [], [], []
    random = Random(seed)
    while len(lengths) + len(missed) < count:
        left, right, model = make(random)
        if left == right:
            continue
        began = time.process_time()
        try:
            derivation = probalg.prove(left, right, model)
        except probalg.Undecided:
            missed.append((left, right, model))
            continue
        finally:
            seconds.append(time.process_time() - began)
        derivation.verify()
        lengths.append(len(derivation.steps))
    return lengths, seconds, missed


def main(count=1000, seed=0):
    print("| Identities | Proved | Lines, median | Lines, most | Median | Slowest |")
    print("|---|---|---|---|---|---|")
    for name, make in KINDS.items():
        lengths, seconds, missed = measure(make, count, seed)
        print(
            f"| {name} | {len(lengths)} of {count} | {statistics.median(lengths):g} "
            f"| {max(lengths)} | {statistics.median(seconds) * 1e3:.0f} ms | {max(seconds):.1f} s |"
        )
        for left, right, model in missed:
            print(f"not proved: {left} = {right} under {model!r}", file=sys.stderr)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
