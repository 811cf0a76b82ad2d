"""Monte Carlo simulation of a season's remaining games, from which all of a day's odds come.

Each simulated season redraws the team strengths from their posterior; otherwise the odds would
be overconfident. Strengths, games, tiebreakers and the postseason use separate random streams, so
omitting the postseason, assuming a winner or adjusting a team changes no other draw.
"""

import enum
import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from xwins.core.analysis.forecast.adjustments import Adjustments, compute_strength_shifts
from xwins.core.analysis.forecast.assumptions import Assumptions
from xwins.core.analysis.forecast.games import GameResults, build_results
from xwins.core.analysis.forecast.history import History
from xwins.core.analysis.forecast.limits import check_cost
from xwins.core.analysis.forecast.sampling import (
    MAX_BATCH_SIZE,
    LogRatings,
    SimulatedGames,
    compute_log_ratings,
    estimate_memory_bytes,
    simulate_games,
)
from xwins.core.analysis.forecast.segments import (
    Segment,
    WinBounds,
    build_full_segment,
    split_segments,
)
from xwins.core.analysis.forecast.strength import Strengths, estimate_strengths
from xwins.core.arrays import Floats
from xwins.core.errors import Unavailable
from xwins.core.season import Season
from xwins.core.season.postseason import (
    Endings,
    Postseason,
    Qualification,
    TiebreakRule,
    select_qualifiers,
    select_split_season_qualifiers,
)

MAX_TEAMS = 2000
MIN_SIMULATIONS = 500

_SEED = 162
_MAX_COST = 300_000_000  # In simulated games: about a second.
_COST_PER_TEAM = 100  # The cost of sampling and ranking one team, in simulated games.
_COST_PER_GAME = 1500  # The overhead of sampling a game in one batch, likewise.
_GAMES_PER_BATCH = 150_000_000  # Results are stored for the tiebreakers, at up to one byte each.


def estimate_season_cost(season: Season) -> int:
    """Return the cost of simulating `season` once, in units of one simulated game."""
    return _estimate_cost(len(season.teams), len(season.remaining))


def _estimate_cost(team_count: int, game_count: int) -> int:
    return max(game_count, _COST_PER_TEAM * team_count)


def check_league_size(team_count: int, game_count: float) -> None:
    """Raise `Unavailable` if `team_count` or the remaining `game_count` is too large."""
    max_games = _MAX_COST // MIN_SIMULATIONS
    if team_count > MAX_TEAMS or game_count > max_games:
        raise Unavailable(
            f"This league has too many teams or games left to simulate: {team_count:,} teams and "
            f"{game_count:,.0f} games. The limits are {MAX_TEAMS:,} and {max_games:,}."
        )


@dataclass(frozen=True)
class Simulation:
    """The inputs of a seeded simulation, which `iter_batches` runs."""

    season: Season  # For its teams and rules. It may include games that are simulated here.
    full_segment: Segment
    segments: list[Segment]
    current: Endings  # Of the played games.
    played: GameResults
    strengths: Strengths
    max_season_count: int

    def __post_init__(self) -> None:
        """Raise `Unavailable` above the cost limits."""
        schedule = self.full_segment.remaining
        check_league_size(schedule.team_count, len(schedule))
        memory_bytes = estimate_memory_bytes(schedule, min(self.season_count, self._batch_size))
        check_cost("Simulating this season", self.estimate_seconds(), memory_bytes)

    @classmethod
    def from_season(
        cls,
        season: Season,
        history: History,
        simulations: int,
        assumed: Assumptions = (),
        adjusted: Adjustments = (),
    ) -> Simulation:
        """Set up at most `simulations` seasons. `assumed` games do not affect the strengths."""
        check_league_size(len(season.teams), len(season.remaining))
        whole, played = build_full_segment(season, assumed), build_results(season)
        shifts = compute_strength_shifts(season, history, adjusted)
        strengths = estimate_strengths(played, history).shift(shifts)
        segments = split_segments(season, whole)
        return cls(season, whole, segments, season.current_ending, played, strengths, simulations)

    @property
    def season_count(self) -> int:
        """The number of seasons to simulate, which is below the maximum for a large league."""
        return min(self.max_season_count, _MAX_COST // self._season_cost)

    @property
    def postseason(self) -> Postseason:
        """The season's format, or first place alone if it has none."""
        return self.season.postseason or Postseason()

    @functools.cached_property
    def win_bounds(self) -> list[WinBounds]:
        """The bounds of each of `segments`."""
        return [segment.compute_bounds(self.current.games) for segment in self.segments]

    def estimate_seconds(self) -> float:
        """Return the approximate CPU time of running all batches."""
        overhead = len(self.full_segment.remaining) * math.ceil(
            self.season_count / self._batch_size
        )
        return (self.season_count * self._season_cost + _COST_PER_GAME * overhead) / _MAX_COST

    def iter_batches(self) -> Iterator[Batch]:
        for index, start in enumerate(range(0, self.season_count, self._batch_size)):
            yield Batch(self, index, min(self._batch_size, self.season_count - start))

    @property
    def _season_cost(self) -> int:
        return _estimate_cost(len(self.season.teams), len(self.full_segment.remaining))

    @property
    def _batch_size(self) -> int:
        return min(_GAMES_PER_BATCH // self._season_cost, MAX_BATCH_SIZE)


class Stream(enum.IntEnum):
    """The independent random streams of a batch."""

    STRENGTHS = enum.auto()
    GAMES = enum.auto()
    RUNS = enum.auto()
    TIES = enum.auto()
    POSTSEASON = enum.auto()


@functools.lru_cache(maxsize=2)
def _draw_normals(team_count: int, season_count: int, batch_index: int) -> NDArray[np.float32]:
    """Return the draws behind a batch's strengths, which every forecast of a league shares."""
    random = np.random.default_rng([_SEED, batch_index, Stream.STRENGTHS])
    return random.standard_normal((team_count, season_count), np.float32)


@dataclass(frozen=True)
class Batch:
    """A memory-bounded batch of simulated seasons. Each stage is computed on first use."""

    simulation: Simulation
    index: int
    season_count: int

    def create_generator(self, stream: Stream) -> np.random.Generator:
        return np.random.default_rng([_SEED, self.index, stream])

    @functools.cached_property
    def log_ratings(self) -> LogRatings:
        strengths = self.simulation.strengths
        draws = _draw_normals(len(strengths.mean), self.season_count, self.index)
        return compute_log_ratings(strengths, draws)

    @functools.cached_property
    def games(self) -> list[SimulatedGames]:
        """The results of each of `Simulation.segments`."""
        random, home_edge = self.create_generator(Stream.GAMES), self.simulation.strengths.home_edge
        return [
            simulate_games(self.log_ratings, home_edge, segment.remaining, segment.assumed, random)
            for segment in self.simulation.segments
        ]

    @property
    def wins(self) -> NDArray[np.int32]:
        """Each team's (row) wins in the remaining games."""
        return np.add.reduce([simulated.wins for simulated in self.games], dtype=np.int32)

    @functools.cached_property
    def endings(self) -> list[Endings]:
        """The final results of each of `Simulation.segments`."""
        random = self.create_generator(Stream.RUNS)
        return [
            self._build_endings(segment, simulated, random)
            for segment, simulated in zip(self.simulation.segments, self.games, strict=True)
        ]

    @functools.cached_property
    def qualification(self) -> Qualification:
        alignment, random = self.simulation.season.alignment, self.create_generator(Stream.TIES)
        if len(self.endings) == 2:
            return select_split_season_qualifiers(
                alignment, self.endings[0], self.endings[1], random
            )
        return select_qualifiers(self.simulation.postseason, alignment, self.endings[0], random)

    def _build_endings(
        self, segment: Segment, simulated: SimulatedGames, random: np.random.Generator
    ) -> Endings:
        current = self.simulation.current
        runs = current.run_differential
        if self.simulation.postseason.ties is TiebreakRule.RUN_DIFFERENTIAL:
            runs = runs + self._sample_run_differential(
                simulated.wins.astype(float), segment.games_left[:, None], random
            )
        return replace(
            current,
            share=segment.compute_final_percentages(simulated.wins),
            games=current.games.concat(segment.build_remaining_games(simulated.matchup)),
            series_wins=simulated.matchup_wins,
            run_differential=runs,
            ratings=np.exp(self.log_ratings),
        )

    def _sample_run_differential(
        self, wins: Floats, games: Floats, random: np.random.Generator
    ) -> Floats:
        """Sample net runs over simulated games, with margins distributed like the played ones."""
        margins = np.abs(self.simulation.played.margin)
        if not len(margins := margins[margins > 0]):
            return np.zeros(wins.shape)
        noise = margins.std() * np.sqrt(games) * random.normal(size=wins.shape)
        return np.rint(margins.mean() * (2 * wins - games) + noise)
