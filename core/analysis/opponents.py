"""Tables of schedule strength, opponent-adjusted runs and ratings."""

import dataclasses

import numpy as np
import pandas as pd

from xwins.core.analysis.luck.expected_wins import compute_luck_table
from xwins.core.analysis.luck.ladder import compute_ladder_table
from xwins.core.analysis.luck.plays import compute_starter_lines
from xwins.core.analysis.parks import Pooled, build_park_table, compute_park_multipliers
from xwins.core.cache import cached, cached_on_disk
from xwins.core.errors import Unavailable, call_if_available
from xwins.core.models.model import Model
from xwins.core.models.opponents import MODELS_BY_DISTRIBUTION, is_opponent_adjusted
from xwins.core.models.opponents.loftus import ScoreDistribution, compute_game_blame
from xwins.core.models.opponents.pitching import PitchingBasis, select_pitching_basis
from xwins.core.models.opponents.schedule import (
    compute_balanced_runs,
    compute_run_ratings,
    compute_srs,
)
from xwins.core.season import Has, Season, select_game_columns
from xwins.core.sources.plays import PlayFile, find_plays

_MIN_PLAY_COVERAGE = 0.9  # Fraction of a season's games.


def add_starter_innings(season: Season) -> Season:
    """Return `season` with `PitchingBasis.STARTER_INNINGS` if its plays are stored, else unchanged.

    It never downloads. Models take the plain season, so that all seasons are estimated alike.
    """
    if select_pitching_basis(season) is PitchingBasis.TEAM_AVERAGE:
        return season
    try:
        return _join_starter_lines(season, find_plays(season))
    except Unavailable:
        return season


@cached
def _join_starter_lines(season: Season, file: PlayFile) -> Season:
    lines = compute_starter_lines(season, file)
    if len(lines) < _MIN_PLAY_COVERAGE * len(season.games):
        raise Unavailable(f"Too few games of {season.year} have plays.")
    return dataclasses.replace(season, games=season.games.join(lines))


@cached_on_disk
def build_blame_table(season: Season, distribution: ScoreDistribution) -> pd.DataFrame:
    """Build a row per team and game: season, team, game and blame columns, and pitching_basis."""
    blame = compute_game_blame(season, distribution)
    games = season.games
    table = pd.concat([games["team"], select_game_columns(games, "starter_name"), blame], axis=1)
    table.insert(0, "season", season.year)
    return table.assign(pitching_basis=str(select_pitching_basis(season)))


@cached_on_disk
def build_starters_table(season: Season, distribution: ScoreDistribution) -> pd.DataFrame:
    """Build a row per team and starter, sorted by descending starts.

    Columns: season, team, nickname, starter, starts, and the means over those starts of
    runs_allowed (by the whole staff), opponents_offense, blame and adjusted_runs_allowed; and
    pitching_basis.
    """
    season.require(Has.STARTERS)
    blame = compute_game_blame(season, distribution)
    games = season.games
    names = games.get("starter_name", games["starter"]).fillna(games["starter"])
    starts = blame.assign(runs_allowed=games["runs_allowed"], name=names)
    table = starts.groupby([games["team"], games["starter"].rename("code")]).agg(
        starter=("name", "first"),
        starts=("name", "size"),
        runs_allowed=("runs_allowed", "mean"),
        opponents_offense=("opponents_offense", "mean"),
        blame=("blame_allowed", "mean"),
        adjusted_runs_allowed=("adjusted_runs_allowed", "mean"),
    )
    table = table.droplevel("code").reset_index()
    table.insert(0, "season", season.year)
    table.insert(2, "nickname", season.teams["nickname"].reindex(table["team"]).array)
    table["pitching_basis"] = str(select_pitching_basis(season))
    return table.sort_values("starts", ascending=False, kind="stable", ignore_index=True)


def select_regular_starters(starters: pd.DataFrame) -> pd.DataFrame:
    """Select `starters` with at least half the maximum starts, by ascending adjusted runs."""
    regulars = starters[starters["starts"] >= starters["starts"].max() / 2]
    return regulars.sort_values("adjusted_runs_allowed", kind="stable")


@cached
def build_head_to_head_table(season: Season, team: str) -> pd.DataFrame:
    """Build a row per opponent of `team`, sorted by descending games.

    Columns: season; the opponent's team, name, nickname and srs; games, wins and losses against it.
    """
    ratings = compute_srs(season)
    rows = season.find_team_rows(team)
    opponents, results = season.opponent_indices[rows], season.games["result"].to_numpy()[rows]
    table = season.teams[["name", "nickname"]].join(ratings["srs"]).reset_index()
    table.insert(0, "season", season.year)
    for name, mask in (("games", None), ("wins", results == "W"), ("losses", results == "L")):
        table[name] = np.bincount(opponents, mask, len(table)).astype(int)
    return table[table["games"] > 0].sort_values(["games", "srs"], ascending=False)


_TEAM_COLUMNS = ["name", "nickname", "league", "games", "wins", "runs_scored", "runs_allowed"]


@cached_on_disk
def build_opponents_table(season: Season, distribution: ScoreDistribution) -> pd.DataFrame:
    """Build a row per team, with runs adjusted under `distribution`.

    Columns: season, team, name, nickname, league, games, wins, runs_scored, runs_allowed,
    opponents_offense and opponents_pitching (runs per game), adjusted_runs_scored and
    adjusted_runs_allowed (Loftus's), balanced_runs_scored and balanced_runs_allowed (against a
    balanced schedule), srs and schedule_strength (runs per game), and pitching_basis.
    """
    blame, ratings = compute_game_blame(season, distribution), compute_srs(season)
    balanced = compute_balanced_runs(season, season.teams)
    by_team = blame.groupby(season.games["team"].to_numpy(str))
    means = by_team[["opponents_offense", "opponents_pitching"]].mean()
    totals = by_team[["adjusted_runs_scored", "adjusted_runs_allowed"]].sum()
    parts: list[pd.DataFrame | pd.Series] = [
        means,
        totals,
        balanced.add_prefix("balanced_"),
        ratings,
    ]
    table = season.teams[_TEAM_COLUMNS].join(parts).reset_index(names="team")
    table.insert(0, "season", season.year)
    return table.assign(pitching_basis=str(select_pitching_basis(season)))


@cached_on_disk
def build_schedule_table(season: Season, model: Model) -> pd.DataFrame:
    """Build a row per team with a decision, sorted from the hardest schedule to the easiest.

    `model` is the luck ladder's. Columns: season, team, name, nickname, league, wins, schedule
    (the ladder's step, in wins), srs and schedule_strength.
    """
    ladder, ratings = compute_ladder_table(season, model), compute_srs(season)
    table = ladder[["season", "team", "name", "nickname", "league", "wins", "schedule"]]
    table = table.join(ratings, on="team").dropna(subset="schedule")
    if table.empty:
        raise Unavailable("No team has a win or a loss to put a figure on.")
    return table.sort_values("schedule", kind="stable", ignore_index=True)


@cached_on_disk
def build_methods_table(
    season: Season, model: Model, ladder_model: Model, distribution: ScoreDistribution
) -> pd.DataFrame:
    """Compare expected wins with two opponent adjustments, in a row per team.

    Args:
        model: Gives expected_wins and luck.
        ladder_model: Gives schedule, as in `build_schedule_table`.
        distribution: Gives opponent_adjusted, the expected wins from Loftus's adjusted runs.

    Returns:
        Those columns; season, team, name, nickname and wins; and balanced, which is expected_wins
        minus schedule, or expected_wins if `model` is already opponent-adjusted.
    """
    table = compute_luck_table(season, model)
    adjusted = compute_luck_table(season, MODELS_BY_DISTRIBUTION[distribution])
    schedules = build_schedule_table(season, ladder_model)
    schedule = table["team"].map(schedules.set_index("team")["schedule"])
    table = table[["season", "team", "name", "nickname", "wins", "expected_wins", "luck"]].assign(
        schedule=schedule,
        balanced=table["expected_wins"] - (0 if is_opponent_adjusted(model) else schedule),
        opponent_adjusted=adjusted["expected_wins"],
    )
    return table.dropna().sort_values("wins", ascending=False, kind="stable")


@cached
def build_ratings_table(season: Season, pooled: Pooled) -> pd.DataFrame:
    """Build a row per team, rated for opponents and, if home teams are known, `pooled` parks.

    Columns: season, team, name, nickname, league; scored, allowed, offense_rating and
    pitching_rating, in runs per game (see `compute_run_ratings`); and shrunk_factor, or NaN.
    """
    teams, parks = season.teams, call_if_available(build_park_table, *pooled)
    park_multipliers = (
        np.ones(len(season.games)) if parks is None else compute_park_multipliers(season, parks)
    )
    table = teams[["name", "nickname", "league"]].assign(
        scored=teams["runs_scored"] / teams["games"],
        allowed=teams["runs_allowed"] / teams["games"],
        shrunk_factor=np.nan if parks is None else parks["shrunk_factor"].to_numpy(),
    )
    table = table.join(compute_run_ratings(season, teams, park_multipliers)).reset_index()
    table.insert(0, "season", season.year)
    return table


@cached
def build_rated_opponents_table(
    season: Season, pooled: Pooled, distribution: ScoreDistribution
) -> pd.DataFrame:
    """Join `build_opponents_table` with offense_rating, pitching_rating and shrunk_factor."""
    ratings = build_ratings_table(season, pooled)
    columns = ["offense_rating", "pitching_rating", "shrunk_factor"]
    return build_opponents_table(season, distribution).join(ratings[columns])
