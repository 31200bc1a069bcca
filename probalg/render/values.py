"""Values in tables."""

from collections.abc import Mapping, Sequence

from sympy import Expr, Float

from probalg.render.document import Formula, Name, Table, Text
from probalg.render.solutions import as_decimal


def value_text(value: Expr | float | None, decimal: bool = True) -> Text:
    """An exact value, followed by its decimal; or a float, rounded."""
    if value is None:
        return "undefined"
    if isinstance(value, float | Float):
        return as_decimal(value)[1]
    if decimal and value.is_number and not value.is_Integer:
        return Formula((value, *as_decimal(value)))
    return value


def value_table(
    query: Expr, names: Sequence[str], rows: Mapping[tuple[str, ...], Expr | float | None]
) -> Table:
    header = (*map(Name, names), query)
    return Table(header, tuple((*states, value_text(value)) for states, value in rows.items()))
