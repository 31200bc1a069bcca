"""One question of each kind."""

from probalg import Question

ALARM = "B -> A <- E; A -> J; A -> M"
TEST = "P(D) = 0.01; P(T | D) = 0.99; P(T | ~D) = 0.05"
DICE = "D1 in {1..6}; D2 in {1..6}; uniform D1, D2; S := D1 + D2"
BAYES = "P(A | B) = P(B | A) P(A) / P(B)"

QUESTIONS = {
    "formula": Question("P(B | J)", ALARM, using="tables"),
    "stated": Question("P(A, B | E)", "A _|_ B | E", form="factorization"),
    "proportional": Question("P(A | B)", ask="proportional", using="P(B | A), P(A)"),
    "number": Question("P(D | T)", TEST, ask="number", decimals=3),
    "exact": Question("P(D | T)", TEST, ask="number"),
    "digits": Question("P(D, T)", TEST, ask="number", digits=1),
    "mean": Question("E[S]", DICE, ask="number"),
    "symbolic": Question("P(A, B)", "P(A) = p; P(B | A) = q", ask="number"),
    "open": Question("P(A, B)", "P(A) = 0.5; P(B) = 0.2", ask="number", may_be_impossible=True),
    "parameters": Question("P(B, E, A, J, M)", ALARM, ask="parameters"),
    "independence": Question("B _|_ E | J", ALARM, ask="independence"),
    "blanket": Question("B", ALARM, ask="markov-blanket"),
    "separator": Question("A _|_ E", "A -> B -> D -> E; A -> F <- E", ask="separating-set"),
    "inseparable": Question("A _|_ B", "A -> B", ask="separating-set", may_be_impossible=True),
    "back-door": Question(
        "P(Y | do(X))", "X <- Z -> W -> Y; X -> M -> Y", ask="back-door-set", form="minimal"
    ),
    "graph": Question("P(A) P(B) P(C | A, B)", ask="graph"),
    "network": Question("P(A, B, C)", "A -> B <- C", ask="graph", order="B, A, C"),
    "equivalent": Question("A -> B -> C", ask="equivalent-graph"),
    "implied": Question("A -> B -> C -> D", ask="independencies"),
    "local": Question(ALARM, ask="local-independencies"),
    "fitting": Question(r"A _|_ B; A \not\perp B | C", ask="fitting-graph"),
    "proof": Question(BAYES, ask="proof", rules="definition"),
    "lemma": Question("P(A, B | E) = P(A | E) P(B | E)", "A _|_ B, J | E", ask="proof"),
    "graphoid": Question("A _|_ J", "A _|_ B; A _|_ J | B", ask="proof"),
}
