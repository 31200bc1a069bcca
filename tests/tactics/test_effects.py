from random import Random

import pytest

import probalg
from probalg import NotDerivable, derive
from probalg.expr.nodes import terms
from tests.effects import agrees_with_the_truth
from tests.worlds import World

EFFECT = "P(Y | do(X))"


@pytest.mark.parametrize(
    ("model", "result", "lines"),
    [
        ("X -> Y", "P(Y | X)", 1),
        ("Y -> X", "P(Y)", 1),
        ("X <- Z -> Y; X -> Y", "sum_{Z}(P(Y | X, Z) * P(Z))", 3),
        ("X -> Z -> Y; X <-> Y", "sum_{Z}(P(Z | X) * sum_{X'}(P(Y | Z, X') * P(X')))", 6),
        (
            "latent U; X <- U -> Y; X -> Z -> Y",
            "sum_{Z}(P(Z | X) * sum_{X'}(P(Y | Z, X') * P(X')))",
            6,
        ),
        (
            "W -> Z -> X -> Y; W <-> X; W <-> Y",
            "sum_{W}(P(Y, X | Z, W) * P(W)) / sum_{W}(P(X | Z, W) * P(W))",
            6,
        ),
    ],
)
def test_textbook_graphs(model, result, lines):
    derivation = derive(EFFECT, model)
    derivation.verify()
    assert (str(derivation.result), len(derivation.steps)) == (result, lines)


def test_each_step_cites_its_cut_graph():
    _, exchange, deletion = derive(EFFECT, "X <- Z -> Y; X -> Y").steps
    assert [(str(s), s.cut_into, s.cut_out) for s in exchange.assumes + deletion.assumes] == [
        ("Y _|_ X | Z", (), ("X",)),
        ("Z _|_ X", ("X",), ()),
    ]


def test_a_conditional_effect_where_the_joint_one_is_not_identifiable():
    model = "X -> Z -> Y; X <-> Z"
    with pytest.raises(NotDerivable):
        derive("P(Y, Z | do(X))", model)
    assert str(derive("P(Y | do(X), Z)", model).result) == "P(Y | Z)"


def test_the_hedge():
    with pytest.raises(NotDerivable, match="hedge") as refusal:
        derive(EFFECT, "Z -> X -> Y; X <-> Y")
    hedge = refusal.value.evidence
    assert (hedge.forest, hedge.core, hedge.actions) == (("X", "Y"), ("Y",), ("X",))


def test_effects_that_cancel_need_not_be_identifiable():
    assert str(derive("P(Y | do(X)) + P(~Y | do(X))", "X -> Y; X <-> Y").result) == "1"


@pytest.mark.parametrize(
    ("model", "using"),
    [
        ("Z -> X -> Y; Z <-> X; Z <-> Y", ["P(X, Y | do(Z))"]),
        ("Z -> X -> Y; Z <-> X; Z <-> Y", ["P(X, Y | do(Z))", "observed"]),
    ],
)
def test_experiments_and_partial_data(model, using):
    with pytest.raises(NotDerivable):
        derive(EFFECT, model)
    derivation = derive(EFFECT, model, using=using)
    derivation.verify()
    assert World(derivation._work.assumptions, Random(0)).agree(derivation.start, derivation.result)
    assert all(a.event.variable == "Z" for term in terms(derivation.result) for a in term.actions)


def test_an_experiment_on_the_mediator_and_data_without_the_outcome():
    derivation = derive(EFFECT, "X -> Z -> Y; X <-> Y", using="P(Y | do(Z)), P(Z | X)")
    derivation.verify()
    assert str(derivation.result) == "sum_{Z}(P(Y | do(Z)) * P(Z | X))"


def test_random_graphs_against_another_algorithm_and_the_true_effect():
    assert {agrees_with_the_truth(Random(seed)) for seed in range(60)} == {"derived", "hedge"}


@pytest.mark.parametrize(
    ("query", "most_lines"), [("P(X50 | do(X0))", 6), ("P(Z0, X50 | do(X0))", 20)]
)
def test_a_hundred_variables(query, most_lines):
    doors = [f"X{i} -> Z{i} -> X{i + 1}; X{i} <-> X{i + 1}" for i in range(50)]
    derivation = derive(query, "; ".join(doors))
    derivation.verify()
    assert not any(term.actions for term in terms(derivation.result))
    assert len(derivation.steps) <= most_lines


def test_only_what_the_confounded_part_needs_is_summed_over():
    before, after = (" -> ".join(f"{name}{i}" for i in range(40)) for name in "AB")
    model = f"{before} -> X -> {after} -> Y; A39 -> B5; A39 -> Y; X <-> Y"
    derivation = derive(EFFECT, model)
    derivation.verify()
    assert len(terms(derivation.result)) <= 4
    assert len(derivation.steps) <= 10


@pytest.mark.parametrize(
    ("query", "model"),
    [
        (
            "P(Y | do(X), do(W))",
            "Z -> X -> A -> B -> C -> Y; Z -> A; X -> D -> C; Z -> D; B -> W -> Y; B -> Y; "
            "D -> E -> W; B <-> W; E <-> C; D <-> B",
        ),
        (
            "P(Y | do(X), do(W), do(V))",
            "A -> X -> B -> C -> W -> Y; A -> D -> Y; D -> C; E -> B; E -> D; B -> Y; V -> W; "
            "B <-> C; D <-> V; A <-> Y; B <-> Y; E <-> A; C <-> Y; V <-> Y",
        ),
    ],
)
def test_groups_that_their_own_regime_must_cut_again(query, model):
    derivation = derive(query, model)
    derivation.verify()
    assert probalg.equivalent(query, derivation.result, model)


def test_a_hedge_is_no_evidence_if_the_hidden_cause_cannot_vary():
    with pytest.raises(probalg.Undecided):
        derive(EFFECT, "latent U; X <- U -> Y; X -> Y; U in {a}")
