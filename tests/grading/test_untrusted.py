import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.grading.questions import ALARM, QUESTIONS, TEST
from tests.grading.untrusted import PIECES, check_safely, grade_safely

TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=20)
FUZZ = settings(max_examples=200, deadline=None, derandomize=True, database=None)


@FUZZ
@given(st.sampled_from(list(QUESTIONS)), TEXTS)
def test_any_text_gets_a_grade(name, text):
    grade_safely(QUESTIONS[name], text)


@FUZZ
@given(st.sampled_from(list(QUESTIONS)), st.integers(0, 200), st.integers(0, 6), TEXTS)
def test_any_edit_of_a_right_answer_gets_a_grade(name, start, length, text):
    right = QUESTIONS[name].answer
    start %= len(right)
    grade_safely(QUESTIONS[name], right[:start] + text[:8] + right[start + length :])


@FUZZ
@given(TEXTS, st.sampled_from(["", ALARM, TEST]))
def test_any_text_gets_a_report_or_a_typed_error(text, model):
    check_safely(text, model)


@pytest.mark.parametrize(
    "answer",
    [
        "(" * 3000 + "P(A)" + ")" * 3000,
        "P(A) + " * 200_000 + "1",
        "9^9^9^9",
        "1e999999999",
        "P(X_{1:100000000})",
        "(P(A) + P(B) + P(A, B) + P(A | B) + P(B | A))^999",
        f"({'9' * 300})^20",
        "+".join(["1"] * 4500),
        " ".join(f"x_{i}" for i in range(40)),
        "P(a" + "'" * 30 + ")",
        r"\input{notes.tex}",
        "__import__('os').getcwd()",
    ],
    ids=lambda answer: answer[:20],
)
@pytest.mark.parametrize("name", ["stated", "number", "proof"])
def test_absurd_answers_are_invalid(name, answer):
    assert QUESTIONS[name].grade(answer).status == "invalid"


def test_a_students_text_stays_text():
    for answer in ('P("<script>x</script>\\input{f}$")', "<script>\\input{f}$"):
        for name in ("proportional", "proof"):
            grade = QUESTIONS[name].grade(answer)
            assert "<script" not in grade.html()
            assert "\\input{" not in grade.latex()
