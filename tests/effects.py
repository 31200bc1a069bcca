"""Identification by another algorithm, and formulas held against a true causal model."""

import networkx as nx

import probalg
from probalg.expr.nodes import terms
from tests.worlds import World, random_graph, random_query


def identifiable(graph, outcomes, actions):
    """By fixing (Richardson, Evans, Robins and Shpitser): every district must be reachable.

    A node can be fixed if none of its other descendants is in its district.
    """
    confounded = nx.Graph(graph.graph["confounded"])
    confounded.add_nodes_from(graph)

    def reachable(district):
        left = set(graph)
        while fixable := [
            node
            for node in left - district
            if nx.descendants(graph.subgraph(left), node).isdisjoint(
                nx.node_connected_component(confounded.subgraph(left), node)
            )
        ]:
            left.remove(fixable[0])
        return left == district

    free = graph.subgraph(set(graph) - actions)
    causes = outcomes.union(*(nx.ancestors(free, node) for node in outcomes))
    return all(map(reachable, nx.connected_components(confounded.subgraph(causes))))


def agrees_with_the_truth(random):
    """Checks one random effect, and says how it ended."""
    size = random.randint(4, 6)
    model = probalg.Model(
        random_graph(random, size, random.randint(size, 2 * size), random.randint(1, 4))
    )
    query = probalg.parse(random_query(random, model.variables, 0, most_actions=2), model)
    outcomes, actions = (
        {e.variable for e in query.target},
        {a.event.variable for a in query.actions},
    )
    try:
        derivation = probalg.derive(query, model)
    except probalg.NotDerivable:
        assert not identifiable(model.graph, outcomes, actions), (query, model)
        return "hedge"
    derivation.verify()
    assert identifiable(model.graph, outcomes, actions), (query, model)
    assert not any(term.actions for term in terms(derivation.result))
    world = World(derivation._work.assumptions, random, largest=2)
    assert world.agree(query, derivation.result), (query, model)
    return "derived"
