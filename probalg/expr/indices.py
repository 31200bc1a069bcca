"""Names with a symbolic index, blocks of them, and products over an index.

A block such as `e_{1:t}` abbreviates `e_1, ..., e_t`, and a sum binds whatever its indices
abbreviate. So an expression means what its `instance` means at each size.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple, Self, TypeAlias, cast

from sympy import Expr

from probalg.expr.events import Event, Is, atoms, map_atoms
from probalg.expr.names import GREEK_NAMES
from probalg.expr.nodes import (
    ONE,
    Binder,
    Bound,
    Term,
    Times,
    Total,
    map_operands,
    operands,
    times,
    total,
)

# The value of each anchor.
Size: TypeAlias = Mapping[str, int]

_PART = re.compile(r"([-+]?)(?:([0-9]{1,9})|([^\W\d_]+))")


class Index(NamedTuple):
    """A number, or an anchor such as `t` or `t+k` plus a number."""

    anchor: str
    offset: int

    @property
    def symbols(self) -> list[str]:
        return self.anchor.split("+") if self.anchor else []

    def plus(self, count: int) -> Index:
        return Index(self.anchor, self.offset + count)

    def at(self, size: Size) -> int:
        return self.offset + (size[self.anchor] if self.anchor else 0)

    def __str__(self) -> str:
        if not self.anchor:
            return str(self.offset)
        return f"{self.anchor}{self.offset:+}" if self.offset else self.anchor


@lru_cache(maxsize=4096)
def index_of(text: str) -> Index | None:
    """
    >>> [str(index_of(text)) for text in ("t-1", "1+k+t", "3", "2n", "t-k", "new")]
    ['t-1', 't+k+1', '3', 'None', 'None', 'None']
    """
    parts = _PART.findall(text)
    if not parts or "".join(map("".join, parts)) != text or not all(p[0] for p in parts[1:]):
        return None
    symbols = [word for sign, _, word in parts if word and sign != "-" and _is_symbol(word)]
    numbers = [int(sign + digits) for sign, digits, _ in parts if digits]
    if len(set(symbols)) + len(numbers) < len(parts):
        return None
    return Index("+".join(sorted(symbols, reverse=True)), sum(numbers))


def _is_symbol(word: str) -> bool:
    return len(word) == 1 or word in GREEK_NAMES.values()


class Span(str):
    """The name of one member of a family, as `X_t` is, or of a block, as `X_{1:t}` is."""

    __slots__ = ("family", "first", "last")
    family: str
    first: Index
    last: Index

    def __new__(cls, family: str, first: Index, last: Index | None = None) -> Self:
        index = str(first) if last in (None, first) else f"{first}:{last}"
        span = super().__new__(cls, member(family, index))
        span.family, span.first, span.last = family, first, last or first
        return span

    def __reduce__(self) -> tuple[Any, ...]:
        return Span, (self.family, self.first, self.last)

    @property
    def is_block(self) -> bool:
        return self.first != self.last

    @property
    def subscript(self) -> str:
        return self[len(self.family) + 1 :].strip("{}")

    def lower(self) -> Span:
        """A value of `X_T` is `x_T`."""
        return Span(self.family.lower(), self.first, self.last)

    def slices(self, size: Size) -> range:
        return range(self.first.at(size), self.last.at(size) + 1)

    def moved(self, anchor: str, to: Index) -> Span:
        """With another index in place of the anchor."""
        ends = (to.plus(e.offset) if e.anchor == anchor else e for e in (self.first, self.last))
        return Span(self.family, *ends)


def member(family: str, index: int | str) -> str:
    return f"{family}_{index}" if str(index).isalnum() else f"{family}_{{{index}}}"


def is_block(name: str) -> bool:
    return isinstance(name, Span) and name.is_block


def runs(first: Index, last: Index) -> list[tuple[Index, Index]]:
    """A range as it is written: whole if its length varies, and otherwise index by index."""
    if first.anchor != last.anchor:
        return [(first, last)]
    return [(first.plus(i), first.plus(i)) for i in range(last.offset - first.offset + 1)]


def respanned(atom: Is, first: Index, last: Index) -> Is:
    """The atom for other members of its family, in the author's letter case."""
    family = cast("Span", atom.variable).family
    typed = atom.spelling.family if isinstance(atom.spelling, Span) else family
    return Is(Span(family, first, last), atom.value).written(Span(typed, first, last), atom.style)


@dataclass(frozen=True, order=True)
class Range:
    """`i = 1, ..., n`"""

    counter: str
    first: Index
    last: Index


class Repeated(Binder):
    """The product of `body` over a range. Build it with `repeated`."""

    __slots__ = ()

    @property
    def range(self) -> Range:
        return cast("Range", cast("Bound", self._args[1]).over)


def repeated(over: Range, body: Expr) -> Repeated:
    return Repeated(body, Bound(over))


def mentioned(expr: Expr, within: tuple[Range, ...] = ()) -> Iterator[tuple[Is, tuple[Range, ...]]]:
    """Each indexed atom and index of a sum, with the ranges of the products around it."""
    if isinstance(expr, Term | Total):
        own = atoms(expr.events) if isinstance(expr, Term) else expr.indices
        yield from ((atom, within) for atom in own if isinstance(atom.variable, Span))
    inner = (*within, expr.range) if isinstance(expr, Repeated) else within
    for operand in operands(expr):
        yield from mentioned(operand, inner)


def spans_in(*exprs: Expr) -> list[Span]:
    return list({cast("Span", a.variable): None for expr in exprs for a, _ in mentioned(expr)})


def has_product(expr: Expr) -> bool:
    return isinstance(expr, Repeated) or any(map(has_product, operands(expr)))


def overlaps(names: Iterable[Is], expr: Expr) -> bool:
    """Whether the expression may mention part of one of the names under another name."""
    spans = [name.variable for name in names if isinstance(name.variable, Span)]
    for atom, within in mentioned(expr) if spans else ():
        other = cast("Span", atom.variable)
        counts = any(over.counter in (other.first.anchor, other.last.anchor) for over in within)
        if any(s.family == other.family and (counts or _may_share(s, other)) for s in spans):
            return True
    return False


def is_tangled(expr: Expr) -> bool:
    """Whether it is a sum that binds more than its own indices' names, as Σ_{x_t} P(x_{1:t})."""
    return isinstance(expr, Total) and overlaps(expr.indices, expr)


def _may_share(a: Span, b: Span) -> bool:
    """Two single names are two variables at every size that a problem is about."""
    if a == b or not (a.is_block or b.is_block):
        return False
    return not (_precedes(a.last, b.first) or _precedes(b.last, a.first))


def _precedes(a: Index, b: Index) -> bool:
    return a.offset < b.offset if a.anchor == b.anchor else set(a.symbols) < set(b.symbols)


def instance(expr: Expr, size: Size) -> Expr:
    """The expression with every block and product written out. Empty ones drop out."""
    if isinstance(expr, Term):
        target, given = (_written_out(side, size) for side in (expr.target, expr.given))
        return Term(target, given) if target else ONE
    if isinstance(expr, Total):
        return total(cast("list[Is]", _written_out(expr.indices, size)), instance(expr.body, size))
    if isinstance(expr, Repeated):
        over = expr.range
        counts = range(over.first.at(size), over.last.at(size) + 1)
        parts = [instance(expr.body, {**size, over.counter: count}) for count in counts]
    elif isinstance(expr, Times):
        parts = [instance(operand, size) for operand in expr.operands]
    else:
        return map_operands(expr, lambda operand: instance(operand, size))
    return times(part for part in parts if part is not ONE)


def _written_out(events: Iterable[Event], size: Size) -> list[Event]:
    found: dict[Event, None] = {}
    for event in events:
        if isinstance(event, Is):
            found.update(dict.fromkeys(_members(event, size)))
        else:
            found[map_atoms(event, lambda atom: _members(atom, size)[0])] = None
    return list(found)


def _members(atom: Is, size: Size) -> list[Is]:
    if not isinstance(span := atom.variable, Span):
        return [atom]
    typed = atom.spelling.family if isinstance(atom.spelling, Span) else span.family
    return [
        Is(member(span.family, i), atom.value).written(member(typed, i), atom.style)
        for i in span.slices(size)
    ]
