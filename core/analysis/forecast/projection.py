"""Projected standings: wins with a 90% range and the odds of each berth."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xwins.core.analysis.forecast.adjustments import Adjustments
from xwins.core.analysis.forecast.assumptions import Assumptions
from xwins.core.analysis.forecast.clinching import UNPROVED, Berth, Proof
from xwins.core.analysis.forecast.history import History
from xwins.core.analysis.forecast.simulation import MIN_SIMULATIONS, Simulation, Stream
from xwins.core.arrays import Floats, Ints
from xwins.core.cache import cached, cached_on_disk
from xwins.core.errors import call_if_available
from xwins.core.intervals import compute_90_percent_interval
from xwins.core.season import IDENTITY, Has, Season
from xwins.core.season.postseason import Bracket, Knockout

DEFAULT_SIMULATIONS = 10_000
MAX_SIMULATIONS = 100_000

_TEAM_COLUMNS = [*IDENTITY, "wins", "losses"]


@dataclass(frozen=True)
class Projection:
    """`table` has a row per team, with these columns.

    - season, team, those in `IDENTITY`, wins, losses and those of `simulate_qualification`.
    - bye_odds, pennant_odds and title_odds: NaN where the format has no such thing.
    - magic_number and elimination_number, for a playoff place, and division_magic_number and
      division_elimination_number. Each is 0 once it has happened, and NaN if it cannot.
    - assumed_wins and assumed_losses, which are among games_left.
    - strength (winning percentage against an average team) and opponents_strength (its mean over
      the opponents still to play).
    """

    table: pd.DataFrame
    simulations: int
    used_box_scores: bool
    outcomes: Outcomes

    @property
    def berth_odds(self) -> Floats:
        """Each team's playoff odds, or odds of first place where there are no playoffs."""
        playoff, division = (
            self.table[f"{name}_odds"].to_numpy() for name in ("playoff", "division")
        )
        return np.where(np.isnan(playoff), division, playoff)

    def build_wins_table(self, team: str | None = None) -> pd.DataFrame:
        """Return a row per simulated final win total of `team`, or of every team.

        Columns: team, final_wins, chance, and playoff_odds given that total (of first place where
        there are no playoffs).
        """
        codes, outcomes = self.table["team"].to_numpy(), self.outcomes
        is_selected = (codes == team) | (team is None)
        teams, wins = np.nonzero(outcomes.win_distribution * is_selected[:, None])
        chance = outcomes.win_distribution[teams, wins]
        overall = self.berth_odds[teams]
        odds = (outcomes.qualifying_distribution[teams, wins] / chance).clip(UNPROVED, 1 - UNPROVED)
        return pd.DataFrame(
            {
                "team": codes[teams],
                "final_wins": self.table["wins"].to_numpy(int)[teams] + wins,
                "chance": chance,
                "playoff_odds": np.where((overall > 0) & (overall < 1), odds, overall),
            }
        )


@dataclass(frozen=True)
class Outcomes:
    """Relative frequencies over the simulated seasons."""

    win_distribution: Floats  # Per team (row), the probability of 0, 1, 2… more wins.
    qualifying_distribution: Floats  # The probability of those wins and of qualifying.
    berths: dict[str, Floats]  # By berth or title, each team's frequency of winning it.
    qualified_bits: list[NDArray[np.uint8]]  # Per batch, `packbits` of shape (teams, seasons).

    @property
    def mean_wins(self) -> Floats:
        """Each team's mean wins in the remaining games."""
        return self.win_distribution @ np.arange(self.win_distribution.shape[1])


@cached_on_disk
def project_season(
    season: Season,
    history: History,
    simulations: int = DEFAULT_SIMULATIONS,
    assumed: Assumptions = (),
    adjusted: Adjustments = (),
    include_postseason: bool = True,
) -> Projection:
    """Simulate the rest of `season` and its postseason.

    Args:
        season: The season, cut to the day of the forecast.
        history: The features of its previous seasons, from `build_history`.
        simulations: The number of seasons to simulate; a large league gets fewer.
        assumed: Remaining games whose winners are fixed.
        adjusted: Runs added to teams, in the remaining games and the postseason.
        include_postseason: If false, skip the bracket, which takes half the time. Its odds are NaN.
    """
    simulation = Simulation.from_season(season, history, simulations, assumed, adjusted)
    return build_projection(simulation, include_postseason)


def build_projection(simulation: Simulation, include_postseason: bool = True) -> Projection:
    """Run `simulation` and tabulate it."""
    season, strengths = simulation.season, simulation.strengths
    bracket = _get_bracket(season) if include_postseason else None
    outcomes = count_outcomes(simulation, bracket)
    division, playoffs = Berth.from_division(simulation), Berth.from_playoffs(simulation)
    columns = _build_team_columns(season)
    columns |= _build_qualification_columns(simulation, outcomes, division, playoffs)
    columns |= _build_postseason_columns(outcomes, playoffs, bracket)
    for prefix, berth, won in (("division_", division, "division"), ("", playoffs, "playoff")):
        numbers = berth.compute_magic_numbers(berth.compute_odds(outcomes.berths[won]))
        columns[f"{prefix}magic_number"], columns[f"{prefix}elimination_number"] = numbers
    wins, losses = simulation.full_segment.assumed_record
    columns |= {"assumed_wins": wins.astype(int), "assumed_losses": losses.astype(int)}
    # Without scores, the strengths are only the prior, so they are not reported.
    known = 1 if season.has(Has.SCORES) else np.nan
    columns |= {"strength": known * strengths.against_average}
    remaining = simulation.full_segment.remaining.to_team_games()
    columns |= {"opponents_strength": strengths.compute_opponent_strengths(remaining)}
    table = _mask_unknown_odds(season, pd.DataFrame(columns))
    used_box_scores = bool(simulation.played.has_box_score.any())
    return Projection(table, simulation.season_count, used_box_scores, outcomes)


@cached
def project_final_standings(season: Season) -> pd.DataFrame:
    """Return the columns of `Projection.table` through playoff_odds, for a finished `season`."""
    history = History.create_empty(len(season.teams))  # Strengths matter only in a tiebreak game.
    simulation = Simulation.from_season(season, history, MIN_SIMULATIONS)
    columns = _build_team_columns(season) | simulate_qualification(simulation)
    return _mask_unknown_odds(season, pd.DataFrame(columns))


@cached
def compute_current_qualification(season: Season) -> pd.DataFrame:
    """Return `division_odds` and `playoff_odds` if the season ended now: 1, 0, or a tie's share."""
    ended = replace(
        season,
        remaining=season.remaining.iloc[:0],
        has_pending_tiebreak=False,
        has_incomplete_schedule=False,
    )
    columns = ["division_odds", "playoff_odds"]
    simulation = call_if_available(
        Simulation.from_season, ended, History.create_empty(len(season.teams)), MIN_SIMULATIONS
    )
    if simulation is None:
        return pd.DataFrame(np.nan, range(len(season.teams)), columns)
    return pd.DataFrame(simulate_qualification(simulation))[columns]


def is_progress_unknown(season: Season) -> bool:
    """Return whether `season` has only totals and no official result, so may be incomplete."""
    teams = season.teams
    return season.games.empty and bool(teams["games"].any()) and "won_division" not in teams


def _mask_unknown_odds(season: Season, table: pd.DataFrame) -> pd.DataFrame:
    """Return `table` with NaN odds and magic numbers if the remaining games are unknown."""
    if not is_progress_unknown(season):
        return table
    return table.assign(**dict.fromkeys(table.filter(regex="_odds$|_number$").columns, np.nan))


def simulate_qualification(simulation: Simulation) -> dict[str, NDArray[Any]]:
    """Run `simulation` without its bracket, and return arrays by team.

    Keys: games_left, projected_wins, projected_losses, low and high (the 90% range of wins, ends
    included), division_odds and playoff_odds (NaN without a playoff format).
    """
    berths = Berth.from_division(simulation), Berth.from_playoffs(simulation)
    return _build_qualification_columns(simulation, count_outcomes(simulation), *berths)


def _build_team_columns(season: Season) -> dict[str, object]:
    columns = {name: season.teams[name].array for name in _TEAM_COLUMNS}
    return {"season": season.year, "team": season.teams.index, **columns}


def _get_bracket(season: Season) -> Bracket | None:
    """Return the bracket known on the last played day, or None if it cannot be simulated."""
    bracket = season.postseason.bracket if season.postseason else None
    if not bracket or len(season.teams) == 1 or (season.finished and not season.has(Has.SCORES)):
        return None
    return bracket.mask_undecided_hosts(season.date_span[1] if season.date_span else None)


def count_outcomes(simulation: Simulation, bracket: Bracket | None = None) -> Outcomes:
    """Run `simulation`, and its postseason if `bracket` is given."""
    games_left, home_edge = simulation.full_segment.games_left, simulation.strengths.home_edge
    # The seasons by team, further wins, and whether the team qualified.
    joint = np.zeros((len(games_left), int(games_left.max(initial=0)) + 1, 2))
    counts: dict[str, Ints] = {}
    qualified_bits = []
    for batch in simulation.iter_batches():
        qualification = batch.qualification
        qualified = qualification.qualified.T
        for team_counts, cells in zip(joint, 2 * batch.wins + qualified, strict=True):
            team_counts += np.bincount(cells, minlength=team_counts.size).reshape(-1, 2)
        qualified_bits.append(np.packbits(qualified, axis=1))
        won = {
            "division": np.array([np.count_nonzero(row) for row in qualification.won_division.T])
        }
        if bracket:
            random, endings = batch.create_generator(Stream.POSTSEASON), batch.endings[-1]
            knockout = Knockout(
                simulation.postseason,
                bracket,
                simulation.season.alignment,
                endings,
                home_edge,
                random,
            )
            won |= knockout.simulate_bracket(qualification)
        counts = {berth: counts.get(berth, 0) + count for berth, count in won.items()}
    counts["playoff"] = joint[:, :, 1].sum(axis=1, dtype=np.int64)
    berths = {berth: count / simulation.season_count for berth, count in counts.items()}
    joint /= simulation.season_count
    return Outcomes(joint.sum(axis=2), joint[:, :, 1], berths, qualified_bits)


def _build_qualification_columns(
    simulation: Simulation, outcomes: Outcomes, division: Berth, playoffs: Berth
) -> dict[str, NDArray[Any]]:
    season, whole = simulation.season, simulation.full_segment
    projected = whole.wins + outcomes.mean_wins
    low, high = compute_90_percent_interval(outcomes.win_distribution)
    return {
        "games_left": whole.games_left.astype(int),
        "projected_wins": projected,
        "projected_losses": whole.wins + whole.losses + whole.games_left - projected,
        "low": whole.wins.astype(int) + low,
        "high": whole.wins.astype(int) + high,
        "division_odds": division.compute_odds(outcomes.berths["division"]),
        "playoff_odds": playoffs.compute_odds(outcomes.berths["playoff"])
        if season.postseason
        else np.full(len(projected), np.nan),
    }


def _build_postseason_columns(
    outcomes: Outcomes, playoffs: Berth, bracket: Bracket | None
) -> dict[str, object]:
    won = outcomes.berths
    odds: dict[str, object] = dict.fromkeys(["bye_odds", "pennant_odds", "title_odds"], np.nan)
    if not bracket:
        return odds
    if "bye" in won:
        odds["bye_odds"] = playoffs.compute_bye_odds(won["bye"])
    alive = playoffs.compute_odds(won["playoff"]) > 0
    eligible = playoffs.season.teams["league"].map(bracket.can_reach_final).to_numpy(bool)
    for berth, possible in (("pennant", alive), ("title", alive & eligible)):
        if berth in won and np.isclose(won[berth].sum(), won["playoff"].sum()):
            odds[f"{berth}_odds"] = playoffs.compute_odds(won[berth])  # Every qualifier wins it.
        elif berth in won:
            odds[f"{berth}_odds"] = Proof(np.zeros_like(alive), possible).clip_odds(won[berth])
    return odds
