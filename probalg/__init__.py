"""Probability algebra with checked, step-by-step derivations."""

from importlib import import_module
from typing import TYPE_CHECKING

from probalg.api.adjustment import back_door_sets, front_door_sets, is_back_door, is_front_door
from probalg.api.derivations import Derivation, Factorization, begin, derive, factorize, simplify
from probalg.api.expressions import P, parameters, parse, to_sympy
from probalg.api.identities import equivalent, prove
from probalg.api.independence import independent
from probalg.api.models import Model
from probalg.api.numbers import evaluate, solve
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

if TYPE_CHECKING:
    from probalg.grading.grades import Grade, Incorrect, Validation
    from probalg.grading.mistakes import Mistake
    from probalg.grading.question import Question

# These are imported on first use, so that a program that only derives does not load them.
_LATE = {
    "Grade": "grading.grades",
    "Incorrect": "grading.grades",
    "Mistake": "grading.mistakes",
    "Question": "grading.question",
    "Validation": "grading.grades",
}

__all__ = [
    "Derivation",
    "Distribution",
    "Factorization",
    "Grade",
    "Incorrect",
    "LimitError",
    "Mistake",
    "Model",
    "ModelError",
    "NotDerivable",
    "NotEqual",
    "OutputError",
    "P",
    "ParseError",
    "ProbalgError",
    "Question",
    "Rule",
    "RuleError",
    "Step",
    "Undecided",
    "Validation",
    "Verdict",
    "back_door_sets",
    "begin",
    "derive",
    "equivalent",
    "evaluate",
    "factorize",
    "front_door_sets",
    "independent",
    "is_back_door",
    "is_front_door",
    "parameters",
    "parse",
    "prove",
    "simplify",
    "solve",
    "to_sympy",
]


def __getattr__(name: str) -> object:
    if name not in _LATE:
        raise AttributeError(f"module 'probalg' has no attribute {name!r}")
    return getattr(import_module(f"probalg.{_LATE[name]}"), name)


def __dir__() -> list[str]:
    return __all__
