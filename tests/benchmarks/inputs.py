"""Fresh inputs for the benchmarks. No two problems share their names, so no cache can help."""

from itertools import count, product

import networkx as nx

_serial = count()

PAIRS = [
    ("P({a} | {b})", "P({a}, {b}) / P({b})"),
    ("P({a} | {b})", "P({b} | {a}) P({a}) / P({b})"),
    ("P({a}, {b} | {c})", "P({a} | {b}, {c}) P({b} | {c})"),
    ("P({a}, {b}, {c})", "P({a}) P({b} | {a}) P({c} | {a}, {b})"),
    ("P({a} | {b})", "P({b} | {a})"),
    ("P({a}, {b})", "P({a}) P({b})"),
]


def fresh_names(size):
    return [f"V{next(_serial)}" for _ in range(size)]


def textbook_pair(random):
    names = dict(zip("abc", fresh_names(3), strict=True))
    return tuple(side.format(**names) for side in random.choice(PAIRS))


def dag(random, size, degree=1.5, reach=12):
    """Each arrow spans at most `reach` places, which bounds the width as real networks do."""
    names, graph = fresh_names(size), nx.DiGraph()
    graph.add_nodes_from(names)
    pairs = [(a, b) for i, a in enumerate(names) for b in names[i + 1 : i + 1 + reach]]
    graph.add_edges_from(random.sample(pairs, min(len(pairs), int(degree * size))))
    return graph


def effect(random, size):
    """A graph with a hidden cause for every third node, and an action that affects an outcome."""
    while True:
        graph = dag(random, size, reach=size)
        graph.graph["confounded"] = [tuple(random.sample(list(graph), 2)) for _ in range(size // 3)]
        outcome = max(graph, key=lambda node: len(nx.ancestors(graph, node)))
        confounded = {node for pair in graph.graph["confounded"] for node in pair}
        if causes := sorted(nx.ancestors(graph, outcome) & confounded):
            return graph, random.choice(causes), outcome


def bif(random, graph):
    """The graph with random tables over two or three states."""
    states = {node: [f"s{i}" for i in range(random.randint(2, 3))] for node in graph}
    lines = ["network unknown {", "}"]
    for node, listed in states.items():
        lines += [
            f"variable {node} {{",
            f"  type discrete [ {len(listed)} ] {{ {', '.join(listed)} }};",
            "}",
        ]
    for node in graph:
        parents = list(graph.pred[node])
        lines.append(f"probability ( {node}{' | ' * bool(parents)}{', '.join(parents)} ) {{")
        for row in product(*map(states.get, parents)):
            weights = [random.randint(1, 99) for _ in states[node]]
            cells = ", ".join(f"{weight / sum(weights):.9f}" for weight in weights)
            lines.append(f"  ({', '.join(row)}) {cells};" if row else f"  table {cells};")
        lines.append("}")
    return "\n".join(lines) + "\n"
