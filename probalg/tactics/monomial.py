"""A sum of a product, seen with all its sums in front."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sympy import Expr

from probalg.expr.events import Is, atoms
from probalg.expr.nodes import ONE, Term, Total, total
from probalg.expr.scope import free_atoms, unshadow
from probalg.rules.calculation import Calculation
from probalg.rules.step import Rule, Swap
from probalg.tactics.rewriting import applied, fraction, from_fraction, rearranged, without


@dataclass(frozen=True)
class Monomial:
    """Σ_indices (factors), of which those from `line` on stand below the line."""

    indices: tuple[Is, ...]
    factors: tuple[Expr, ...]
    line: int

    @staticmethod
    def of(expr: Expr) -> Monomial:
        indices: list[Is] = []
        above: list[Expr] = []
        below: list[Expr] = []

        def gather(node: Expr) -> None:
            tops, bottoms = fraction(node)
            below.extend(bottoms)
            for factor in tops:
                if isinstance(factor, Total):
                    indices.extend(factor.indices)
                    gather(factor.body)
                else:
                    above.append(factor)

        gather(unshadow(expr, apart=True))
        return Monomial(tuple(indices), (*above, *below), len(above))

    @property
    def above(self) -> range:
        return range(self.line)

    @property
    def below(self) -> range:
        return range(self.line, len(self.factors))

    @property
    def expr(self) -> Expr:
        return self.built(self.factors)

    def built(self, factors: Sequence[Expr]) -> Expr:
        above, below = factors[: self.line], factors[self.line :]
        return total(
            self.indices, from_fraction(*([f for f in s if f is not ONE] for s in (above, below)))
        )

    def changed(self, factors: Mapping[int, Expr]) -> Monomial:
        return replace(self, factors=tuple(factors.get(i, f) for i, f in enumerate(self.factors)))

    def terms(self, places: Sequence[int]) -> dict[int, Term]:
        return {i: f for i in places if isinstance(f := self.factors[i], Term)}

    @cached_property
    def users(self) -> dict[Is, list[int]]:
        """For each index, the places of the factors that mention it."""
        found: dict[Is, list[int]] = {index: [] for index in self.indices}
        for place, factor in enumerate(self.factors):
            for index in found.keys() & free_atoms(factor):
                found[index].append(place)
        return found

    def worked(self, work: Calculation, parts: Mapping[int, Calculation]) -> Calculation:
        """The calculation, which ends at this monomial, with work done on some of its factors."""
        every = [
            parts.get(i) or Calculation(f, work.assumptions) for i, f in enumerate(self.factors)
        ]
        return rearranged(work, self.expr).alongside(self.built, every)


def summed_out(work: Calculation) -> Calculation | None:
    """Sum out the indices that stand in one place only, left of a bar."""
    monomial = Monomial.of(work.result)
    sums: dict[Rule, dict[int, tuple[Is, ...]]] = {Rule.NORMALIZATION: {}, Rule.MARGINALIZATION: {}}
    for place, term in monomial.terms(monomial.above).items():
        mentions = list(atoms(term.events))
        alone = tuple(
            event
            for event in term.target
            if isinstance(event, Is)
            and monomial.users.get(event) == [place]
            and mentions.count(event) == 1
        )
        if alone:
            sums[Rule.MARGINALIZATION if without(term.target, alone) else Rule.NORMALIZATION][
                place
            ] = alone
    for rule, chosen in sums.items():
        marks: dict[int, Expr] = {}
        for place, term in monomial.terms(list(chosen)).items():
            rest = without(term.target, chosen[place])
            marks[place] = Swap(total(chosen[place], term), Term(rest, term.given) if rest else ONE)
        if marks:
            gone = {index for indices in chosen.values() for index in indices}
            left = tuple(index for index in monomial.indices if index not in gone)
            return applied(work, rule, replace(monomial.changed(marks), indices=left).expr)
    return None
