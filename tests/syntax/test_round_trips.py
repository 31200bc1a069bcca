import random

import pytest
import sympy

from probalg.errors import ProbalgError
from probalg.expr.events import And, Do, Is, Not, Or, Style
from probalg.expr.nodes import Decimal, Minus, Over, Raised, Term, plus, times, total
from probalg.expr.scope import unshadow
from probalg.expr.text import unicode_text
from probalg.model.assumptions import Assumptions
from probalg.syntax import read, read_model, read_relation

PRINTERS = [str, sympy.latex, unicode_text]
PIECES = [
    *"AbPpxdEuUn01_ -'\"\\{}()[|,=<~^#$%&./+*`éθΣĀᶜ₁²雨",
    *["and", "or", "not", "do", "in", "is", "sum", "all", "given", "wet", "theta", "_{t-1}", ":"],
]
MODEL = Assumptions(
    variables=("A", "Rain", "X_1", "theta", "P", "wet grass", "W", "E", "F2"),
    states={"W": ("sun", "light rain", "-1", "<5"), "E": ("true", "false"), "F2": ("no", "yes")},
    events={"E": "true", "F2": "yes"},
)


def random_atom(rng, variable, bound):
    if values := [index for index in bound if index.variable == variable]:
        return rng.choice(values)
    if variable in MODEL.states:
        return MODEL.at(variable, rng.choice(MODEL.states[variable]))
    return Is(variable, rng.choice([0, 0, "1", "high"]))


def random_event(rng, variables, bound):
    first = random_atom(rng, variables.pop(), bound)
    if first.is_open or rng.random() < 0.6:
        return first
    second = Is("W", "sun")
    return rng.choice(
        [Or((first, second)), Not(second), Not(And((first, second))), Not(Or((first, second)))]
    )


def random_term(rng, bound):
    variables = rng.sample(MODEL.variables, 5)
    target = [random_event(rng, variables, bound) for _ in range(rng.randint(1, 2))]
    given = [random_event(rng, variables, bound) for _ in range(rng.randint(0, 2))]
    return Term(target, given + [Do(random_atom(rng, variables[0], bound))] * rng.randint(0, 1))


def random_expr(rng, depth, bound=()):
    if not depth:
        numbers = [sympy.Integer(2), Decimal("0.30"), Decimal("1.5e-7")]
        parameters = [sympy.Symbol(name) for name in ("p", "x", "q_1", "alpha", "rate", "f")]
        return random_term(rng, bound) if rng.random() < 0.7 else rng.choice(numbers + parameters)

    def part(indices=()):
        return random_expr(rng, rng.randrange(depth), (*bound, *indices))

    indices = [MODEL.index(variable) for variable in rng.sample(MODEL.variables, rng.randint(1, 2))]
    indices = [index for index in indices if index.variable != "P"] or [Is("A")]
    return rng.choice(
        [
            lambda: times([part(), part(), part()]),
            lambda: plus([part(), Minus(part()), part()]),
            lambda: Over(part(), part()),
            lambda: Minus(part()),
            lambda: Raised(part(), sympy.Integer(2)),
            lambda: total(indices, part(indices)),
            lambda: times([total(indices, part(indices)), part()]),
        ]
    )()


@pytest.mark.parametrize("printer", PRINTERS)
def test_printed_expressions_read_back(printer):
    rng = random.Random(1)
    for _ in range(200):
        expr = random_expr(rng, 4)
        assert read(MODEL, [printer(expr)]).expressions[0] == unshadow(expr), printer(expr)


def test_expressions_read_again_stay_as_they_are():
    rng = random.Random(2)
    for _ in range(200):
        expr = random_expr(rng, 4)
        problem = read(MODEL, [expr])
        assert problem.assumptions is MODEL
        assert problem.expressions[0] == expr
        assert sympy.latex(problem.expressions[0]) == sympy.latex(expr)


@pytest.mark.parametrize("printer", PRINTERS)
def test_odd_names_and_states_read_back(printer):
    rng = random.Random(3)
    for _ in range(700):
        name, state = ("".join(rng.choices(PIECES, k=rng.randint(1, 4))) for _ in range(2))
        if not (name.strip(" '") and state.strip()):
            continue
        model = Assumptions((name, "Z9"), states={"Z9": (state, "other")})
        index = Is(name).written(style=Style.PLAIN)
        for expr in (
            total([index], Term([index], [Is("Z9", state)])),
            Term([Is(name, "7")], [Do(Is(name, "8"))]),
        ):
            assert read(model, [printer(expr)]).expressions[0] == expr, printer(expr)


SIGNS = r"""
P( P( P(A|B) ) ) ( [ ] { } \{ \} | , ; A B a x_1 x_3 x_i x_{1:2} _ ^ ' " = != ~ \neg + - * / 1 0.5
\frac \sum_ \sum_a sum_{B}( \prod_{i=1}^2 \int dz do( \hat \bar \text \mathbf \left \right ... or
and \in _|_ -> <-> latent positive in % ** \\ # ∅ ² ₁ ½ \over \bigcup_{i=1}^2 pa( \tilde \underset
P_ sun W Sum[ \underbrace . & \not is true ^c ^{(1)} 1e3 \sum_{k\in\{0,1\}} X=k
"""
FRAGMENTS = SIGNS.split()


def test_any_text_is_read_or_refused_with_a_typed_error():
    rng = random.Random(4)
    models = [Assumptions(), read_model("A -> B; W; W in {sun, rain}; P(A) = 0.5")]
    readable = 0
    for _ in range(1200):
        text = rng.choice(["", " "]).join(rng.choices(FRAGMENTS, k=rng.randint(1, 6)))
        model = rng.choice(models)
        for call, arguments in [
            (read, (model, [text])),
            (read, (model, [f"P({text})"])),
            (read, (model, [f"\\sum_{{{text}}} P(A, x_i, X=k)"])),
            (read, (model, [], [f"B _|_ {text}"])),
            (read, (model, [], [], [text])),
            (read_model, (text,)),
            (read_relation, (text,)),
        ]:
            try:
                call(*arguments)
                readable += 1
            except ProbalgError as error:
                assert str(error)  # noqa: PT017
    assert readable > 500
