"""The Bayesian Interchange Format."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from probalg.errors import ModelError
from probalg.formats.cells import tables_of
from probalg.formats.network import Network, configurations, row_name
from probalg.formats.tokens import (
    Branch,
    branches,
    leaves,
    numbers,
    parse,
    quoted,
    without_comments,
    words,
)
from probalg.model.assumptions import Assumptions

_COMMENT = r"//.*|/\*(?s:.*?)(?:\*/|\Z)"
_ROW = re.compile(r"\(([^()]*+|.*?)\)([-+.,0-9eE\s]++);")
_FUNCTION = re.compile(r"property\s+function\W+(\w+)")
_LATENT = "property latent;"
_BARE = re.compile(r"(?:[\w.+<>=-]|/(?!/))+")

Rows = dict[tuple[str, ...], list[float] | None]


def read(text: str) -> Assumptions:
    if "//" in text or "/*" in text:
        text = without_comments(text, _COMMENT)
    tree, network, latent = parse(text, "bif", "BIF"), Network(), []
    for block in branches(tree, "variable"):
        name = leaves(block, "NAME")[0].strip().strip('"')
        network.declare(name, _states(block, name))
        if _LATENT in map(str, leaves(block, "PROPERTY")):
            latent.append(name)
    for block in branches(tree, "probability"):
        variable, *parents = _family(block, network)
        network.define(variable, parents, _cells(block, network, variable, parents))
    return network.model(latent)


def _states(block: Branch, variable: str) -> list[str]:
    count, listed = int(leaves(block, "COUNT")[0]), leaves(block, "STATES")[0][1:-1]
    states = [state.strip() for state in listed.split(",")]
    # Commas are optional, so a space separates two states only if the count asks for it.
    if len(states) != count or '"' in listed:
        states = words(listed, ",")
    if len(states) != count:
        raise ModelError(f"{variable} is declared with {count} states, but lists {len(states)}")
    return states


def _family(block: Branch, network: Network) -> list[str]:
    listed = leaves(block, "FAMILY")[0][1:-1]
    names = [name.strip() for name in listed.replace("|", ",").split(",")]
    return names if all(name in network.states for name in names) else words(listed, ",|") or [""]


def _cells(block: Branch, network: Network, variable: str, parents: list[str]) -> list[float]:
    for line in leaves(block, "PROPERTY"):
        if found := _FUNCTION.match(line):
            raise ModelError(
                f"the table of {variable} is a noisy-{found[1]} function, and the file does not "
                "say whether its rows include the leak: export the network with full tables"
            )
    count = network.rows(variable, parents)
    tables, defaults, runs = (leaves(block, kind) for kind in ("TABLE", "DEFAULT", "ROWS"))
    if len(tables) + bool(runs) > 1 or len(defaults) > 1:
        raise ModelError(f"{variable} has two tables")
    if tables:
        cells = _numbers(tables[0].removeprefix("table"), variable)
        return [cell for row in range(count) for cell in cells[row::count]]
    if not runs and not defaults:
        return []
    rows: Rows = dict.fromkeys(configurations(network.states, parents))
    _fill(rows, "".join(runs), variable)
    default = _numbers(defaults[0].removeprefix("default"), variable) if defaults else []
    filled = [row or default for row in rows.values()]
    width = len(network.states[variable])
    for labels, row in zip(rows, filled, strict=True):
        if len(row) != width:
            fault = f"has {len(row)} numbers, but needs {width}" if row else "is missing"
            raise ModelError(f"the row {row_name(variable, parents, labels)} {fault}")
    return list(chain.from_iterable(filled))


def _fill(rows: Rows, text: str, variable: str) -> None:
    for listed, cells in _ROW.findall(text):
        labels = tuple(listed.split(", "))
        if labels not in rows:
            labels = tuple(map(str.strip, listed.split(",")))
        if labels not in rows:
            labels = tuple(words(listed, ","))
        if labels not in rows:
            raise ModelError(f"the row ({listed}) of {variable} does not fit its parents' states")
        if rows[labels]:
            raise ModelError(f"the table of {variable} has the row ({listed}) twice")
        rows[labels] = numbers(cells.replace(",", " "), variable)


def _numbers(text: str, variable: str) -> list[float]:
    return numbers(text.replace(",", " ").removesuffix(";"), variable)


def write(model: Assumptions) -> Iterator[str]:
    unfit = {
        "a model without a graph": not (model.graph and model.graph.nodes),
        "a hidden common cause (<->)": model.graph and model.graph.confounded,
        "independence statements": model.statements,
        "equations between probabilities": model.hypotheses,
        "the assumption `positive`": model.positive,
    }
    for part, present in unfit.items():
        if present:
            raise ModelError(f"BIF cannot hold {part}: write the model as probalg text")
    assert model.graph
    tables = tables_of(model, model.graph)
    yield from ("network unknown {", "}")
    for variable in model.graph.nodes:
        states = model.states[variable]
        yield f"variable {quoted(variable, _BARE)} {{"
        yield f"  type discrete [ {len(states)} ] {{ {_listed(states)} }};"
        if variable in model.graph.latent:
            yield f"  {_LATENT}"
        yield "}"
    for variable in model.graph.nodes:
        parents, cells = tables[variable]
        given = f" | {_listed(parents)}" if parents else ""
        yield f"probability ( {quoted(variable, _BARE)}{given} ) {{"
        names = {parent: [quoted(s, _BARE) for s in model.states[parent]] for parent in parents}
        rows = zip(*[map(repr, cells)] * len(model.states[variable]), strict=True)
        for labels, row in zip(configurations(names, parents), rows, strict=True):
            head = f"({', '.join(labels)})" if parents else "table"
            yield f"  {head} {', '.join(row)};"
        yield "}"


def _listed(names: Sequence[str]) -> str:
    return ", ".join(quoted(name, _BARE) for name in names)
