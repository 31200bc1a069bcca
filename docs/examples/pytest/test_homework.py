"""Run `python -m pytest` in this folder. A failure shows the feedback."""

import answers

from probalg import Question


def test_posterior():
    Question("P(H | E)", using="P(E | H), P(H)").require(answers.posterior)


def test_proof():
    bayes = "P(A | B) = P(B | A) P(A) / P(B)"
    Question(bayes, ask="proof", rules="definition").require(answers.proof)
