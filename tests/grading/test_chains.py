from probalg import Question, check

POSTERIOR = "P(E|H) P(H) / sum_{h'} P(E|h') P(h')"


def test_every_side_of_a_proportional_chain_counts():
    grade = Question("P(H | E)", using="P(E | H), P(H)").grade
    assert grade(f"P(H|E) ∝ P(H, E) ∝ {POSTERIOR}").status == "correct"
    assert grade(f"P(E|H) = P(H) ∝ {POSTERIOR}").mistake == "false-equation"


def test_a_percentage_that_repeats_a_decimal_is_no_factor():
    model = "P(A) = 1/6"
    assert check(["P(A)", "0.167 (16.7%)"], model).first_wrong is None
    assert check("P(A) = 0.2 (20%)", model).first_wrong == 1
