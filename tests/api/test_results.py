"""What all public results promise."""

import json
import os
import pickle
import subprocess
import sys

import networkx as nx
import pytest

import probalg
from probalg import Model, ModelError, Undecided, independent

CALLS = [
    'derive("P(B | J, M)", "B -> A <- E; A -> J; A -> M")',
    'derive("P(Y | do(X))", "W -> Z -> X -> Y; W <-> X; W <-> Y")',
    'derive("P(H | A, B)", "A _|_ B | H", using="P(H), P(A | H), P(B | H)")',
    'factorize("P(A, B, C, D)", "A _|_ B | C; D _|_ A")',
    'simplify("P(A | B) P(B) + P(A | ~B) P(~B) - q P(A)")',
    'prove("P(A or B or C)", "1 - P(~A | ~B, ~C) P(~B, ~C)")',
    'prove("P(H | e) ∝ P(e | H) P(H)")',
    'equivalent("P(A | B, C)", "P(A | C)", "A -> C <- B")',
    'independent("X _|_ Y, W", "X _|_ Y; X _|_ W | Y")',
    'independent("X _|_ Y, W", "X _|_ Y; X _|_ W")',
    'is_back_door("C", "P(Y | do(X))", "X <-> C <-> Y; X -> Y")',
    'front_door_sets("P(Y | do(X))", "X -> Z -> W -> Y; X <-> Y")',
    'Model("A -> B; P(A) = 0.2; B in {x, y}").describe()',
]


@pytest.mark.parametrize("call", CALLS)
def test_a_result_pickles_and_is_frozen(call):
    result = eval(call, {name: getattr(probalg, name) for name in probalg.__all__})
    copy = pickle.loads(pickle.dumps(result))
    assert (str(copy), copy.latex(), copy.json()) == (str(result), result.latex(), result.json())
    assert json.loads(result.json())["format"] == 1
    with pytest.raises(AttributeError):
        setattr(result, next(iter(vars(result))), None)


def test_results_do_not_depend_on_the_hash_seed():
    script = "from probalg import *\n" + "\n".join(f"print(ascii({c}.json()))" for c in CALLS)
    runs = [
        subprocess.run(
            [sys.executable, "-c", script],
            env={**os.environ, "PYTHONHASHSEED": seed},
            capture_output=True,
            check=True,
        )
        for seed in ("1", "2")
    ]
    assert runs[0].stdout == runs[1].stdout
    assert runs[0].stderr == b""


def test_a_model_from_a_networkx_graph():
    model = Model(nx.DiGraph([("A", "C"), ("B", "C")]))
    model.graph.add_edge("A", "B")
    assert model == Model("A -> C <- B") == pickle.loads(pickle.dumps(model))
    assert [model.separated("A", ["b"], given) for given in ((), {"C"})] == [True, False]


@pytest.mark.parametrize(
    ("arguments", "message"), [(("A", "A"), "two of the three"), (("A", "Bee"), "no variable Bee")]
)
def test_separation_of_bad_sets(arguments, message):
    with pytest.raises(ModelError, match=message):
        Model("A -> B").separated(*arguments)


def test_independence_says_why():
    assert "the observed B" in independent("A _|_ C | B", "A -> B -> C").reason
    assert "the unobserved collider B" in independent("A _|_ C", "A -> B <- C").reason
    proof = independent("X _|_ W", "X _|_ Y; X _|_ W | Y").derivation
    proof.verify()
    assert [str(line.reason) for line in proof.steps[2:]] == ["contraction", "decomposition"]
    example = independent("A _|_ C", "A -> B -> C").counterexample
    assert example.value("P(A, C)") != example.value("P(A) P(C)")


def test_an_undecided_verdict_is_neither_true_nor_false():
    verdict = probalg.equivalent("P(A | B)^3", "P(A | C)^3", "P(A | B)^2 = P(A | C)^2")
    assert verdict.holds is None
    with pytest.raises(Undecided):
        bool(verdict)


def test_a_counterexample_reads_a_name_the_same_way_in_every_expression():
    value = probalg.equivalent("P(A | B)", "P(A)").counterexample.value
    assert value("P(A or B)") == value("P(A)") + value("P(B)") - value("P(A, B)")
    assert value("P(~A)") == 1 - value("P(A)") != value("P(A)")
