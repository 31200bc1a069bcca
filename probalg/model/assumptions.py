"""All that a model says, as plain data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from sympy import Expr

from probalg.expr.events import Event, Is, Not, Style
from probalg.expr.names import folded
from probalg.model.graph import Graph
from probalg.model.independence import Independence


class Equation(NamedTuple):
    """It holds at all values of its open names."""

    left: Expr
    right: Expr


class Table(NamedTuple):
    """P(variable | parents) from a network file.

    The variable's state varies fastest in `cells`, then the last parent's.
    """

    parents: tuple[str, ...]
    cells: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Assumptions:
    """A model, or a problem's view of it: reading a problem adds its variables and events."""

    variables: tuple[str, ...] = ()
    graph: Graph | None = None
    statements: tuple[Independence, ...] = ()
    # Equations between probabilities, such as P(A | B) = P(A).
    hypotheses: tuple[Equation, ...] = ()
    positive: bool = False
    # Every variable whose states are all known, events included.
    states: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # The two-valued events, each with the state that its bare name means.
    events: Mapping[str, str] = field(default_factory=dict)
    # Numbers. They never count towards a formula.
    facts: tuple[Equation, ...] = ()
    tables: Mapping[str, Table] = field(default_factory=dict)

    @property
    def is_graphical(self) -> bool:
        """Whether the structure is a graph alone, or nothing at all.

        Then every distribution of the model is a limit of positive ones.
        """
        return not self.statements and not self.hypotheses

    def implies(self, statement: Independence) -> bool:
        """Whether the statement is proved to follow. False is no claim."""
        if graph := self.graph:
            given = (*statement.given, *(state.variable for state in statement.context))
            parts = statement.left, statement.right, given, statement.cut_into, statement.cut_out
            if graph.separated(*map(graph.mask, parts)):
                return True
        return False

    def at(self, variable: str, state: str) -> Is:
        """The variable at a fixed state, written `A` or `~A` if it is an event."""
        if variable not in self.events:
            return Is(variable, state)
        style = Style.TRUE if state == self.events[variable] else Style.FALSE
        return Is(variable, state).written(style=style)

    def complement(self, event: Event) -> Event:
        if isinstance(event, Not):
            return event.event
        if isinstance(event, Is) and not event.is_open:
            others = [s for s in self.states.get(event.variable, ()) if s != event.value]
            if len(others) == 1:
                other = self.at(event.variable, others[0])
                explicit = event.style is Style.PLAIN
                return other.written(event.spelling, Style.PLAIN if explicit else other.style)
        return Not(event)

    def index(self, variable: str) -> Is:
        """An open value to sum over: lower case on paper, unless that names something else."""
        unique = self._namesakes[folded(variable)] <= 1
        return Is(variable).written(style=Style.INDEX if unique else Style.PLAIN)

    @cached_property
    def _namesakes(self) -> Counter[str]:
        states = {state for listed in self.states.values() for state in listed}
        return Counter(map(folded, [*self.variables, *states]))
