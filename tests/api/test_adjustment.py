from itertools import combinations
from random import Random

import pytest

from probalg import Model, back_door_sets, front_door_sets, is_back_door, is_front_door
from tests.worlds import random_graph

EFFECT = "P(Y | do(X))"


@pytest.mark.parametrize(
    ("judge", "names", "model", "words"),
    [
        (is_back_door, "M", "X -> M -> Y", "a mediator on the causal path X → M → Y"),
        (is_back_door, "D", "D <- X -> Y", "an effect of the action by X → D"),
        (is_back_door, "C", "X <-> C <-> Y", "opens the collider C"),
        (is_back_door, "", "X <- Z -> Y", "leaves the back-door path X ← Z → Y open"),
        (is_back_door, "U", "latent U; X <- U -> Y", "U, which is latent"),
        (is_front_door, "Z", "X -> Z -> Y; X -> Y", "the causal path X → Y goes around it"),
        (is_front_door, "Z", "X -> Z -> Y; X <-> Z", "X ↔ Z from the action to it is open"),
        (is_front_door, "Z", "X -> Z -> Y; Z <-> Y", "does not block the back-door path Z ↔ Y"),
    ],
)
def test_why_a_set_fails(judge, names, model, words):
    verdict = judge(names, EFFECT, model)
    assert verdict.holds is False
    assert words in verdict.reason


def test_a_set_that_fails_may_still_give_the_right_formula():
    assert "still holds" in str(is_back_door("D", EFFECT, "D <- X -> Y"))
    assert is_back_door("M", EFFECT, "X -> M -> Y").counterexample is not None


@pytest.mark.parametrize(
    ("lister", "judge"), [(back_door_sets, is_back_door), (front_door_sets, is_front_door)]
)
def test_the_minimal_sets_are_those_that_trying_every_set_finds(lister, judge):
    found = 0
    for random in map(Random, range(60)):
        model = Model(random_graph(random, 6, random.randint(5, 8), random.randint(0, 2)))
        first, second, x, *others, y = model.graph
        effect, others = f"P({y} | do({x}))", [first, second, *others]
        subsets = [set(names) for size in range(5) for names in combinations(others, size)]
        passing = [names for names in subsets if judge(sorted(names), effect, model)]
        minimal = [names for names in passing if not any(other < names for other in passing)]
        listed = list(lister(effect, model))
        assert sorted(map(sorted, listed)) == sorted(map(sorted, minimal))
        for names in filter(None, listed):
            judge(names, effect, model).derivation.verify()
            found += 1
    assert found > 5
