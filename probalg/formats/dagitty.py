"""The graph language of dagitty."""

import re
from collections.abc import Iterator

from probalg.errors import ModelError
from probalg.formats.drawing import annotations, drawing_of, graph_of
from probalg.formats.tokens import leaves, parse, quoted
from probalg.model.assumptions import Assumptions

_LATENT = {"latent", "l", "unobserved", "u"}
_NO_DAG = re.compile(r"(?:strict\s+)?(pdag|mag|pag)", re.IGNORECASE)
_BARE = re.compile(r"[0-9A-Za-z_.]+")
_RESERVED = "graph", "node"


def read(text: str) -> Assumptions:
    tree = parse(text, "dagitty", "dagitty")
    if found := _NO_DAG.match("".join(leaves(tree, "HEADER"))):
        raise ModelError(f"a {found[1]} stands for many graphs: only a dag can be read")
    drawing = drawing_of(tree)
    # `graph [bb="..."]` sets options: dagitty lets no variable have that name.
    drawing.nodes.pop("graph", None)
    return drawing.model([node for node, marks in drawing.nodes.items() if _LATENT & set(marks)])


def write(model: Assumptions) -> Iterator[str]:
    graph = graph_of(model, "dagitty")
    for word in _RESERVED:
        if word in graph.position:
            raise ModelError(f"dagitty lets no variable be called `{word}`")
    name = {node: quoted(node, _BARE) for node in graph.nodes}
    yield "dag {"
    yield from (f"  {name[n]}" + " [latent]" * (n in graph.latent) for n in graph.nodes)
    yield from (f"  {name[a]} -> {name[b]}" for a, b in graph.edges)
    yield from (f"  {name[a]} <-> {name[b]}" for a, b in graph.confounded)
    yield from (f"  {line}" for line in annotations(model, graph))
    yield "}"
