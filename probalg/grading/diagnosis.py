"""Why a formula is wrong. A mistake is named only if undoing it makes the formula right."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from sympy import Expr

from probalg import semantics
from probalg.api.verdicts import Distribution
from probalg.errors import LimitError, ModelError
from probalg.expr.nodes import Term, terms
from probalg.expr.scope import free_atoms
from probalg.grading import conditions, repairs
from probalg.grading.comparing import bulk, equal, normalized
from probalg.grading.mistakes import Mistake, Note
from probalg.grading.repairs import Attempt, Repair
from probalg.model.assumptions import Assumptions
from probalg.render.document import Text, names

# Where several repairs work, the first is the likeliest account of what the student did.
_REPAIRS = (
    repairs.seeing_for_doing,
    repairs.reversed_conditional,
    repairs.missing_sum,
    repairs.missing_normalizer,
    repairs.assumed_disjoint,
    repairs.missing_brackets,
    repairs.lost_complement,
    conditions.unlicensed_independence,
    repairs.inverted_ratio,
    repairs.joint_for_conditional,
    repairs.extra_factor,
    repairs.missing_factor,
    repairs.conditional_for_joint,
    repairs.wrong_value,
    repairs.extra_sum,
    conditions.extra_condition,
    repairs.wrong_sign,
    repairs.wrong_variable,
    repairs.wrong_normalizer,
)
# Both count the terms of all the repairs tried: roughly, and exactly.
_MOST_SKETCHED, _MOST_VERIFIED = 20_000, 400
_MOST_TERMS = 100
# Under statements, to refute a repair takes a search.
_COST_OF_A_SEARCH = 10


@dataclass(frozen=True)
class Discrepancy:
    """`answer` is not `goal` or, with `over`, not proportional to it as those variables vary."""

    goal: Expr
    answer: Expr
    assumptions: Assumptions
    hints: Sequence[Term] = ()
    over: Sequence[str] = ()

    def note(self) -> Note:
        if bulk(self.answer) <= _MOST_TERMS and (
            found := self._assumed_states() or self._repaired()
        ):
            return found
        found_example = None
        with suppress(LimitError, ModelError):
            sides = self._sides(self.goal, self.answer)
            found_example = semantics.counterexample(*sides, self.assumptions)
        what: Text = ("It is not ", "proportional" if self.over else "equal", " to ", self.goal)
        if found_example is None:
            return Note((what, " in every distribution of the model."))
        return Note((what, " in this distribution:"), None, Distribution(found_example))

    def _sides(self, goal: Expr, answer: Expr) -> tuple[Expr, Expr]:
        return (
            normalized(goal, answer, self.assumptions, self.over) if self.over else (goal, answer)
        )

    def _repaired(self) -> Note | None:
        attempt = Attempt(self.goal, self.answer, self.assumptions, self.hints)
        cost = bulk(self.goal, self.answer) + 1
        left = _MOST_VERIFIED // (1 if self.assumptions.is_graphical else _COST_OF_A_SEARCH)
        for repair, sides in self._promising(attempt, _MOST_SKETCHED // cost):
            with suppress(LimitError, ModelError):
                if equal(*sides, self.assumptions):
                    words = repair.words() if callable(repair.words) else repair.words
                    return Note(words, repair.mistake)
            if (left := left - cost) < 0:
                break
        return None

    def _promising(self, attempt: Attempt, most: int) -> Iterator[tuple[Repair, tuple[Expr, Expr]]]:
        from probalg.grading.sketch import Sketch

        sketch, own = None, set(terms(self.answer))
        with suppress(LimitError):
            sketch = Sketch(self.assumptions, [self.goal, attempt.expr])
        for repair in islice((r for propose in _REPAIRS for r in propose(attempt)), most):
            try:
                sides = self._sides(
                    self.goal if repair.goal is None else repair.goal, repair.answer
                )
            except ModelError:
                continue
            with suppress(LimitError):
                if sketch and not sketch.agree(*sides):
                    continue
            # To work the goal itself into a formula repairs it, but explains nothing.
            if repair.answer == self.goal or self.goal not in {*terms(repair.answer)} - own:
                yield repair, sides

    def _assumed_states(self) -> Note | None:
        """The answer goes through some states of a variable as if there were no others."""
        listed: dict[str, list[str]] = {}
        for atom in free_atoms(self.goal) | free_atoms(self.answer):
            if not atom.is_open and atom.variable not in self.assumptions.states:
                listed.setdefault(atom.variable, []).append(str(atom.value))
        if not (states := {name: tuple(found) for name, found in listed.items() if found[1:]}):
            return None
        closed = replace(self.assumptions, states={**self.assumptions.states, **states})
        with suppress(LimitError, ModelError):
            if equal(*self._sides(self.goal, self.answer), closed):
                words = (
                    "This holds only if ",
                    names(states),
                    " can take no values but those listed, and the model does not say so. "
                    "Sum over all values instead.",
                )
                return Note(words, Mistake.ASSUMED_STATES)
        return None
