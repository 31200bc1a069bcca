"""The terms that an answer may contain."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sympy import Expr

from probalg.errors import ModelError
from probalg.expr.events import Do, Is, Not, variables_of
from probalg.expr.indices import Span
from probalg.expr.nodes import Term
from probalg.expr.scope import map_term_atoms
from probalg.model.assumptions import Assumptions


class Kind(NamedTuple):
    """A term apart from its values."""

    target: frozenset[str]
    observed: frozenset[str]
    actions: frozenset[str]
    # P(A or B) is another kind of term than P(A, B).
    compound: frozenset[object]

    @staticmethod
    def of(term: Term) -> Kind:
        parts = (frozenset(variables_of(e)) for e in (term.target, term.observed, term.actions))
        compound = frozenset(
            (type(event), frozenset(variables_of([event])))
            for event in map_term_atoms(term, lambda atom: Is(atom.variable)).events
            if not isinstance(event.event if isinstance(event, Not | Do) else event, Is)
        )
        return Kind(next(parts), next(parts), next(parts), compound)


@dataclass(frozen=True)
class Allowed:
    """The listed terms at any values, the graph's own tables, and anything observed."""

    assumptions: Assumptions
    listed: tuple[Term, ...] = ()
    tables: bool = False
    observed: bool = False
    # With a symbolic index, it tells which listed terms are meant for any index.
    query: Expr | None = None

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """Terms that between them say all that is allowed."""
        graph, found = self.assumptions.graph, list(self.listed)
        if self.tables and (template := self.assumptions.template) and template.graph:
            latest = {n.family if isinstance(n, Span) else n: n for n in template.graph.nodes}
            found += [Term([Is(n)], map(Is, template.parents(n))) for n in latest.values()]
        elif self.tables:
            if graph is None or graph.confounded:
                raise ModelError("only a graph without `<->` has tables; list the terms to use")
            found += [Term([Is(node)], map(Is, graph.parents_of[node])) for node in graph.nodes]
        if self.observed:
            found.append(Term(Is(name) for name in self.assumptions.variables if self._seen(name)))
        return tuple(found)

    def _seen(self, variable: str) -> bool:
        return not self.assumptions.graph or variable not in self.assumptions.graph.latent

    @cached_property
    def _kinds(self) -> frozenset[Kind]:
        return frozenset(map(Kind.of, self.terms))

    def permits(self, term: Term) -> bool:
        if self.assumptions.template:
            from probalg.tactics.indexed.allowed import is_permitted

            return is_permitted(term, self)
        if self.observed and not term.actions and all(map(self._seen, variables_of(term.events))):
            return True
        return Kind.of(term) in self._kinds
