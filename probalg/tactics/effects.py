"""The effect of an action in observed terms, by do-calculus.

The short routes come first: one rule, then the back door. Behind them is Tian's recursion, each
of whose moves is spelt as rules of the kernel, so every identifiable effect gets a derivation.
"""

from collections.abc import Callable
from functools import cache

from probalg.errors import NotDerivable, Undecided
from probalg.expr.events import Do, Events, variables_of
from probalg.expr.nodes import Term, terms, times, total
from probalg.model.assumptions import Assumptions
from probalg.model.graph import Graph, closure, neighbours
from probalg.rules.calculation import Calculation
from probalg.rules.step import Rule, Swap, applies
from probalg.tactics.conditions import exchanged
from probalg.tactics.conjunctions import by_variable, is_plain, to_conjunctions
from probalg.tactics.districts import hedge, projected, regimes, runs
from probalg.tactics.relevance import blanket, drop_irrelevant, pruned
from probalg.tactics.rewriting import (
    cancelled,
    chain,
    quotient,
    rewrite_terms,
    without,
    work_out_terms,
)
from probalg.tactics.sums import push_sums


def in_observed_terms(work: Calculation) -> Calculation:
    if work.assumptions.graph is None:
        if any(term.actions for term in terms(work.result)):
            raise Undecided("only a graph says what an action does, and the model has none")
        return work
    return work_out_terms(work, _Effects(work.assumptions.graph, work.assumptions).query)


def _rewritten(work: Calculation, rule: Rule, term: Term) -> Calculation:
    return rewrite_terms(work, rule, lambda _: term)


class _Effects:
    def __init__(self, graph: Graph, assumptions: Assumptions) -> None:
        self.latent, self.graph, self.assumptions = graph.latent, projected(graph), assumptions
        # Side calculations recur all through a large derivation.
        self.marginal: Callable[[Term, int, int], Calculation] = cache(self._marginal)

    def mask(self, events: Events) -> int:
        return self.graph.mask(variables_of(events))

    def among(self, events: Events, nodes: int) -> Events:
        return tuple(event for event in events if self.mask((event,)) & nodes)

    def query(self, term: Term) -> Calculation:
        work = Calculation(term, self.assumptions)
        if set(self.latent) & set(variables_of(term.events)):
            if not (work := drop_irrelevant(work)).lines:
                raise Undecided(f"{term} speaks of a latent variable")
            return work_out_terms(work, self.query)
        if not term.actions:
            return work
        if not is_plain(term.events, self.assumptions):
            if not (work := to_conjunctions(term, self.assumptions)).lines:
                raise Undecided(f"{term} holds two values of one variable")
            return work_out_terms(work, self.query)
        if short := self.short_route(term):
            return short
        if not term.observed:
            return self.effect(term)
        # What is observed may stand in the way only if it cannot be made an action.
        work = drop_irrelevant(work)
        for event in (term := pruned(term, self.assumptions)).observed:
            if applies(Rule.DO_2, acted := exchanged(term, [event]), term, self.assumptions):
                work, term = _rewritten(work, Rule.DO_2, acted), acted
        if term.observed:
            work = work.apply(Rule.DEFINITION, Swap(term, quotient(term, term.observed)))
        return cancelled(work_out_terms(work, self.query))

    def effect(self, term: Term) -> Calculation:
        outcomes, actions = self.mask(term.target), self.mask(term.actions)
        if obstacle := hedge(self.graph, outcomes, actions):
            raise NotDerivable(f"{term} is not identifiable: {obstacle.reason}", obstacle)
        work, term = self.without_idle_actions(term)
        return work.substitute(
            self.factorized(term, closure(outcomes, self.graph.parents, ~actions))
        )

    def without_idle_actions(self, term: Term) -> tuple[Calculation, Term]:
        causes = self.graph.ancestors(
            self.mask(term.target + term.observed), self.mask(term.actions)
        )
        kept = Term(term.target, without(term.given, self.among(term.actions, ~causes)))
        for action in kept.actions if term.observed else ():
            fewer = Term(term.target, without(kept.given, [action]))
            kept = fewer if applies(Rule.DO_3, term, fewer, self.assumptions) else kept
        return _rewritten(Calculation(term, self.assumptions), Rule.DO_3, kept), kept

    def direct(self, term: Term) -> Calculation | None:
        """The term without actions, if each is idle or as good as an observation."""
        work, term = self.without_idle_actions(term)
        seen = exchanged(term, term.actions)
        if term.actions and not applies(Rule.DO_2, term, seen, self.assumptions):
            return None
        return drop_irrelevant(_rewritten(work, Rule.DO_2, seen))

    def short_route(self, term: Term) -> Calculation | None:
        return self.direct(term) or self.back_door(term)

    def back_door(self, term: Term) -> Calculation | None:
        work, term = self.without_idle_actions(term)
        graph, actions, seen = self.graph, self.mask(term.actions), self.mask(term.observed)
        outcomes = self.mask(term.target)
        within = graph.ancestors(outcomes | actions | seen)
        adjusted = within & ~graph.descendants(actions) & ~outcomes & ~seen
        if not graph.separated(actions, outcomes, adjusted | seen, cut_out=actions):
            return None
        for side in (actions, outcomes):
            adjusted &= blanket(graph, side, adjusted | seen, within, cut_out=actions)
        indices = tuple(map(self.assumptions.index, graph.names(adjusted)))
        links = Term(term.target, term.given + indices), Term(indices, term.given)
        parts = [part for link in links if indices and (part := self.direct(link))]
        if len(parts) < len(links):
            return None
        work = work.apply(Rule.TOTAL_PROBABILITY, Swap(term, total(indices, times(links))))
        return work.substitute(*parts)

    def factorized(self, term: Term, nodes: int) -> Calculation:
        """P(y | do(x)) as a sum over `nodes`, ancestral under do(x), of one factor per run."""
        graph, work = self.graph, Calculation(term, self.assumptions)
        outcomes = self.mask(term.target)
        hidden = tuple(map(self.assumptions.index, graph.names(nodes & ~outcomes)))
        values = by_variable(term.target + hidden)
        groups = [
            tuple(map(values.__getitem__, graph.names(r))) for r in runs(graph, nodes, outcomes)
        ]
        product = chain(groups, term.given)
        if len(groups) == 2 and hidden and set(groups[1]) == set(term.target):
            work = work.apply(Rule.TOTAL_PROBABILITY, Swap(term, total(hidden, product)))
        else:
            joint = Term((event for group in groups for event in group), term.given)
            work = rewrite_terms(work, Rule.MARGINALIZATION, lambda _: total(hidden, joint))
            work = rewrite_terms(work, Rule.CHAIN, lambda _: product)
        return push_sums(cancelled(work_out_terms(work, self.link)))

    def link(self, term: Term) -> Calculation:
        """One run given the earlier ones: moved to the widest regime in which it is the same."""
        if direct := self.direct(pruned(term, self.assumptions)):
            if straight := self.direct(term):
                return straight
            return drop_irrelevant(Calculation(term, self.assumptions)).substitute(direct)
        graph, values = self.graph, by_variable(term.target + term.observed)
        district = closure(self.mask(term.target), graph.siblings, graph.mask(values))
        family = district | neighbours(district, graph.parents)
        *outer, regime, _ = regimes(graph, district)
        above = closure(district, graph.parents, regime)
        # The regime's own actions, even those that this term does not depend on.
        held = neighbours(above, graph.parents) & ~regime

        work = Calculation(term, self.assumptions)
        moved = Term(term.target, without(term.given, self.among(term.observed, ~family)))
        work = _rewritten(work, Rule.DO_1, moved)
        moved = exchanged(moved, self.among(moved.observed, held))
        work = _rewritten(work, Rule.DO_2, moved)
        moved = self.also_holding(moved, held)
        work = _rewritten(work, Rule.DO_3, moved)
        moved = exchanged(moved, self.among(moved.actions, family & regime))
        work = _rewritten(work, Rule.DO_2, moved)
        moved = Term(moved.target, without(moved.given, self.among(moved.actions, ~held)))
        work = drop_irrelevant(_rewritten(work, Rule.DO_3, moved))
        if not outer:
            return work
        return work_out_terms(work, lambda part: self.conditional(part, regime, outer[-1]))

    def also_holding(self, term: Term, nodes: int) -> Term:
        added = self.graph.names(nodes & ~self.mask(term.actions))
        return Term(term.target, (*term.given, *(Do(self.assumptions.index(v)) for v in added)))

    def conditional(self, term: Term, regime: int, outer: int) -> Calculation:
        """A term about nodes of `regime`, with every outside cause of theirs held by an action."""
        if not term.observed:
            return self.marginal(term, regime, outer)
        if short := self.short_route(term):
            return short
        work = Calculation(term, self.assumptions)
        work = work.apply(Rule.DEFINITION, Swap(term, quotient(term, term.observed)))
        return cancelled(work_out_terms(work, lambda part: self.marginal(part, regime, outer)))

    def _marginal(self, term: Term, regime: int, outer: int) -> Calculation:
        if short := self.short_route(term):
            return short
        nodes = regime & closure(self.mask(term.target), self.graph.parents, outer)
        held = neighbours(nodes, self.graph.parents) & ~nodes
        moved = self.also_holding(term, held)
        work = _rewritten(Calculation(term, self.assumptions), Rule.DO_3, moved)
        return work.substitute(self.factorized(moved, nodes))
