"""Postseason formats, tiebreakers, qualification and the simulated bracket."""

from xwins.core.season.postseason.endings import SETTLED, Endings, Games
from xwins.core.season.postseason.knockout import Knockout
from xwins.core.season.postseason.qualification import (
    Qualification,
    rank_by_record,
    select_qualifiers,
    select_split_season_qualifiers,
)
from xwins.core.season.postseason.rules import (
    Alignment,
    Bracket,
    Postseason,
    TiebreakRule,
    build_major_league_format,
    count_byes,
    describe_tiebreak_rule,
)

__all__ = [
    "SETTLED",
    "Alignment",
    "Bracket",
    "Endings",
    "Games",
    "Knockout",
    "Postseason",
    "Qualification",
    "TiebreakRule",
    "build_major_league_format",
    "count_byes",
    "describe_tiebreak_rule",
    "rank_by_record",
    "select_qualifiers",
    "select_split_season_qualifiers",
]
