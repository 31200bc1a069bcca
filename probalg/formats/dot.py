"""The DOT language of Graphviz. An edge means what Graphviz would draw."""

import re
from collections.abc import Iterator

from probalg.formats.drawing import Attributes, Drawing, Link, annotations, drawing_of, graph_of
from probalg.formats.network import is_latent
from probalg.formats.tokens import parse, quoted
from probalg.model.assumptions import Assumptions

_BARE = re.compile(r"(?!(?i:node|edge|(?:di|sub)?graph|strict)\Z)[A-Za-z_][0-9A-Za-z_]*")


def read(text: str) -> Assumptions:
    drawing = drawing_of(parse(text, "dot", "DOT"))
    name = _names(drawing.nodes)
    nodes = {name[node]: attributes for node, attributes in drawing.nodes.items()}
    links = [
        Link(name[link.left], _drawn_arrow(link), name[link.right], link.attributes)
        for link in drawing.links
        if "invis" not in link.attributes.get("style", "")
    ]
    latent = [node for node, attributes in nodes.items() if is_latent(attributes)]
    return Drawing(nodes, links, drawing.options).model(latent)


def _names(nodes: dict[str, Attributes]) -> dict[str, str]:
    """The ids, unless they merely number nodes that each have a label of their own."""
    labels = {node: attributes.get("label", "") for node, attributes in nodes.items()}
    if all(map(str.isdecimal, nodes)) and len(set(labels.values()) - {"", r"\N"}) == len(nodes):
        return labels
    return {node: node for node in nodes}


def _drawn_arrow(link: Link) -> str:
    """The edge as dagitty would spell it; `@` is the circle of a partial ancestral graph."""
    direction = link.attributes.get("dir", "forward" if link.arrow == "->" else "none")

    def mark(key: str, side: str, point: str) -> str:
        shape = link.attributes.get(key, "normal") if direction in (side, "both") else "none"
        return {"none": "", "odot": "@"}.get(shape, point)

    arrow = mark("arrowtail", "back", "<") + "-" + mark("arrowhead", "forward", ">")
    return "--" if arrow == "-" else arrow


def write(model: Assumptions) -> Iterator[str]:
    graph = graph_of(model, "DOT")
    name = {node: quoted(node, _BARE) for node in graph.nodes}
    hidden = " [latent=true, style=dashed]"
    yield "digraph {"
    yield from (f"  {name[n]}{hidden * (n in graph.latent)};" for n in graph.nodes)
    yield from (f"  {name[a]} -> {name[b]};" for a, b in graph.edges)
    for a, b in graph.confounded:
        yield f"  {name[a]} -> {name[b]} [dir=both, style=dashed, constraint=false];"
    yield from (f"  {line};" for line in annotations(model, graph))
    yield "}"
