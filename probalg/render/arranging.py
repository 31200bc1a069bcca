"""Where each part of a block of equations, or of a table, goes on a page of a given width."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from probalg.render.breaking import broken, chunks
from probalg.render.document import Equations, Table, Text
from probalg.render.notation import Notation
from probalg.render.pieces import Row, Sign, pieces

# Left sides that take more than this share of the width get rows of their own.
WIDEST_LEFT = 0.33
# Reasons get a column of their own if none of them needs more rows than this there.
TALLEST_REASON = 3
# Typeset reasons are this much smaller than the formulas.
REASON_SCALE = 0.93


@dataclass(frozen=True)
class Placed:
    """One row of a block. The formula is indented by `indent` gaps."""

    left: Row = ()
    sign: str = ""
    formula: Row = ()
    reason: Row = ()
    indent: float = 0
    starts_line: bool = False
    starts_chain: bool = False


@dataclass(frozen=True)
class Arrangement:
    """With `in_column`, reasons line up on their left; otherwise on the right margin."""

    rows: tuple[Placed, ...]
    in_column: bool


def arranged(block: Equations, ruler: Notation, width: float, first: int = 1) -> Arrangement:
    def spelled(text: Text | None) -> Row:
        return () if text is None else tuple(pieces(text, ruler.typeset))

    gap, scale = ruler.gap, REASON_SCALE if ruler.typeset else 1
    lefts = [
        (Sign(f"{i}."),) if block.numbered else spelled(line.left)
        for i, line in enumerate(block.lines, first)
    ]
    margin = max(map(ruler.width, lefts), default=0)
    if stacked := margin > WIDEST_LEFT * width:
        margin = gap / 2
    sign = gap if block.numbered else ruler.width([Sign("=")])
    room = width - margin - sign
    formulas = [broken(spelled(line.right), ruler, room, gap / 2) for line in block.lines]
    heads = [broken(left, ruler, width, gap) if stacked and left else [] for left in lefts]
    ends = [[ruler.width(row) + gap / 2 * bool(i) for i, row in enumerate(f)] for f in formulas]
    widest = max([0, *map(max, ends), *(ruler.width(r) + gap for head in heads for r in head)])
    reasons = [spelled(line.reason) for line in block.lines]
    column = _in_column(reasons, ruler, (room - widest - 1.5 * gap) / scale)

    rows: list[Placed] = []
    for i, line in enumerate(block.lines):
        if column is not None:
            beside = column[i]
        elif not reasons[i] or ends[i][-1] + gap + scale * ruler.width(reasons[i]) <= room:
            beside = [*[()] * (len(formulas[i]) - 1), reasons[i]]
        else:
            beside = [*[()] * len(formulas[i]), *broken(reasons[i], ruler, (room - gap) / scale)]
        new = bool(lefts[i]) and not block.numbered
        for j, head in enumerate(heads[i]):
            rows.append(Placed((), "", head, (), bool(j), not j, not j))
        for j, (formula, reason) in enumerate(zip_longest(formulas[i], beside, fillvalue=())):
            left, relation = () if j or stacked else lefts[i], "" if block.numbered else line.sign
            indent = stacked / 2 + (sign / gap + 0.5 if j else block.numbered / 2)
            start = not j and not heads[i]
            rows.append(
                Placed(left, "" if j else relation, formula, reason, indent, start, start and new)
            )
    return Arrangement(tuple(rows), column is not None)


def _in_column(reasons: Sequence[Row], ruler: Notation, width: float) -> list[list[Row]] | None:
    widest = max(map(ruler.width, reasons), default=0)
    if widest > width and (width < 7 * ruler.gap or widest > TALLEST_REASON * width):
        return None
    column = [broken(reason, ruler, width) for reason in reasons]
    fits = all(ruler.width(row) <= width for rows in column for row in rows)
    return column if fits and max(map(len, column), default=0) <= TALLEST_REASON else None


Cells = list[list[list[Row]]]


def table_parts(table: Table, ruler: Notation, width: float) -> list[Cells]:
    """The header and the rows, each cell broken into rows.

    Columns that do not fit side by side go into a further table, which repeats the first.
    """
    cells = [
        [tuple(pieces(cell, ruler.typeset)) for cell in row] for row in (table.header, *table.rows)
    ]
    by_column = list(zip_longest(*cells, fillvalue=()))
    wanted = [max(map(ruler.width, column)) for column in by_column]
    least = [
        max(
            [min(most, 4 * ruler.gap)]
            + [ruler.width(c.pieces) for cell in column for c in chunks(cell, ruler, width / 3)]
        )
        for column, most in zip(by_column, wanted, strict=True)
    ]
    groups = [[0]] if by_column else []
    for i in range(1, len(by_column)):
        if len(groups[-1]) > 1 and sum(least[j] + ruler.gap for j in (*groups[-1], i)) > width:
            groups.append([0])
        groups[-1].append(i)
    parts = []
    for group in groups:
        spare = width - sum(least[i] + ruler.gap for i in group)
        widths = {}
        for done, i in enumerate(sorted(group, key=lambda i: wanted[i] - least[i])):
            extra = max(0, min(wanted[i] - least[i], spare / (len(group) - done)))
            widths[i], spare = least[i] + extra + 1e-6, spare - extra
        parts.append(
            [[broken(by_column[i][r], ruler, widths[i]) for i in group] for r in range(len(cells))]
        )
    return parts
