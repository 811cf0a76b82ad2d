"""Measure the models' luck_spreads.json: `python -m scripts.luck_spreads [KEY…]`.

A spread is the root mean square of luck over the square root of games decided, pooled over the
major leagues from 1901 on. Needs those seasons' game logs (`xwins fetch`).
"""

import json
import sys

import numpy as np
import pandas as pd

from xwins.core import jobs
from xwins.core.analysis.luck.expected_wins import tabulate_estimate
from xwins.core.models import MODELS, find_model
from xwins.core.models.model import LUCK_SPREADS_PATH, MEASURED_LUCK_SPREADS, Model
from xwins.core.season import Season
from xwins.core.sources.mlb import get_major_leagues

YEARS = range(1901, 2026)


def compute_pooled_luck(seasons: list[Season], model: Model) -> pd.DataFrame:
    estimates = jobs.run_all([model.deferred(season) for season in seasons])
    return pd.concat(
        tabulate_estimate(seasons[index], model, estimate)
        for index, estimate in estimates.results.items()
    ).dropna(subset="luck")


def compute_luck_spread(table: pd.DataFrame) -> float:
    return float(np.sqrt((table["luck"] ** 2 / (table["wins"] + table["losses"])).mean()))


if __name__ == "__main__":
    spreads = {key: known for key, known in MEASURED_LUCK_SPREADS.items() if key in MODELS}
    modern_seasons = get_major_leagues().load_seasons(YEARS)
    for model in map(find_model, sys.argv[1:] or MODELS):
        table = compute_pooled_luck(modern_seasons, model)
        spreads[model.key] = round(compute_luck_spread(table), 2)
        print(
            f"{model.key:25} {compute_luck_spread(table):.3f} over {len(table):,} team-seasons",
            flush=True,
        )
    LUCK_SPREADS_PATH.write_text(json.dumps(spreads, indent=2, sort_keys=True) + "\n")
