"""What to tell the author when the grammar cannot go on."""

from collections.abc import Collection, Sequence

from probalg.errors import ParseError
from probalg.syntax.scanner import NOWHERE, Token

_COMPARISON = 'a comparison is an event, as in `P(X > 1)`; a state such as "<5" needs quotes'
_RELATION = "expected one expression, but this sign joins two"
_ARROW = "an arrow belongs in a model, between the names of variables"
_NEVER = {
    "LESS": _COMPARISON,
    "AT_MOST": _COMPARISON,
    "GREATER": _COMPARISON,
    "AT_LEAST": _COMPARISON,
    "DEFINED": "a definition stands in a model, and names one variable: `S := D1 + D2`",
    "MOMENT": "an expectation cannot stand here",
    "FUNCTION": "functions are not supported: only sums, products, quotients and whole powers are",
    "DEPENDENT": "only independence can be stated or asked, not dependence",
    "COMMENT": "`#` starts a comment only in a model",
}
_IN_ARITHMETIC = {
    "EQUALS": _RELATION,
    "PROPORTIONAL": _RELATION,
    "APPROXIMATE": _RELATION,
    "DOTS": "write the missing factors out, or use a product such as `prod_{i=1}^{4} P(X_i)`",
    "BAR": "a bar belongs inside a probability, as in `P(A | B)`",
    "EXPONENT": "a power of a power needs brackets",
    "COMMA": "a comma belongs inside a probability; write decimals with a point",
    "ARROW": _ARROW,
    "INDEPENDENT": "a statement of independence is not an expression",
} | dict.fromkeys(
    ("AND", "OR", "NOT", "TILDE", "OVERBAR"),
    "this sign works on events, so it belongs inside `P(...)`",
)


def complaint(tokens: Sequence[Token], expected: Collection[str]) -> ParseError:
    """The error for a text that cannot go on with the last of these tokens."""
    token, before = tokens[-1], tokens[-2] if tokens[1:] else NOWHERE
    return token.error(_cause(token, before, _enclosing(tokens[:-1]), expected))


def _enclosing(tokens: Sequence[Token]) -> list[Token]:
    """The tokens before each open bracket, innermost last."""
    heads = [NOWHERE]
    for before, token in zip([NOWHERE, *tokens], tokens, strict=False):
        if token.type == "OPEN":
            heads.append(before)
        elif token.type == "CLOSE":
            heads.pop()
    return heads


def _cause(token: Token, before: Token, heads: list[Token], expected: Collection[str]) -> str:
    typed = token.typed[:30]
    in_events = "HAT" in expected or before.type == "NAME" or any(h.type == "P" for h in heads)
    if token.type in _NEVER:
        return _NEVER[token.type]
    if before.type == "MOMENT":
        return "write an expectation without a subscript, as in `E[X | A]`"
    if token.type == "UNKNOWN":
        return _unknown(typed)
    if token.type in ("CLOSE", "$END"):
        if before.type == "OPEN":
            return "these brackets are empty"
        return f"something is missing after `{before.typed[:30]}`"
    if any(head.type in ("COMPUTED", "MOMENT") for head in heads[-1:]):
        return f"`{typed}` cannot stand here"
    if not in_events:
        return _IN_ARITHMETIC.get(token.type, f"`{typed}` cannot stand here")
    if token.type == "BAR" and "HAT" not in expected:
        if heads[-1].type in ("P", ""):
            return "there can be only one bar: write `P(A | B, C)`, not `P(A | B | C)`"
        return "a bar cannot stand inside inner brackets: write `P(A | B, C)`"
    if token.type == before.type == "BAR":
        return "there can be only one bar: write `A or B` for a union"
    if "HAT" in expected:
        return f"expected a name before `{typed}`"
    if token.type == "MINUS" and token.source.startswith(("--", "—"), token.start):
        return "only `orient` takes undirected edges: write `->`, or `<->` for a hidden cause"
    if token.type in ("PLUS", "MINUS"):
        return "events cannot be added or subtracted: write `A or B`, or `A, ~B`"
    if token.type.endswith(("ARROW", "ARROWS")) and len(heads) > 1:
        return _ARROW
    return f"`{typed}` cannot stand here; is a comma missing before it?"


def _unknown(typed: str) -> str:
    if typed[0] in '"“‘':
        return "this quotation mark is never closed"
    if typed[0] == "\\" and typed[1:].isalpha():
        return f"the command {typed} is not part of the notation"
    return f"the character {typed[0]!r} is not part of the notation"
