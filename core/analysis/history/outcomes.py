"""How each team's season ended: playoffs, pennant and title. An unknown result is NA."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from xwins.core.cache import cached, cached_on_disk
from xwins.core.errors import call_if_available
from xwins.core.season import Season
from xwins.core.season.dataset import Dataset
lazy from xwins.core.analysis.luck.ending import compute_endings

OUTCOME_FLAGS = ["made_playoffs", "won_pennant", "won_title"]
MISSED = "missed the playoffs"
NO_POSTSEASON = "no postseason"
_KEY = ["season", "team"]

type SeriesRow = Mapping[Hashable, Any]  # A row of `Dataset.load_series`.


@dataclass(frozen=True)
class TeamOutcome:
    """One team's postseason."""

    team: str
    words: str  # The `postseason` column of `compute_outcomes`.
    last_series: SeriesRow | None
    rival: str  # If it missed, the team that took the nearest place, or else "".


@cached_on_disk
def compute_outcomes(dataset: Dataset) -> pd.DataFrame:
    """Return season, team, `OUTCOME_FLAGS` and `postseason`, in the order of `Dataset.totals`.

    `postseason` is the outcome in words ("lost the NLCS"), and `eliminated_by` the code of the team
    that won its last series. If no series is known, `made_playoffs` follows the season's rules.
    """
    totals = dataset.totals
    table = totals[_KEY].merge(dataset.load_titles(), how="left")
    series_by_team = _map_last_series(dataset)
    keys = zip(totals["season"].tolist(), totals["team"].tolist(), strict=True)
    results = [_describe_series(series_by_team.get(key), key[1]) for key in keys]
    last_series = pd.DataFrame(results, columns=["postseason", "eliminated_by"], dtype="str")
    has_played, is_known = last_series["postseason"].notna(), table["won_pennant"].notna()
    had_postseason = has_played.groupby([totals["season"], totals["league"]]).transform("any")
    words = pd.Series(np.where(had_postseason, MISSED, NO_POSTSEASON)).where(is_known)
    words = words.mask(table["won_pennant"].fillna(False), "won the pennant")
    table = table.assign(
        made_playoffs=has_played.astype("boolean").where(is_known | has_played),
        postseason=last_series["postseason"].fillna(words),
        eliminated_by=last_series["eliminated_by"],
    )
    for year in totals.loc[totals["main"] & totals["finished"] & ~is_known, "season"].unique():
        rows = totals["main"] & (totals["season"] == year)
        qualified = _find_qualifiers(dataset.load_season(int(year)))
        qualified = totals.loc[rows, "team"].map(qualified)
        table.loc[rows, "made_playoffs"] = qualified.astype("boolean")
        table.loc[rows, "postseason"] = qualified.map({True: "made the playoffs", False: MISSED})
    columns = table.columns.drop(_KEY)
    table[columns] = table[columns].where(totals["finished"], axis=0)
    return table[[*_KEY, *OUTCOME_FLAGS, "postseason", "eliminated_by"]]


@cached
def _map_last_series(dataset: Dataset) -> dict[tuple[int, str], SeriesRow]:
    """Return the last series of each team that played one, by season and team."""
    return {
        (series["season"], series[side]): series
        for series in dataset.load_series().to_dict("records")
        for side in ("winner", "loser")
    }


def _describe_series(series: SeriesRow | None, team: str) -> tuple[str | None, str | None]:
    """Return `postseason` and `eliminated_by` for `team`, whose last series is `series`."""
    if series is None:
        return None, None
    if series["wins"] == series["losses"]:
        return f"tied the {series['round']}", None
    if series["winner"] == team:
        return f"won the {series['round']}", None
    return f"lost the {series['round']}", series["winner"]


def _find_endings(season: Season) -> pd.DataFrame | None:
    return call_if_available(compute_endings, season) if season.postseason else None


def _find_qualifiers(season: Season) -> dict[str, bool]:
    """Map each team to whether it qualified by the rules, omitting those in an unbroken tie."""
    if (endings := _find_endings(season)) is None:
        return {}
    return {str(team): odds == 1 for team, odds in endings["qualified"].items() if odds in (0, 1)}


@cached
def select_season_outcomes(dataset: Dataset, season: Season) -> pd.DataFrame | None:
    """Return `compute_outcomes` indexed like `season.teams`, or None if no result is known.

    A season that is cut to dates has none, so that an earlier day does not reveal the ending.
    """
    if season.date_range or not season.finished:
        return None
    outcomes = compute_outcomes(dataset)
    rows = outcomes[outcomes["season"] == season.year].set_index("team").reindex(season.teams.index)
    return rows if rows["postseason"].notna().any() else None


def list_champions(outcomes: pd.DataFrame | None) -> list[str]:
    """Return the codes of the title winners in a result of `select_season_outcomes`."""
    if outcomes is None:
        return []
    return outcomes.index.to_numpy()[outcomes["won_title"].to_numpy(bool, na_value=False)].tolist()


def find_team_outcome(dataset: Dataset, season: Season, team: str) -> TeamOutcome | None:
    """Return the postseason of `team`, or None where `select_season_outcomes` has none."""
    outcomes = select_season_outcomes(dataset, season)
    if outcomes is None or pd.isna(words := outcomes.at[team, "postseason"]):
        return None
    endings = _find_endings(season)
    rival = "" if endings is None else str(endings.at[team, "nearest_qualifier"])
    return TeamOutcome(team, str(words), _map_last_series(dataset).get((season.year, team)), rival)
