import json

import pytest

from probalg import equivalent, independent
from tests.render.samples import ALARM, Page, ladder

STUDENY = "A _|_ B; A _|_ B | C, D; C _|_ D | A; C _|_ D | B"
CASES = [
    ("B _|_ E | J", ALARM, "B → A ← E, a collider, open because its descendant J is observed"),
    ("B _|_ E", ALARM, "blocked because neither A nor a descendant of it is observed"),
    ("J _|_ M | A", ALARM, "J ← A → M, a fork, blocked because A is observed"),
    ("B _|_ A", ALARM, "B → A, a single edge"),
    ("A _|_ C", "A -> B; C", "No path joins A and C."),
    ("A _|_ D | B", "A -> B <-> C -> D", "- B ↔ C → D is a chain, open because C is not observed."),
    ("A _|_ D | B, C", "A -> B -> D; A -> C -> D", "The 2 paths between A and D: 1. Blocked:"),
    ("V0 _|_ V59 | V30, V31, V32", ladder(60), "Every path is blocked at an observed chain"),
    ("V0 _|_ V59", ladder(60), "Each triple is a chain or fork whose middle is not observed."),
    ("X _|_ W", "X _|_ Y; X _|_ W | Y", "3. X ⊥ Y, W contraction of 1 and 2"),
    ("C _|_ D", STUDENY, "= I(C; D) + "),
    ("X _|_ Y, Z", "X _|_ Y; X _|_ Z", "Outcomes that are not listed have probability 0."),
]


@pytest.mark.parametrize(("statement", "model", "words"), CASES, ids=[case[0] for case in CASES])
def test_a_verdict_shows_its_ground(statement, model, words):
    verdict = independent(statement, model)
    assert words in " ".join(verdict.text().split())
    assert len(verdict.text().splitlines()) < 60
    assert json.loads(verdict.json())["holds"] is verdict.holds


def test_a_counterexample_shows_the_values_that_it_gives():
    found = equivalent("P(A | B)", "P(A)", "A -> B").counterexample
    left, right = (str(found.value(side)) for side in ("P(A | B)", "P(A)"))
    *_, first, second = found.text().splitlines()
    assert (first.split(" = ")[-1], second.split(" = ")[-1]) == (left, right)
    assert (found.data()["left"]["value"], found.data()["right"]["value"]) == (left, right)


@pytest.mark.parametrize("detail", ["brief", "full"])
def test_evidence_compiles(detail, pdflatex):
    verdicts = [independent(statement, model) for statement, model, _ in CASES]
    verdicts.append(equivalent("P(Y | do(X))", "k * P(Y | X)", "X -> Y; X <-> Y"))
    pdflatex(Page(tuple(verdicts)).latex(standalone=True, detail=detail))
