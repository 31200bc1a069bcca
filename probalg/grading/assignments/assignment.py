"""An assignment, as it was read."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from probalg.errors import ModelError
from probalg.grading.question import Question
from probalg.model.assumptions import Assumptions
from probalg.render.document import Text


class AssignmentError(ModelError):
    """An assignment file has mistakes. Each of `problems` names its question and key."""

    def __init__(self, source: str, problems: tuple[str, ...]) -> None:
        super().__init__(source, problems)
        self.source, self.problems = source, problems

    def __str__(self) -> str:
        count = f"{len(self.problems)} mistakes" if self.problems[1:] else "a mistake"
        lines = (problem.replace("\n", "\n    ") for problem in self.problems)
        return "\n  ".join([f"{self.source} has {count}:", *lines])


@dataclass(frozen=True, repr=False)
class Item:
    """A question in its place. `task` is the key that asks it, such as `derive`, for `query`."""

    id: str
    task: str
    query: str
    question: Question
    points: float
    title: Text
    # Paragraphs before the prompt, and after the solution.
    text: tuple[Text, ...]
    note: tuple[Text, ...]
    # What the sheet asks: the instructor's words if there are any, and else the question's own.
    prompt: Text
    # What the sheet shows of the model, if anything.
    shown: Assumptions | None
    column: str | None

    def __repr__(self) -> str:
        return f"<Item {self.id}: {self.question.prompt}>"


@dataclass(frozen=True, repr=False)
class Assignment:
    """Questions with their points and wording. `assignment[id]` is a `Question`.

    >>> text = 'format = 1\\n[[question]]\\nsimplify = "P(A | B) P(B)"'
    >>> Assignment.read(text)["q1"].grade("P(B, A)").status
    'correct'
    """

    title: str
    subtitle: str
    instructions: tuple[Text, ...]
    items: tuple[Item, ...]
    style: Mapping[str, object]
    # The assignment file and its model files, which no output may replace.
    files: tuple[Path, ...]

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Assignment:
        """Read a file. Raises `AssignmentError`, with all of its mistakes."""
        from probalg.grading.assignments.reading import load

        return load(Path(path))

    @staticmethod
    def read(text: str, folder: str | os.PathLike[str] = ".") -> Assignment:
        """Read a file's text. Its model files are looked for in `folder`."""
        from probalg.grading.assignments.reading import Reader

        return Reader(Path(folder)).assignment(text)

    @property
    def points(self) -> float:
        return round(sum(item.points for item in self.items), 6)

    def __getitem__(self, id: str) -> Question:
        return {item.id: item.question for item in self.items}[id]

    def __repr__(self) -> str:
        return f"<Assignment {self.title!r} of {len(self.items)} questions>"


def points_text(points: float) -> str:
    """
    >>> points_text(2.0), points_text(1 / 3)
    ('2', '0.3333')
    """
    return f"{points:.4f}".rstrip("0").removesuffix(".")
