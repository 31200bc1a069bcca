"""A question about numbers, with every variable's states filled in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sympy import Expr, Symbol

from probalg.errors import ModelError
from probalg.expr.events import atoms
from probalg.expr.nodes import terms
from probalg.expr.scope import variables_in
from probalg.model.assumptions import Assumptions, Equation
from probalg.model.definitions import sources
from probalg.model.facts import ground_facts
from probalg.semantics.facts.exact import symbols_in
from probalg.semantics.layouts import States, named_states

# One unnamed state would screen off as a single value does, though it may stand for several.
_UNNAMED = 2
_MOST_NAMED = 12


class Contradiction(ModelError):
    """No distribution of the model has all of `facts`."""

    def __init__(self, facts: Sequence[Equation], structure: bool = False) -> None:
        super().__init__(facts, structure)
        self.facts, self.structure = tuple(facts), structure

    def __str__(self) -> str:
        listed = [f"{left} = {right}" for left, right in self.facts[:_MOST_NAMED]]
        listed += [f"and {len(self.facts) - _MOST_NAMED} more"] * (len(self.facts) > _MOST_NAMED)
        lead = "these facts contradict each other" if listed[1:] else "this fact cannot hold"
        return f"{lead}{' in this model' * self.structure}: {'; '.join(listed)}"


@dataclass(frozen=True)
class Problem:
    model: Assumptions
    states: States
    facts: tuple[Equation, ...]
    # The variables that the queries mention.
    asked: tuple[str, ...]
    symbols: tuple[Symbol, ...]
    # The states that the problem mentions.
    named: States

    @staticmethod
    def of(model: Assumptions, queries: Sequence[Expr]) -> Problem:
        sides = [*queries, *(s for fact in model.facts + model.hypotheses for s in fact)]
        named: dict[str, dict[str, None]] = {variable: {} for variable in model.variables}
        mentioned = [event for side in sides for term in terms(side) for event in term.events]
        for atom in atoms([*mentioned, *(c for s in model.premises for c in s.context)]):
            if atom.value and isinstance(atom.value, str):
                named[atom.variable][atom.value] = None
        states = {
            variable: model.states.get(variable) or named_states(own, len(own) + _UNNAMED)
            for variable, own in named.items()
        }
        variables = [variable for query in queries for variable in variables_in(query)]
        asked = (*sources(variables, model), *(v for v in variables if v in model.definitions))
        listed = {variable: tuple(own) for variable, own in named.items()}
        return Problem(model, states, ground_facts(model, states), asked, symbols_in(sides), listed)

    @cached_property
    def is_structured(self) -> bool:
        model = self.model
        return bool(model.graph or model.premises or model.definitions or model.positive)
