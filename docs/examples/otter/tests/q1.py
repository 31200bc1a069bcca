"""Checks the notebook's variable `q1`. Otter gives a case all its points or none."""

from otter.test_files import test_case

from probalg import Question

OK_FORMAT = False

name = "q1"

QUESTION = Question("P(H | E)", using="P(E | H), P(H)", credit={"missing-normalizer": 0.5})


@test_case(points=0)
def test_can_be_read(q1):
    validation = QUESTION.validate(q1)
    assert validation, validation.feedback


@test_case(points=1, hidden=True)
def test_earns_half(q1):
    grade = QUESTION.grade(q1)
    if (grade.score or 0) < 0.5:
        grade.require()


@test_case(points=1, hidden=True)
def test_is_right(q1):
    QUESTION.require(q1)
