"""Luck in every finished season, and a team's rank among them."""

from typing import Any

import numpy as np
import pandas as pd

from xwins.core.analysis.history.team_seasons import (
    RowRequest,
    list_season_calls,
    list_seasons,
    list_sources,
    load_rows,
)
from xwins.core.cache import Call, cached
from xwins.core.errors import Unavailable
from xwins.core.intervals import compute_margin_of_error
from xwins.core.models.model import Model
from xwins.core.season import IDENTITY, RECORD
from xwins.core.season.dataset import Dataset


def list_luck_history_calls(dataset: Dataset, model: Model, is_main: bool) -> list[Call[Any]]:
    """Return the per-decade calls behind `compute_luck_history`: none for a formula of runs."""
    return list_season_calls(dataset, _build_request(dataset, model, is_main))


@cached
def compute_luck_history(dataset: Dataset, model: Model, is_main: bool) -> pd.DataFrame:
    """Return the records, luck and `chance` of every finished season's teams.

    A formula of runs is applied to the official totals, so no game is read.
    """
    request = _build_request(dataset, model, is_main)
    if (
        not request.seasons
        or (rows := load_rows.uncached(dataset, request).dropna(subset="luck")).empty
    ):
        raise Unavailable(f"There is no finished season that {model.name} can serve.")
    table = rows[["season", "team", *IDENTITY, *RECORD, "expected_wins", "luck"]]
    decisions = table["wins"] + table["losses"]
    return table.assign(chance=compute_margin_of_error(model.luck_spread, decisions))


def rank_in_history(luck_history: pd.DataFrame, row: pd.Series, is_whole_season: bool) -> int:
    """Return the 1-based rank of `row`'s luck in `luck_history`, from the extreme of its sign.

    Unless `is_whole_season`, historical luck is first rescaled to the number of games in `row`.
    """
    others = luck_history["luck"].to_numpy()
    if is_whole_season:  # Its own official runs may differ slightly from its game log's.
        is_same = (luck_history["season"] == row["season"]) & (luck_history["team"] == row["team"])
        others = others[~is_same.to_numpy()]
    else:  # Luck grows with the square root of games played.
        others = others / luck_history["chance"].to_numpy() * row["chance"]
    direction = np.sign(row["luck"]) or 1
    return 1 + int((direction * others > direction * row["luck"] + 1e-9).sum())


@cached
def _build_request(dataset: Dataset, model: Model, is_main: bool) -> RowRequest:
    totals = dataset.totals
    seasons = list_seasons(totals[totals["finished"] & (totals["main"] == is_main)])
    return RowRequest(seasons, model.key, list_sources((), model.key, is_cut=False))
