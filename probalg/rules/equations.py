"""Whether some equations force another. A term is an unknown that is not negative."""

from collections.abc import Sequence
from math import lcm

from sympy import Expr, Poly, Rational, Symbol
from sympy.polys.matrices import DomainMatrix

from probalg.expr.arithmetic import exact
from probalg.expr.nodes import Term
from probalg.model.assumptions import Equation
from probalg.model.cone import combination


def cleared(equation: Equation) -> Expr:
    """What the equation says is zero, once it is multiplied by its denominators."""
    numerator: Expr = exact(exact(equation.left) - exact(equation.right)).as_numer_denom()[0]
    return numerator


def forced(goal: Equation, equations: Sequence[Equation], probabilities: Sequence[Expr]) -> bool:
    """Each of `probabilities` is known to lie between 0 and 1."""
    try:
        zeros, wanted = list(map(cleared, equations)), cleared(goal)
    except ZeroDivisionError:
        return False
    if isinstance(goal.left, Symbol) and len(zeros) == 1:
        return roots(zeros[0], goal.left, probabilities) == [exact(goal.right)]
    unknowns = sorted({term for zero in (*zeros, wanted) for term in zero.atoms(Term)}, key=str)
    if not unknowns or not all(Poly(zero, *unknowns).is_linear for zero in (*zeros, wanted)):
        return False
    *rows, target = (
        [*map(Poly(zero, *unknowns).coeff_monomial, (*unknowns, 1))] for zero in (*zeros, wanted)
    )
    return _rank(rows) == _rank([*rows, target]) or _squeezed(rows, target)


def roots(zero: Expr, unknown: Symbol, probabilities: Sequence[Expr]) -> list[Expr] | None:
    """The values of the unknown that make no probability impossible. None if they are not known."""
    polynomial = Poly(zero, unknown)
    if polynomial.degree() == 1:
        return [exact(-polynomial.nth(0) / polynomial.nth(1))]
    if polynomial.degree() < 1 or zero.free_symbols != {unknown}:
        return None
    bounded = [value for value in probabilities if value.free_symbols == {unknown}]
    return [
        root
        for root in dict.fromkeys(polynomial.real_roots())
        if not any((v := p.xreplace({unknown: root})).is_real and not 0 <= v <= 1 for p in bounded)
    ]


def _rank(rows: list[list[Expr]]) -> int:
    matrix = DomainMatrix.from_list_sympy(len(rows), len(rows[0]), rows) if rows else None
    return int(matrix.to_field().rank()) if matrix else 0


def _squeezed(rows: list[list[Expr]], target: list[Expr]) -> bool:
    """Whether the target and its negative are both sums of equations and of unknowns."""
    if not all(isinstance(entry, Rational) for row in (*rows, target) for entry in row):
        return False

    def signed(row: list[Expr]) -> list[dict[int, int]]:
        scale = lcm(*(int(entry.as_numer_denom()[1]) for entry in row))
        return [{i: int(e * scale * sign) for i, e in enumerate(row) if e} for sign in (1, -1)]

    vectors = [v for row in rows for v in signed(row)] + [{i: 1} for i in range(len(target) - 1)]
    return all(combination(vectors, side) is not None for side in signed(target))
