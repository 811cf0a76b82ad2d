"""The selected team's position in a Markov chain."""

from xwins.core.analysis.transitions.chain import Chain
from xwins.core.analysis.transitions.outlook import StateOutlook
from xwins.core.errors import Unavailable
from xwins.core.models import MODELS
from xwins.core.selection.franchises import describe_missing_next_season
from xwins.core.selection.selection import Selection


def build_team_outlook(selection: Selection, fitted: Chain) -> StateOutlook:
    """Place the selected team in the `fitted` chain; raise `Unavailable` if it has no share."""
    teams, title = selection.season.teams, f"{selection.year} {selection.nickname}"
    wins, losses = int(teams["wins"][selection.team]), int(teams["losses"][selection.team])
    if wins + losses == 0:
        raise Unavailable(f"The {title} have no wins or losses yet, so they are in no state.")
    share = wins / (wins + losses)
    if fitted.config.expected:
        estimate = MODELS[selection.dataset.default_model].estimate(selection.season)
        if selection.team in estimate.declined:
            raise Unavailable(
                f"The {title} have no expected wins. {estimate.declined[selection.team]}"
            )
        share = float(estimate.share[selection.team])
    reason = describe_missing_next_season(selection.dataset, selection.year, selection.team)
    return StateOutlook(fitted, selection.year, wins, losses, share, reason)
