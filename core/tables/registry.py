"""The list of public tables. A table's module is imported when the table is first used."""

from collections.abc import Callable
from typing import Any, NamedTuple

lazy from xwins.core.table_api.table import Table
lazy from xwins.core.tables.backtest import backtest
lazy from xwins.core.tables.compare import compare
lazy from xwins.core.tables.conditional import conditional
lazy from xwins.core.tables.forecast import forecast, stakes
lazy from xwins.core.tables.games import games
lazy from xwins.core.tables.luck import innings, luck, wins
lazy from xwins.core.tables.opponents import opponents, parks
lazy from xwins.core.tables.players import players
lazy from xwins.core.tables.standings import standings
lazy from xwins.core.tables.transitions import regression, transitions
lazy from xwins.core.tables.weibull import weibull


class TableEntry(NamedTuple):
    load_function: Callable[[], Any]
    summary: str  # For `xwins --help`, which would otherwise import every table.


TABLES = frozendict(
    backtest=TableEntry(lambda: backtest, "How past forecasts fared."),
    compare=TableEntry(lambda: compare, "The models ranked by their errors."),
    conditional=TableEntry(lambda: conditional, "Wins and odds in replays with the same runs."),
    forecast=TableEntry(lambda: forecast, "Projected wins and playoff odds."),
    games=TableEntry(lambda: games, "Every game, from each team's side."),
    innings=TableEntry(lambda: innings, "Luck by inning, at bat and in the field."),
    luck=TableEntry(lambda: luck, "From deserved to actual wins, step by step."),
    opponents=TableEntry(lambda: opponents, "Opponents' strength, and adjusted ratings."),
    parks=TableEntry(lambda: parks, "How much each team's park adds to scoring."),
    players=TableEntry(lambda: players, "Luck by batter and pitcher."),
    regression=TableEntry(lambda: regression, "Which statistics go with winning."),
    stakes=TableEntry(lambda: stakes, "What each game left is worth."),
    standings=TableEntry(lambda: standings, "Records, luck and postseason results."),
    transitions=TableEntry(lambda: transitions, "Year-to-year odds between states."),
    weibull=TableEntry(lambda: weibull, "Weibull curves fitted to each team's runs."),
    wins=TableEntry(lambda: wins, "Expected wins and luck for each team."),
)


def load_table(name: str) -> Table:
    """Import the table `name`, a key of `TABLES`, and return its declaration."""
    return TABLES[name].load_function().table
