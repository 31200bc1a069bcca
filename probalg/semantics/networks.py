"""Values from the tables of a network file, in floats."""

from __future__ import annotations

from fractions import Fraction
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np
from sympy import Expr, Float

from probalg.errors import ModelError
from probalg.expr.events import Is
from probalg.model.assumptions import Assumptions
from probalg.semantics.distributions import Distribution
from probalg.semantics.evaluation import Evaluator
from probalg.semantics.layouts import Family
from probalg.semantics.numbers import Cells, Floats, Numbers
from probalg.semantics.tables import Work

MOST_OPERATIONS = 3_000_000_000


class Scaled(Numbers):
    """A float between 1/2 and 1, followed by the power of 2 that it is to be multiplied by."""

    cost = 4
    _LOWEST = -(2.0**30)

    def scaled(self, floats: Cells, exponents: Cells | int = 0) -> Cells:
        mantissas, more = np.frexp(floats)
        return np.concatenate([mantissas, np.where(floats, more + exponents, self._LOWEST)], -1)

    def of(self, number: Fraction | int) -> Cells:
        shift = number.numerator.bit_length() - number.denominator.bit_length()
        return self.scaled(np.array([float(number / Fraction(2) ** shift)]), shift)

    def whole(self, integers: Cells) -> Cells:
        return self.scaled(integers[..., None].astype(float))

    def times(self, a: Cells, b: Cells) -> Cells:
        return self.scaled(a[..., :1] * b[..., :1], a[..., 1:] + b[..., 1:])

    def plus(self, a: Cells, b: Cells) -> Cells:
        return self.total(np.stack(np.broadcast_arrays(a, b)), (0,))

    def total(self, cells: Cells, axes: tuple[int, ...]) -> Cells:
        largest = cells[..., 1:].max(axes, keepdims=True)
        aligned = cells[..., :1] * np.exp2(cells[..., 1:] - largest)
        return self.scaled(aligned.sum(axes), largest.squeeze(axes))

    def is_zero(self, cells: Cells) -> Cells:
        return super().is_zero(cells[..., :1])

    def inverse(self, cells: Cells) -> Cells:
        return self.scaled(1 / cells[..., :1], -cells[..., 1:])


def _number(cell: list[float]) -> float | Expr:
    """A float; or sympy's `Float`, which has room for what is too small to be one."""
    if len(cell) == 1 or not cell[0]:
        return cell[0]
    value: Expr = Float(cell[0]) * Float(2) ** int(cell[1])
    return float(value) if abs(cell[1]) < 1000 else value


class Network:
    def __init__(self, model: Assumptions) -> None:
        self.states, self.tables = model.states, model.tables
        self.distribution = cache(self._distribution)

    def _distribution(self, scaled: bool) -> Distribution:
        def cells(family: Family) -> Cells:
            shape = [len(self.states[variable]) for variable in family.variables]
            floats = np.array(self.tables[family.heads[0]].cells).reshape(*shape, 1)
            return Scaled().scaled(floats) if scaled else floats

        families = [Family((name,), table.parents) for name, table in self.tables.items()]
        numbers = Scaled() if scaled else Floats()
        return Distribution(numbers, self.states, families, cells, causal=True, positive=False)

    def values(self, query: Expr, names: list[Is]) -> list[float | Expr | None]:
        """At each value of the open names, with the last changing fastest; None if undefined."""
        try:
            with np.errstate(under="raise", over="raise"):
                return self._values(query, names, scaled=False)
        except (FloatingPointError, OverflowError):
            with np.errstate(under="ignore"):
                return self._values(query, names, scaled=True)

    def _values(self, query: Expr, names: list[Is], scaled: bool) -> list[float | Expr | None]:
        evaluate = Evaluator(self.distribution(scaled), {}, {}, Work(MOST_OPERATIONS))
        axes = [evaluate.axes.setdefault(n, evaluate.algebra.axis(self._size(n))) for n in names]
        table = evaluate(query)
        if table.holes is not None and table.holes.all():
            raise ModelError(f"{query} has no value: {evaluate.causes[0]}")
        shape = [*map(self._size, names)]
        own = [size if axis in table.axes else 1 for axis, size in zip(axes, shape, strict=True)]

        def rows(cells: Cells) -> list[list[float]]:
            full = np.broadcast_to(cells.reshape(*own, -1), (*shape, cells.shape[-1]))
            listed: list[list[float]] = full.reshape(-1, cells.shape[-1]).tolist()
            return listed

        cells = zip(rows(table.cells), rows(table.defined), strict=True)
        return [_number(cell) if defined[0] else None for cell, defined in cells]

    def _size(self, name: Is) -> int:
        return len(self.states[name.variable])


_NETWORKS: WeakKeyDictionary[Assumptions, Network] = WeakKeyDictionary()


def network_of(model: Assumptions) -> Network:
    if model not in _NETWORKS:
        _NETWORKS[model] = Network(model)
    return _NETWORKS[model]
