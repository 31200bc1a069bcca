"""How often a random statement is neither proved nor refuted from other random statements.

Run it with `python -m tests.semantics.completeness`.
"""

from collections import Counter
from random import Random

from probalg.model.assumptions import Assumptions
from probalg.semantics import refute
from tests.semantics.enumeration import random_statement

CASES = 500


def verdict(random, names, positive, contexts):
    count = random.randint(1, 2 * len(names) - 2)
    goal, *statements = (
        random_statement(random, names, contexts and random.random() < 0.5)
        for _ in range(count + 1)
    )
    model = Assumptions(tuple(names), statements=tuple(statements), positive=positive)
    return "proved" if model.implies(goal) else "refuted" if refute(goal, model) else "undecided"


if __name__ == "__main__":
    for kind in ("plain", "positive", "contexts"):
        for names in ("ABCD", "ABCDE", "ABCDEF"):
            flags = kind == "positive", kind == "contexts"
            counts = Counter(verdict(Random(seed), names, *flags) for seed in range(CASES))
            print(kind, len(names), dict(sorted(counts.items())))
