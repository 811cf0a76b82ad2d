"""Conditional wins by team, and Annis's three-team league, whose every season can be listed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from xwins.core.analysis.forecast.projection import compute_current_qualification
from xwins.core.analysis.luck.standings import sort_standings
from xwins.core.cache import cached, cached_on_disk
from xwins.core.errors import UserError
from xwins.core.formats import quote_input
from xwins.core.intervals import compute_90_percent_interval
from xwins.core.models.conditional import outcomes
from xwins.core.models.conditional.exact import enumerate_allocations
from xwins.core.models.conditional.published import THREE_TEAM_GAMES
from xwins.core.models.conditional.replays import replay_season
from xwins.core.models.conditional.schedule import SeriesSchedule
from xwins.core.models.conditional.series import tabulate_series
from xwins.core.season import Origin, Season, expand_to_both_sides

Score = tuple[int, int]

MAX_EXAMPLE_RUNS = 20
EXAMPLE_PAIRS = [(team, opponent) for team, opponent, *_ in THREE_TEAM_GAMES]
PAPER_SCORES = tuple((scored, allowed) for *_, scored, allowed in THREE_TEAM_GAMES)


@dataclass(frozen=True)
class Example:
    seasons: pd.DataFrame  # The likeliest first: a score for each pair, chance and real.
    teams: pd.DataFrame  # team, runs_scored, runs_allowed, wins and expected_wins.


def parse_score(text: str) -> Score:
    match = re.fullmatch(r"\s*([0-9]{1,2})\s*[-–:]\s*([0-9]{1,2})\s*", text)
    if not match or max(int(match[1]), int(match[2])) > MAX_EXAMPLE_RUNS:
        raise UserError(
            f"{quote_input(text)} will not do; write a score like 3-2, up to {MAX_EXAMPLE_RUNS}."
        )
    if int(match[1]) == int(match[2]):
        raise UserError("A game here cannot end in a tie.")
    return int(match[1]), int(match[2])


@cached
def enumerate_example(
    scores: Sequence[Score], pairs: Sequence[tuple[str, str]] = tuple(EXAMPLE_PAIRS)
) -> Example:
    """Enumerate a small league under Poisson weights. `scores` has an untied score per pair."""
    games = pd.DataFrame(
        [(*pair, *score) for pair, score in zip(pairs, scores, strict=True)],
        columns=["team", "opponent", "runs_scored", "runs_allowed"],
    )
    codes = sorted({team for pair in pairs for team in pair})
    season = Season.from_games(
        0, pd.DataFrame(index=codes), expand_to_both_sides(games), Origin("Annis")
    )
    schedule, tables = tabulate_series(SeriesSchedule.from_season(season), dispersion=0)
    allocations = enumerate_allocations(schedule, tables)
    assert allocations
    first, second = tables.get_run_totals(allocations.indices)
    seasons = pd.DataFrame(
        {
            f"{codes[team]}–{codes[opponent]}": [f"{a}–{b}" for a, b in zip(*runs, strict=True)]
            for (team, opponent), *runs in zip(schedule.teams, first, second, strict=True)
        }
    ).assign(chance=allocations.probabilities, real=(first == schedule.runs[:, :1]).all(axis=0))
    chances = outcomes.compute_win_pmf(schedule, tables, allocations)
    teams = season.teams[["runs_scored", "runs_allowed", "wins"]].reset_index()
    return Example(
        seasons.sort_values("chance", ascending=False, ignore_index=True),
        teams.assign(expected_wins=chances @ np.arange(chances.shape[1])),
    )


WEIGHTS = frozendict(fitted="As real scores vary", poisson="As in the paper")
DEFAULT_WEIGHTS = "fitted"

_MIN_PLOTTED_PROBABILITY = 0.0002
_TEAM_COLUMNS = ["name", "nickname", "league", "division", "wins", "losses"]


@dataclass(frozen=True)
class ConditionalWins:
    """`table` has a row per team with a decision, in standings order.

    Columns: season, team, name, nickname, league, division, group, wins, losses, expected_wins,
    standard_error, r_hat, gap (wins − expected_wins), low and high (the 90% range), percentile
    (P(fewer wins) + P(equal) / 2), at_least (P(as many or more)), division_odds, wild_card_odds
    and place (see `label_finishes`).
    """

    table: pd.DataFrame
    win_chances: pd.DataFrame  # By team, with a column for each number of wins.
    dispersion: float  # Of the scores; 0 for Poisson.
    exact: bool  # Whether allocations were enumerated rather than sampled.

    def get_team_row(self, team: str) -> pd.Series | None:
        rows = self.table[self.table["team"] == team]
        return rows.iloc[0] if len(rows) else None

    def get_win_distribution(self, team: pd.Series) -> pd.DataFrame:
        """Return wins and chance over the probable totals, extended to the team's actual wins."""
        chances = self.win_chances.loc[team["team"]]
        ends = [*chances.index[chances >= _MIN_PLOTTED_PROBABILITY], team["wins"]]
        wins = range(min(ends), max(ends) + 1)
        return chances.reindex(wins, fill_value=0.0).rename_axis("wins").reset_index(name="chance")


@cached_on_disk
def compute_conditional_wins(season: Season, weights: str) -> ConditionalWins:
    replays = replay_season(season, weights)
    teams, chances = season.teams, replays.win_chances.to_numpy()
    win_difference = np.arange(chances.shape[1]) - teams["wins"].to_numpy()[:, None]
    below, equal = (
        (chances * mask).sum(axis=1) for mask in (win_difference < 0, win_difference == 0)
    )
    low, high = compute_90_percent_interval(chances)
    table = (
        teams[_TEAM_COLUMNS]
        .join(replays.teams)
        .assign(
            gap=teams["wins"] - replays.teams["expected_wins"],
            low=low,
            high=high,
            percentile=below + equal / 2,
            at_least=np.maximum(1 - below, 0),
            place=label_finishes(season),
        )
        .reset_index()
    )
    table.insert(0, "season", season.year)
    table = table[table["wins"] + table["losses"] > 0]
    table = sort_standings(season, table)
    return ConditionalWins(table, replays.win_chances, replays.dispersion, replays.exact)


def compute_tail_probability(team: pd.Series) -> float:
    """Return P(at least `team`'s wins) if its gap is not negative, else P(at most its wins)."""
    at_most = 2 * team["percentile"] + team["at_least"] - 1
    return float(team["at_least"] if team["gap"] >= 0 else at_most)


@cached
def label_finishes(season: Season) -> pd.Series:
    """Return by team "First", "Qualified", "Tied first", "Tied" or "", from `season`'s games."""
    first, qualified = compute_current_qualification(season).to_numpy().T
    conditions = [first == 1, first > 0, qualified == 1, qualified > 0]
    labels = np.select(conditions, ["First", "Tied first", "Qualified", "Tied"], "")
    return pd.Series(labels, season.teams.index)
