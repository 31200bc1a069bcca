"""Probability algebra with checked, step-by-step derivations."""

from importlib import import_module
from typing import TYPE_CHECKING

from probalg.api.adjustment import back_door_sets, front_door_sets, is_back_door, is_front_door
from probalg.api.derivations import Derivation, Factorization, begin, derive, factorize, simplify
from probalg.api.expressions import P, parameters, parse, to_sympy
from probalg.api.identities import equivalent, prove
from probalg.api.independence import independent
from probalg.api.indexed import instantiate
from probalg.api.models import Model
from probalg.api.numbers import evaluate, solve
from probalg.api.verdicts import Distribution, Verdict
from probalg.errors import (
    LimitError,
    ModelError,
    NotDerivable,
    NotEqual,
    OutputError,
    ParseError,
    ProbalgError,
    RuleError,
    Undecided,
)
from probalg.rules.step import Rule, Step

if TYPE_CHECKING:
    from probalg.api.graphs.elimination import eliminate
    from probalg.api.graphs.equivalence import (
        cpdag,
        markov_class,
        markov_equivalent,
        orient,
        skeleton,
        v_structures,
    )
    from probalg.api.graphs.imaps import is_compatible, is_imap
    from probalg.api.graphs.markov import (
        independencies,
        local_independencies,
        markov_blanket,
        separating_set,
    )
    from probalg.api.graphs.networks import build_network, factorization_graph, fitting_graphs
    from probalg.api.joints import joint_table, probability_tree
    from probalg.api.solutions import Solution
    from probalg.grading.assignments.assignment import Assignment, AssignmentError
    from probalg.grading.classes.gradebook import Gradebook, grade_class
    from probalg.grading.classes.tables import AnswersError
    from probalg.grading.grades import Grade, Incorrect, Validation
    from probalg.grading.mistakes import Mistake
    from probalg.grading.question import Question
    from probalg.grading.report import Finding, Report
    from probalg.grading.working import check
    from probalg.worksheets.practice import practice
    from probalg.worksheets.sheets import worksheet

# These are imported on first use, so that a program that only derives does not load them.
_LATE = {
    "AnswersError": "grading.classes.tables",
    "Assignment": "grading.assignments.assignment",
    "AssignmentError": "grading.assignments.assignment",
    "Gradebook": "grading.classes.gradebook",
    "grade_class": "grading.classes.gradebook",
    "practice": "worksheets.practice",
    "worksheet": "worksheets.sheets",
    "Finding": "grading.report",
    "Report": "grading.report",
    "check": "grading.working",
    "Grade": "grading.grades",
    "Incorrect": "grading.grades",
    "Mistake": "grading.mistakes",
    "Question": "grading.question",
    "Validation": "grading.grades",
    "Solution": "api.solutions",
    "joint_table": "api.joints",
    "probability_tree": "api.joints",
    "build_network": "api.graphs.networks",
    "cpdag": "api.graphs.equivalence",
    "eliminate": "api.graphs.elimination",
    "factorization_graph": "api.graphs.networks",
    "fitting_graphs": "api.graphs.networks",
    "independencies": "api.graphs.markov",
    "is_compatible": "api.graphs.imaps",
    "is_imap": "api.graphs.imaps",
    "local_independencies": "api.graphs.markov",
    "markov_blanket": "api.graphs.markov",
    "markov_class": "api.graphs.equivalence",
    "markov_equivalent": "api.graphs.equivalence",
    "orient": "api.graphs.equivalence",
    "separating_set": "api.graphs.markov",
    "skeleton": "api.graphs.equivalence",
    "v_structures": "api.graphs.equivalence",
}

__all__ = [
    "AnswersError",
    "Assignment",
    "AssignmentError",
    "Derivation",
    "Distribution",
    "Factorization",
    "Finding",
    "Grade",
    "Gradebook",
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
    "Report",
    "Rule",
    "RuleError",
    "Solution",
    "Step",
    "Undecided",
    "Validation",
    "Verdict",
    "back_door_sets",
    "begin",
    "build_network",
    "check",
    "cpdag",
    "derive",
    "eliminate",
    "equivalent",
    "evaluate",
    "factorization_graph",
    "factorize",
    "fitting_graphs",
    "front_door_sets",
    "grade_class",
    "independencies",
    "independent",
    "instantiate",
    "is_back_door",
    "is_compatible",
    "is_front_door",
    "is_imap",
    "joint_table",
    "local_independencies",
    "markov_blanket",
    "markov_class",
    "markov_equivalent",
    "orient",
    "parameters",
    "parse",
    "practice",
    "probability_tree",
    "prove",
    "separating_set",
    "simplify",
    "skeleton",
    "solve",
    "to_sympy",
    "v_structures",
    "worksheet",
]


def __getattr__(name: str) -> object:
    if name not in _LATE:
        raise AttributeError(f"module 'probalg' has no attribute {name!r}")
    return getattr(import_module(f"probalg.{_LATE[name]}"), name)


def __dir__() -> list[str]:
    return __all__
