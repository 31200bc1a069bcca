"""What every kind of question has."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real
from typing import Any, ClassVar, Generic, TypeVar

from sympy import Expr

from probalg.errors import LimitError, NotDerivable, ParseError
from probalg.expr.arithmetic import as_written
from probalg.grading.grades import Echo, Mark
from probalg.grading.limits import LONGEST_ANSWER
from probalg.grading.mistakes import plain
from probalg.model.assumptions import Assumptions
from probalg.render import Printable, Style
from probalg.render.document import Block, Paragraph, Text
from probalg.syntax.limits import MOST_DIGITS

Answer = TypeVar("Answer")
_HUGE = 10**MOST_DIGITS


class Kind(ABC, Generic[Answer]):
    """It is made from the query, the model's assumptions, and its own options by keyword."""

    assumptions: Assumptions
    task: Text
    # Why there is no right answer, if there is none. Then the next two are not set.
    refusal: NotDerivable | None = None
    solution: Printable
    model_answer: Echo

    # What a student says when there is no right answer, for the kinds where that can be.
    impossible: ClassVar[str] = ""
    refusal_is_offered = False
    # Whether it can be asked about a template.
    indexed: ClassVar[bool] = False
    longest: ClassVar[int] = LONGEST_ANSWER

    def text_of(self, answer: object) -> str:
        """An answer that a program or a notebook hands in, as the text that one would type."""
        if answer is None or answer is Ellipsis:
            return ""
        if isinstance(answer, int | Fraction) and max(map(abs, answer.as_integer_ratio())) > _HUGE:
            raise LimitError(f"too many digits in a number: the limit is {MOST_DIGITS:,}")
        if isinstance(answer, str | Real):
            return str(answer)
        if isinstance(answer, Expr):
            return str(as_written(answer))
        raise ParseError(f"expected text, not {type(answer).__name__}")

    @abstractmethod
    def read(self, text: str) -> tuple[Answer, Echo]:
        """Raises a ProbalgError that tells the student why the text is no answer."""

    @abstractmethod
    def mark(self, answer: Answer) -> Mark: ...


@dataclass(frozen=True, repr=False)
class Stated(Printable):
    """A solution that is a sentence, and whatever backs it up."""

    words: Text
    more: tuple[Block | Printable, ...] = ()

    def blocks(self, style: Style) -> Sequence[Block]:
        parts = (
            part.blocks(style) if isinstance(part, Printable) else [part] for part in self.more
        )
        return [Paragraph(self.words), *(block for part in parts for block in part)]

    def data(self) -> Mapping[str, Any]:
        return {"solution": plain(self.words)}

    def __repr__(self) -> str:
        return f"<Solution {plain(self.words)}>"
