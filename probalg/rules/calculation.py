"""Chains of steps, with side calculations."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from sympy import Expr

from probalg.errors import RuleError
from probalg.expr.nodes import Term, map_terms
from probalg.model.assumptions import Assumptions
from probalg.rules.definedness import check_definedness, doubts, needs_vouching
from probalg.rules.step import Rule, Step, make_step


@dataclass(frozen=True)
class Substitution:
    """Terms of a line, each worked out in a side calculation that starts from it."""

    before: Expr
    parts: tuple[Calculation, ...]

    @cached_property
    def expr(self) -> Expr:
        return self._with({part.start: part.result for part in self.parts})

    def _with(self, replacements: Mapping[Expr, Expr]) -> Expr:
        return map_terms(self.before, lambda term: replacements.get(term, term))

    def steps(self) -> Iterator[Step]:
        """The side calculations done in place, in lockstep where they use the same rule."""
        queues = {part.start: deque(part.steps) for part in self.parts}
        current, line = {start: start for start in queues}, self.before
        while longest := max(queues.values(), key=len):
            rule = longest[0].rule
            due = {start: q.popleft() for start, q in queues.items() if q and q[0].rule == rule}
            marked = self._with(current | {start: step.marked for start, step in due.items()})
            assumes = tuple({s: None for step in due.values() for s in step.assumes})
            current |= {start: step.expr for start, step in due.items()}
            before, line = line, self._with(current)
            yield Step(rule, before, line, assumes, marked)


@dataclass(frozen=True)
class Calculation:
    """`start` and the lines that equal it. Each method gives a longer calculation."""

    start: Expr
    assumptions: Assumptions
    lines: tuple[Step | Substitution, ...] = ()

    @property
    def result(self) -> Expr:
        return self.lines[-1].expr if self.lines else self.start

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """One step for each line, with every side calculation done in place."""
        return tuple(
            step
            for line in self.lines
            for step in (line.steps() if isinstance(line, Substitution) else (line,))
        )

    def apply(self, rule: Rule, marked: Expr, after: Expr | None = None) -> Calculation:
        return self.then(make_step(rule, marked, self.assumptions, self.result, after))

    def substitute(self, *parts: Calculation) -> Calculation:
        worked = {part.start: part for part in parts if part.lines}
        if not all(isinstance(start, Term) for start in worked):
            raise RuleError("a side calculation starts from a single term")
        if self.result in worked:
            return self.then(*worked[self.result].lines)
        return self.then(Substitution(self.result, tuple(worked.values()))) if worked else self

    def then(self, *lines: Step | Substitution) -> Calculation:
        return Calculation(self.start, self.assumptions, self.lines + lines)

    def reversed(self) -> Calculation:
        steps = tuple(step.reversed() for step in reversed(self.steps))
        return Calculation(self.result, self.assumptions, steps)

    def concluded(self) -> Calculation:
        """The calculation, once its lines are known to be defined wherever its ends are."""
        if needs_vouching(self.assumptions) or self._has_doubts():
            check_definedness(self.steps, self.assumptions)
        return self

    def _has_doubts(self) -> bool:
        return any(
            any(doubts(line, self.assumptions))
            if isinstance(line, Step)
            else any(part._has_doubts() for part in line.parts)
            for line in self.lines
        )

    def verify(self) -> None:
        """Replay every step; raise `RuleError` at the first that does not follow."""
        line = self.start
        for step in self.steps:
            if step.before != line:
                raise RuleError(f"a step starts from {step.before}, but follows {line}")
            step.verify(self.assumptions)
            line = step.expr
        if line != self.result:
            raise RuleError(f"the steps end at {line}, not at {self.result}")
        check_definedness(self.steps, self.assumptions)
