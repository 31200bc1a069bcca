"""Probability algebra with checked, step-by-step derivations."""

from probalg.api.adjustment import back_door_sets, front_door_sets, is_back_door, is_front_door
from probalg.api.derivations import Derivation, Factorization, begin, derive, factorize, simplify
from probalg.api.expressions import P, parameters, parse, to_sympy
from probalg.api.identities import equivalent, prove
from probalg.api.independence import independent
from probalg.api.models import Model
from probalg.api.verdicts import Distribution, Verdict
from probalg.errors import (
    LimitError,
    ModelError,
    NotDerivable,
    NotEqual,
    ParseError,
    ProbalgError,
    RuleError,
    Undecided,
)
from probalg.render import OutputError
from probalg.rules.step import Rule, Step

__all__ = [
    "Derivation",
    "Distribution",
    "Factorization",
    "LimitError",
    "Model",
    "ModelError",
    "NotDerivable",
    "NotEqual",
    "OutputError",
    "P",
    "ParseError",
    "ProbalgError",
    "Rule",
    "RuleError",
    "Step",
    "Undecided",
    "Verdict",
    "back_door_sets",
    "begin",
    "derive",
    "equivalent",
    "factorize",
    "front_door_sets",
    "independent",
    "is_back_door",
    "is_front_door",
    "parameters",
    "parse",
    "prove",
    "simplify",
    "to_sympy",
]
