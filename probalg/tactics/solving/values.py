"""The value of any expression under a model's facts, actions included."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from sympy import Expr

from probalg.errors import LimitError, NotDerivable, Undecided
from probalg.expr.nodes import Term
from probalg.model.assumptions import Assumptions
from probalg.rules.calculation import Calculation
from probalg.semantics.facts.exact import Impossible
from probalg.semantics.facts.knowledge import Knowledge, Open, has_actions
from probalg.semantics.facts.problem import Problem
from probalg.tactics.allowed import Allowed
from probalg.tactics.derive import derived


class Values:
    """Answers queries about the variables of `about`, none of which has an open value."""

    def __init__(self, model: Assumptions, about: Expr) -> None:
        self.model, problem = model, Problem.of(model, [about])
        # A formula for an effect may bring in any variable.
        asked = model.variables if has_actions(about) else problem.asked
        self.knowledge = Knowledge(replace(problem, asked=asked))

    @property
    def acts_on_tables(self) -> bool:
        return bool(self.model.graph and self.knowledge.is_tabular)

    def __call__(self, query: Expr) -> Expr:
        if not has_actions(query) or self.acts_on_tables:
            return self.knowledge.value(query)
        formula = self.identified(query).result
        try:
            return self.knowledge.value(formula)
        except Impossible as error:
            raise Undecided(f"the facts do not give {query} by its formula: {error}") from None
        except NotDerivable as error:
            evidence: Open = replace(error.evidence, query=query)
            raise NotDerivable(evidence.reason, evidence) from None

    def identified(self, query: Expr) -> Calculation:
        try:
            return derived(Calculation(query, self.model), Allowed(self.model, observed=True))
        except NotDerivable as error:
            if self._is_ordinary():
                raise
            raise Undecided(f"{error} But these facts may be special enough to fix it.") from None

    def _is_ordinary(self) -> bool:
        """Whether no fact speaks of an action, and the facts rule no outcome out."""
        knowledge = self.knowledge
        if any(has_actions(*fact) for fact in knowledge.problem.facts):
            return False
        return any(len(system.inner) > system.space.size for system in knowledge.systems)


def with_closed_states(model: Assumptions, query: Expr) -> Assumptions:
    """The model, with states for each variable whose named states take all the probability."""
    problem = Problem.of(model, [query])
    undeclared = {v: named for v, named in problem.named.items() if named and v not in model.states}
    closed = {}
    knowledge = Knowledge(replace(problem, asked=tuple(undeclared))) if undeclared else None
    for variable, named in undeclared.items():
        with suppress(NotDerivable, Undecided, LimitError):
            unnamed = Term([model.at(variable, problem.states[variable][-1])])
            if knowledge and not knowledge.value(unnamed):
                closed[variable] = named
    return replace(model, states={**model.states, **closed}) if closed else model
