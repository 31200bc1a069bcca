import pickle

import pytest
import sympy

from probalg import LimitError, ModelError, P, parse, to_sympy
from probalg.expr.events import Is
from probalg.expr.scope import substitute


@pytest.mark.parametrize(
    "text", ["P(B) * P(A) / P(B)", "P(A) + 0.50 - P(A)", "q * sum_{B}(P(A, B)^2) / (1 - q)"]
)
def test_sympy_leaves_an_expression_as_written(text):
    expr, unused = parse(text), sympy.Symbol("unused")
    copies = [pickle.loads(pickle.dumps(expr)), expr.subs(unused, 1), expr.func(*expr.args)]
    assert [str(copy) for copy in copies] == [text] * 3
    assert copies == [expr] * 3


def test_a_term_is_the_same_in_any_order():
    assert parse("P(A, B | C, D)") == parse("P(B, A | D, C)") != parse("P(A | B, C, D)")


def test_a_shadowing_index_prints_primed():
    assert (
        str(parse("P(A) / sum_A P(A) sum_A P(A)")) == "P(A) / sum_{A'}(P(A') * sum_{A''}(P(A'')))"
    )


def test_substitution_captures_nothing():
    expr = parse("sum_{A'}(P(A') * P(B | A))")
    assert str(substitute(expr, {Is("A"): Is("A", 1)})) == "sum_{A''}(P(A'') * P(B | A'))"


def test_to_sympy_gives_ordinary_algebra():
    q, x = sympy.Symbol("q"), P("A")
    assert sympy.cancel(to_sympy("(P(A)^2 - q^2) / (P(A) - q)")) == x + q
    assert sympy.diff(to_sympy("P(A)^2 P(B, C) / P(C, B)"), x) == 2 * x
    assert sympy.lambdify([x, q], to_sympy("0.5 q P(A)"))(0.25, 4) == 0.5


def test_to_sympy_writes_sums_out():
    assert to_sympy("sum_B P(A, B)", "B in {0, 1}") == P("A", "B=0") + P("A", "B=1")
    with pytest.raises(ModelError, match="declare its states"):
        to_sympy("sum_B P(A, B)")
    with pytest.raises(LimitError):
        to_sympy("sum_A " * 20 + "P(A)", "A in {0, 1}")


def test_sympy_operators_build_expressions_that_calls_accept():
    assert str(parse(P("A", "B") / P("B") - sympy.Rational(1, 2))) == "P(A, B) / P(B) - 1 / 2"
