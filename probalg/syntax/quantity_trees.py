"""The trees of quantity.lark, and of the expressions that hold one."""

from itertools import pairwise
from typing import Any

from probalg.expr.quantities import MOMENTS
from probalg.syntax.scanner import NOWHERE, Token
from probalg.syntax.tree import Node, is_op, op, parts_of

Row = list[Any]

_OPERATIONS = {"TIMES": "times", "SLASH": "over", "MOD": "mod"}


class QuantityTrees:
    """A comparison, connective or function is an operation of the kind `= applied`, and so on."""

    def quantity(self, row: Row) -> Node:
        return applied("or", row[::2], row[1])

    def both(self, row: Row) -> Node:
        return applied("and", row[::2], row[1])

    def opposite(self, row: Row) -> Node:
        return applied("not", row[1:], row[0])

    def compared(self, row: Row) -> Node:
        pairs = zip(row[1::2], pairwise(row[::2]), strict=True)
        links = [applied(sign.text, list(pair), sign) for sign, pair in pairs]
        return applied("and", links, row[1]) if links[1:] else links[0]

    def one_of(self, row: Row) -> Node:
        cases = [applied("=", [row[0], value], row[1]) for value in row[3]]
        return applied("or", cases, row[1]) if cases[1:] else cases[0]

    def quantities(self, row: Row) -> Row:
        return row[::2]

    def scaled(self, row: Row) -> Node:
        node: Node = row[0]
        sign: Token | None = None
        for item in row[1:]:
            if isinstance(item, Token):
                sign = item
                continue
            at = sign or next((n.at for n in (item, node) if hasattr(n, "at")), None)
            if at is None or (not sign and is_op(node, "over")):
                raise (at or NOWHERE).error("write `*` here, and brackets around a divisor")
            kind = _OPERATIONS[sign.type] if sign else "times"
            earlier = parts_of(node) if kind == "times" and is_op(node, kind) else [node]
            node = (
                applied(kind, [node, item], at) if kind == "mod" else op(kind, [*earlier, item], at)
            )
            sign = None
        return node

    def call(self, row: Row) -> Node:
        if row[0].text == "abs" and len(row[2]) > 1:
            raise row[0].error("`abs` takes one argument")
        return applied(row[0].text, row[2], row[0])

    def computed(self, row: Row) -> Node:
        """`1 < X < 4` is two events."""
        formula = row[1]
        links = parts_of(formula) if is_op(formula, "and applied") else [formula]
        events = [op("computed", [link], row[0]) for link in links]
        return op("and", events, row[0]) if events[1:] else events[0]

    def moment(self, row: Row) -> Node:
        head, quantities = row[0].text.title(), row[2]
        if len(quantities) != MOMENTS[head]:
            example = f"{head}[{'X, Y' if MOMENTS[head] > 1 else 'X'} | A]"
            raise row[0].error(f"expected the form `{example}`")
        given = row[4] if len(row) > 4 else op("and", (), row[0])
        return op(f"{head} moment", [given, *quantities], row[0])

    def odds(self, row: Row) -> Node:
        """odds(A | C) = P(A | C) / P(~A | C), and LR(E | H) = P(E | H) / P(E | ~H)."""
        at, (target, given) = row
        if at.text != "LR":
            against = op("and", [op("not", [target], at)], at), given
        elif len(given.parts) == 1:
            against = target, op("and", [op("not", [given], at)], at)
        else:
            raise at.error("a likelihood ratio has one hypothesis, as in `LR(E | H)`")
        return op("over", [op("term", row[1], at), op("term", against, at)], at)


def applied(head: str, parts: Row, at: Token) -> Node:
    return op(f"{head} applied", parts, at)
