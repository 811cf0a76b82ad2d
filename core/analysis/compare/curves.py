"""Expected wins as a function of run differential, and error as a function of the exponent."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from xwins.core.analysis.compare import custom_models as formula
from xwins.core.analysis.compare.comparison import Comparison
from xwins.core.arrays import Floats
from xwins.core.cache import cached
from xwins.core.models import MODELS
from xwins.core.models.model import Model
from xwins.core.models.pythagorean import FORMULAS, compute_pythagorean_share

MIN_EXPONENT, MAX_EXPONENT = 0.01, 40.0
_POINT_COUNT = 81


@dataclass(frozen=True)
class Curves:
    """Expected wins by run differential, for a team with a typical schedule and run environment.

    `wins` is indexed by run differential and has a column for each formula's name. `gaps` is the
    same, less Pythagenpat's wins.
    """

    games: int
    runs_per_game: float  # By both sides.
    wins: pd.DataFrame
    gaps: pd.DataFrame


@dataclass(frozen=True)
class ExponentSearch:
    errors: pd.DataFrame  # exponent, mae and rmse, over a range around the best.
    best: float  # To two decimals, by mean absolute error.
    best_mae: float
    best_by_rmse: float
    is_regressed: bool

    @property
    def limits(self) -> tuple[float, float]:
        return float(self.errors["exponent"].iloc[0]), float(self.errors["exponent"].iloc[-1])

    @property
    def default_exponent(self) -> float:
        """James's exponent of 2 if it is in the range, and otherwise the middle."""
        low, high = self.limits
        return 2.0 if low <= 2 else float(round((low + high) / 2))


@cached
def compute_formula_curves(comparison: Comparison, custom_models: tuple[Model, ...] = ()) -> Curves:
    """Evaluate the compared models that need only runs and games, or all of those if none is."""
    teams = comparison.teams
    games = round(float(teams["games"].median()))
    runs_per_game = float(
        (teams["runs_scored"] + teams["runs_allowed"]).sum() / teams["games"].sum()
    )
    margins = (teams["runs_scored"] - teams["runs_allowed"]) / teams["games"]
    max_margin = min(max(float(margins.abs().max()), 0.1 * runs_per_game), 0.9 * runs_per_game)
    differential = np.linspace(-max_margin, max_margin, _POINT_COUNT) * games
    scored = (runs_per_game * games + differential) / 2
    runs = scored, scored - differential, np.full(_POINT_COUNT, float(games)), runs_per_game / 2

    keys = [key for key in comparison.names if key in FORMULAS] or list(FORMULAS)
    functions = {MODELS[key].name: FORMULAS[key] for key in keys}
    for model in custom_models:
        if model.key == formula.FORMULA_KEY and (curve := formula.compile_curve(model)):
            functions[model.name] = curve
    wins = pd.DataFrame(
        {name: function(*runs) * games for name, function in functions.items()},
        pd.Index(differential, name="run_differential"),
    )
    gaps = wins.sub(FORMULAS["pythagenpat"](*runs) * games, axis=0)
    return Curves(games, runs_per_game, wins, gaps)


@cached
def search_exponents(comparison: Comparison) -> ExponentSearch:
    """Find the exponents that minimize MAE and RMSE, by coarse-to-fine grid search.

    The coarse grid is geometric: basketball needs about 14, and a prediction can need less than 1.
    """
    coarse_errors = _compute_errors(comparison, np.geomspace(MIN_EXPONENT, MAX_EXPONENT, 40))
    best = {}
    for metric in ("mae", "rmse"):
        center = _get_best_exponent(coarse_errors, metric)
        for width in (0.25, 0.02):
            grid = np.linspace(center * (1 - width), center * (1 + width), 31)
            center = _get_best_exponent(_compute_errors(comparison, _clip_exponents(grid)), metric)
        best[metric] = center
    plotted = np.linspace(0.5 * best["mae"], max(1.5 * best["mae"], 3), _POINT_COUNT)
    errors = _compute_errors(comparison, _clip_exponents(np.append(plotted, best["mae"])))
    is_regressed = comparison.shrinkage is not None
    return ExponentSearch(
        errors, _get_best_exponent(errors, "mae"), errors["mae"].min(), best["rmse"], is_regressed
    )


def compute_exponent_error(comparison: Comparison, exponent: float) -> float:
    """Return the mean absolute error, in wins, of the Pythagorean formula with `exponent`."""
    return float(_compute_errors(comparison, np.array([exponent]))["mae"].iloc[0])


def _clip_exponents(exponents: Floats) -> Floats:
    return np.unique(np.clip(exponents, MIN_EXPONENT, MAX_EXPONENT).round(2))


def _get_best_exponent(errors: pd.DataFrame, metric: str) -> float:
    return float(errors["exponent"].iloc[errors[metric].argmin()])


def _compute_errors(comparison: Comparison, exponents: Floats) -> pd.DataFrame:
    """Return mae and rmse by exponent, with the same regression as the leaderboard."""
    shrinkage = comparison.shrinkage
    teams = shrinkage.teams if shrinkage else comparison.teams
    scored, allowed = teams[["runs_scored", "runs_allowed"]].to_numpy().T
    wins, decided = comparison.teams[["wins", "decided"]].to_numpy().T
    rows = []
    for exponent in exponents:
        share = compute_pythagorean_share(scored, allowed, exponent)
        errors = (shrinkage.shrink(share) if shrinkage else share) * decided - wins
        rows.append((exponent, np.abs(errors).mean(), np.sqrt(errors @ errors / len(errors))))
    return pd.DataFrame(rows, columns=["exponent", "mae", "rmse"])
