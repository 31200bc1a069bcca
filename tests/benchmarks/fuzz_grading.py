"""Fuzz `grade` and `check` under coverage guidance. It needs `pip install atheris`.

python -m tests.benchmarks.fuzz_grading -max_total_time=300 -timeout=60 -max_len=32 -len_control=0
"""

import sys

import atheris

with atheris.instrument_imports(include=["probalg.grading", "probalg.syntax"]):
    from tests.grading.questions import ALARM, QUESTIONS, TEST
    from tests.grading.untrusted import PIECES, check_safely, grade_safely

ASKED, MODELS = list(QUESTIONS.values()), ["", ALARM, TEST]


def one_input(data):
    """Three bytes choose the question and a place in its answer; the rest is what goes there."""
    which, start, length, *rest = data.ljust(3, b"\0")
    text = "".join(chr(byte) if byte < 128 else PIECES[byte % len(PIECES)] for byte in rest)
    question = ASKED[which % len(ASKED)]
    if start < len(question.answer):
        text = question.answer[:start] + text + question.answer[start + length % 16 :]
    if which < 200:
        grade_safely(question, text)
    else:
        check_safely(text, MODELS[which % len(MODELS)])


if __name__ == "__main__":
    atheris.Setup(sys.argv, one_input)
    atheris.Fuzz()
