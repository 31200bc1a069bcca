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
    place: tuple[bool, int]
    side: int = 1
    depth: int = 0


def push_sums(work: Calculation, outermost: Sequence[Is] = ()) -> Calculation:
    return rearranged(work, pushed(work.result, work.assumptions, outermost))


def pushed(expr: Expr, assumptions: Assumptions, outermost: Sequence[Is] = ()) -> Expr:
    """The expression with each sum over just the factors that need it."""
    if isinstance(expr, Total):
        expr = inner_sums(expr)
    expr = map_operands(expr, lambda operand: pushed(operand, assumptions))
    if not isinstance(expr, Total) or len(set(expr.indices)) < len(expr.indices):
        return expr
    above, below = fraction(expr.body)
    rank = {index: position for position, index in enumerate(expr.indices)}
    sides = [(factor, 1) for factor in above] + [(factor, -1) for factor in below]
    pool = [
        _Factor(factor, rank.keys() & free_atoms(factor), (isinstance(factor, Total), i), side)
        for i, (factor, side) in enumerate(sides)
    ]
    if all(len(factor.indices) == len(rank) for factor in pool):
        return expr
    return _product(_eliminate(pool, rank, outermost, assumptions))


def _eliminate(
    pool: list[_Factor], rank: dict[Is, int], outermost: Sequence[Is], assumptions: Assumptions
) -> list[_Factor]:
    """Sum out first the index that leaves the smallest factor; among equals, the last."""
    users: dict[Is, dict[_Factor, None]] = {index: {} for index in rank}
    for factor in pool:
        for index in factor.indices:
            users[index][factor] = None
    indices, alive = list(rank), dict.fromkeys(pool)

    def scope(index: Is) -> set[Is]:
        return {other for factor in users[index] for other in factor.indices} - {index}

    def cost(index: Is) -> tuple[bool, int, int]:
        size = cells((other.variable for other in scope(index)), assumptions)
        return index in outermost, size, -rank[index]

    queue = sorted(map(cost, rank))
    while queue:
        entry = heapq.heappop(queue)
        if (index := indices[-entry[-1]]) not in users or cost(index) != entry:
            continue
        remaining, group = scope(index), list(users.pop(index))
        summed = _summed(index, group, remaining)
        for factor in group:
            del alive[factor]
            for other in factor.indices - {index}:
                del users[other][factor]
        alive[summed] = None
        for other in remaining:
            users[other][summed] = None
            heapq.heappush(queue, cost(other))
    return list(alive)


def _summed(index: Is, group: list[_Factor], remaining: set[Is]) -> _Factor:
    bound, members = [index], []
    for factor in group:
        inner = factor.expr
        merges = factor.depth == DEEPEST_NEST or (factor.depth > 0 and len(group) == 1)
        if merges and isinstance(inner, Total):
            bound += inner.indices
            members.append(_Factor(inner.body, set(), factor.place, depth=factor.depth - 1))
        else:
            members.append(factor)
    depth = 1 + max((member.depth for member in members), default=0)
    place = min((factor.place[1] for factor in group), default=0)
    return _Factor(total(bound, _product(members)), remaining, (True, place), depth=depth)


def _product(pool: list[_Factor]) -> Expr:
    """Sums last, so that they need no brackets."""
    ordered = sorted(pool, key=lambda factor: factor.place)
    above, below = ([f.expr for f in ordered if f.side == side] for side in (1, -1))
    return from_fraction(sorted(factors(times(above)), key=lambda f: isinstance(f, Total)), below)
