import pytest

from probalg.errors import LimitError, ModelError, ParseError
from probalg.model.graph import Graph
from probalg.syntax import read_model


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("A -> B <- C", "AB CB"),
        ("A → B; C ← B.", "AB BC"),
        (r"\[ A \to B \\ B \rightarrow C \]", "AB BC"),
        ("A, B -> C, D", "AC AD BC BD"),
        ("A -> {B, C} -> D", "AB AC BD CD"),
        ("A -> C, B -> C", "AC BC"),
        ("A -> B -> C, A -> C", "AB BC AC"),
        ('\ufeff# it\'s "odd" (\r\n\r\nA -> B  # why;\r\nB -> C\r\n', "AB BC"),
    ],
)
def test_edges(text, edges):
    assert read_model(text).graph.edges == tuple(map(tuple, edges.split()))


def test_a_whole_graph():
    model = read_model('wet grass -> X_{1:2}; X_1 <-> "a|b"; latent u, V; U -> X_2; positive; C')
    edges = [("wet grass", "X_1"), ("wet grass", "X_2"), ("U", "X_2")]
    assert model.graph == Graph(["C"], edges, [("X_1", "a|b")], ["U", "V"])
    assert model.positive


def test_statements_alone_make_no_graph():
    model = read_model("A _|_ B _|_ C | D; a ⊥ E | C=1, ~F; s' _|_ A")
    assert model.graph is None
    assert model.variables == ("A", "B", "C", "D", "E", "F", "s'")
    stated = ["A _|_ B | D", "A, B _|_ C | D", "A _|_ E | C=1, ~F", "s' _|_ A"]
    assert list(map(str, model.statements)) == stated


def test_states():
    model = read_model('W in {sun, # dry\n light rain, "<5"}; A, B ∈ {-1, 1}; D in {1, 2, ..., 4}')
    assert model.states == {
        "W": ("sun", "light rain", "<5"),
        "A": ("-1", "1"),
        "B": ("-1", "1"),
        "D": ("1", "2", "3", "4"),
    }
    assert not model.events


@pytest.mark.parametrize(
    ("text", "facts", "hypotheses", "events"),
    [
        ("P(A | B) = 30%, P(C) = q", ["P(A | B) = 0.30", "P(C) = q"], [], "ABC"),
        ("P(A) = 1", ["P(A) = 1"], [], "A"),
        ("P(A) = P(B) = 1/2", ["P(A) = 1 / 2", "P(B) = 1 / 2"], [], "AB"),
        ("P(A | B) = 2 P(A)", ["P(A | B) = 2 * P(A)"], [], "AB"),
        ("sum_B P(A, B) = 0.3", ["sum_{B}(P(A, B)) = 0.3"], [], "A"),
        ("W in {a, b, c}; P(W) = 1/3", ["P(W) = 1 / 3"], [], ""),
        ("X in {0, 1}; P(Y | X=1) = 0.3", ["P(Y | X=1) = 0.3"], [], "Y"),
        ("P(A) = P(A | B) = P(A | C)", [], ["P(A) = P(A | B)", "P(A | B) = P(A | C)"], ""),
        ("P(A)^2 = 1 - P(B)", [], ["P(A)^2 = 1 - P(B)"], ""),
    ],
)
def test_facts_and_hypotheses(text, facts, hypotheses, events):
    model = read_model(text)
    assert [f"{left} = {right}" for left, right in model.facts] == facts
    assert [f"{left} = {right}" for left, right in model.hypotheses] == hypotheses
    assert "".join(model.events) == events


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A -> B, C -> D", "two readings"),
        ("A _|_ B, C _|_ D", "two readings"),
        ("A ->", "missing after"),
        ("A -> B; b2 in {0, 1}", "did you mean B"),
        ("Rain -> Wet\nP(rian) = 0.2", "line 2: the model has no variable rian"),
        ("W in {a, a}", "twice"),
        ("G in {A+, A-}", "in quotes"),
        ("X = 1", "needs a probability"),
        ("P(A)", "needs a value"),
        ("P(A) ≈ 0.3", "exact"),
        ("rain causes floods", "no statement"),
        ("dag { A -> B }", "cannot stand here"),
        ("X -- Y", "undirected"),
        ("S := S + 1", "depends on itself"),
        ("S := 3", "needs a variable"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(ParseError, match=cause):
        read_model(text)


@pytest.mark.parametrize("text", ["A -> B -> A", "W in {a, b}; W in {a, c}"])
def test_inconsistent_models(text):
    with pytest.raises(ModelError):
        read_model(text)


def test_sizes():
    chain = "\n".join(f"X{i} -> X{i + 1}" for i in range(3000))
    assert len(read_model(chain).graph.edges) == 3000
    with pytest.raises(LimitError, match="edges"):
        read_model("X_{1:1000} -> Y_{1:1000}")
