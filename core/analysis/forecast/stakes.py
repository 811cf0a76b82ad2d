"""Every team's odds conditional on the result of each remaining game and series.

A matchup's games are exchangeable, so a simulation in which a team won two of three counts as
two thirds of a win in each. That reduces variance, and the outcomes still average to the odds.
"""

import functools
import itertools
from collections.abc import Collection
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xwins.core.analysis.forecast.adjustments import Adjustments
from xwins.core.analysis.forecast.assumptions import Assumptions, assume_winners
from xwins.core.analysis.forecast.clinching import Proof
from xwins.core.analysis.forecast.history import History
from xwins.core.analysis.forecast.projection import (
    DEFAULT_SIMULATIONS,
    Outcomes,
    Projection,
    project_season,
)
from xwins.core.analysis.forecast.segments import Segment
from xwins.core.analysis.forecast.series import (
    assign_series,
    build_series_table,
    count_series_outcomes,
)
from xwins.core.analysis.forecast.simulation import Simulation
from xwins.core.arrays import Floats, Ints, compute_cumcount
from xwins.core.cache import cached_on_disk
from xwins.core.errors import Unavailable
from xwins.core.season import Season

MIN_SWING = 0.005  # A smaller change in odds is not worth listing.

_PREVIEW_PERIOD = pd.Timedelta(days=7)
_MAX_CELLS = 2_000_000  # Remaining games times teams, at about 100 bytes each.
_CHUNK_CELLS = 200_000  # Matchups times simulations, sized for the CPU cache.
_STANDARD_ERRORS = 3.5  # A false-positive rate of about 1 in 2,000 games.


@dataclass(frozen=True)
class SeriesSide:
    """One team's side of a series."""

    series: int
    team: str
    games: list[int]  # Rows of `Season.remaining`, in order.
    outcomes: list[dict[Any, Any]]  # Rows of `Stakes.series`, best first.

    @functools.cached_property
    def swing(self) -> float:
        """Twice the standard deviation of the odds, which rare and noisy outcomes barely affect."""
        pairs = [(each["playoff_odds"], each["chance"]) for each in self.outcomes]
        odds, chances = np.nan_to_num(pairs).T
        return 2 * float(np.sqrt(chances @ (odds - chances @ odds) ** 2))

    def assume_wins(self, season: Season, assumed: Assumptions, wins: int | None) -> Assumptions:
        """Return `assumed` with `team` winning only the first `wins` games; None clears them."""
        changes: dict[int, str | None] = dict.fromkeys(self.games)
        if wins is not None:
            changes = dict.fromkeys(self.games, self.outcomes[0]["opponent"])
            changes |= dict.fromkeys(self.games[:wins], self.team)
        return assume_winners(season, assumed, changes)


@dataclass(frozen=True)
class Stakes:
    """Odds are of a playoff place, or of first place where there are no playoffs.

    `table` has a row per game left and team in it, by date: game (its row in `Season.remaining`),
    date, team, opponent, home, series, game_of_day (0 unless in a doubleheader), assumed,
    win_chance, odds_if_won and odds_if_lost.
    `series` has a row per team, series and outcome, by date and then from most wins to fewest:
    series, start_date, end_date, team, opponent, home, games, series_wins, chance, playoff_odds,
    opponent_odds and assumed (all of its games).
    An outcome that an assumption rules out has NaN odds.
    """

    table: pd.DataFrame
    series: pd.DataFrame
    simulations: int
    teams: pd.Index
    # These have a row per game of `Season.remaining`, and a column per team.
    if_won: Floats  # Its odds if the game's `team` wins.
    if_lost: Floats
    noise: Floats  # The standard error of their difference under independence.

    @functools.cached_property
    def games(self) -> pd.DataFrame:
        """The first row of `table` for each game, with `swing`: both teams' gaps in odds, added."""
        gaps = (self.table["odds_if_won"] - self.table["odds_if_lost"]).fillna(0)
        games = self.table.drop_duplicates("game", ignore_index=True)
        return games.assign(swing=np.bincount(self.table["game"], gaps)[games["game"]])

    def list_series(self, teams: Collection[str]) -> list[SeriesSide]:
        """Return the series of `teams` by date; if two meet, for the one with more at stake."""
        by_series = itertools.groupby(self._list_sides(teams), lambda side: side.series)
        return [max(sides, key=lambda side: side.swing) for _, sides in by_series]

    def find_biggest_series(
        self, teams: Collection[str], contenders: Collection[str]
    ) -> SeriesSide | None:
        """Return the series of `teams` in the next week that swings `contenders` the most."""
        sides = self._list_sides(contenders)
        totals = np.bincount([side.series for side in sides], [side.swing for side in sides])
        sides = [side for side in sides if side.team in teams and totals[side.series] >= MIN_SWING]
        if not sides:
            return None
        deadline = sides[0].outcomes[0]["start_date"] + _PREVIEW_PERIOD
        upcoming = [side for side in sides if side.outcomes[0]["start_date"] < deadline]
        return max(upcoming, key=lambda side: (totals[side.series], side.swing))

    def _list_sides(self, teams: Collection[str]) -> list[SeriesSide]:
        rows = self.series[self.series["team"].isin(teams)].to_dict("records")
        games, series = (self.table[name].to_numpy() for name in ("game", "series"))
        return [
            SeriesSide(number, team, pd.unique(games[series == number]).tolist(), list(outcomes))
            for (number, team), outcomes in itertools.groupby(rows, itemgetter("series", "team"))
        ]

    def build_rooting_guide(self, team: str) -> pd.DataFrame:
        """The games that move a team's odds by more than simulation noise.

        Columns: game, date, root_for, against, the team's odds_if_won and odds_if_lost (if
        root_for wins or loses), and swing.
        """
        cells = self.games["game"].to_numpy(), self.teams.get_loc(team)
        won, lost = self.if_won[cells], self.if_lost[cells]
        is_significant = np.abs(won - lost) > _STANDARD_ERRORS * self.noise[cells]
        won, lost, games = won[is_significant], lost[is_significant], self.games[is_significant]
        host, visitor = games["team"], games["opponent"]
        return pd.DataFrame(
            {
                "game": games["game"],
                "date": games["date"],
                "root_for": np.where(won > lost, host, visitor),
                "against": np.where(won > lost, visitor, host),
                "odds_if_won": np.maximum(won, lost),
                "odds_if_lost": np.minimum(won, lost),
                "swing": np.abs(won - lost),
            }
        )


@cached_on_disk
def compute_stakes(
    season: Season,
    history: History,
    simulations: int = DEFAULT_SIMULATIONS,
    assumed: Assumptions = (),
    adjusted: Adjustments = (),
) -> Stakes:
    """Return the stakes from the same simulations as `project_season` with these arguments."""
    check_has_stakes(season)
    if (cell_count := len(season.remaining) * len(season.teams)) > _MAX_CELLS:
        raise Unavailable(
            "This league has too many teams and games left to weigh each game: their product is "
            f"{cell_count:,}, and the limit is {_MAX_CELLS:,}."
        )
    arguments = season, history, simulations, assumed, adjusted
    return build_stakes(Simulation.from_season(*arguments), project_season(*arguments, False))


def check_has_stakes(season: Season) -> None:
    """Raise `Unavailable` unless `season` has games left and rivals."""
    if season.remaining.empty:
        raise Unavailable("No games are left on the schedule.")
    if len(season.teams) == 1:
        raise Unavailable("The data has no rivals to finish ahead of, so there are no odds.")


def build_stakes(simulation: Simulation, projection: Projection) -> Stakes:
    """Condition the qualifiers in `projection`, from `simulation`, on each game and series."""
    season, whole = simulation.season, simulation.full_segment
    dates = season.remaining["date"].to_numpy("datetime64[D]")
    if days := season.date_span:
        # A game that was due before the latest result is postponed, and has no new date yet.
        dates = np.where(dates < np.datetime64(days[1]), np.datetime64("NaT", "D"), dates)
    series = assign_series(whole.remaining, dates)
    moments = _compute_moments(simulation, projection.outcomes, series)
    odds, frequency = projection.berth_odds, projection.outcomes.berths["playoff"]
    proof, chance = Proof(odds == 1, odds != 0), moments.win[:, None]
    with np.errstate(invalid="ignore", divide="ignore"):
        if_won = proof.clip_odds(moments.win_and_qualify / chance)
        if_lost = proof.clip_odds((frequency - moments.win_and_qualify) / (1 - chance))
        deviation = np.sqrt(np.maximum(moments.win_squared[:, None] - chance**2, 0))
        noise = (
            deviation
            / (chance * (1 - chance))
            * np.sqrt(frequency * (1 - frequency) / simulation.season_count)
        )
    if_won[moments.win == 0], if_lost[moments.win == 1] = np.nan, np.nan
    # A split season's numbers cover only one half.
    numbers = np.full((2, len(odds)), np.nan)
    if len(simulation.segments) == 1:
        numbers[:] = [projection.table[f"{name}_number"] for name in ("magic", "elimination")]
    _apply_clinching_games(whole, numbers, if_won, if_lost)
    table = _build_game_table(simulation, dates, series, moments.win, if_won, if_lost)
    by_series = build_series_table(simulation, dates, series, moments.series, odds, numbers)
    teams = season.teams.index
    return Stakes(table, by_series, simulation.season_count, teams, if_won, if_lost, noise)


@dataclass(frozen=True)
class _Moments:
    """Means over the simulated seasons, with a row per game of `Season.remaining`."""

    win: Floats
    win_squared: Floats
    win_and_qualify: Floats  # A column per team that qualifies.
    series: Floats  # The mean of `count_series_outcomes`, with a row per series.


def _compute_moments(simulation: Simulation, outcomes: Outcomes, series: Ints) -> _Moments:
    assumed, team_count = simulation.full_segment.assumed, len(simulation.season.teams)
    sums, squares = np.zeros((len(assumed), team_count + 1)), np.zeros(len(assumed))
    series_counts = []
    for batch, bits in zip(simulation.iter_batches(), outcomes.qualified_bits, strict=True):
        # A column per team that qualifies, and one of ones. Sums of counts are exact in float32.
        indicators = np.ones((batch.season_count, team_count + 1), np.float32)
        indicators[:, :-1] = np.unpackbits(bits, axis=1, count=batch.season_count).T
        for segment, simulated in zip(simulation.segments, batch.games, strict=True):
            matchup, matchup_wins = simulated.matchup, simulated.matchup_wins
            products = np.empty((len(matchup_wins), team_count + 1))
            norms, step = np.empty(len(matchup_wins)), max(_CHUNK_CELLS // batch.season_count, 1)
            for start in range(0, len(matchup_wins), step):
                wins = matchup_wins[start : start + step].astype(np.float32)
                products[start : start + step] = wins @ indicators
                norms[start : start + step] = np.vecdot(wins, wins)
            open_games = np.maximum(np.bincount(matchup, segment.assumed == 0), 1)[matchup]
            sums[segment.rows] += products[matchup] / open_games[:, None]
            squares[segment.rows] += norms[matchup] / open_games**2
            series_counts.append(count_series_outcomes(segment, simulated, series, bits))
    means, squares = sums / simulation.season_count, squares / simulation.season_count
    is_assumed = assumed != 0
    squares[is_assumed] = assumed[is_assumed] > 0
    means[is_assumed] = np.outer(squares[is_assumed], np.append(outcomes.berths["playoff"], 1))
    series_means = np.sum(series_counts, axis=0) / simulation.season_count
    return _Moments(means[:, -1], squares, means[:, :-1], series_means)


def _apply_clinching_games(
    segment: Segment, numbers: Floats, if_won: Floats, if_lost: Floats
) -> None:
    """Set odds to 1 or 0, in place, where a magic or elimination number in `numbers` is 1."""
    schedule, is_open = segment.remaining, segment.assumed[:, None] == 0
    magic, elimination = numbers
    for side, wins, loses in (
        (schedule.team, if_won, if_lost),
        (schedule.opponent, if_lost, if_won),
    ):
        own = is_open & (side[:, None] == np.arange(schedule.team_count))
        wins[own & (magic == 1)], loses[own & (elimination == 1)] = 1, 0


def _build_game_table(
    simulation: Simulation,
    dates: NDArray[np.datetime64],
    series: Ints,
    chance: Floats,
    if_won: Floats,
    if_lost: Floats,
) -> pd.DataFrame:
    """Return `Stakes.table`, from each game's date, series and `chance` that its `team` wins."""
    listed, whole = simulation.season.remaining, simulation.full_segment
    schedule = whole.remaining
    # An entry is a game and a side: 0 for its `team`, and 1 for its `opponent` if that is known.
    game, side = np.repeat(np.argsort(dates, kind="stable"), 2), np.tile([0, 1], len(dates))
    team = np.array([schedule.team, schedule.opponent])[side, game]
    game, side, team = (each[team < schedule.team_count] for each in (game, side, team))
    codes = pd.concat([listed["team"], listed["opponent"]]).array
    won, lost = if_won[game, team], if_lost[game, team]
    return pd.DataFrame(
        {
            "game": game,
            "date": dates[game].astype(listed["date"].to_numpy().dtype),
            "team": codes.take(side * len(dates) + game),
            "opponent": codes.take((1 - side) * len(dates) + game),
            "home": listed["home"].to_numpy(bool)[game] & (side == 0),
            "series": series[game],
            "game_of_day": _compute_games_of_day(team, dates[game]),
            "assumed": whole.assumed[game] != 0,
            "win_chance": np.where(side, 1 - chance[game], chance[game]),
            "odds_if_won": np.where(side, lost, won),
            "odds_if_lost": np.where(side, won, lost),
        }
    )


def _compute_games_of_day(teams: Ints, dates: NDArray[np.datetime64]) -> Ints:
    """Return `Assumption.game_of_day` for each of `teams`, in its game on the matching date."""
    keys = np.unique(dates, return_inverse=True)[1] * (teams.max() + 1) + teams
    _, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return np.where((counts[inverse] > 1) & ~np.isnat(dates), compute_cumcount(keys) + 1, 0)
