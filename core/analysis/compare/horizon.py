"""Scoring horizons: whether a model is scored on its input games or on later ones."""

from dataclasses import dataclass

from xwins.core.errors import UserError
from xwins.core.formats import quote_input


@dataclass(frozen=True)
class Horizon:
    key: str
    name: str
    target: str  # Completes "… misses by 3 wins over".
    observed_fraction: float | None = None  # The fraction of games given to models; None for all.

    @property
    def is_predictive(self) -> bool:
        return self != SAME_SEASON


SAME_SEASON = Horizon("same", "The same season", "the same season")
NEXT_SEASON = Horizon("next", "Next season", "the next season")
# In a 162-game season these stop at about games 20, 40, 81 and 120.
_PARTS_OF_A_SEASON = (
    ("eighth", "The rest, after an eighth", "the last seven eighths of a season", 1 / 8),
    ("quarter", "The rest, after a quarter", "the last three quarters of a season", 1 / 4),
    ("half", "The rest, after half", "the second half of a season", 1 / 2),
    ("three-quarters", "The rest, after three quarters", "the last quarter of a season", 3 / 4),
)
PREDICTIVE_HORIZONS = {row[0]: Horizon(*row) for row in _PARTS_OF_A_SEASON} | {"next": NEXT_SEASON}


def find_horizon(key: str) -> Horizon:
    try:
        return PREDICTIVE_HORIZONS[key.strip().lower()]
    except KeyError:
        valid = ", ".join(PREDICTIVE_HORIZONS)
        raise UserError(f"There is no prediction {quote_input(key)}; use one of {valid}.") from None
