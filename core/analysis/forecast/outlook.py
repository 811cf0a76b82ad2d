"""Next season's outlook: an unplayed season on a balanced schedule, and the change in wins."""

import dataclasses

import numpy as np
import pandas as pd

from xwins.core.analysis.forecast.adjustments import Adjustments, compute_strength_shifts
from xwins.core.analysis.forecast.games import build_results
from xwins.core.analysis.forecast.history import History
from xwins.core.analysis.forecast.simulation import check_league_size
from xwins.core.analysis.forecast.strength import (
    compute_prior_terms,
    estimate_strengths,
    load_constants,
)
from xwins.core.analysis.luck.expected_wins import compute_luck_table
from xwins.core.arrays import Floats
from xwins.core.cache import cached, cached_on_disk
from xwins.core.models.model import Model
from xwins.core.season import IDENTITY, Season
from xwins.core.season.dataset import Dataset
from xwins.core.season.postseason import Postseason, build_major_league_format
from xwins.core.season.rows import NO_GAMES

_SCHEDULED_GAMES = frozendict({1918: 154, 1981: 162, 1994: 162})


def get_scheduled_games(dataset: Dataset, season: Season) -> int | None:
    """Return the games per team originally scheduled if `season` was cut short, else None.

    The data has only the games that were played, so a forecast within such a season omits the rest.
    """
    major = dataset.major_league_history and (season.teams["league"] == "NL").any()
    return _SCHEDULED_GAMES.get(season.year) if major else None


_LENGTH_TOLERANCE = 0.03
CHANGE_COLUMNS = [
    "change_from_luck",
    "change_from_regression",
    "change_from_box_scores",
    "change_from_earlier_season",
    "change_from_age",
    "change_from_adjustment",
    "change_from_schedule",
]


def compute_win_changes(
    last: Season,
    outlook: pd.DataFrame,
    model: Model,
    season: Season,
    history: History,
    adjusted: Adjustments = (),
) -> pd.DataFrame:
    """Return `outlook` with last_wins, change, and `CHANGE_COLUMNS`, which add up to change.

    Where the seasons differ in length, the changes are `scaled` to last year's pace over next
    year's games. A new team has none of these. Rows are sorted by change.

    Args:
        last: The finished season.
        outlook: Rows of the `Projection.table` of `season`.
        model: Gives the expected wins, and so the luck, of `last`.
        season: The unplayed season after `last`.
        history: The features of the seasons before `season`.
        adjusted: The adjustments that `outlook` was projected with.
    """
    franchises = last.teams["franchise"]
    luck = compute_luck_table(last, model).set_index("team")["luck"].reindex(franchises.index)
    is_unique = ~franchises.duplicated(keep=False).to_numpy()
    rows = pd.Index(franchises[is_unique]).get_indexer(pd.Index(outlook["franchise"]))
    wins, losses, luck_wins = (
        np.append(values.to_numpy(float, na_value=np.nan)[is_unique], np.nan)[rows]
        for values in (last.teams["wins"], last.teams["losses"], luck)
    )
    games = outlook["games_left"].to_numpy(float)
    length_ratio = games / np.maximum(wins + losses, 1)
    scaled = np.abs(length_ratio - 1) > _LENGTH_TOLERANCE
    scale = np.where(scaled, length_ratio, 1)
    indices = season.teams.index.get_indexer(pd.Index(outlook["team"]))
    terms = {
        name: games * values[indices]
        for name, values in _itemize_win_percentages(season, history, adjusted).items()
    }
    # Where runs are missing, luck is unknown and the whole record regresses.
    terms["luck"] = -scale * np.nan_to_num(luck_wins)
    terms["regression"] += games / 2 - (scale * wins + terms["luck"])
    change = outlook["projected_wins"].to_numpy() - scale * wins
    terms["schedule"] = change - np.sum(list(terms.values()), axis=0)
    columns = {"last_wins": wins, "change": change, "scaled": scaled} | {
        name: np.where(np.isnan(change), np.nan, terms[name.removeprefix("change_from_")])
        for name in CHANGE_COLUMNS
    }
    table = pd.concat([outlook, pd.DataFrame(columns, outlook.index)], axis=1)
    return table.sort_values("change", kind="stable", ignore_index=True)


def _itemize_win_percentages(
    season: Season, history: History, adjusted: Adjustments
) -> dict[str, Floats]:
    """Split each team's preseason `Strengths.against_average`, less .500, into additive terms.

    `regression` is what the model keeps of last season from its scores alone, and `box_scores` is
    the difference that last season's counts make to that.
    """
    constants, strengths = load_constants(), estimate_strengths(build_results(season), history)
    terms = compute_prior_terms(history, constants)
    earlier, age = terms.pop("runs_the_year_before"), terms.pop("batter_age", 0)
    from_scores = compute_prior_terms(history.drop_box_scores(), constants)
    del from_scores["runs_the_year_before"]
    retained = np.sum(list(from_scores.values()), axis=0)
    log_odds = {
        "regression": retained,
        "box_scores": np.sum(list(terms.values()), axis=0) - retained,
        "earlier_season": earlier,
        "age": age,
    }
    # The secant slope makes the terms add up although the logistic function is not linear.
    edge, mean = strengths.against_average - 0.5, strengths.mean
    slope = np.divide(edge, mean, out=np.full(len(mean), 0.25), where=np.abs(mean) > 1e-9)
    shifted = strengths.shift(compute_strength_shifts(season, history, adjusted))
    return {name: slope * values for name, values in log_odds.items()} | {
        "adjustment": shifted.against_average - strengths.against_average
    }


_NORMAL_LENGTH_YEARS = 3  # A strike or a pandemic does not shorten the season after it.


def build_next_season(dataset: Dataset, season: Season) -> tuple[Season, Season | None]:
    """Return the next season before its first game, and its real data or None.

    If `dataset` lacks that season, it has the same teams as `season`.
    """
    main = _find_successor_group(dataset, season)
    if main is None:
        return _build_hypothetical_season(dataset, season), None
    played = dataset.load_season(season.year + 1, main)
    return _build_preseason(
        played, get_scheduled_games(dataset, played) or _compute_season_length(played)
    ), played


@cached
def _find_successor_group(dataset: Dataset, season: Season) -> bool | None:
    """Return whether the next season's teams are in the main leagues; None if there are none."""
    teams = dataset.directory
    teams = teams[teams["franchise"].isin(season.teams["franchise"])]
    successors = teams.loc[teams["season"] == season.year + 1, "main"]
    return bool(successors.any()) if len(successors) else None


@cached
def _build_hypothetical_season(dataset: Dataset, season: Season) -> Season:
    totals, year = dataset.totals, season.year + 1
    is_same_franchise = totals["franchise"].isin(season.teams["franchise"])
    recent = totals[
        is_same_franchise & totals["season"].between(year - _NORMAL_LENGTH_YEARS, season.year)
    ]
    length = (recent["wins"] + recent["losses"]).groupby(recent["season"]).median().max()
    postseason = season.postseason
    if postseason and dataset.major_league_history:
        postseason = build_major_league_format(year)
    return _build_unplayed_season(
        season, year, float(np.fmax(length, _compute_season_length(season))), postseason
    )


@cached_on_disk
def _build_preseason(season: Season, games: float) -> Season:
    """Return `season` before its first game, on a balanced schedule of `games` per team."""
    return _build_unplayed_season(season, season.year, games, season.postseason)


def _compute_season_length(season: Season) -> float:
    teams = season.teams
    to_play = pd.concat([season.remaining["team"], season.remaining["opponent"]]).value_counts()
    return float(
        (teams["wins"] + teams["losses"] + to_play.reindex(teams.index, fill_value=0)).median()
    )


def _build_unplayed_season(
    template: Season, year: int, games: float, postseason: Postseason | None
) -> Season:
    teams = template.teams
    check_league_size(len(teams), len(teams) * games / 2)
    # Leagues whose wins match their losses have not met.
    has_no_interleague_play = (
        not (teams["wins"] - teams["losses"]).groupby(teams["league"]).sum().any()
    )
    has_no_interleague_play = has_no_interleague_play and bool(teams["games"].any())
    pools = (
        [pool.index for _, pool in teams.groupby("league")]
        if has_no_interleague_play
        else [teams.index]
    )
    schedule = pd.concat(
        [_build_round_robin(pool, round(games)) for pool in pools], ignore_index=True
    )
    if postseason and postseason.second_half:  # A split is not known before the season.
        postseason = dataclasses.replace(postseason, second_half=None)
    return Season.from_games(
        year, teams[IDENTITY], NO_GAMES, template.origin, schedule, postseason=postseason
    )


def _build_round_robin(teams: pd.Index, games: int) -> pd.DataFrame:
    """Return a balanced schedule of `games` per team, half of them at home.

    If both the team count and `games` are odd, one team plays one game fewer.
    """
    count = len(teams)
    if count == 1:  # Its opponents are not in the data.
        return pd.DataFrame(
            {"team": teams.repeat(games), "opponent": "", "home": False, "date": pd.NaT}
        )
    # In round r, team i hosts team i + 1 + r, skipping itself.
    host = np.tile(np.arange(count), games // 2)
    visitor = (host + 1 + np.repeat(np.arange(games // 2), count) % (count - 1)) % count
    odd_game = np.arange(0, count - 1, 2)[: count * (games % 2)]
    host, visitor = np.append(host, odd_game), np.append(visitor, odd_game + 1)
    return pd.DataFrame(
        {"team": teams[host], "opponent": teams[visitor], "home": True, "date": pd.NaT}
    )
