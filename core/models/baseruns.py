"""David Smyth's BaseRuns: runs estimated from hits, walks and outs."""

import numpy as np
import pandas as pd

from xwins.core.arrays import Floats
from xwins.core.models.model import Estimate, Model
from xwins.core.models.pythagorean import estimate_from_runs
from xwins.core.season import BATTING, Has, Season


def compute_base_runs(season: Season) -> pd.DataFrame:
    """Return `runs_scored` and `runs_allowed` by team, scaled to the league's actual runs."""
    teams = season.teams
    return _scale_to_league(
        season, compute_unscaled_base_runs(teams), compute_unscaled_base_runs(teams, "_allowed")
    )


def compute_unscaled_base_runs(counts: pd.DataFrame, suffix: str = "") -> Floats:
    """Return BaseRuns for each row of `counts`; `suffix="_allowed"` selects the pitching side."""
    count = {name: counts[name + suffix].to_numpy(float) for name in BATTING}
    hits, home_runs = count["hits"], count["home_runs"]
    free_bases = count["walks"] + count["hit_by_pitch"]
    lost_runners = count["caught_stealing"] + count["double_plays"]
    advances = 1.1 * (
        _compute_hit_advancement(hits, count["doubles"] + 2 * count["triples"], home_runs)
        + 0.1 * (free_bases - count["intentional_walks"])
        + 0.9 * (count["stolen_bases"] - lost_runners)
    )
    runners = hits + free_bases - count["intentional_walks"] / 2 - home_runs
    return _apply_base_runs_formula(
        runners, advances, count["at_bats"] - hits + lost_runners, home_runs
    )


def estimate_base_runs(season: Season) -> pd.DataFrame:
    """Approximate `compute_base_runs` from basic totals, by Smyth's simple formula.

    Doubles, triples and at-bats allowed were not recorded, so they are imputed at league rates.
    """
    is_valid = season.teams["problem"].to_numpy() == ""

    def get_total(name: str) -> Floats:
        return np.where(is_valid, season.teams[name].to_numpy(float), np.nan)

    def compute_side_runs(suffix: str, extra_bases: Floats, outs: Floats) -> Floats:
        hits, home_runs, walks = (
            get_total(name + suffix) for name in ("hits", "home_runs", "walks")
        )
        advances = 1.02 * (_compute_hit_advancement(hits, extra_bases, home_runs) + 0.1 * walks)
        return _apply_base_runs_formula(hits + walks - home_runs, advances, outs, home_runs)

    extra_bases = get_total("doubles") + 2 * get_total("triples")
    batting_outs = get_total("at_bats") - get_total("hits")
    per_hit_in_park = _compute_pooled_ratio(extra_bases, get_total("hits") - get_total("home_runs"))
    extra_bases_allowed = per_hit_in_park * (
        get_total("hits_allowed") - get_total("home_runs_allowed")
    )
    pitching_outs = get_total("outs_pitched") * _compute_pooled_ratio(
        batting_outs, get_total("outs_pitched")
    )
    return _scale_to_league(
        season,
        compute_side_runs("", extra_bases, batting_outs),
        compute_side_runs("_allowed", extra_bases_allowed, pitching_outs),
    )


def _compute_hit_advancement(hits: Floats, extra_bases: Floats, home_runs: Floats) -> Floats:
    total_bases = hits + extra_bases + 3 * home_runs
    return 1.4 * total_bases - 0.6 * hits - 3 * home_runs


def _apply_base_runs_formula(
    runners: Floats, advances: Floats, outs: Floats, home_runs: Floats
) -> Floats:
    advances = np.maximum(advances, 0)  # A game or two can have more lost runners than hits.
    return runners * advances / np.maximum(advances + outs, 1e-9) + home_runs


def _compute_pooled_ratio(numerator: Floats, denominator: Floats) -> float:
    known = ~np.isnan(numerator + denominator)
    return float(numerator[known].sum() / max(denominator[known].sum(), 1e-9))


def _scale_to_league(season: Season, scored: Floats, allowed: Floats) -> pd.DataFrame:
    teams = season.teams
    sides = {"runs_scored": scored, "runs_allowed": allowed}
    scaled = {
        name: runs * _compute_pooled_ratio(teams[name].to_numpy(float), runs)
        for name, runs in sides.items()
    }
    return pd.DataFrame(scaled, teams.index)


def _estimate_from_box_scores(season: Season) -> Estimate:
    return estimate_from_runs(season, compute_base_runs(season))


def _estimate_from_basic_counts(season: Season) -> Estimate:
    return estimate_from_runs(season, estimate_base_runs(season))


BASERUNS = Model(
    key="baseruns",
    name="BaseRuns",
    formula=r"\text{Pythagenpat on } \frac{A \cdot B}{B + C} + HR",
    meaning="Starts from hits, walks and outs instead of runs (A is runners, B their advancement, "
    "C outs), so that bunching hits together also counts as luck.",
    citation="David Smyth, Base Runs",
    needs=(Has.BOX_SCORES,),
    function=_estimate_from_box_scores,
    used_by="FanGraphs",
)
BASERUNS_ESTIMATED = Model(
    key="baseruns-estimated",
    name="Estimated BaseRuns",
    formula=r"\text{Pythagenpat on } \frac{(H + BB - HR) \cdot B}{B + AB - H} + HR",
    meaning="BaseRuns from season totals alone, with extra-base hits allowed at the league's rate.",
    citation="David Smyth, Base Runs",
    needs=(Has.BASIC_COUNTS,),
    function=_estimate_from_basic_counts,
)
