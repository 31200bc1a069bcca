"""Names of variables and states: when two are one, and what they are made of."""

import re
from functools import lru_cache

_INDEXED = re.compile(r"([^\W\d_]+)(?:_?(\d+)|_([^\W_])|_\{([\w:<>+-]+)\})")
_IDENTIFIER = re.compile(r"[^\W\d]\w*'*")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_KEYWORDS = frozenset({"and", "or", "not", "do", "given"})
_SEPARATORS = str.maketrans("", "", " _-")


@lru_cache(maxsize=8192)
def base_and_index(name: str) -> tuple[str, str]:
    """
    >>> [base_and_index(name) for name in ("X1", "X_{t-1}", "wet_grass")]
    [('X', '1'), ('X', 't-1'), ('wet_grass', '')]
    """
    found = _INDEXED.fullmatch(name)
    return (found[1], found[2] or found[3] or found[4]) if found else (name, "")


@lru_cache(maxsize=8192)
def folded(name: str) -> str:
    """What is left of a name without its letter case, spaces, hyphens and underscores.

    >>> folded("wet grass") == folded("WetGrass"), folded("X_{t-1}") == folded("X_{t1}")
    (True, False)
    """
    base, index = base_and_index(name)
    return (base.translate(_SEPARATORS) + index).lower()


def is_number(state: str) -> bool:
    return bool(_NUMBER.fullmatch(state))


@lru_cache(maxsize=8192)
def name_text(name: str) -> str:
    """A name as canonical text: in double quotes unless it is an identifier."""
    plain = _IDENTIFIER.fullmatch(name) or _INDEXED.fullmatch(name)
    return name if plain and name.lower() not in _KEYWORDS else f'"{name}"'


def state_text(state: str, variable: str) -> str:
    """A state as canonical text. `A="a"` is quoted, as `A=a` leaves the value open."""
    if folded(state).rstrip("'") == folded(variable):
        return f'"{state}"'
    return state if is_number(state) else name_text(state)
