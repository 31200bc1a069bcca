"""An indexed problem at one size, as a finite problem."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from sympy import Expr

from probalg.errors import LimitError
from probalg.expr.indices import Index, Size, Span, instance, spans_in
from probalg.expr.scope import variables_in
from probalg.model.assumptions import Assumptions
from probalg.model.indexed.template import Template, plain

MOST_SLICES = 1_000
ONE_SIZE = "this needs a model of one size, such as `instantiate(Model(...), t=3)` gives"


def template_of(model: Assumptions) -> Template:
    return cast("Template", model.template)


def written_form(model: Assumptions) -> Assumptions:
    """A template as its author wrote it, with X_{t-1} and X_t as two nodes. Only for showing."""
    if (template := model.template) is None:
        return model
    nodes = template.graph.nodes if template.graph else ()
    general = {n.family: n for n in nodes if isinstance(n, Span) and n.first.anchor}
    states = {name: listed for name, listed in model.states.items() if not isinstance(name, Span)}
    for family, listed in template.states.items():
        states[general.get(family) or Span(family, Index("t", 0))] = listed
    variables = nodes or tuple(states)
    return replace(model, variables=variables, graph=template.graph, states=states, template=None)


def unrolled(model: Assumptions, last: int) -> Assumptions:
    """The model with the slices up to `last`."""
    _check(last)
    template = template_of(model)
    nodes = list(template.nodes(last))
    shared = [name for name in model.variables if not isinstance(name, Span)]
    states = {name: listed for name, listed in model.states.items() if not isinstance(name, Span)}
    for node in nodes:
        if isinstance(node, Span) and node.family in template.states:
            states[plain(node)] = template.states[node.family]
    variables = tuple(dict.fromkeys([*shared, *map(plain, nodes)]))
    graph = template.unrolled(last)
    return replace(model, variables=variables, graph=graph, states=states, template=None)


def at_size(
    exprs: Sequence[Expr], model: Assumptions, size: Size
) -> tuple[list[Expr], Assumptions]:
    _check(max(size.values(), default=0))
    written = [instance(expr, size) for expr in exprs]
    families = {span.family for span in spans_in(*exprs)}
    names = (name.rpartition("_") for expr in written for name in variables_in(expr))
    slices = [int(index) for family, _, index in names if family in families and index.isdigit()]
    return written, unrolled(model, max(slices, default=1))


def _check(last: int) -> None:
    if last > MOST_SLICES:
        raise LimitError(f"too many slices: the limit is {MOST_SLICES:,}")
