"""How large a model from a file may be."""

from probalg.errors import LimitError

MOST = {
    "bytes": 20_000_000,
    "tokens": 500_000,
    "variables": 10_000,
    "edges": 100_000,
    "table cells": 2_000_000,
    "levels of braces": 50,
}


def check_limit(count: int, unit: str) -> None:
    if count > MOST[unit]:
        raise LimitError(f"the model has more than {MOST[unit]:,} {unit}")
