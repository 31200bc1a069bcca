import pytest

from probalg import NotEqual, Question, check, equivalent, independent, prove

HMM = "X_{t-1} -> X_t -> E_t"
FORWARD = "P(e_t | X_t) sum_{x_{t-1}} P(X_t | x_{t-1}) P(x_{t-1} | e_{1:t-1})"
FILTER = "P(e_t | X_t), P(X_t | X_{t-1}), P(X_{t-1} | e_{1:t-1})"


@pytest.mark.parametrize(
    ("left", "right", "model", "size"),
    [
        ("P(x_{1:n})", "prod_{i=1}^{n-1} P(x_i | x_{<i})", None, {"n": 1}),
        ("P(x_{1:n})", "prod_{i=1}^{n} P(x_i | x_{1:i-2})", None, {"n": 2}),
        ("P(x_{1:n})", "P(x_1) prod_{i=2}^n P(x_i | x_{i-1})", None, {"n": 3}),
        ("P(x_{1:n})", "P(x_1) prod_{i=2}^n P(x_i | x_{i-1})", "X_{t-4} -> X_t", {"n": 5}),
        ("P(X_t | X_{t-1}, e_{1:t})", "P(X_t | X_{t-1})", HMM, {"t": 2}),
        ("P(e_{k:t} | X_{k+1}, e_{1:k-1})", "P(e_{k:t} | X_{k+1})", HMM, {"k": 2, "t": 3}),
    ],
)
def test_a_difference_is_shown_at_its_smallest_size(left, right, model, size):
    verdict = equivalent(left, right, model)
    found = verdict.counterexample
    assert (verdict.holds, found.size) == (False, size)
    assert found.value(left) != found.value(right)
    with pytest.raises(NotEqual, match="fails at"):
        prove(left, right, model)


def test_a_verdict_says_what_it_rests_on():
    proved = equivalent("P(x_{1:n})", "prod_{i=1}^n P(x_i | x_{<i})")
    assert "holds for all n ≥ 1" in proved.reason
    backwards = "P(x_n) prod_{i=1}^{n-1} P(x_i | x_{i+1})"
    tried = equivalent("P(x_1) prod_{i=2}^n P(x_i | x_{i-1})", backwards, HMM)
    assert tried.holds
    assert "holds at n = 2, …, 8" in tried.reason


def test_a_formula_that_counts_needs_a_proof():
    power = "(prod_{i=1}^n 2)"
    zero_so_far = " ".join(f"({power} - {2**n})" for n in range(1, 6))
    assert equivalent(zero_so_far, "0").holds is None


def test_independence():
    assert independent("X_t _|_ E_{1:t-1} | X_{t-1}", HMM).derivation.steps
    assert independent("X_t _|_ E_{1:t} | X_{t-1}", HMM).counterexample.size == {"t": 2}


@pytest.mark.parametrize(
    ("answer", "status", "mistake"),
    [
        (f"({FORWARD}) / (sum_{{X_t}} {FORWARD})", "correct", None),
        (FORWARD, "wrong", "missing-normalizer"),
        (f"({FORWARD}) / P(e_t | e_1, ..., e_{{t-1}})", "wrong-form", "disallowed-term"),
        ("P(X_t | e_{1:t-1})", "wrong", "unlicensed-independence"),
        ("P(X_{2t})", "invalid", None),
    ],
)
def test_a_recursion_is_graded(answer, status, mistake):
    grade = Question("P(X_t | e_{1:t})", HMM, using=FILTER).grade(answer)
    assert (grade.status, grade.mistake) == (status, mistake)


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ("P(x_1) prod_{j=1}^{n-1} P(x_{j+1} | x_j)", "correct"),
        ("P(x_n) prod_{i=1}^{n-1} P(x_i | x_{i+1})", "correct"),
        ("prod_{i=1}^n P(x_i | x_{<i})", "wrong-form"),
        ("P(x_1) prod_{i=3}^n P(x_i | x_{i-1})", "wrong"),
    ],
)
def test_a_factorization_is_graded(answer, status):
    assert Question("P(x_{1:n})", HMM, form="factorization").grade(answer).status == status


def test_a_listed_term_stands_under_a_product_but_not_for_the_query():
    bayes = Question("P(Y, x_{1:n})", "Y -> X_i", using="P(Y), P(x_i | Y)")
    assert bayes.grade("P(Y) prod_{j=1}^n P(x_j | Y)").status == "correct"
    step = Question("P(X_t)", HMM, using="P(X_{t-1}), P(X_t | X_{t-1})")
    assert step.grade("P(X_t)").status == "wrong-form"


def test_working_is_checked():
    lines = [
        "P(x_{1:n})",
        "prod_{i=1}^n P(x_i | x_{<i})",
        "P(x_1) prod_{i=2}^n P(x_i | x_{<i})",
        "P(x_1) prod_{i=2}^n P(x_i | x_{i-1})",
        "P(x_1) prod_{i=2}^{n-1} P(x_i | x_{i-1})",
    ]
    report = check(lines, HMM, leaps=False)
    assert [f.rule for f in report.findings[1:4]] == ["chain rule", "products", "independence"]
    assert report.first_wrong == 4


def relay(lag):
    """X reaches itself only by way of five other families."""
    return "; ".join(f"{a}_{{t-{lag}}} -> {b}_t" for a, b in zip("XYZWVU", "YZWVUX", strict=True))


def test_influence_that_arrives_late_is_found():
    assert equivalent("P(x_t | x_1)", "P(x_t)", relay(1)).counterexample.size == {"t": 7}
    assert independent("X_t _|_ X_1", relay(2)).holds is False
    assert Question("P(x_t | x_1)", relay(1), form="simplest").grade("P(x_t)").status == "wrong"


def test_a_trial_that_stops_too_early_decides_nothing():
    assert equivalent("P(x_t | x_k)", "P(x_t)", relay(4)).holds is None
