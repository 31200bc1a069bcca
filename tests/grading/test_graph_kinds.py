"""The kinds of question about whole graphs, claims and elimination."""

import pickle

import pytest

from probalg import ModelError, Question

ALARM = "B -> A <- E; A -> J; A -> M"
DIAMOND = "A -> B; A -> C; B -> D <- C; D -> E"
QUESTIONS = {
    "door": Question("P(Y | do(X))", "X -> Z -> W -> Y; X <-> Y; V -> X", ask="front-door-set"),
    "identity": Question("P(A | B) = P(B | A)", ask="identity"),
    "compatible": Question("P(C) P(B | C) P(A | B)", "A -> B -> C", ask="compatible"),
    "imap": Question("A -> B <- C", "A -> B -> C", ask="i-map"),
    "equivalent": Question("A <- B -> C", "A -> B -> C", ask="markov-equivalent"),
    "cpdag": Question(DIAMOND, ask="cpdag"),
    "orient": Question("A -> B -- C", ask="orientation"),
    "skeleton": Question("A -> B <- C", ask="skeleton"),
    "colliders": Question(DIAMOND, ask="v-structures"),
    "shielded": Question("A -> C <- B; A -> B", ask="v-structures"),
    "size": Question(DIAMOND, ask="class-size"),
    "factors": Question("P(B | J)", ALARM, ask="elimination", order="A, E"),
}
MARKS = r"""
door       | {Z}                                    | correct
door       | W, Z                                   | correct
door       | {}                                     | missing-variable
door       | Z, V                                   | open-path
identity   | not equal                              | correct
identity   | Yes.                                   | wrong
identity   | independent                            | undecided
compatible | compatible                             | correct
compatible | No, incompatible                       | wrong
imap       | not an I-map                           | correct
imap       | it is an I-map                         | wrong
equivalent | Yes, they are Markov equivalent        | correct
equivalent | yes, not equivalent                    | undecided
cpdag      | B - A - C; B → D ← C; D → E            | correct
cpdag      | A -> B; A -- C; B -> D <- C; D -> E    | extra-arrowhead
cpdag      | B -- A -- C; B -> D <- C; D -- E       | missing-arrowhead
cpdag      | B -- A -- C; B -> D <- C; E -> D       | reversed-edge
cpdag      | B -- A -- C; B -> D <- C               | missing-edge
cpdag      | B -- A -- C -- B; B -> D <- C; D -> E  | extra-edge
cpdag      | A -- Q                                 | invalid
orient     | A -> B -> C                            | correct
orient     | A -> B -- C                            | missing-arrowhead
skeleton   | C -- B, A -- B                         | correct
skeleton   | A -> B <- C                            | extra-arrowhead
colliders  | C -> D <- B                            | correct
colliders  | {(B, D, C)}                            | correct
colliders  | B -> D <- C and B -> A <- C            | wrong
colliders  | none                                   | wrong
colliders  | B -> D                                 | invalid
shielded   | There are none.                        | correct
shielded   | A -> C <- B                            | wrong
size       | 3 DAGs                                 | correct
size       | 4                                      | wrong
factors    | {E, B}; {B}                            | correct
factors    | f_1(B, E, J), f_{2}(b, j)              | correct
factors    | \{B, E\}, \{B\}                        | correct
factors    | {B}; {B, E}                            | missing-variable
factors    | {B, E, M}; {B}                         | extra-variable
factors    | {B, E}                                 | wrong
factors    | f1(B,E) = sum_a P(a) f(a); f2(B)       | undecided
factors    | {B, E}; {B}; {B}                       | undecided
factors    | B, E                                   | invalid
"""


@pytest.mark.parametrize("line", MARKS.strip().splitlines(), ids=lambda x: " ".join(x.split()))
def test_marks(line):
    name, answer, expected = map(str.strip, line.split(" | "))
    grade = QUESTIONS[name].grade(answer)
    assert (grade.mistake or grade.status) == expected, grade.feedback


@pytest.mark.parametrize("name", QUESTIONS)
def test_its_own_answer_is_right_after_pickling(name):
    question = pickle.loads(pickle.dumps(QUESTIONS[name]))
    assert question.grade(question.answer).status == "correct"
    assert question.solution.text()


def test_an_elimination_says_what_to_leave_out():
    assert "Leave out M." in QUESTIONS["factors"].prompt
    with pytest.raises(ModelError, match="no variable has to be summed out"):
        Question("P(B)", ALARM, ask="elimination")
