"""Graphs in words."""

from probalg.model.graph import Graph
from probalg.render.document import Picture, Text, joined, path


def is_legible(graph: Graph) -> bool:
    return False


def described(picture: Picture) -> Text:
    return joined((path(edge, "→") for edge in picture.graph.edges), "; ")


def as_tikz(picture: Picture, notation: object, width: float) -> str:
    raise NotImplementedError


def as_svg(picture: Picture, width: float) -> str:
    raise NotImplementedError
