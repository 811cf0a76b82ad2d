"""Selection of the sample of team-seasons."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from xwins.core.cache import cached, cached_on_disk
from xwins.core.errors import call_if_available
from xwins.core.models import MODELS
from xwins.core.models.pythagorean import PYTHAGENPAT, compute_pythagenpat_share
from xwins.core.season.dataset import Dataset

MODERN_ERA = 1901
_YANKEES_FIRST_SEASON = 1903  # Lahman also counts the Orioles of 1901–02 as their franchise.
_MIN_SEASON_FRACTION = 1 / 3  # Of the year's median number of decisions.


@dataclass(frozen=True)
class SampleScope:
    """The years `first` to `last`, inclusive, and the franchises and leagues in a sample."""

    first: int
    last: int
    franchises: tuple[str, ...] = ()  # Empty selects all, unless `original` is true.
    leagues: tuple[str, ...] = ()  # Empty selects the main leagues.
    original: bool = False  # The 16 major-league franchises of 1903.


PAPER_SCOPE = SampleScope(MODERN_ERA, 2019, original=True)


def list_default_years(dataset: Dataset) -> list[int]:
    """List the finished seasons, from `MODERN_ERA` on in the major leagues."""
    totals = dataset.totals
    years = sorted(set(totals.loc[totals["finished"], "season"].tolist())) or dataset.years
    return [year for year in years if year >= MODERN_ERA or not dataset.major_league_history]


@cached
def choose_default_scope(dataset: Dataset, is_main: bool) -> SampleScope:
    """Return the default sample: the main leagues if `is_main`, or else all the others."""
    directory = dataset.directory
    if is_main:
        years = list_default_years(dataset)
        return SampleScope(years[0], years[-1])
    others = directory[~directory["main"]]  # Short seasons give them a higher variance.
    first, last = int(others["season"].min()), int(others["season"].max())
    return SampleScope(first, last, leagues=tuple(sorted(set(others["league"]))))


@cached_on_disk
def list_franchise_names(dataset: Dataset, scope: SampleScope) -> dict[str, str]:
    """Map each franchise with consecutive seasons to its latest name, sorted by name."""
    seasons = select_seasons(dataset, scope).drop_duplicates("franchise", keep="last")
    seasons = seasons[seasons["franchise"].isin(select_season_pairs(dataset, scope)["franchise"])]
    return dict(seasons.set_index("franchise")["name"].sort_values())


def build_scope(dataset: Dataset, selected_teams: pd.DataFrame) -> SampleScope:
    """Build the scope that covers `selected_teams`, which are rows of `dataset.directory`."""
    first, last = int(selected_teams["season"].min()), int(selected_teams["season"].max())
    all_teams = dataset.directory[dataset.directory["season"].between(first, last)]
    if selected_teams.index.equals(all_teams.index[all_teams["main"]]):
        return SampleScope(first, last)
    franchises, leagues = (
        tuple(sorted(set(selected_teams[name]))) for name in ("franchise", "league")
    )
    return SampleScope(first, last, franchises, leagues)


@cached
def select_seasons(dataset: Dataset, scope: SampleScope) -> pd.DataFrame:
    """Return a row per franchise and finished season, excluding very short seasons.

    Columns: season, team, name, franchise, wins, losses, share and expected_share (NaN where the
    runs support no estimate).
    """
    totals = dataset.totals
    totals = totals[totals["season"].between(scope.first, scope.last) & totals["finished"]]
    decisions = totals["wins"] + totals["losses"]
    median_decisions = decisions.groupby([totals["season"], totals["main"]]).transform("median")
    is_included = (decisions > 0) & (decisions >= _MIN_SEASON_FRACTION * median_decisions)
    is_included &= totals["league"].isin(scope.leagues) if scope.leagues else totals["main"]
    if scope.franchises or scope.original:
        is_named = totals["franchise"].isin(scope.franchises)
        is_included &= is_named | _is_original(dataset, totals) if scope.original else is_named
    # For a team that changed leagues in midseason, keep the row with more games.
    teams = totals[is_included].sort_values("games", kind="stable")
    teams = teams.drop_duplicates(["season", "franchise"], keep="last").sort_index()
    return (
        teams[["season", "team", "name", "franchise", "wins", "losses"]]
        .assign(
            share=teams["wins"] / decisions, expected_share=_compute_expected_shares(dataset, teams)
        )
        .reset_index(drop=True)
    )


@cached
def select_season_pairs(dataset: Dataset, scope: SampleScope) -> pd.DataFrame:
    """Join `select_seasons` with each franchise's next year, as next_team, next_wins and so on.

    `next_row` is the next year's row index in `select_seasons`.
    """
    seasons = select_seasons(dataset, scope)
    following = seasons[["team", "wins", "losses", "share"]].assign(row=seasons.index)
    following = following.add_prefix("next_").assign(
        season=seasons["season"] - 1, franchise=seasons["franchise"]
    )
    return seasons.merge(following, on=["season", "franchise"])


def _is_original(dataset: Dataset, teams: pd.DataFrame) -> pd.Series:
    directory = dataset.directory
    original_teams = directory[(directory["season"] == _YANKEES_FIRST_SEASON) & directory["main"]]
    too_early = (teams["franchise"] == "NYY") & (teams["season"] < _YANKEES_FIRST_SEASON)
    return teams["franchise"].isin(original_teams["franchise"]) & ~too_early


def _compute_expected_shares(dataset: Dataset, teams: pd.DataFrame) -> pd.Series:
    model = MODELS[dataset.default_model]
    if model is PYTHAGENPAT:  # Straight from the totals, so that no season's games are loaded.
        shares = compute_pythagenpat_share(
            teams["runs_scored"], teams["runs_allowed"], teams["games"]
        )
        return pd.Series(shares, teams.index).where(teams["problem"] == "")
    expected = pd.Series(np.nan, teams.index)
    for year in teams["season"].unique().tolist():
        codes = teams["team"][teams["season"] == year]
        if estimate := call_if_available(model.estimate, dataset.load_season(year)):
            expected[codes.index] = estimate.share.reindex(codes).to_numpy()
    return expected
