"""Joint tables: in CSV, in a DataFrame, or between bars in model text.

A table has a row for each outcome and ends in a column of weights, or it has two ways, with a
corner such as `X \\ Y`. It is turned into model text, one line for each of its rows.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from typing import Any, NamedTuple

from probalg.errors import ModelError
from probalg.expr.names import quoted
from probalg.formats.tokens import check_quotable
from probalg.model.assumptions import Assumptions
from probalg.syntax import read_model

Row = Sequence[str]

_WEIGHTS = re.compile(r"p|pr|prob|probability|(p|pr)\(.*\)|n|counts?|freq|frequency|weight", re.I)
_COUNTS = re.compile(r"n|counts?|freq|frequency|weight", re.I)
_MARGIN = re.compile(r"totals?|sum|all|Σ", re.I)
_CORNER = re.compile(r"(.+?) *[\\/]+ *(.+)")
_NUMBER = re.compile(r"[0-9]{0,50}\.?[0-9]{1,50}([eE][-+]?[0-9]{1,2}|/[1-9][0-9]{0,50}| ?%)?")
_RULE = re.compile(r"[-:| \t]*-[-:| \t]*")


class _Cell(NamedTuple):
    """A margin has fewer states than the table has variables."""

    line: int
    states: tuple[tuple[str, str], ...]
    weight: str


def read(text: str) -> Assumptions:
    """CSV, with commas, semicolons or tabs."""
    lines = [line for line in text.split("\n") if line.strip(" \t,;")]
    delimiter = max(",;\t", key=(lines or [""])[0].count)
    try:
        rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise ModelError(f"this is no CSV table: {error}") from None
    if delimiter != ",":
        rows = [[re.sub(r"^(\d+),(\d+ ?%?)$", r"\1.\2", cell) for cell in row] for row in rows]
    return read_model("\n".join(_lines(rows)))


def from_frame(frame: Any) -> Assumptions:
    """A pandas DataFrame with a column of weights, or one like `crosstab` makes."""
    if frame.index.name is not None and frame.columns.name is not None:
        corner = f"{frame.index.name}\\{frame.columns.name}"
        rows = [[corner, *frame.columns], *frame.itertuples()]
    else:
        frame = frame.reset_index(drop=frame.index.names == [None])
        rows = [frame.columns, *frame.itertuples(index=False)]
    texts = [[_cell_text(cell) for cell in row] for row in rows]
    return read_model("\n".join(_lines(texts)))


def _cell_text(cell: object) -> str:
    """A float is rounded to 15 digits, so that 0.1 + 0.2 is 0.3."""
    return f"{cell:.15g}".replace("nan", "") if isinstance(cell, float) else str(cell)


def with_tables(text: str) -> str:
    """Model text, with statements in place of each run of lines that start with a bar."""
    if not re.search(r"^[ \t]*\|", text, re.M):
        return text
    lines: list[str] = []
    for is_table, run in groupby(text.split("\n"), lambda line: line.lstrip().startswith("|")):
        own = list(run)
        rows = [line.strip().strip("|").split("|") for line in own if not _RULE.fullmatch(line)]
        lines += [*[""] * (len(own) - len(rows)), *_lines(rows)] if is_table else own
    return "\n".join(lines)


def _lines(table: Sequence[Row]) -> list[str]:
    if len(table) < 2:
        raise ModelError("a joint table needs a header and at least one row")
    header, *rows = ([cell.strip() for cell in row] for row in table)
    for number, row in enumerate(rows, 1):
        if len(row) != len(header):
            raise ModelError(f"row {number} has {len(row)} cells, and the header {len(header)}")
    cells = list(_cells(header, rows))
    states: dict[str, dict[str, None]] = {}
    for variable, state in (pair for cell in cells for pair in cell.states):
        states.setdefault(variable, {})[state] = None
    lines = [[_declaration(variable, list(own)) for variable, own in states.items()]]
    lines += [[] for _ in rows]
    whole = _whole(cells, len(states), bool(_COUNTS.fullmatch(header[-1])))
    for line, outcome, weight in cells:
        if outcome and weight:
            events = ", ".join(f"{quoted(name)}={quoted(state)}" for name, state in outcome)
            share = weight if whole == 1 else f"({weight})/({whole})"
            lines[line].append(f"P({events}) = {share}")
    return ["; ".join(line) for line in lines]


def _cells(header: Row, rows: Sequence[Row]) -> Iterator[_Cell]:
    corner = _CORNER.fullmatch(header[0])
    if not header[1:] or not (corner or _WEIGHTS.fullmatch(header[-1])):
        raise ModelError(
            "a joint table ends in a column `P` or `count`, or starts with a corner like `X \\ Y`"
        )
    names = corner.groups() if corner else header[:-1]
    for line, row in enumerate(rows, 1):
        entries = [(row[:-1], row[-1])]
        if corner:
            entries = [([row[0], header[i]], row[i]) for i in range(1, len(row))]
        for states, weight in entries:
            if len(set(names)) < len(names) or not all((*names, *states)):
                raise ModelError(f"row {line} needs one state for each of some distinct variables")
            if weight not in ("", "?") and not _NUMBER.fullmatch(weight):
                raise ModelError(f"row {line} has {weight[:30]!r} for a probability or a count")
            pairs = zip(names, states, strict=True)
            inner = (pair for pair in pairs if not (corner and _MARGIN.fullmatch(pair[1])))
            yield _Cell(line, tuple(inner), weight.strip("?"))


def _declaration(variable: str, states: list[str]) -> str:
    for text in (variable, *states):
        check_quotable(text)
    return f"{quoted(variable)} in {{{', '.join(map(quoted, states))}}}"


def _whole(cells: Sequence[_Cell], variables: int, named_counts: bool) -> Fraction:
    """What the weights are out of: 1, unless they are counts."""
    weights: dict[tuple[tuple[str, str], ...], str] = {}
    for line, states, weight in cells:
        if states in weights:
            raise ModelError(f"row {line} repeats an outcome")
        weights[states] = weight
    given = [weight for weight in weights.values() if weight]
    is_two_way = len({cell.line for cell in cells}) < len(cells)
    if not (named_counts or (is_two_way and all(map(str.isdigit, given)))):
        return Fraction(1)
    inner = [weight for states, weight in weights.items() if len(states) == variables]
    summed = [weights[()]] if weights.get(()) else inner
    if not all(summed) or any("%" in weight for weight in summed) or not sum(map(Fraction, summed)):
        raise ModelError("a table of counts needs all its counts as plain numbers, or their total")
    return sum(map(Fraction, summed), Fraction(0))
