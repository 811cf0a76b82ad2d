"""A user's Python function as a model."""

import functools
import inspect
from collections.abc import Callable, Collection, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from xwins.core.cache import create_private_scope
from xwins.core.errors import UserError
from xwins.core.models.model import Estimate, Model
from xwins.core.season import BOX_SCORE, RECORD, Has, Season

type ShareFunction = (
    Callable[[pd.DataFrame], ArrayLike] | Callable[[pd.DataFrame, pd.DataFrame], ArrayLike]
)

_GAME_COLUMNS = [
    "date", "team", "opponent", "home", "runs_scored", "runs_allowed", "result", "innings",
    "line_score", "line_score_allowed",
]  # fmt: skip


def build_function_models(
    functions: Sequence[ShareFunction], reserved_keys: Collection[str]
) -> list[Model]:
    """Wrap `functions` as models, with unique keys that are not in `reserved_keys`.

    Each takes a season's totals, one row per team, and returns their winning percentages. One that
    requires a second argument also gets the games that those totals count.
    """
    models: dict[str, Model] = {}
    for number, function in enumerate(functions, 1):
        key = getattr(function, "__name__", "function").strip("<>").lower()
        key = f"{key}-{number}" if key in reserved_keys or key in models else key
        takes_games = _has_games_parameter(function, key)
        needs = (Has.SCORES if takes_games else Has.TOTALS,)
        estimate = functools.partial(_estimate_from_function, function, key, takes_games)
        # The function may be impure, so a random scope prevents reuse of its results.
        models[key] = Model(key, key, needs, estimate, cache_scope=create_private_scope())
    return list(models.values())


def _has_games_parameter(function: ShareFunction, key: str) -> bool:
    """Return whether `function` takes the games: as a required parameter, or one named `games`."""
    try:
        signature = inspect.signature(function)
    except ValueError:  # Some compiled functions have no signature.
        return False
    if list(signature.parameters)[1:2] != ["games"] and _can_bind_arguments(signature, 1):
        return False
    if not _can_bind_arguments(signature, 2):
        raise UserError(f"{key} must take the teams' totals and, optionally, their games.")
    return True


def _can_bind_arguments(signature: inspect.Signature, count: int) -> bool:
    try:
        signature.bind(*range(count))
    except TypeError:
        return False
    return True


def _estimate_from_function(
    function: Callable[..., ArrayLike], key: str, takes_games: bool, season: Season
) -> Estimate:
    tables = [season.teams.filter([*RECORD, *BOX_SCORE])]
    if takes_games:
        games = season.games.reset_index(drop=True)
        starters = games.get("starter_name", games.get("starter"))
        tables.append(games.reindex(columns=_GAME_COLUMNS).assign(starter=starters))
    returned = function(*(table.assign(season=season.year).copy(deep=True) for table in tables))
    try:
        # A Series is matched by team.
        share: pd.Series = pd.Series(returned, season.teams.index, float)
    except TypeError, ValueError:
        raise UserError(f"{key} must return a number for each of the teams.") from None
    if share.isna().all() or np.count_nonzero((share < 0) | (share > 1)) > share.count() / 2:
        raise UserError(
            f"{key} must return winning percentages from 0 to 1, indexed like its argument."
        )
    share = share.where(np.isfinite(share)).clip(0, 1)
    return Estimate(share, dict.fromkeys(share.index[share.isna()], "It has no value there."))
