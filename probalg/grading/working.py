"""Checking a working, line by line."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sympy import Expr

from probalg.api.expressions import ExprLike
from probalg.api.models import ModelLike, assumptions_of
from probalg.errors import LimitError, ModelError, ParseError
from probalg.grading import limits
from probalg.grading.chains import Chains
from probalg.grading.citations import INDEPENDENCE_SIGN, Permitted, citation
from probalg.grading.comparing import bulk, equal, read_beside
from probalg.grading.equations import Claim, Equations
from probalg.grading.grades import Mark, Status
from probalg.grading.mistakes import Note, first_line
from probalg.grading.report import Finding, Judgement, Report
from probalg.grading.rows import Entry, Lines, entries
from probalg.grading.statements import Statements, as_equations
from probalg.model.assumptions import Assumptions, Equation
from probalg.model.independence import Independence
from probalg.rules.definedness import needs_vouching
from probalg.rules.shape import same_shape
from probalg.syntax import Problem, read, read_relation
from probalg.syntax.limits import check as check_limit
from probalg.tactics.sanity import check_defined


class Goal(NamedTuple):
    """The last line alone, or both sides of an equation, or a statement."""

    sides: tuple[Expr, ...] = ()
    statement: Independence | None = None


def read_goal(goal: ExprLike | None, assumptions: Assumptions) -> tuple[Goal, Assumptions]:
    if goal is None:
        return Goal(), assumptions
    if isinstance(goal, str) and re.search(rf"{INDEPENDENCE_SIGN}|\bindep", goal):
        problem = read(assumptions, statements=[goal])
        return Goal(statement=problem.statements[0]), problem.assumptions
    sides, signs = read_relation(goal) if isinstance(goal, str) else ((), ())
    if signs not in ((), ("=",)):
        raise ParseError("a goal is a formula, an equation `a = b`, or a statement of independence")
    problem = read(assumptions, sides if signs else [goal])
    return Goal(problem.expressions), problem.assumptions


class Working(NamedTuple):
    """Each entry with what it says, or with why it cannot be read."""

    lines: list[tuple[Entry, Expr | Independence | ParseError | ModelError]]
    goal: Goal
    assumptions: Assumptions


def read_working(lines: Lines, goal: Goal, assumptions: Assumptions) -> Working:
    """The lines are one problem, as far as they can be read together."""
    if not (typed := entries(lines)):
        raise ParseError("there are no lines to check")

    def together(chosen: Sequence[Entry]) -> Problem:
        formulas = [entry.content for entry in chosen if not entry.is_statement]
        statements = [str(entry.content) for entry in chosen if entry.is_statement]
        problem = read_beside(assumptions, [*goal.sides, *formulas], statements)
        check_limit(bulk(*problem.expressions), limits.MOST_TERMS_IN_WORKING, "terms")
        return problem

    errors: dict[int, ParseError | ModelError] = {}
    try:
        problem = together(typed)
    except (ParseError, ModelError):
        for i, entry in enumerate(typed):
            try:
                together([entry])
            except (ParseError, ModelError) as error:
                errors[i] = error
        problem = together([entry for i, entry in enumerate(typed) if i not in errors])
    formulas, statements = iter(problem.expressions[len(goal.sides) :]), iter(problem.statements)
    found = [
        (entry, errors.get(i) or next(statements if entry.is_statement else formulas))
        for i, entry in enumerate(typed)
    ]
    sides = problem.expressions[: len(goal.sides)]
    return Working(found, goal._replace(sides=sides), problem.assumptions)  # type: ignore[arg-type]


class _Checker:
    def __init__(self, working: Working, permitted: Permitted, leaps: bool) -> None:
        self.working, self.assumptions = working, working.assumptions
        self.sides, self.statement = working.goal
        first = [line for _, line in working.lines if isinstance(line, Expr)][:1]
        is_claim = len(self.sides) == 2 or not leaps
        if len(self.sides) == 1:
            self.sides = (*(first or self.sides), *self.sides)
        forms = as_equations(self.statement) if self.statement else []
        forms += [Equation(*self.sides)] if self.sides and is_claim else []
        equations = Equations(self.assumptions, permitted, leaps, Claim(forms, self.statement))
        self.established, self.chains = equations.established, Chains(equations)
        self.statements = Statements(
            self.assumptions, permitted, leaps, self.statement, self.established
        )

    def report(self) -> Report:
        findings = tuple(self._finding(*line) for line in self.working.lines)
        arrives = self._arrives()
        is_sound = all(finding.status is Status.CORRECT for finding in findings)
        reached = arrives and is_sound if self.sides or self.statement else None
        return Report(findings, reached, self.assumptions, arrives)

    def _finding(self, entry: Entry, line: Expr | Independence | Exception) -> Finding:
        sign = entry.sign if self.chains.chains else ""
        if isinstance(line, Exception):
            return Finding(entry.place, str(entry.content), sign, _invalid(line))
        try:
            return Finding(entry.place, line, sign, self._judged(line, sign, entry.reason))
        except (ModelError, LimitError) as error:
            return Finding(entry.place, line, sign, _invalid(error))

    def _judged(self, line: Expr | Independence, sign: str, reason: str) -> Judgement:
        cited = citation(reason, self.assumptions)
        if isinstance(line, Independence):
            return self.statements.judge(line, cited)
        check_defined(line, self.assumptions)
        return self.chains.extend(line, sign, cited) if sign else self.chains.open(line)

    def _arrives(self) -> bool:
        if self.statement:
            stated = any(self.statement.key == line.key for line in self.statements.earlier)
            forms = [e for e in as_equations(self.statement) if self.established.joins(*e)]
            return stated or any(self._is_true(*form) for form in forms)
        if not self.sides:
            return True
        if len(self.working.goal.sides) == 1:
            first = [c for c in self.chains.chains if same_shape(c.subject, self.sides[0])]
            if any(same_shape(chain.last, self.sides[1]) for chain in first):
                return True
        return self.established.joins(*self.sides) and self._is_true(*self.sides)

    def _is_true(self, left: Expr, right: Expr) -> bool:
        """Two chains that meet in the middle prove nothing if that line can be undefined."""
        is_numeric = not bulk(left) or not bulk(right)
        if is_numeric or not needs_vouching(self.assumptions):
            return True
        return equal(left, right, self.assumptions) is not False


def _invalid(error: Exception) -> Judgement:
    return Judgement(Mark(Status.INVALID, Note(first_line(error))))


def checked(working: Working, permitted: Permitted, leaps: bool) -> Report:
    return _Checker(working, permitted, leaps).report()


def check(
    lines: Lines,
    model: ModelLike = None,
    *,
    goal: ExprLike | None = None,
    rules: str | Iterable[str] | None = None,
    leaps: bool = True,
) -> Report:
    """Judge each line from the one before it: as a list, as `a = b = c`, or as an `align` block.

    With `goal`, `rules` and `leaps=False`, the lines must be a proof, one rule at a time.

    >>> report = check("P(A | B) = P(A, B) / P(B) = P(B | A) P(B) / P(B)")
    >>> report.findings[1].rule, report.first_wrong, report.findings[2].mistake
    ('conditional probability', 2, 'reversed-conditional')
    """
    working = read_working(lines, *read_goal(goal, assumptions_of(model)))
    return checked(working, Permitted.of(rules), leaps)
