"""Indexed expressions, compared size by size."""

from collections.abc import Sequence
from dataclasses import dataclass

from sympy import Expr, Integer

from probalg.errors import LimitError
from probalg.expr.indices import Size
from probalg.expr.nodes import ONE, Decimal, Minus, walk
from probalg.model.assumptions import Assumptions
from probalg.model.indexed.sizes import Sizes
from probalg.model.indexed.unrolling import at_size, template_of
from probalg.semantics.equality import equal_in_graph

# Past this many sizes, one that is too large to evaluate only ends the trial.
FEWEST_SIZES = 4


@dataclass(frozen=True)
class Trial:
    """The sides `agree` at some sizes, and may `differ` at the next."""

    sizes: Sizes
    agree: Sequence[Size]
    differ: Size | None
    holds: bool | None


def trial(left: Expr, right: Expr, assumptions: Assumptions) -> Trial:
    """Go through the telling sizes, smallest first, until the sides differ."""
    sizes, agree = Sizes.of([left, right], template_of(assumptions)), list[Size]()
    for size in sizes.telling:
        (ours, theirs), model = at_size([left, right], assumptions, size)
        try:
            if not equal_in_graph(ours, theirs, model):
                return Trial(sizes, agree, size, False)
        except LimitError:
            if len(agree) < FEWEST_SIZES ** len(size):
                raise
            break
        agree.append(size)
    return Trial(sizes, agree, None, None if _can_count(left) or _can_count(right) else True)


def _can_count(expr: Expr) -> bool:
    """With numbers or differences, a formula can be made to vanish at any few sizes."""
    return any(isinstance(n, Integer | Decimal | Minus) and n is not ONE for n in walk(expr))
