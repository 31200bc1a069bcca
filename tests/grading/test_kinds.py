import json
import pickle
from fractions import Fraction
from itertools import combinations
from random import Random

import networkx as nx
import pytest

from probalg import Model, ModelError, NotDerivable, NotEqual, Question
from tests.grading.questions import BAYES, QUESTIONS, TEST
from tests.worlds import random_graph

CASES = {
    "number": {
        "correct": ["0.167", "0,167", "1/6", "16.7%", "1.67e-1", "1.67 × 10^-1", 1 / 6, "≈ .1667"],
        "rounding": ["0.17", "0.166"],
        "percentage": ["16.7"],
        "reversed-conditional": ["0.99"],
        "missing-normalizer": ["0.0099"],
        "lost-complement": ["0.833"],
        "unevaluated": ["0.0099 / 0.0594", "P(T|D) P(D) / P(T)"],
        "restated": ["P(D | T)"],
        "wrong": ["0.168", "0.5", "P(T)"],
        "invalid": ["a sixth", "x", "1/0", "P(Q)", float("nan"), 10**5000],
    },
    "exact": {"correct": ["2/12", r"\frac16", Fraction(1, 6)], "rounding": ["0.1667"]},
    "digits": {"correct": ["0.01", "0.0099"], "wrong": ["0.009", "0"]},
    "mean": {"correct": ["7", "E[S] = 7.0"], "unevaluated": ["E[D1] + E[D2]"], "wrong": ["6"]},
    "symbolic": {"correct": ["q p", "p - p (1 - q)"], "wrong": ["p + q", "0.5"]},
    "open": {"correct": ["not enough information"], "wrong": ["0.1"]},
    "parameters": {
        "correct": [10, "1 + 1 + 4 + 2 + 2 = 10", "10 parameters"],
        "counted-entries": ["20"],
        "full-joint": ["2^5 - 1"],
        "wrong": ["11"],
        "invalid": ["P(A)"],
    },
    "independence": {
        "correct": ["No.", False, "not independent", "No, because J descends from a collider"],
        "wrong": ["yes", True, "They are d-separated", "Yes, independent"],
        "undecided": ["No, they are independent", "yes and no"],
        "invalid": ["maybe", "B _|_ E | J"],
    },
    "blanket": {
        "correct": ["{A, E}", "e and a", "A E", {"A", "E"}, r"MB(B) = \{A, E\}"],
        "missing-coparent": ["A"],
        "missing-variable": ["∅", "E, J"],
        "extra-variable": ["A, E, J"],
        "unusable-variable": ["A, B, E"],
        "invalid": ["Z", ","],
    },
    "separator": {
        "correct": ["B", "D", "{B, D}"],
        "open-path": ["{}", "none", []],
        "opened-collider": ["B, F"],
        "gave-up": ["no such set"],
    },
    "inseparable": {"correct": ["impossible"], "open-path": ["{}"], "invalid": ["none"]},
    "back-door": {
        "correct": ["Z", "W"],
        "not-minimal": ["Z, W"],
        "descendant-of-action": ["Z, M"],
        "open-path": ["{}"],
    },
    "graph": {
        "correct": ["A -> C <- B", "a → c; b → c"],
        "reversed-edge": ["A -> C -> B"],
        "missing-edge": ["A -> C", "no edges"],
        "extra-edge": ["A -> C <- B; A -> B"],
        "invalid": ["A -> B -> A", "A <-> B", "A -> Q"],
    },
    "network": {
        "correct": ["B -> A -> C <- B"],
        "unlicensed-independence": ["A <- B -> C"],
        "wrong-order": ["A -> B <- C"],
    },
    "equivalent": {
        "correct": ["A <- B <- C", "A <- B -> C"],
        "restated": ["B -> C; A -> B"],
        "reversed-edge": ["A -> B <- C"],
    },
    "proof": {
        "correct": [["P(A|B)", "P(A,B) / P(B)", "P(B|A) P(A) / P(B)"]],
        "circular": [BAYES, f"{BAYES} (definition)"],
        "unfinished": ["P(A|B) = P(A,B) / P(B)", "P(A|B) = P(A,B) / P(B) (Bayes)"],
        "reversed-conditional": ["P(A|B) = P(A,B) / P(B) (Bayes) = P(B|A) P(B) / P(B)"],
        "invalid": ["P(A|B) = P(A,B / P(B)"],
    },
    "graphoid": {"circular": ["A ⊥ J"], "skipped-steps": ["A ⊥ B\nA ⊥ J"]},
}


@pytest.mark.parametrize(
    ("name", "wanted"), [(name, wanted) for name, cases in CASES.items() for wanted in cases]
)
def test_marks(name, wanted):
    for answer in CASES[name][wanted]:
        grade = QUESTIONS[name].grade(answer)
        assert (grade.mistake or grade.status) == wanted, grade.feedback
        assert (grade.score == 1) == (wanted == "correct")


@pytest.mark.parametrize("name", QUESTIONS)
def test_what_every_question_offers(name):
    question = pickle.loads(pickle.dumps(QUESTIONS[name]))
    grade = question.grade(question.answer)
    assert grade.status == "correct"
    assert question.validate(question.answer).read_as == grade.read_as
    assert question.grade(grade.read_as).status == "correct"
    assert question.prompt.split() == question.text().split()
    for printable in (question, question.solution, grade, question.grade("", reveal=True)):
        assert printable.text()
        assert printable.latex()
        assert "<html" in printable.html()
        assert json.loads(printable.json())


@pytest.mark.parametrize(
    ("error", "query", "model", "options"),
    [
        (NotDerivable, "P(A, B)", "P(A) = 0.5", {"ask": "number"}),
        (ModelError, "P(D)", TEST, {"ask": "number", "digits": 0}),
        (ModelError, "P(D)", TEST, {"ask": "number", "digits": 2, "decimals": 2}),
        (ModelError, "P(X)", "X in {0, 1, 2}; P(X=0) = 1", {"ask": "number"}),
        (NotDerivable, "P(Y | do(X))", "X -> Y; X <-> Y", {"ask": "back-door-set"}),
        (NotDerivable, "A -> B <- C", None, {"ask": "equivalent-graph"}),
        (NotEqual, "P(A | B) = P(B | A)", None, {"ask": "proof"}),
        (NotEqual, "A _|_ B", "A _|_ B | C", {"ask": "proof"}),
        (ModelError, BAYES, None, {"ask": "proof", "answer": BAYES}),
        (ModelError, "A _|_ B", "A -> B", {"ask": "independence", "may_be_impossible": True}),
    ],
)
def test_questions_without_a_right_answer_are_refused(error, query, model, options):
    with pytest.raises(error):
        Question(query, model, **options)


def test_a_tie_may_round_either_way():
    question = Question("P(A)", "P(A) = 0.125", ask="number", decimals=2)
    assert [bool(question.grade(a)) for a in ("0.11", "0.12", "0.13", "0.14")] == [0, 1, 1, 0]


def test_separating_sets_agree_with_networkx():
    random = Random(3)
    for _ in range(15):
        model = Model(random_graph(random, 6, 7))
        a, b, *others = random.sample(model.variables, 6)
        question = Question(f"{a} _|_ {b}", model, ask="separating-set", may_be_impossible=True)
        for members in (set(chosen) for size in range(5) for chosen in combinations(others, size)):
            assert bool(question.grade(members)) == nx.is_d_separator(model.graph, a, b, members)
