"""Pushing sums in, as variable elimination does."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass

from sympy import Expr

from probalg.expr.events import Is
from probalg.expr.nodes import Total, factors, map_operands, times, total
from probalg.expr.scope import free_atoms
from probalg.model.assumptions import Assumptions
from probalg.model.orders import cells
from probalg.rules.calculation import Calculation
from probalg.tactics.rewriting import fraction, from_fraction, inner_sums, rearranged

# Deeper nests help no reader and overflow sympy's stack, so the innermost sums stay merged.
DEEPEST_NEST = 12


@dataclass(eq=False)
class _Factor:
    expr: Expr
    indices: set[Is]
    place: int
    side: int = 1
    depth: int = 0


def push_sums(work: Calculation, query: Sequence[str] = ()) -> Calculation:
    return rearranged(work, pushed(work.result, work.assumptions, query))


def pushed(expr: Expr, assumptions: Assumptions, query: Sequence[str] = ()) -> Expr:
    """The expression with each sum over just the factors that need it.

    The variables of `query` are summed last, and until then count towards each factor's size.
    """
    if isinstance(expr, Total):
        expr = inner_sums(expr)
    expr = map_operands(expr, lambda operand: pushed(operand, assumptions))
    if not isinstance(expr, Total) or len(set(expr.indices)) < len(expr.indices):
        return expr
    above, below = fraction(expr.body)
    rank = {index: position for position, index in enumerate(expr.indices)}
    sides = [(factor, 1) for factor in above] + [(factor, -1) for factor in below]
    pool = [
        _Factor(
            factor, {a for a in free_atoms(factor) if a in rank or a.variable in query}, i, side
        )
        for i, (factor, side) in enumerate(sides)
    ]
    if all(factor.indices >= rank.keys() for factor in pool):
        in_order = not any(isinstance(factor, Total) for factor in above[:-1])
        return expr if in_order else total(expr.indices, _product(pool))
    return _product(_eliminate(pool, rank, query, assumptions))


def _eliminate(
    pool: list[_Factor], rank: dict[Is, int], query: Sequence[str], assumptions: Assumptions
) -> list[_Factor]:
    """Sum out first the index that leaves the smallest factor; among equals, the last."""
    users: dict[Is, dict[_Factor, None]] = {index: {} for index in rank}
    for factor in pool:
        for index in factor.indices & rank.keys():
            users[index][factor] = None
    indices, alive = list(rank), dict.fromkeys(pool)

    def scope(index: Is) -> set[Is]:
        return {other for factor in users[index] for other in factor.indices} - {index}

    def cost(index: Is) -> tuple[bool, int, int]:
        size = cells((other.variable for other in scope(index)), assumptions)
        return index.variable in query, size, -rank[index]

    queue = sorted(map(cost, rank))
    while queue:
        entry = heapq.heappop(queue)
        if (index := indices[-entry[-1]]) not in users or cost(index) != entry:
            continue
        remaining, group = scope(index), list(users.pop(index))
        summed = _summed(index, group, remaining)
        for factor in group:
            del alive[factor]
            for other in factor.indices & users.keys():
                del users[other][factor]
        alive[summed] = None
        for other in remaining & users.keys():
            users[other][summed] = None
            heapq.heappush(queue, cost(other))
    return list(alive)


def _summed(index: Is, group: list[_Factor], remaining: set[Is]) -> _Factor:
    bound, members = [index], []
    for factor in group:
        inner = factor.expr
        merges = factor.depth == DEEPEST_NEST or len(group) == 1
        if merges and isinstance(inner, Total) and factor.side == 1:
            bound += inner.indices
            members.append(_Factor(inner.body, set(), factor.place, depth=max(factor.depth - 1, 0)))
        else:
            members.append(factor)
    depth = 1 + max((member.depth for member in members), default=0)
    place = min((factor.place for factor in group), default=0)
    return _Factor(total(bound, _product(members)), remaining, place, depth=depth)


def _product(pool: list[_Factor]) -> Expr:
    """Sums last, so that they need no brackets."""
    ordered = sorted(pool, key=lambda factor: factor.place)
    above, below = ([f.expr for f in ordered if f.side == side] for side in (1, -1))
    return from_fraction(sorted(factors(times(above)), key=lambda f: isinstance(f, Total)), below)
