"""Whether records or runs foretell postseason series, and each franchise's titles against odds."""

import collections
import itertools
import math
from dataclasses import dataclass
from typing import cast

import pandas as pd

from xwins.core.analysis.history.team_seasons import compute_team_seasons
from xwins.core.cache import cached_on_disk
from xwins.core.errors import Unavailable
from xwins.core.intervals import Z_95
from xwins.core.models.pythagorean import PYTHAGENPAT
from xwins.core.season.dataset import Dataset

FIRST_YEAR = 1903  # Earlier series were exhibitions, and some were drawn.
# Games of .500 that are added to a season to estimate its talent (Tango, The Book, 2007).
REGRESSION_GAMES = 69


@dataclass(frozen=True)
class Rate:
    """A count of successes, as a share with Wilson's 95% interval."""

    count: int
    total: int

    @property
    def share(self) -> float:
        return self.count / self.total

    @property
    def interval(self) -> tuple[float, float]:
        weight = Z_95**2
        center = (self.count + weight / 2) / (self.total + weight)
        margin = (
            Z_95 * math.sqrt(self.count * (1 - self.share) + weight / 4) / (self.total + weight)
        )
        return center - margin, center + margin


@dataclass(frozen=True)
class PostseasonSummary:
    """The postseason since `FIRST_YEAR`, with runs judged by Pythagenpat.

    `series` is `Dataset.load_series` with the teams' nicknames, and the winner's `record_edge` and
    `runs_edge` in winning percentage. `franchises` has franchise, season, team, name and nickname
    (the latest), appearances, titles, expected_titles, surplus and chance (its 95% margin).
    """

    series: pd.DataFrame
    by_record: Rate  # Series won by the better record, among those with unequal records.
    by_runs: Rate
    runs_over_record: Rate  # Series won by the better runs, where the other had the better record.
    franchises: pd.DataFrame


@cached_on_disk
def summarize_postseasons(dataset: Dataset) -> PostseasonSummary:
    teams = compute_team_seasons(dataset, PYTHAGENPAT.key)
    teams = teams[teams["main"] & (teams["season"] >= FIRST_YEAR)].set_index(["season", "team"])
    series = dataset.load_series()
    series = series[pd.MultiIndex.from_frame(series[["season", "winner"]]).isin(teams.index)]
    if series.empty:
        raise Unavailable("This data has no postseason results.")
    winners, losers = (
        teams.loc[pd.MultiIndex.from_frame(series[["season", side]])].set_index(series.index)
        for side in ("winner", "loser")
    )
    record_edge = winners["winning_share"] - losers["winning_share"]
    runs_edge = winners["expected_share"] - losers["expected_share"]
    is_disputed = record_edge * runs_edge < 0
    return PostseasonSummary(
        series.assign(
            record_edge=record_edge,
            runs_edge=runs_edge,
            winner_nickname=winners["nickname"],
            loser_nickname=losers["nickname"],
        ),
        _count_positive(record_edge),
        _count_positive(runs_edge),
        _count_positive(runs_edge[is_disputed]),
        _sum_franchises(teams, compute_title_odds(series, _estimate_talent(teams))),
    )


def _count_positive(edges: pd.Series) -> Rate:
    return Rate(int((edges > 0).sum()), int((edges != 0).sum()))


def _estimate_talent(teams: pd.DataFrame) -> dict[tuple[int, str], float]:
    games = teams["wins"] + teams["losses"] + REGRESSION_GAMES
    talent = (teams["expected_wins"] + REGRESSION_GAMES / 2) / games
    return cast(dict[tuple[int, str], float], talent.to_dict())


def compute_title_odds(series: pd.DataFrame, talent: dict[tuple[int, str], float]) -> pd.Series:
    """Return each playoff team's exact probability of winning its season's real bracket.

    `series` is in the order played. Both `talent`, a winning percentage, and the result are keyed
    by season and team.
    """
    # For each team still alive, the probability that each team would hold its bracket position.
    positions: dict[tuple[int, str], dict[tuple[int, str], float]] = {}
    rows = zip(series["season"], series["winner"], series["loser"], series["wins"], strict=True)
    for year, winner, loser, wins_needed in rows:
        sides = [positions.pop((year, team), {(year, team): 1.0}) for team in (winner, loser)]
        advancing: dict[tuple[int, str], float] = collections.defaultdict(float)
        for first, second in itertools.product(*sides):
            meeting_odds = sides[0][first] * sides[1][second]
            odds = _compute_series_odds(talent[first], talent[second], wins_needed)
            advancing[first] += meeting_odds * odds
            advancing[second] += meeting_odds * (1 - odds)
        positions[year, winner] = advancing
    return pd.Series({key: odds for each in positions.values() for key, odds in each.items()})


def _compute_series_odds(share: float, opponent_share: float, wins_needed: int) -> float:
    """Return the probability of `wins_needed` wins first, with Bill James's log5 for each game."""
    game_odds = 1 / (1 + opponent_share * (1 - share) / (share * (1 - opponent_share)))
    return sum(
        math.comb(wins_needed - 1 + losses, losses)
        * game_odds**wins_needed
        * (1 - game_odds) ** losses
        for losses in range(wins_needed)
    )


def _sum_franchises(teams: pd.DataFrame, title_odds: pd.Series) -> pd.DataFrame:
    odds = title_odds.reindex(teams.index)
    rows = teams.assign(odds=odds, variance=odds * (1 - odds)).reset_index()
    table = rows.groupby("franchise", as_index=False).agg(
        **{name: (name, "last") for name in ("season", "team", "name", "nickname")},
        appearances=("odds", "count"),
        titles=("won_title", "sum"),
        expected_titles=("odds", "sum"),
        variance=("variance", "sum"),
    )
    table = table[table["appearances"] > 0].astype({"titles": int})
    table = table.assign(
        surplus=table["titles"] - table["expected_titles"], chance=Z_95 * table["variance"] ** 0.5
    )
    return table.drop(columns="variance").sort_values("surplus", ascending=False, ignore_index=True)
