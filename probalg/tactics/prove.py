"""A derivation from one expression to another.

Both sides are taken along the same route until they meet. The routes are tried from the one
that reads best, making both sides smaller, to the normal forms, which need no luck.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain

from sympy import Expr

from probalg.errors import LimitError, NotDerivable, RuleError, Undecided
from probalg.expr.nodes import ONE, Over, Term, map_operands, terms, times
from probalg.expr.scope import variables_in
from probalg.model.assumptions import Assumptions, Equation
from probalg.rules.calculation import Calculation
from probalg.rules.shape import shape
from probalg.rules.step import Rule, Step, Swap, applies, map_swaps, old_line, swaps
from probalg.tactics.contraction import contracted
from probalg.tactics.effects import in_observed_terms
from probalg.tactics.hypotheses import as_multiple, by_hypotheses, instances
from probalg.tactics.normal_form import (
    by_cases,
    in_cells,
    in_joints,
    in_pruned_tables,
    only_joints,
    without_last_states,
)
from probalg.tactics.orders import causal_order, orders
from probalg.tactics.rewriting import bayes, cancelled, rearranged, rewrite_terms
from probalg.tactics.shorten import MOST_TERMS, ending_at, folded, shortcut, shortened

ALGEBRA = (
    Rule.BLOCKS,
    Rule.PRODUCTS,
    Rule.CANCELLATION,
    Rule.LINEARITY,
    Rule.CASES,
    Rule.ALGEBRA,
    Rule.REARRANGEMENT,
)

Route = Callable[[Calculation], Calculation]


def proof(
    left: Expr,
    right: Expr,
    assumptions: Assumptions,
    rules: Collection[Rule] = tuple(Rule),
    known: Iterable[Calculation] = (),
) -> Calculation | None:
    """A short calculation from `left` to `right` as written. Plain algebra is always allowed."""
    if assumptions.template:
        from probalg.tactics.indexed.prove import proof_in_general

        return proof_in_general(left, right, assumptions, rules)
    return finite_proof(left, right, assumptions, rules, known)


def finite_proof(
    left: Expr,
    right: Expr,
    assumptions: Assumptions,
    rules: Collection[Rule] = tuple(Rule),
    known: Iterable[Calculation] = (),
) -> Calculation | None:
    """The same, where no two names overlap and there is no product over an index."""
    allowed = [rule for rule in Rule if rule in rules or rule in ALGEBRA]
    start = Calculation(left, assumptions)
    if (step := shortcut(left, right, assumptions, allowed)) is not None:
        return ending_at(folded(start.then(step)), right).concluded()
    for work in _attempts(start, Calculation(right, assumptions), known):
        for spelt in (work, _respelt(work, allowed)):
            for candidate in (shortened(spelt, allowed), folded(spelt)):
                if all(step.rule in allowed for step in candidate.steps):
                    with suppress(RuleError):
                        return ending_at(candidate, right).concluded()
    return None


def is_provable(left: Expr, right: Expr, assumptions: Assumptions, thorough: bool) -> bool:
    """Whether the first routes meet or, if `thorough`, any. The proof is not made short."""
    sides = Calculation(left, assumptions), Calculation(right, assumptions)
    for work in _attempts(*sides, ()) if thorough else _first_attempts(*sides)[1]:
        with suppress(RuleError):
            return bool(folded(work).concluded())
    return False


def _first_attempts(
    left: Calculation, right: Calculation
) -> tuple[tuple[Calculation, Calculation], Iterator[Calculation]]:
    """Both sides made small, and the ways in which they meet at once."""
    small = contracted(left), contracted(right)
    ways = (
        _meetings(small, [lambda work: work, only_joints]),
        _meetings((left, right), [only_joints]),
    )
    return small, chain(*ways)


def _attempts(
    left: Calculation, right: Calculation, known: Iterable[Calculation]
) -> Iterator[Calculation]:
    assumptions = left.assumptions
    small, found = _first_attempts(left, right)
    yield from sorted(
        [*known, *_by_bayes(left, right), *found], key=lambda work: len(folded(work).steps)
    )

    causal = any(term.actions for side in small for term in terms(side.result))
    acting = partial(contracted, acting=True)
    if causal:
        yield from _meetings((left, right), [acting])
        yield from _meetings(
            small, [acting, in_observed_terms, lambda work: contracted(in_observed_terms(work))]
        )
    named = variables_in(times([left.start, right.start]))
    preparations: list[Route] = [in_observed_terms] * causal
    preparations += [by_cases, partial(in_cells, variables=named)] * bool(assumptions.states)
    for sides in (small, (left, right), *by_hypotheses(left, right), *by_hypotheses(*small)):
        for order in orders(assumptions):
            yield from _meetings(sides, [partial(in_joints, order=order)])
            if assumptions.graph and not assumptions.graph.confounded:
                yield from _meetings(
                    sides, [in_pruned_tables, partial(in_pruned_tables, cases=True)]
                )
            yield from _meetings(sides, [partial(_prepared, way, order) for way in preparations])
    yield from _by_equations(left, right)
    if assumptions.graph and not causal:
        yield from _meetings(small, [acting])


def _prepared(way: Route, order: Sequence[str], work: Calculation) -> Calculation:
    return in_joints(way(work), order)


def _by_equations(left: Calculation, right: Calculation) -> Iterator[Calculation]:
    """Proofs that take the model's equations as they stand, and read no independence into them."""
    assumptions = left.assumptions
    bare = replace(assumptions, hypotheses=())

    def normal(line: Expr) -> Calculation:
        return replace(
            in_joints(Calculation(line, bare), causal_order(bare)), assumptions=assumptions
        )

    def onward(work: Calculation) -> Calculation:
        return work.then(*normal(work.result).lines)

    for equation in instances(assumptions, left.start, right.start):
        with suppress(LimitError):
            sides = onward(left), onward(right)
            complemented = map(without_last_states, (left, right))
            for used in chain(by_hypotheses(*complemented), by_hypotheses(*sides)):
                yield from _meetings(used, [onward])
            plain = Equation(*(normal(side).result for side in equation))
            if (
                marked := as_multiple(sides[0].result, sides[1].result, equation, plain)
            ) is not None:
                middle = Calculation(old_line(marked), assumptions)
                for first in _meetings((left, middle), [onward]):
                    yield from _meetings((first.apply(Rule.HYPOTHESIS, marked), right), [onward])


def _by_bayes(left: Calculation, right: Calculation) -> Iterator[Calculation]:
    """Bayes' rule on each term of one side whose likelihood stands on the other."""

    def turned(work: Calculation, other: Calculation) -> Calculation:
        likely = dict.fromkeys(terms(other.start)[:MOST_TERMS])

        def turn(term: Term) -> Expr:
            options = (bayes(term, t.target) for t in likely if t.key[0] <= term.key[1])
            return next((new for new in options if terms(new)[0] in likely), term)

        return cancelled(rewrite_terms(work, Rule.BAYES, turn))

    for sides in ((turned(left, right), right), (left, turned(right, left))):
        if (sides[0].lines or sides[1].lines) and (joined := _met(*sides)):
            yield joined


def _meetings(
    sides: tuple[Calculation, Calculation], routes: Iterable[Route]
) -> Iterator[Calculation]:
    for route in routes:
        # A route that is too long, or closed to these sides, leaves the others open.
        with suppress(LimitError, NotDerivable, Undecided):
            if joined := _met(route(sides[0]), route(sides[1])):
                yield joined


def _met(left: Calculation, right: Calculation) -> Calculation | None:
    """The two calculations joined at the first line that they share."""
    ours, theirs = ([work.start, *(step.expr for step in work.steps)] for work in (left, right))
    first = {shape(line): j for j, line in reversed(list(enumerate(theirs)))}
    shared = [(i, first[shape(line)]) for i, line in enumerate(ours) if shape(line) in first]
    if shared:
        i, j = min(shared, key=sum)
        left = rearranged(Calculation(left.start, left.assumptions, left.steps[:i]), theirs[j])
        right = Calculation(right.start, right.assumptions, right.steps[:j])
    elif applies(Rule.ALGEBRA, left.result, right.result, left.assumptions):
        left = left.apply(Rule.ALGEBRA, Swap(left.result, right.result))
    elif step := shortcut(left.result, right.result, left.assumptions, tuple(Rule)):
        left = left.then(step)
    else:
        return None
    return left.then(*right.reversed().lines)


def _respelt(work: Calculation, allowed: Collection[Rule]) -> Calculation:
    """The calculation with each forbidden rule proved, where it is used, from more basic ones."""
    result = Calculation(work.start, work.assumptions)
    for step in work.steps:
        changes = list(swaps(step.marked)) if step.rule not in allowed else []
        parts = [
            part for s in changes if (part := _from_basics(step, s, work.assumptions, allowed))
        ]
        if not changes or len(parts) < len(changes):
            result = result.then(step)
            continue

        def build(lines: Iterable[Expr], marked: Expr = step.marked) -> Expr:
            remaining = iter(lines)
            return map_swaps(marked, lambda _: next(remaining))

        result = ending_at(result.alongside(build, parts), step.expr)
    return result


def _from_basics(
    step: Step, swap: Swap, assumptions: Assumptions, allowed: Collection[Rule]
) -> Calculation | None:
    old, new = (Calculation(side, assumptions) for side in swap.operands)
    if step.rule == Rule.TOTAL_PROBABILITY:
        found = _met(contracted(old), contracted(new))
        return found and _respelt(found, allowed)
    if step.rule not in (Rule.CHAIN, Rule.BAYES, Rule.DEFINITION):
        return None
    if Rule.DEFINITION in allowed:
        return _met(only_joints(old), only_joints(new))
    return _met(_by_chain_rule(old), _by_chain_rule(new))


def _by_chain_rule(work: Calculation) -> Calculation:
    """Only joints, without the definition: P(A | B) = P(A | B) P(B) / P(B) = P(A, B) / P(B)."""

    def each(expr: Expr, change: Callable[[Term, Term], Expr]) -> Expr:
        if isinstance(expr, Term) and expr.observed:
            return change(expr, Term(expr.observed, expr.actions))
        return map_operands(expr, lambda operand: each(operand, change))

    line = work.result
    if not any(term.observed for term in terms(line)):
        return work
    work = work.apply(Rule.CANCELLATION, each(line, lambda t, b: times([t, Swap(ONE, Over(b, b))])))

    def joint(term: Term, weight: Term) -> Expr:
        whole = Term(dict.fromkeys(term.target + weight.target), weight.given)
        return Over(Swap(times([term, weight]), whole), weight)

    return cancelled(work.apply(Rule.CHAIN, each(line, joint)))
