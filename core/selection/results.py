"""The analyses behind the Team and League pages, gathered for one selection."""

from dataclasses import dataclass

import pandas as pd

from xwins.core.analysis.history.outcomes import TeamOutcome, find_team_outcome
from xwins.core.analysis.luck.ending import compute_endings
from xwins.core.analysis.luck.expected_wins import compute_team_luck
from xwins.core.analysis.luck.innings import compute_team_innings
from xwins.core.analysis.luck.key_games import LuckCause, find_luck_causes
from xwins.core.analysis.luck.situations import compute_team_situations
from xwins.core.errors import call_if_available
from xwins.core.models.conditional.replays import REQUIRED_FEATURES
from xwins.core.selection.selection import Selection


@dataclass(frozen=True)
class TeamSummary:
    """The results that a team's opening paragraph cites. An unavailable one is None."""

    luck: pd.Series | None  # From `compute_team_luck`.
    innings: pd.Series | None  # From `compute_team_innings`.
    causes: tuple[LuckCause, ...]
    situations: pd.DataFrame | None  # From `compute_team_situations`.
    endings: pd.DataFrame | None  # From `compute_endings`, for every team.
    outcome: TeamOutcome | None


def summarize_team(selection: Selection) -> TeamSummary:
    """Run the analyses of `TeamSummary` for the selected team, season and model."""
    season, team = selection.season, selection.team
    innings = call_if_available(compute_team_innings, season, team)
    return TeamSummary(
        luck=call_if_available(compute_team_luck, season, team, selection.model),
        innings=innings,
        causes=() if innings is None else find_luck_causes(innings),
        situations=call_if_available(compute_team_situations, season, team),
        endings=find_endings(selection),
        outcome=find_team_outcome(selection.dataset, season, team),
    )


def find_endings(selection: Selection) -> pd.DataFrame | None:
    """Return `compute_endings` for the selected season, or None if it has no known ending."""
    # Outside the main leagues, records include games that counted for no title.
    return call_if_available(compute_endings, selection.season) if selection.is_main else None


def can_replay_race(selection: Selection) -> bool:
    """Return whether the replays' playoff odds follow the rules that decided the real places."""
    season, endings = selection.season, find_endings(selection)
    if endings is None or not endings["qualified"].any() or not season.has(*REQUIRED_FEATURES):
        return False
    if endings.at[selection.team, "qualified"] not in (0, 1):
        return False
    if (rules := season.postseason) is None:
        return True
    # Replays rank whole seasons and qualify each division's winner. A split season ranks halves,
    # and a single table of all teams can exclude a division's winner.
    ignores_divisions = not rules.per_division and len(season.alignment.divisions) > 1
    return not (rules.second_half or ignores_divisions)
