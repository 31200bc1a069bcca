"""The keys that say what a question asks."""

from collections.abc import Mapping
from typing import NamedTuple


class Task(NamedTuple):
    """The kind of `Question` that a key makes, the other keys that it takes, and their defaults."""

    ask: str
    keys: str = "model"
    defaults: Mapping[str, str] = {}
    # Whether the key's value is a graph, and so may be the name of a model.
    is_graph: bool = False


_SET = "model form may_be_impossible"
_FORMULA = "model using answer may_be_impossible"

TASKS = {
    "derive": Task("formula", _FORMULA),
    "effect": Task("formula", _FORMULA, {"using": "observed"}),
    "proportional": Task("proportional", _FORMULA),
    "factorize": Task("formula", "model order answer", {"form": "factorization"}),
    "simplify": Task("formula", "model using answer", {"form": "simplest"}),
    "prove": Task("proof", "model rules leaps answer"),
    "identity": Task("identity"),
    "number": Task("number", "model decimals digits may_be_impossible"),
    "parameters": Task("parameters", "model order"),
    "independent": Task("independence"),
    "blanket": Task("markov-blanket"),
    "separate": Task("separating-set", _SET),
    "back_door": Task("back-door-set", _SET),
    "front_door": Task("front-door-set", _SET),
    "network": Task("graph"),
    "graph": Task("graph"),
    "compatible": Task("compatible"),
    "imap": Task("i-map", is_graph=True),
    "markov_equivalent": Task("markov-equivalent", is_graph=True),
    "equivalent_graph": Task("equivalent-graph", "may_be_impossible", is_graph=True),
    "class_size": Task("class-size", "", is_graph=True),
    "cpdag": Task("cpdag", "", is_graph=True),
    "skeleton": Task("skeleton", "", is_graph=True),
    "v_structures": Task("v-structures", "", is_graph=True),
    "independencies": Task("independencies", "", is_graph=True),
    "local_independencies": Task("local-independencies", "", is_graph=True),
    "fitting_graph": Task("fitting-graph", "may_be_impossible"),
    "orient": Task("orientation", ""),
    "eliminate": Task("elimination", "model order"),
}
