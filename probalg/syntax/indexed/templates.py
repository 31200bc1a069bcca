"""A model whose nodes have a symbolic index, as a template."""

from dataclasses import replace

from probalg.errors import ModelError
from probalg.expr.indices import Index, Span, index_of
from probalg.expr.names import base_and_index
from probalg.model.assumptions import Assumptions
from probalg.model.graph import Graph
from probalg.model.indexed.template import Template
from probalg.syntax import limits
from probalg.syntax.tree import subscript

_COUNTERS = frozenset("ijklmnst")


def family_and_index(name: str) -> tuple[str, str]:
    return subscript(name) if "_" in name else base_and_index(name)


def as_template(model: Assumptions) -> Assumptions:
    """The model, with each name such as `X_t` standing for every slice."""
    parts = {name: family_and_index(name) for name in model.variables}
    indices = {name: index_of(index) for name, (_, index) in parts.items()}
    families = {parts[n][0]: None for n, i in indices.items() if i and i.anchor in _COUNTERS}
    _check_parts(model)
    names: dict[str, str] = {}
    for name, (family, text) in parts.items():
        index = indices[name]
        if family in families and index and index.anchor in {"", *_COUNTERS}:
            limits.check(abs(index.offset), limits.FARTHEST_INDEX, "slices in an index")
            names[name] = Span(family, index)
        elif (
            family in families or {*"+-"} & set(text) or len(text) == 2 == len(_COUNTERS & {*text})
        ):
            raise ModelError(f"in a template, an index is like t, t-1 or 0, and {name} has none")
        else:
            names[name] = name
    spans = [name for name in names.values() if isinstance(name, Span)]
    graph = model.graph and _graph(model.graph, names)
    template = Template(
        graph,
        _causes_first(list(families), graph),
        _states(model, names),
        tuple(dict.fromkeys(span.family for span in spans if span.first == Index("", 0))),
    )
    # Arrows between numbered slices may close a cycle.
    template.unrolled(template.reach + 1)
    shared = tuple(name for name in model.variables if not isinstance(names[name], Span))
    states = {name: model.states[name] for name in shared if name in model.states}
    return replace(model, variables=shared, graph=None, states=states, template=template)


def _check_parts(model: Assumptions) -> None:
    claims = model.statements or model.hypotheses or model.facts or model.tables
    hidden = model.graph and model.graph.has_hidden_causes
    if claims or hidden or model.uniform or model.definitions:
        raise ModelError(
            "a model for any number of slices holds only arrows and states: no statements, "
            "equations, definitions, `<->` or `latent`"
        )


def _graph(graph: Graph, names: dict[str, str]) -> Graph:
    edges = [(names[parent], names[child]) for parent, child in graph.edges]
    for parent, child in edges:
        if not isinstance(parent, Span):
            continue
        if not isinstance(child, Span) or (parent.first.anchor and not child.first.anchor):
            raise ModelError(f"{parent} -> {child}: no node can have a parent in every slice")
        if parent.first.anchor not in ("", child.first.anchor):
            raise ModelError(f"{parent} -> {child}: both ends of an arrow take the same index")
        if parent.first.anchor == child.first.anchor and parent.first > child.first:
            raise ModelError(f"{parent} -> {child}: no arrow can point to an earlier slice")
    return Graph((names[node] for node in graph.nodes), edges)


def _causes_first(families: list[str], graph: Graph | None) -> tuple[str, ...]:
    within = [
        (parent.family, child.family)
        for parent, child in (graph.edges if graph else ())
        if isinstance(parent, Span) and isinstance(child, Span) and parent.first == child.first
    ]
    return Graph(families, within).nodes


def _states(model: Assumptions, names: dict[str, str]) -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    for name, states in model.states.items():
        if not isinstance(span := names[name], Span):
            continue
        if not span.first.anchor or set(found.setdefault(span.family, states)) != set(states):
            raise ModelError(f"all slices have the same states: declare them for {span.family}_t")
    return found
