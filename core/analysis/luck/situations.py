"""Situational records: close games, blowouts, leads held and comebacks."""

from collections.abc import Collection
from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xwins.core.analysis.luck.innings import compute_starting_leads
from xwins.core.analysis.luck.win_probability import (
    REGULATION_INNINGS,
    HalfInnings,
    compute_half_innings,
)
from xwins.core.arrays import Ints
from xwins.core.cache import cached_on_disk
from xwins.core.season import Has, Season

BLOWOUT_MARGIN = 5  # In runs.
SPLITS = frozendict(
    one_run="One-run games",
    extra_innings="Extra innings",
    blowouts=f"Blowouts ({BLOWOUT_MARGIN}+ runs)",
    walk_offs="Walk-offs",
    leading_after_6="Leading after six",
    leading_after_8="Leading after eight",
    trailing_after_6="Trailing after six",
    trailing_after_8="Trailing after eight",
    ever_trailed="Comebacks (ever trailed)",
    home="Home",
    road="Road",
)

# By split: a Boolean column of `Season.games`, and its value.
_FLAG_SPLITS = frozendict(
    extra_innings=("extra_innings", True), home=("home", True), road=("home", False)
)
_MIN_COVERAGE = 0.9  # Fraction of games in which a column must be present.

type _GameMasks = dict[str, NDArray[np.bool_]]


@cached_on_disk
def compute_situation_records(season: Season) -> pd.DataFrame:
    """Return a row per team and each of `SPLITS` that the game data supports.

    The index is the split. Columns: team, wins, losses, percentage, league_percentage (all teams
    combined), rank (1 is best) and ranked (the number of teams with a decision in the split).
    """
    masks = build_split_masks(season)
    keys, team_count = list(masks), len(season.teams)
    wins, losses = count_decisions(season, masks.values())
    with np.errstate(invalid="ignore"):
        percentage = wins / (wins + losses)
        league = wins.sum(axis=1) / (wins + losses).sum(axis=1)
    return pd.DataFrame(
        {
            "team": np.tile(season.teams.index, len(keys)),
            "wins": wins.ravel(),
            "losses": losses.ravel(),
            "percentage": percentage.ravel(),
            "league_percentage": league.repeat(team_count),
            "rank": pd.DataFrame(-percentage).rank(axis=1, method="min").to_numpy().ravel(),
            "ranked": (wins + losses > 0).sum(axis=1).repeat(team_count),
        },
        index=np.repeat(keys, team_count),
    )


def compute_team_situations(season: Season, team: str) -> pd.DataFrame:
    """Return `team`'s situational records that have a decision, indexed by situation."""
    records = compute_situation_records(season)
    team_index = cast(int, season.teams.index.get_loc(team))
    rows = np.arange(team_index, len(records), len(season.teams))
    return records.take(rows[~np.isnan(records["percentage"].to_numpy()[rows])])


def count_decisions(season: Season, masks: Collection[NDArray[np.bool_]]) -> Ints:
    """Return wins and losses, each with a row per mask of `season.games` and a column per team."""
    teams, team_count = season.team_indices, len(season.teams)
    results = [(season.games["result"] == result).to_numpy() for result in "WL"]
    return np.array(
        [
            [np.bincount(teams[mask & result], minlength=team_count) for mask in masks]
            for result in results
        ]
    )


def build_split_masks(season: Season, team: str | None = None) -> _GameMasks:
    """Return a mask over all games, or `team`'s, for each of `SPLITS` that the data supports."""
    season.require(Has.SCORES)
    rows = slice(None) if team is None else season.find_team_rows(team)
    masks = {key: mask[rows] for key, mask in build_score_masks(season).items()}
    if season.has(Has.LINE_SCORES):
        masks |= _build_inning_masks(compute_half_innings(season, team), len(masks["one_run"]))
    return {key: masks[key] for key in SPLITS if key in masks}


def build_score_masks(season: Season) -> _GameMasks:
    """Return a mask over all games for each of `SPLITS` that needs no line scores."""
    games = season.games
    margin = np.abs(games["runs_scored"].to_numpy() - games["runs_allowed"].to_numpy())
    masks = {"one_run": margin == 1, "blowouts": margin >= BLOWOUT_MARGIN}
    for key, (column, value) in _FLAG_SPLITS.items():
        if column in games:
            flags = games[column].to_numpy(float, na_value=np.nan)
            if np.isfinite(flags).mean() > _MIN_COVERAGE:
                masks[key] = flags == value
    return masks


def _build_inning_masks(halves: HalfInnings, game_count: int) -> _GameMasks:
    def mask_games(half_mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return np.bincount(halves.row[half_mask], minlength=game_count) > 0

    lead_before = compute_starting_leads(halves)
    sign = np.where(halves.batting, 1, -1)
    went_ahead = (sign * lead_before <= 0) & (sign * halves.lead > 0)
    masks = {
        "walk_offs": mask_games(went_ahead & halves.bottom & (halves.inning >= REGULATION_INNINGS)),
        "ever_trailed": mask_games(halves.lead < 0),
    }
    for inning in (6, 8):
        next_half = (halves.inning == inning + 1) & ~halves.bottom
        masks[f"leading_after_{inning}"] = mask_games(next_half & (lead_before > 0))
        masks[f"trailing_after_{inning}"] = mask_games(next_half & (lead_before < 0))
    return masks
