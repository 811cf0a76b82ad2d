"""How many games a baseball team should have won, why its record differs, and what comes next.

Each function takes a season and returns a DataFrame, with any notes in `attrs["notes"]`, or raises
`Error`. `xwins.charts` has the dashboard's figures.

    >>> xwins.luck(2012, team="BAL")
"""

from pathlib import Path as _Path

# In a checkout, `core`, `pages` and `ui` are siblings of this package. A wheel nests them in it.
if not _Path(__path__[0], "core").is_dir():
    __path__.append(str(_Path(__path__[0]).parent))

lazy from xwins import charts as charts
lazy from xwins.core.errors import Error as Error
lazy from xwins.core.tables.backtest import backtest as backtest
lazy from xwins.core.tables.compare import compare as compare
lazy from xwins.core.tables.conditional import conditional as conditional
lazy from xwins.core.tables.forecast import forecast as forecast
lazy from xwins.core.tables.forecast import stakes as stakes
lazy from xwins.core.tables.games import games as games
lazy from xwins.core.tables.luck import innings as innings
lazy from xwins.core.tables.luck import luck as luck
lazy from xwins.core.tables.luck import wins as wins
lazy from xwins.core.tables.opponents import opponents as opponents
lazy from xwins.core.tables.opponents import parks as parks
lazy from xwins.core.tables.players import players as players
lazy from xwins.core.tables.standings import standings as standings
lazy from xwins.core.tables.transitions import regression as regression
lazy from xwins.core.tables.transitions import transitions as transitions
lazy from xwins.core.tables.weibull import weibull as weibull
