"""Wins above expectation by managerial stint, summed by franchise or by manager."""

import collections
import itertools
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from xwins.core.analysis.luck.expected_wins import compute_luck_table
from xwins.core.analysis.luck.ladder import choose_runs_model, estimate_winning_share
from xwins.core.arrays import Floats, Ints
from xwins.core.cache import Call, cached, cached_on_disk
from xwins.core.errors import call_if_available
from xwins.core.intervals import compute_margin_of_error
from xwins.core.models import MODELS
from xwins.core.models.model import Model
from xwins.core.season import Has, Season
from xwins.core.season.dataset import Dataset

_FAST_MODEL_BATCH_SIZE = 40
_TEAM_COLUMNS = ["season", "team", "name", "league", "franchise", "model"]
_STINT_COLUMNS = ["manager", "manager_name", "wins", "losses", "estimated", "above"]
_UNKNOWN_MANAGER: dict[Hashable, Any] = {"manager": "", "manager_name": "", "wins": 1, "losses": 0}
_NAME_COLUMNS = frozendict(franchise="name", manager="manager_name")


def defer_stints(
    dataset: Dataset, years: Sequence[int], model: Model, is_main: bool = True
) -> list[Call[pd.DataFrame]]:
    """Return deferred `compute_stints` calls that cover `years` in batches, newest first."""
    directory = dataset.directory
    available_years = set(directory.loc[directory["main"] == is_main, "season"].tolist())
    newest_first = sorted(available_years.intersection(years), reverse=True)
    batches = itertools.batched(
        newest_first, 1 if model.slow else _FAST_MODEL_BATCH_SIZE, strict=False
    )
    return [compute_stints.deferred(dataset, batch, model, is_main) for batch in batches]


@cached_on_disk
def compute_stints(
    dataset: Dataset, years: tuple[int, ...], model: Model, is_main: bool
) -> pd.DataFrame:
    """Concatenate `compute_season_stints`, using the default model where `model` is unavailable."""
    tables = []
    for year in years:
        season = dataset.load_season(year, is_main)
        usable_model = (
            model if call_if_available(model.estimate, season) else MODELS[dataset.default_model]
        )
        tables.append(compute_season_stints.uncached(dataset, season, usable_model))
    return pd.concat(tables, ignore_index=True)


@cached
def compute_season_stints(dataset: Dataset, season: Season, model: Model) -> pd.DataFrame:
    """Return a row per manager of each team with an estimate; `manager` is "" if unknown.

    Columns: season, team, name, league, franchise, model, manager, manager_name, wins, losses,
    above (wins above `model`'s), chance (half-width of its 95% range) and estimated (whether the
    record is prorated from the team's). Wins, losses and above sum to the team's.
    """
    if (luck := call_if_available(compute_luck_table, season, model)) is None:
        return pd.DataFrame()
    managers, stints_by_team = dataset.load_managers(), collections.defaultdict(list)
    if season.finished and not season.date_range:
        for stint in managers[managers["season"] == season.year].to_dict("records"):
            if stint["wins"] + stint["losses"] > 0:
                stints_by_team[stint["team"]].append(stint)
    rows = []
    for team in luck[luck["luck"].notna()].to_dict("records"):
        stints = stints_by_team[team["team"]] or [_UNKNOWN_MANAGER]
        records = np.array([[stint["wins"], stint["losses"]] for stint in stints])
        is_prorated = records.sum(axis=0).tolist() != [team["wins"], team["losses"]]
        own_luck = np.zeros(len(stints))
        if is_prorated:
            records = _prorate_record(team["wins"], team["losses"], records.sum(axis=1))
        elif len(stints) > 1 and season.has(Has.SCORES):
            own_luck = _compute_stint_luck(dataset, season, team["team"], pd.DataFrame(stints))
        # Luck not attributed to one manager's games is divided in proportion to decisions.
        above = own_luck + records.sum(axis=1) / records.sum() * (team["luck"] - own_luck.sum())
        for stint, record, wins_above in zip(stints, records.tolist(), above, strict=True):
            identity = [
                *(team[key] for key in _TEAM_COLUMNS),
                stint["manager"],
                stint["manager_name"],
            ]
            rows.append([*identity, *record, is_prorated and len(stints) > 1, wins_above])
    table = pd.DataFrame(rows, columns=[*_TEAM_COLUMNS, *_STINT_COLUMNS])
    decisions = (table["wins"] + table["losses"]).to_numpy(float)
    return table.assign(chance=compute_margin_of_error(model.luck_spread, decisions))


def aggregate_stints(stint_table: pd.DataFrame, by: str) -> pd.DataFrame:
    """Sum `stint_table` by `by` ("franchise" or "manager"), in descending order of `above`.

    Columns: `by`, name, years, games, wins, above, chance and unusual (`above` exceeds `chance`).
    """
    rows = stint_table[stint_table[by] != ""].sort_values("season")  # The newest name is last.
    rows = rows.assign(games=rows["wins"] + rows["losses"], variance=rows["chance"] ** 2)
    groups = rows.groupby(by)
    table = groups[["games", "wins", "above"]].sum()
    first, last = groups["season"].min().tolist(), groups["season"].max().tolist()
    spans = [f"{a}–{b}" if a < b else str(a) for a, b in zip(first, last, strict=True)]
    table.insert(0, "years", spans)
    table.insert(0, "name", groups[_NAME_COLUMNS[by]].last())
    table["chance"] = np.sqrt(groups["variance"].sum())
    table["unusual"] = table["above"].abs() > table["chance"]
    return table.sort_values("above", ascending=False).reset_index()


def _prorate_record(wins: int, losses: int, games: Ints) -> Ints:
    """Divide a team's record in proportion to its managers' `games`, with a row for each.

    Many Negro League managers are credited with games that their teams' records exclude.
    """
    # Rounding the running totals keeps the sum exact.
    running = np.outer(games.cumsum() / games.sum(), [wins, losses]).round().astype(int)
    return np.diff(running, axis=0, prepend=0)


def _compute_stint_luck(
    dataset: Dataset, season: Season, team: str, managers: pd.DataFrame
) -> Floats:
    """Return each manager's wins above those expected from the runs in his games.

    Stints are assumed to be consecutive. If that does not reproduce their win totals, as when an
    interim manager's games fall within another stint, return zeros.
    """
    games = season.get_team_games(team)
    ends = np.minimum(managers["games"].cumsum().to_numpy(int), len(games))

    def sum_by_stint(values: pd.Series) -> Floats:
        return np.diff(np.append(0, values.cumsum())[ends], prepend=0)

    wins, losses = (sum_by_stint(games["result"] == result) for result in "WL")
    if (wins != managers["wins"].to_numpy()).any():
        return np.zeros(len(managers))
    scored, allowed = map(sum_by_stint, (games["runs_scored"], games["runs_allowed"]))
    share = estimate_winning_share(
        season, choose_runs_model(dataset), scored, allowed, np.diff(ends, prepend=0)
    )
    return wins - share * (wins + losses)
