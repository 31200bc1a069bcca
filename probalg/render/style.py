"""The choices that a course makes about how its mathematics looks."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

from probalg.errors import OutputError

# Each option's spellings, with the choice that they stand for.
_CHOICES: Mapping[str, Mapping[str, str]] = {
    "detail": {"brief": "brief", "normal": "normal", "full": "full"},
    "probability": {"P": "P", "p": "p", "Pr": "Pr", r"\Pr": "Pr"},
    "negation": {"neg": "¬", "¬": "¬", "overline": "overline", "^c": "^c", "~": "~"},
    "independence": {"perp": "⊥", "⊥": "⊥", "double": "⫫", "⫫": "⫫"},
}


@dataclass(frozen=True)
class Style:
    """
    >>> Style.of(detail="short")
    Traceback (most recent call last):
    probalg.errors.OutputError: detail must be one of brief, normal, full, not 'short'
    """

    detail: str = "normal"
    highlight: bool = False
    probability: str = "P"
    negation: str = "¬"
    independence: str = "⊥"
    # Whether a whole page starts with the model.
    show_model: bool = True

    def __post_init__(self) -> None:
        for option, value in vars(self).items():
            if (choices := _CHOICES.get(option)) is None:
                if not isinstance(value, bool):
                    raise OutputError(f"{option} must be True or False, not {value!r}")
            elif isinstance(value, str) and value in choices:
                object.__setattr__(self, option, choices[value])
            else:
                raise OutputError(f"{option} must be one of {', '.join(choices)}, not {value!r}")

    @classmethod
    def of(cls, **options: object) -> "Style":
        known = [field.name for field in fields(cls)]
        for option in options:
            if option not in known:
                raise OutputError(f"there is no option {option!r}, only {', '.join(known)}")
        return cls(**options)  # type: ignore[arg-type]  # __post_init__ checks the values


def checked_width(width: object, least: int, unit: str) -> float:
    if not isinstance(width, int | float) or not least <= width <= 10_000:
        raise OutputError(f"width must be a number from {least} to 10000 {unit}, not {width!r}")
    return width
