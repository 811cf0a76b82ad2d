"""One shape for every source's seasons, and the rules that rank their teams."""

from xwins.core.season.rows import (
    BATTING,
    BOX_SCORE,
    IDENTITY,
    PITCHING,
    RECORD,
    expand_to_both_sides,
    find_indices,
    select_game_columns,
)
from xwins.core.season.season import DateRange, Has, Origin, Season

__all__ = [
    "BATTING",
    "BOX_SCORE",
    "IDENTITY",
    "PITCHING",
    "RECORD",
    "DateRange",
    "Has",
    "Origin",
    "Season",
    "expand_to_both_sides",
    "find_indices",
    "select_game_columns",
]  # fmt: skip
