"""Joint tables in and out, trees, and the tables of network files."""

import re
from itertools import product
from random import Random

import pandas
import pytest
import sympy

from probalg import LimitError, Model, ModelError, evaluate, joint_table, probability_tree, solve
from tests.numbers.problems import World

TEST = "P(D) = 0.01; P(T | D) = 0.99; P(T | ~D) = 0.05"
COINS = "uniform H1, H2; D := H1 != H2"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "X,Y,P\na,0,0.2\na,1,0.4\nb,0,0.1\nb,1,0.3\n"),
        ("a.csv", '\ufeff"X";"Y";"p"\r\na;0;0,2\r\na;1;0,4\r\nb;0;0,1\r\nb;1;0,3\r\n;;\r\n'),
        ("a.tsv", "X\tY\tcount\na\t0\t2\na\t1\t4\nb\t0\t1\nb\t1\t3"),
        ("a.csv", "X/Y,0,1,Total\na,20%,?,60%\nb,1/10,0.3,\n"),
        ("a.txt", "X -> Y\n| X \\ Y | 0 | 1 |\n|---|:-:|--|\n| a | 2 | 4 |\n| b | 1 | 3 |\n"),
    ],
)
def test_joint_tables_read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert solve("P(X=a | Y=1)", Model.load(tmp_path / name)).result == sympy.Rational(4, 7)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("|X|Y|\n|a|b|", "ends in a column"),
        ("|X|P|\n|a|0.5|\n|a|0.5|", "row 2 repeats"),
        ("|X|P|\n|a|0.5; X -> Y|", "for a probability"),
        ("|X|P|\n|a|b|0.5|", "3 cells"),
        ("|X|n|\n|a|?|\n|b|2|", "all its counts"),
        ("|X|P|\n|a|0.5|\n|b|0.4|", "contradict"),
    ],
)
def test_bad_tables(table, cause):
    with pytest.raises(ModelError, match=cause):
        evaluate("P(X=a)", table)


def test_data_frames():
    rows = pandas.DataFrame({"X": ["a", "a", "b"], "Y": [True, False, True]})
    for frame in (
        rows.assign(P=[0.1 + 0.2, 0.4, 0.3]),
        rows.value_counts().to_frame(),
        pandas.crosstab(rows.X, rows.Y),
    ):
        assert evaluate("P(X=a | Y=True)", frame) == sympy.Rational(1, 2)


def test_open_values_give_a_table():
    table = evaluate("P(Y | X)", "X, Y in {0, 1}; P(X=0) = 1; P(Y=0 | X=0) = 1/4")
    assert (table[1, 0], table[0, 1], len(table)) == (sympy.Rational(3, 4), None, 4)


def test_margins_and_trees():
    assert joint_table("D, T", TEST).text().split()[-4:] == ["Total", "0.0594", "0.9406", "1"]
    tree = probability_tree("H1, D, H2", COINS)
    for page in (tree.text(), tree.latex(), re.sub("<[^>]*>", "", tree.html())):
        assert page.count("P(") == 8
    assert "B" not in probability_tree("A, B", "P(A) = 1; P(B) = 0.5").text().splitlines()[-1]


def test_pairwise_but_not_mutual_independence():
    table = joint_table(None, COINS)
    assert set(map(str, table.independencies())) == {"H1 _|_ H2", "H1 _|_ D", "H2 _|_ D"}
    collider, chain, full = map(
        table.fit, ["H1 -> D <- H2", "H1 -> D -> H2", "H1 -> H2 -> D <- H1"]
    )
    assert (collider.is_imap, collider.is_minimal, collider.is_faithful) == (True, True, False)
    assert (str(chain.false_claim), full.spare_edge) == ("H1 _|_ H2 | D", ("H1", "H2"))
    with pytest.raises(ModelError, match="no DAG"):
        table.cpdag()


def test_the_cpdag_of_a_faithful_distribution():
    table = joint_table(None, "A _|_ B; P(A) = 0.3; P(B) = 0.6; C := A or B")
    assert table.cpdag().directed == {("A", "C"), ("B", "C")}


def network(sizes, parents, row):
    """BIF text with the states 0, 1, ..."""
    blocks = ["network n {}"]
    for v, size in sizes.items():
        states = ", ".join(map(str, range(size)))
        blocks.append(f"variable {v} {{ type discrete [{size}] {{ {states} }}; }}")
    for v, own in parents.items():
        rows = (
            (f"({', '.join(map(str, given))})" if own else "table")
            + f" {', '.join(repr(float(p)) for p in row(v, given))};"
            for given in product(*(range(sizes[p]) for p in own))
        )
        blocks.append(
            f"probability ({v}{' | ' * bool(own)}{', '.join(own)}) {{ {' '.join(rows)} }}"
        )
    return Model("\n".join(blocks))


@pytest.mark.parametrize("seed", range(40))
def test_networks_agree_with_enumeration(seed):
    world = World(Random(seed))
    model = network(world.sizes, world.parents, lambda v, given: world.tables[v, given])
    for term in (world.term() for _ in range(10)):
        query = f"P({term[0][0]}{f' | {term[1][0]}' if term[1] else ''})"
        if (truth := world.value(term, world.joint())) is None:
            with pytest.raises(ModelError, match="probability 0"):
                evaluate(query, model)
        else:
            assert evaluate(query, model) == pytest.approx(float(truth), abs=1e-12)


def test_hundreds_of_observations_do_not_underflow():
    signs = [f"X{i}" for i in range(400)]
    parents = {"Y": [], **{sign: ["Y"] for sign in signs}}

    def row(v, given):
        rare = 0.5 if v == "Y" else 0.002 if (v, given) == ("X0", (0,)) else 0.001
        return rare, 1 - rare

    model, seen = network(dict.fromkeys(parents, 2), parents, row), "=0, ".join(signs) + "=0"
    assert evaluate(f"P(Y=0 | {seen})", model) == pytest.approx(2 / 3)
    assert evaluate(f"P(Y | {seen})", model)[1] == pytest.approx(1 / 3)
    assert float(evaluate(f"P({seen})", model) * 10**1200) == pytest.approx(1.5)


def test_a_wide_query_is_refused_with_its_size():
    roots = [f"R{i}" for i in range(30)]
    parents = {r: [] for r in roots} | {a + b: [a, b] for a in roots for b in roots if a < b}
    model = network(dict.fromkeys(parents, 2), parents, lambda *_: (0.5, 0.5))
    with pytest.raises(LimitError, match="a table of 1,073,741,824 entries"):
        evaluate(f"P(R0=0 | {'=0, '.join(list(parents)[30:])}=0)", model)
