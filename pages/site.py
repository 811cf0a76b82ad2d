"""The registry of pages, in menu order."""

from xwins.pages.compare import page as compare
from xwins.pages.conditional import page as conditional
from xwins.pages.forecast import page as forecast
from xwins.pages.history import page as history
from xwins.pages.league import page as league
from xwins.pages.methods import page as methods
from xwins.pages.opponents import page as opponents
from xwins.pages.team import page as team
from xwins.pages.transitions import page as transitions
from xwins.pages.upload import page as upload
from xwins.pages.weibull import page as weibull

PAGES = (
    league.PAGE,
    team.PAGE,
    forecast.PAGE,
    history.PAGE,
    compare.PAGE,
    weibull.PAGE,
    conditional.PAGE,
    opponents.PAGE,
    transitions.PAGE,
    methods.PAGE,
    upload.PAGE,
)
