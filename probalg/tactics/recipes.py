"""A query in a few given terms: everything that they give, cheapest first, until it turns up."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import count
from typing import NamedTuple

from sympy import Expr

from probalg.errors import Undecided
from probalg.expr.events import Do, Event, Events, Is, Not, Or, Style, atoms, variables_of
from probalg.expr.nodes import ONE, Minus, Over, Term, plus, terms, times, total
from probalg.model.assumptions import Assumptions
from probalg.model.graph import bits
from probalg.rules.calculation import Calculation
from probalg.rules.logic import is_plain
from probalg.rules.step import Rule, Swap, applies
from probalg.tactics.conjunctions import by_variable, to_conjunctions
from probalg.tactics.products import normalized_product
from probalg.tactics.prove import proof
from probalg.tactics.rewriting import bayes, quotient, without, work_out_terms

MOST_OPERATIONS = 400_000

# A formula's cost is its number of terms; among equals, the one with fewer moves wins.
_TERM, _MOVE = 1000, 1
# Formulas that solve an equation are a last resort.
_UNUSUAL = 20 * _TERM


class _Masks(NamedTuple):
    """A term apart from its values."""

    target: int
    observed: int
    actions: int


class _Way(Enum):
    LISTED = auto()
    UNION = auto()
    SUM = auto()
    PRODUCT = auto()
    QUOTIENT = auto()
    CONDITIONS = auto()
    MIXTURE = auto()


class _Recipe(NamedTuple):
    cost: int
    way: _Way
    source: _Masks


class Recipes:
    def __init__(
        self, query: Sequence[Term], given: Sequence[Term], assumptions: Assumptions
    ) -> None:
        events = [event for term in (*query, *given) for event in term.events]
        self.assumptions, self.names = assumptions, variables_of(events)
        self.asked = variables_of(event for term in query for event in term.target)
        self.as_given = {a.variable: a for term in reversed(given) for a in atoms(term.events)}
        self.causal = any(isinstance(event, Do) for event in events)
        self.known: dict[_Masks, _Recipe] = {}
        self.offered: dict[_Masks, int] = {}
        self.queue: list[tuple[int, int, _Masks, _Recipe]] = []
        self.arrival, self.operations = count(), 0
        # Known terms by their conditions, and by all that they mention.
        self.by_given: dict[tuple[int, int], list[_Masks]] = defaultdict(list)
        self.by_events: dict[tuple[int, int], list[_Masks]] = defaultdict(list)
        for term in given:
            masks, (first, *more) = self.masks(term), term.target
            if is_plain(term.events, assumptions):
                self.offer(masks, _Recipe(_TERM, _Way.LISTED, masks))
            elif (
                isinstance(first, Or)
                and not more
                and is_plain(first.parts + term.given, assumptions)
            ):
                self.offer(masks, _Recipe(_TERM + _MOVE, _Way.UNION, masks))

    def masks(self, term: Term) -> _Masks:
        parts = (term.target, term.observed, term.actions)
        return _Masks(*(sum(1 << self.names.index(v) for v in variables_of(p)) for p in parts))

    def events(self, mask: int, like: Term | None = None) -> Events:
        """A value for each variable of the mask: the one in `like`, or else as it was given."""
        seen = (
            (event.event if isinstance(event, Do) else event for event in like.events)
            if like
            else ()
        )
        values = self.as_given | by_variable(tuple(seen)) if like else {}
        return tuple(
            values.get(v := self.names[i]) or self.assumptions.index(v) for i in bits(mask)
        )

    def term(self, masks: _Masks, like: Term | None = None) -> Term:
        actions = (Do(e) for e in self.events(masks.actions, like) if isinstance(e, Is))
        return Term(self.events(masks.target, like), (*actions, *self.events(masks.observed, like)))

    def offer(self, masks: _Masks, recipe: _Recipe) -> None:
        if recipe.cost < self.offered.get(masks, recipe.cost + 1):
            self.offered[masks] = recipe.cost
            heapq.heappush(self.queue, (recipe.cost, next(self.arrival), masks, recipe))

    def recipe(self, wanted: _Masks) -> _Recipe | None:
        while wanted not in self.known:
            if not self.queue or self.operations > MOST_OPERATIONS:
                return None
            *_, masks, recipe = heapq.heappop(self.queue)
            if masks not in self.known:
                self.known[masks] = recipe
                self.learn(masks, recipe.cost + _MOVE)
        return self.known[wanted]

    def learn(self, new: _Masks, cost: int) -> None:
        target, observed, actions = new
        self.by_given[observed, actions].append(new)
        self.by_events[target | observed, actions].append(new)
        for i in bits(target) if target.bit_count() > 1 else ():
            self.offer(new._replace(target=target ^ 1 << i), _Recipe(cost, _Way.SUM, new))
        for other in self.other_conditions(new):
            self.offer(other, _Recipe(cost, _Way.CONDITIONS, new))
        pairs = [(new, other) for other in self.by_events[observed, actions]]
        pairs += [(other, new) for other in self.by_given[target | observed, actions]]
        for later, earlier in pairs:
            joint = earlier._replace(target=later.target | earlier.target)
            self.combine(joint, _Way.PRODUCT, earlier, later)
        for other in self.by_given[observed, actions]:
            whole, part = (new, other) if other.target & ~target == 0 else (other, new)
            if whole != part and part.target & ~whole.target == 0:
                rest = _Masks(whole.target ^ part.target, observed | part.target, actions)
                self.combine(rest, _Way.QUOTIENT, part, whole)
        self.operations += len(pairs) + len(self.by_given[observed, actions])
        self.solve_equations(new)

    def combine(
        self, result: _Masks, way: _Way, source: _Masks, other: _Masks, extra: int = 0
    ) -> None:
        cost = self.known[source].cost + self.known[other].cost + _MOVE + extra
        self.offer(result, _Recipe(cost, way, source))

    def solve_equations(self, new: _Masks) -> None:
        target, observed, actions = new
        for i, name in enumerate(self.names):
            if len(self.assumptions.states.get(name, ())) == 2 and not (target | actions) >> i & 1:
                both = (
                    new._replace(observed=observed & ~(1 << i)),
                    new._replace(observed=observed | 1 << i),
                )
                if all(m in self.known for m in both) and not self.rule(*map(self.term, both)):
                    self.combine(both[0]._replace(target=1 << i), _Way.MIXTURE, *both, _UNUSUAL)

    def other_conditions(self, masks: _Masks) -> Iterator[_Masks]:
        """The terms that the model makes equal to this one, and that differ in one condition."""
        if self.assumptions.is_graphical and not self.assumptions.graph:
            return
        target, observed, actions = masks
        term = self.term(masks)
        for i in bits((1 << len(self.names)) - 1 & ~target):
            absent = _Masks(target, observed & ~(1 << i), actions & ~(1 << i))
            others = [absent, absent._replace(observed=observed | 1 << i)]
            others += [absent._replace(actions=actions | 1 << i)] * self.causal
            for other in others:
                if other not in self.known:
                    self.operations += 5
                    if self.rule(term, self.term(other)):
                        yield other

    def rule(self, old: Term, new: Term) -> Rule | None:
        if set(old.actions) == set(new.actions):
            rule = Rule.DO_1 if old.actions else Rule.INDEPENDENCE
        else:
            rule = Rule.DO_2 if len(old.given) == len(new.given) else Rule.DO_3
        return rule if applies(rule, old, new, self.assumptions) else None

    def summed(self, term: Term, added: list[Is]) -> tuple[Rule, Expr]:
        joint = Term(sorted((*term.target, *added), key=self.rank), term.given)
        # A normalizer reads best as its numerator, summed over what is asked for.
        asked = [
            self.assumptions.index(v) for v in self.asked if v not in variables_of(term.events)
        ]
        for indices in filter(None, (asked, added)):
            links = Term(term.target, (*indices, *term.given)), Term(indices, term.given)
            if self.is_no_dearer(times(links), joint):
                return Rule.TOTAL_PROBABILITY, total(indices, times(links))
        return Rule.MARGINALIZATION, total(added, joint)

    def rank(self, event: Event) -> int:
        return self.names.index(variables_of([event])[0])

    def is_no_dearer(self, formula: Expr, usual: Expr) -> bool:
        """Whether the formula's terms are known, and take no more terms than the usual one's."""
        ours, theirs = ([self.known.get(self.masks(t)) for t in terms(e)] for e in (formula, usual))
        counts = [sum(r.cost // _TERM for r in recipes if r) for recipes in (ours, theirs)]
        return all(ours) and counts[0] <= counts[1]

    def worked(self, term: Term) -> Calculation:
        work = Calculation(term, self.assumptions)
        if not is_plain(term.events, self.assumptions):
            if not (work := to_conjunctions(term, self.assumptions)).lines:
                raise Undecided(f"{term} holds two values of one variable")
            return work_out_terms(work, self.worked)
        if (recipe := self.recipe(self.masks(term))) is None:
            rule, new = None, self.normalized(term)
        elif recipe.way is _Way.LISTED:
            return work
        else:
            rule, new = self.spelt(term, recipe.way, recipe.source)
        if rule is not None:
            work = work.apply(rule, Swap(term, new))
        elif solved := proof(term, new, self.assumptions):
            work = solved
        else:
            raise Undecided(f"no derivation of {term} = {new} was found")
        return work_out_terms(work, self.unless_union)

    def unless_union(self, term: Term) -> Calculation:
        """A union in a recipe is one of the given terms."""
        is_union = isinstance(term.target[0], Or)
        return Calculation(term, self.assumptions) if is_union else self.worked(term)

    def normalized(self, term: Term) -> Expr:
        known = [self.term(masks, term) for masks in self.known]
        if (found := normalized_product(term, known, self.assumptions)) is None:
            raise Undecided(f"no formula for {term} was found")
        return found

    def from_union(self, term: Term) -> tuple[Rule, Expr]:
        """By the addition rule if the single events are given too, or else by complements."""
        singles = [Term([event], term.given) for event in term.target]
        is_negated = all(
            isinstance(e, Not) or (isinstance(e, Is) and e.style is Style.FALSE)
            for e in term.target
        )
        if (
            len(singles) == 2
            and not is_negated
            and all(self.offered.get(self.masks(t)) == _TERM for t in singles)
        ):
            return Rule.ADDITION, plus([*singles, Minus(Term([Or(term.target)], term.given))])
        union = Or(tuple(map(self.assumptions.complement, term.target)))
        return Rule.COMPLEMENT, plus([ONE, Minus(Term([union], term.given))])

    def spelt(self, term: Term, way: _Way, source: _Masks) -> tuple[Rule | None, Expr]:
        """The recipe's formula, with its rule if one rule gives it."""
        other = self.term(source, term)
        named = tuple(event for event in term.events if event in other.key[0])
        match way:
            case _Way.UNION:
                return self.from_union(term)
            case _Way.CONDITIONS:
                return self.rule(term, other), other
            case _Way.PRODUCT:
                later = Term(without(term.target, named), named + term.given)
                return Rule.CHAIN, times([later, Term(named, term.given)])
            case _Way.QUOTIENT:
                if self.is_no_dearer(bayes(term, named), quotient(term, named)):
                    return Rule.BAYES, bayes(term, named)
                return Rule.DEFINITION, quotient(term, named)
            case _Way.MIXTURE:
                (state,) = term.target
                yes, no = (
                    Term(other.target, (s, *term.given))
                    for s in (state, self.assumptions.complement(state))
                )
                return None, Over(plus([other, Minus(no)]), plus([yes, Minus(no)]))
        added = variables_of(without(other.target, term.target))
        return self.summed(term, list(map(self.assumptions.index, added)))
