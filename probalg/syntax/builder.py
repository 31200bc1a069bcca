"""Trees to expressions and statements, once the problem's variables are known."""

from collections import Counter
from collections.abc import Sequence
from typing import cast

from sympy import Expr, Integer, Symbol

from probalg.expr.events import Do, Event, Events, Is, Not, Or, all_of, conjuncts
from probalg.expr.names import name_text
from probalg.expr.nodes import Minus, Over, Raised, Term, plus, times, total
from probalg.model.independence import Independence
from probalg.syntax import limits
from probalg.syntax.lexicon import TRUTH
from probalg.syntax.scanner import Token
from probalg.syntax.states import States
from probalg.syntax.tree import Binder, Name, Node, Op, Parameter, op, place
from probalg.syntax.variables import Variables

Bound = frozenset[Is]


class Builder:
    def __init__(self, variables: Variables, states: States) -> None:
        self.variables, self.states = variables, states
        # In a fact, every free bare name is an event.
        self.in_fact = False

    def expr(self, node: Node, bound: Bound = frozenset(), power: int = 1) -> Expr:
        if isinstance(node, Binder):
            indices = self.indices(node)
            return total(indices, self.expr(node.parts[0], bound.union(indices), power))
        if isinstance(node, Parameter):
            return Symbol(node.text)
        if not isinstance(node, Op):
            return cast("Expr", node)
        if node.kind == "term":
            return self.term(node, bound)
        if node.kind == "power":
            power *= int(cast("Integer", node.parts[1]))
            limits.check(power, limits.HIGHEST_POWER, "factors in a power")
        parts = [self.expr(part, bound, power) for part in node.parts]
        if node.kind in ("times", "plus"):
            return times(parts) if node.kind == "times" else plus(parts)
        return {"over": Over, "minus": Minus, "power": Raised}[node.kind](*parts)

    def indices(self, binder: Binder) -> list[Is]:
        indices: dict[Is, None] = {}
        for index in binder.indices:
            for name in self.spelled_out(index):
                if not isinstance(name, Name) or (atom := self.open_value(name)) in indices:
                    raise place(index, binder.at).error("a sum names each of its indices once")
                indices[atom] = None
        return list(indices)

    def spelled_out(self, node: Node) -> Sequence[Node]:
        """The conjuncts of an event, with each name that stands for more replaced."""
        while isinstance(node, Name) and (meant := self.variables.meaning(node)) is not None:
            node = meant
        if isinstance(node, Op) and node.kind == "and":
            return [event for part in node.parts for event in self.spelled_out(part)]
        return (node,)

    def open_value(self, name: Name) -> Is:
        return Is(self.variables.variable(name), name.primes).written(name.text, name.style)

    def term(self, term: Op, bound: Bound) -> Term:
        target = self.events(term.parts[0], bound, logical=False)
        if not target:
            raise term.at.error("this probability has no event")
        given: list[Event] = []
        for event in self.spelled_out(term.parts[1]):
            if isinstance(event, Op) and event.kind == "do":
                given += self.actions(event, bound)
            else:
                given += conjuncts([self.event(event, bound, logical=False)])
        return Term(target, given)

    def actions(self, action: Op, bound: Bound) -> list[Do]:
        events = self.events(op("and", action.parts, action.at), bound, logical=False)
        fixed = [self.single(event, action.at) for event in events]
        return [Do(atom) for atom in fixed]

    def single(self, event: Event, at: Token) -> Is:
        """The event as one variable at one value."""
        if isinstance(event, Not) and isinstance(inner := event.event, Is) and not inner.is_open:
            states = self.states.pair(inner.variable) or self.states.model.states.get(
                inner.variable
            )
            if len(others := [s for s in states or () if s != inner.value]) == 1:
                return Is(inner.variable, others[0]).written(inner.spelling)
        if not isinstance(event, Is):
            raise at.error("here each variable needs one value, as in `X`, `~X` or `X=1`")
        return event

    def events(self, node: Node, bound: Bound, logical: bool) -> Events:
        return conjuncts([self.event(part, bound, logical) for part in self.spelled_out(node)])

    def event(self, node: Node, bound: Bound, logical: bool) -> Event:
        """One conjunct. Under a `not` or an `or`, which is `logical`, a name is an event."""
        if isinstance(node, Name):
            return self.atom(node, bound, logical)
        kind, parts, at = cast("Op", node)[:3]
        if kind == "or":
            alternatives = tuple(self.joint(part, bound, at) for part in parts)
            if not alternatives:
                raise at.error("this union has no event")
            return Or(alternatives) if len(alternatives) > 1 else alternatives[0]
        if kind == "do":
            raise at.error("an intervention stands by itself after the bar, as in `P(Y | do(X))`")
        if not kind.startswith("not"):
            raise at.error(f"`{at.typed}` cannot stand here")
        letters = list(self.spelled_out(parts[0])) if isinstance(parts[0], Name) else []
        if len(letters) > 1 and kind != "not":
            # In AB' and ~AB, the sign belongs to the nearest letter.
            nearest = 0 if kind == "not first" else -1
            letters[nearest] = op("not", [letters[nearest]], at)
            return all_of(self.events(op("and", letters, at), bound, logical))
        return self.states.negated(self.joint(parts[0], bound, at))

    def joint(self, node: Node, bound: Bound, at: Token) -> Event:
        if not (events := self.events(node, bound, logical=True)):
            raise place(node, at).error("the empty set can stand only after the bar")
        return all_of(events)

    def atom(self, name: Name, bound: Bound, logical: bool) -> Is:
        if name.is_bare:
            atom = self.open_value(name)
            if logical or (self.in_fact and atom not in bound):
                self.states.make_event(atom.variable)
                return self.states.atom(atom, bound)
            return atom
        variable = self.variables.variable(name)
        if name.value:
            self.check_state(variable, name.value)
            state = self.states.state(variable, name.value.primed, name.value.at)
        elif name.primes:
            raise name.at.error("a name takes a sign or a prime, not both")
        else:
            state = self.states.truth(variable, name.sign == "+", name.at)
        return Is(variable, state).written(name.text, name.style)

    def check_state(self, variable: str, value: Name) -> None:
        """Refuse `X=Y` where Y is a variable, rather than take it for a state."""
        if value.quoted or variable in self.states.model.states or value.text.lower() in TRUTH:
            return
        if value.text[0].isupper() and self.variables.is_spelled(value.text):
            raise value.at.error(
                f"{value.text} is a variable, and comparing variables is not supported; "
                f'for a state of that name write "{value.text}"'
            )

    def statements(self, statement: Op) -> list[Independence]:
        """One statement; or, for mutual independence, each side's from those before it."""
        *sides, condition = statement.parts
        groups = [self.side(side, statement.at) for side in sides]
        events = self.events(condition, frozenset(), logical=False)
        atoms = [self.single(event, place(condition, statement.at)) for event in events]
        given = tuple(atom.variable for atom in atoms if atom.is_open)
        context = tuple(atom for atom in atoms if not atom.is_open)
        named = Counter([*(v for group in groups for v in group), *(a.variable for a in atoms)])
        if repeated := [variable for variable, count in named.items() if count > 1]:
            raise statement.at.error(f"{name_text(repeated[0])} stands twice in this statement")
        if len(groups) > 2:
            limits.check(len(named), limits.MOST_MUTUAL, "mutually independent variables")
        return [
            Independence(tuple(v for g in groups[:i] for v in g), groups[i], given, context)
            for i in range(1, len(groups))
        ]

    def side(self, side: Node, at: Token) -> tuple[str, ...]:
        events = self.events(side, frozenset(), logical=False)
        # An event is independent of whatever its complement is.
        variables = tuple(
            event.variable
            for event in events
            if isinstance(event, Is) and (event.is_open or self.states.pair(event.variable))
        )
        if not events or len(variables) < len(events):
            raise place(side, at).error("each side of an independence is a list of variables")
        return variables
