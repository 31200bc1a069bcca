import pytest

from probalg import RuleError, begin


@pytest.mark.parametrize(
    ("start", "rule", "options", "result"),
    [
        ("P(A | B, C)", "Bayes", {"over": "B"}, "P(B | A, C) * P(A | C) / P(B | C)"),
        ("P(B | A) P(A) / P(B)", "Bayes", {}, "P(A | B)"),
        ("P(A | B)", "definition", {}, "P(A, B) / P(B)"),
        ("P(A, B) / P(B)", "definition", {}, "P(A | B)"),
        ("P(A, B) P(C, D)", "chain", {"at": "P(C, D)", "over": "D"}, "P(A, B) * P(D) * P(C | D)"),
        ("P(A | B) P(C) P(B)", "chain", {"at": "P(B) P(A | B)"}, "P(B, A) * P(C)"),
        ("P(A)", "total probability", {"over": "B"}, "sum_{B}(P(A | B) * P(B))"),
        ("P(A)", "marginalization", {"to": "P(A, B) + P(A, ~B)"}, "P(A, B) + P(A, ~B)"),
        ("sum_B P(A, B) P(C)", "marginalization", {}, "P(A) * P(C)"),
        ("sum_B P(A) P(B | A)", "normalization", {}, "P(A)"),
        ("P(A)", "normalization", {"at": "1", "over": "B"}, "P(A) * sum_{B}(P(B))"),
        ("P(~A)", "complement", {}, "1 - P(A)"),
        (
            "P(C) + P(A) + P(B) - P(A, B)",
            "addition",
            {"at": "P(A) + P(B) - P(A, B)"},
            "P(A or B) + P(C)",
        ),
        ("P(A) P(B) / P(A)", "cancel", {}, "P(B)"),
        ("P(B)", "cancel", {"at": "1", "to": "P(A) / P(A)"}, "P(B) * (P(A) / P(A))"),
        ("sum_B P(A) P(C | B)", "move factors", {}, "P(A) * sum_{B}(P(C | B))"),
        ("sum_B P(C | B)", "rename", {"to": "sum_{b'} P(C | b')"}, "sum_{b'}(P(C | b'))"),
    ],
)
def test_one_rule(start, rule, options, result):
    derivation = begin(start).apply(rule, **options)
    derivation.verify()
    assert (len(derivation.steps), str(derivation.result)) == (1, result)


def test_independence_drops_and_inserts():
    dropped = begin("P(C | A, B)", "A -> B -> C").apply("independence")
    assert str(dropped.result) == "P(C | B)"
    assert str(dropped.apply("independence", over="A").result) == "P(C | B, A)"


def test_a_derivation_carries_on_and_the_shorter_one_stays():
    first = begin("P(A | B)", "A -> B").then("P(A, B) / P(B)")
    longer = first.derive()
    longer.verify()
    assert len(first.steps) == 1
    assert longer.steps[0] == first.steps[0]
    assert str(longer.simplify().result) == "P(A | B)"


def test_a_name_may_become_an_event_on_the_way():
    derivation = begin("P(A | B)").apply("definition").then("(P(B) - P(~A, B)) / P(B)")
    derivation.verify()
    assert derivation.model.events == ("A",)


@pytest.mark.parametrize(
    ("rule", "options", "message"),
    [
        ("independence", {"to": "P(A)"}, "A _|_ B, which the model does not give"),
        ("independence", {"over": "B"}, "which the model does not give"),
        ("marginalization", {}, "name a variable"),
        ("Bayes", {"at": "P(B)"}, "does not occur"),
        ("Bayes", {"to": "P(B | A)"}, "is not Bayes' rule"),
    ],
)
def test_a_rule_that_does_not_apply_says_why(rule, options, message):
    with pytest.raises(RuleError, match=message):
        begin("P(A | B)", "A -> B").apply(rule, **options)
