"""An instructor's words, in which formulas stand between dollar signs."""

import re
from contextlib import suppress

from probalg.errors import ParseError, ProbalgError
from probalg.expr.nodes import Term
from probalg.model.assumptions import Assumptions
from probalg.render.document import Formula, Math, Text, listed, name_set, names, path
from probalg.syntax import read, read_relation
from probalg.syntax.lists import read_list

# A formula has no space just inside its dollars and no digit after them, so "$5 or $6" is none.
_FORMULA = re.compile(r"\\\$|\$\$(.+?)\$\$|\$(?=\S)([^$]*[^\s$\\])\$(?!\d)|\\\((.+?)\\\)")
_LINKS = {"<->": "↔", r"\leftrightarrow": "↔", "->": "→", r"\to": "→", r"\rightarrow": "→"}
_LINKS |= {"<-": "←", r"\leftarrow": "←", r"\gets": "←", "--": "—", "→": "→", "←": "←", "↔": "↔"}
_LINK = re.compile(f"({'|'.join(map(re.escape, _LINKS))})")
_NAME = re.compile(r"\\?[^\W\d]\w*(\{\w+\})?")


def read_wording(text: str, model: Assumptions) -> tuple[Text, ...]:
    """The paragraphs. Formulas are read as any others are, and are never passed on as LaTeX."""
    paragraphs = (" ".join(part.split()) for part in re.split(r"\n\s*\n", text))
    return tuple(_paragraph(paragraph, model) for paragraph in paragraphs if paragraph)


def _paragraph(text: str, model: Assumptions) -> Text:
    parts: list[Text] = []
    end = 0
    for found in _FORMULA.finditer(text):
        formula = found[1] or found[2] or found[3]
        parts += [text[end : found.start()], _formula(formula.strip(), model) if formula else "$"]
        end = found.end()
    return *parts, text[end:]


def _formula(text: str, model: Assumptions) -> Math:
    # Words may also speak of variables that the model does not have.
    for known in model, Assumptions():
        for reader in _variables, _path, _statement, _relation, _events:
            with suppress(ProbalgError):
                return reader(text, known)
    try:
        return _relation(text, model)
    except ProbalgError as error:
        raise ParseError(f"cannot read ${text}$: {error}") from None


def _variables(text: str, model: Assumptions) -> Math:
    braced = re.fullmatch(r"\\?\{(.*?)\\?\}", text)
    items = read_list(braced[1] if braced else text)
    if not all(map(_NAME.fullmatch, items)):
        raise ParseError("expected names")
    # Each is read alone, so that `a` stays a value of A.
    found = [read(Assumptions(), names=[item]).names[0] for item in items]
    return name_set(found) if braced else names(found)


def _path(text: str, model: Assumptions) -> Math:
    parts = _LINK.split(text)
    if not parts[1:]:
        raise ParseError("expected arrows")
    return path(read(model, names=parts[::2]).names, map(_LINKS.__getitem__, parts[1::2]))


def _statement(text: str, model: Assumptions) -> Math:
    return read(model, statements=[text], numeric=True, indexed=True).statements[0]


def _relation(text: str, model: Assumptions) -> Math:
    sides, signs = read_relation(text)
    first, *rest = read(model, sides, numeric=True, indexed=True).expressions
    parts: list[Math | str] = [first]
    for sign, side in zip(signs, rest, strict=True):
        parts += sign, side
    return Formula(parts)


def _events(text: str, model: Assumptions) -> Math:
    (term,) = read(model, [f"P({text})"], numeric=True).expressions
    if not isinstance(term, Term) or term.given:
        raise ParseError("expected events")
    return listed(term.target)
