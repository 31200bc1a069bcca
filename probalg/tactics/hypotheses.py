"""Using a model's equations."""

from collections.abc import Iterator
from itertools import islice, product

from sympy import Expr

from probalg.expr.events import atoms
from probalg.expr.nodes import Term, map_operands, walk
from probalg.expr.scope import free_atoms, substitute
from probalg.rules.calculation import Calculation
from probalg.rules.shape import same_shape
from probalg.rules.step import Rule, Swap

MOST_USES = 8


def by_hypotheses(
    left: Calculation, right: Calculation
) -> Iterator[tuple[Calculation, Calculation]]:
    """The two sides, with an equation used on one of them."""
    yield from ((used, right) for used in islice(_uses(left), MOST_USES))
    yield from ((left, used) for used in islice(_uses(right), MOST_USES))


def _uses(work: Calculation) -> Iterator[Calculation]:
    line = work.result
    present = dict.fromkeys(a for n in walk(line) if isinstance(n, Term) for a in atoms(n.events))
    for equation in work.assumptions.hypotheses:
        names = [a for a in free_atoms(equation.left) | free_atoms(equation.right) if a.is_open]
        options = ([v for v in present if v.variable == name.variable] or [name] for name in names)
        for values in product(*options):
            sides = [substitute(side, dict(zip(names, values, strict=True))) for side in equation]
            for old, new in (sides, sides[::-1]):
                if (marked := _marked(line, old, new)) is not line:
                    yield work.apply(Rule.HYPOTHESIS, marked)


def _marked(expr: Expr, old: Expr, new: Expr) -> Expr:
    if same_shape(expr, old):
        return Swap(expr, new)
    return map_operands(expr, lambda operand: _marked(operand, old, new))
