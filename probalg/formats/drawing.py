"""What DOT and dagitty share: chains of arrows between groups of nodes, with attributes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import NamedTuple

from lark import Tree

from probalg.errors import ModelError
from probalg.formats import bif, native
from probalg.formats.limits import check_limit
from probalg.formats.network import graph_model
from probalg.formats.tokens import Branch, branches, leaves, unescaped
from probalg.model.assumptions import Assumptions
from probalg.model.graph import Graph

Attributes = dict[str, str]

# Only these bear on the model. Keeping no others bounds the work of inheriting them.
_NODE_KEYS = {"label", "latent", "unobserved", "observed", "hidden", "l", "u"}
_KEYS = _NODE_KEYS | {"dir", "arrowhead", "arrowtail", "style"}


class Link(NamedTuple):
    left: str
    arrow: str
    right: str
    attributes: Attributes


@dataclass
class Drawing:
    nodes: dict[str, Attributes] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    options: list[tuple[str, str]] = field(default_factory=list)

    def add(self, group: Branch, outer: dict[str, Attributes], depth: int = 0) -> list[str]:
        """Add a group's statements, and return its nodes. `outer` holds its defaults."""
        check_limit(depth, "levels of braces")
        defaults, members = dict(outer), []
        for statement in group.children:
            assert isinstance(statement, Tree)
            if statement.data == "chain":
                members += self._chain(statement, defaults, depth)
            elif statement.data == "option":
                key, value = _names(statement)
                self.options.append((key, value))
            else:
                kind = str(statement.children[0]).lower()
                defaults[kind] = defaults.get(kind, {}) | _attributes(statement)
        return list(dict.fromkeys(members))

    def _chain(self, chain: Branch, defaults: dict[str, Attributes], depth: int) -> list[str]:
        ends = [
            self.add(end, defaults, depth + 1) if end.data == "group" else self._met(end, defaults)
            for end in chain.children
            if isinstance(end, Tree) and end.data in ("group", "nodes")
        ]
        arrows, attributes = leaves(chain, "ARROW"), _attributes(chain)
        if not arrows and branches(chain, "nodes"):
            for node in ends[0]:
                self.nodes[node] = self.nodes[node] | attributes
        attributes = defaults.get("edge", {}) | attributes
        for arrow, (lefts, rights) in zip(arrows, pairwise(ends), strict=True):
            check_limit(len(self.links) + len(lefts) * len(rights), "edges")
            self.links += (Link(a, str(arrow), b, attributes) for a, b in product(lefts, rights))
        return [node for end in ends for node in end]

    def _met(self, nodes: Branch, defaults: dict[str, Attributes]) -> list[str]:
        names = _names(nodes)
        for name in names:
            self.nodes.setdefault(name, defaults.get("node", {}))
        check_limit(len(self.nodes), "variables")
        return names

    def model(self, latent: list[str]) -> Assumptions:
        edges, confounded = [], []
        for left, arrow, right, _ in self.links:
            if arrow == "<->":
                confounded.append((left, right))
            elif arrow in ("->", "<-"):
                edges.append((left, right) if arrow == "->" else (right, left))
            else:
                raise ModelError(
                    f"{left} {arrow} {right} leaves the direction open: "
                    "a model's edges are -> or <->"
                )
        return self._annotated(graph_model(list(self.nodes), edges, confounded, latent))

    def _annotated(self, drawn: Assumptions) -> Assumptions:
        """The graph with what `annotations` kept beside it."""
        assert drawn.graph
        if lines := [value for key, value in self.options if key == "probalg"]:
            return native.read("\n".join([*native.graph_lines(drawn.graph), *lines]))
        if lines := [value for key, value in self.options if key == "bif"]:
            network = bif.read("\n".join(lines))
            if network.graph != drawn.graph:
                raise ModelError("the graph no longer fits the tables in its `bif` lines")
            return network
        return drawn


def drawing_of(tree: Branch) -> Drawing:
    drawing = Drawing()
    drawing.add(branches(tree, "group")[0], {})
    return drawing


def _names(tree: Branch) -> list[str]:
    return [
        "".join(unescaped(part[1:-1]) if part[0] in '"<' else part for part in parts)
        for name in branches(tree, "name")
        for parts in [map(str, name.children)]
    ]


def _attributes(statement: Branch) -> Attributes:
    lists = branches(statement, "attributes")
    pairs = ([*_names(pair), "true"] for found in lists for pair in branches(found, "attribute"))
    return {key: value for key, value, *_ in pairs if key in _KEYS}


def graph_of(model: Assumptions, title: str) -> Graph:
    if not model.graph:
        raise ModelError(f"{title} cannot hold a model without a graph: write it as probalg text")
    return model.graph


def annotations(model: Assumptions, graph: Graph) -> Iterator[str]:
    """All that a model says beside its graph, as options that other programs pass over."""
    key = "bif" if model.tables else "probalg"
    for line in bif.write(model) if model.tables else native.lines_beside_graph(model, graph):
        yield '{}="{}"'.format(key, line.replace('"', '\\"'))
