"""A derivation that was refused, as a result that prints with its evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from probalg.api.verdicts import Distribution
from probalg.errors import NotDerivable, NotEqual, Undecided
from probalg.render import Printable, Style
from probalg.render.document import Block, Heading, Paragraph
from probalg.semantics import Undetermined
from probalg.tactics.districts import Hedge


@dataclass(frozen=True)
class Refusal(Printable):
    error: NotDerivable | NotEqual | Undecided

    @property
    def holds(self) -> bool | None:
        return None if isinstance(self.error, Undecided) else False

    @property
    def distributions(self) -> tuple[Distribution, ...]:
        """The counterexample, or two distributions that the allowed terms cannot tell apart."""
        if isinstance(self.error, NotEqual):
            return (self.error.counterexample,)
        evidence = getattr(self.error, "evidence", None)
        found = evidence.examples if isinstance(evidence, Undetermined) else None
        return tuple(map(Distribution, found or ()))

    def blocks(self, style: Style) -> Sequence[Block]:
        leads = {NotDerivable: "Cannot be derived:", NotEqual: "False:", Undecided: "Undecided:"}
        lead = next(lead for kind, lead in leads.items() if isinstance(self.error, kind))
        blocks: list[Block] = [Paragraph(str(self.error).rstrip(".") + ".", lead=lead)]
        if isinstance(evidence := getattr(self.error, "evidence", None), Undetermined):
            for title, shown in zip(("One", "Another"), self.distributions, strict=False):
                value = (evidence.query, " = ", shown.value(evidence.query))
                blocks += [Heading((f"{title} such distribution, with ", value), 2)]
                blocks += shown.blocks(style)
            return blocks
        return [*blocks, *(block for shown in self.distributions for block in shown.blocks(style))]

    def data(self) -> Mapping[str, Any]:
        evidence = getattr(self.error, "evidence", None)
        hedge = {"hedge": asdict(evidence)} if isinstance(evidence, Hedge) else {}
        distributions = [shown.data() for shown in self.distributions]
        return {
            "holds": self.holds,
            "reason": str(self.error),
            "distributions": distributions,
            **hedge,
        }
