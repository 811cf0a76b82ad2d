"""The `Model` interface and its result, `Estimate`."""

import functools
import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import cloudpickle
import numpy as np
import pandas as pd

from xwins.core.cache import Call, cached, cached_on_disk, compute_digest
from xwins.core.season import Has, Season

LUCK_SPREADS_PATH = Path(__file__).with_name("luck_spreads.json")  # From scripts/luck_spreads.py.
MEASURED_LUCK_SPREADS: frozendict[str, float] = frozendict(
    json.loads(LUCK_SPREADS_PATH.read_text())
)
BINOMIAL_LUCK_SPREAD = 0.5  # The standard deviation of one fair Bernoulli trial.


@dataclass(frozen=True)
class Estimate:
    """Expected winning percentages by team code, and the reason for each team that has none."""

    share: pd.Series
    declined: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Model:
    """An estimator of winning percentage, with the metadata that pages and tables show."""

    key: str
    name: str
    needs: tuple[Has, ...]
    function: Callable[[Season], Estimate]  # Called only on a season that has all of `needs`.
    formula: str = ""  # LaTeX.
    meaning: str = ""  # A sentence or two for a fan.
    citation: str = ""
    # Luck's standard deviation over the square root of games decided. Defaults to
    # `MEASURED_LUCK_SPREADS[key]`, or else `BINOMIAL_LUCK_SPREAD`.
    luck_spread: float = math.nan
    used_by: str = ""
    slow: bool = False  # If true, it runs as a separate job and its results are cached on disk.
    # For a model that is fitted to the records: each team's estimate from a fit without that team.
    held_out_function: Callable[[Season], Estimate] | None = None
    cache_scope: str = ""  # "" is shared; a user's model has a private scope.

    def __post_init__(self) -> None:
        if math.isnan(self.luck_spread):
            object.__setattr__(
                self, "luck_spread", MEASURED_LUCK_SPREADS.get(self.key, BINOMIAL_LUCK_SPREAD)
            )

    @functools.cached_property
    def fingerprint(self) -> str:
        """The cache key. It includes `function`, so models that share a key share no result."""
        # A private scope is unique to its model, whose function may not be picklable.
        return compute_digest(
            self.key, self.formula, self.cache_scope or cloudpickle.dumps(self.function)
        )

    def estimate(self, season: Season) -> Estimate:
        """Return the cached estimate, in which each team is in either `share` or `declined`.

        Raise `Unavailable` if `season` lacks any of `needs`.
        """
        return self.deferred(season).result()

    def deferred(self, season: Season) -> Call[Estimate]:
        """Return `estimate(season)` as a call that the scheduler can run."""
        return (_run_slow_model if self.slow else _run_model).deferred(self, season)


@cached
def _run_model(model: Model, season: Season) -> Estimate:
    season.require(*model.needs)
    result = model.function(season)
    teams = season.teams
    share = result.share.reindex(teams.index)
    has_no_decisions = teams["wins"].to_numpy() + teams["losses"].to_numpy() == 0
    problems = teams["problem"].to_numpy()
    is_declined = has_no_decisions | (problems != "") | share.isna().to_numpy()
    declined = {
        team: problems[index]
        or ("It has no wins or losses yet." if has_no_decisions[index] else "")
        or result.declined.get(team, "Its data lacks something that this model needs.")
        for index, team in zip(np.flatnonzero(is_declined), teams.index[is_declined], strict=True)
    }
    return Estimate(share[~is_declined] if declined else share, declined)


@cached_on_disk
def _run_slow_model(model: Model, season: Season) -> Estimate:
    return _run_model.uncached(model, season)
