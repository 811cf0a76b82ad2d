"""Fit the luck ladder's steps.json: `python -m scripts.ladder_constants`.

Needs the game logs from 1955 on (`xwins fetch`).
"""

import json

import numpy as np
import pandas as pd

from xwins.core.analysis.luck.ladder import (
    ESTIMATED_SEQUENCING,
    STEPS,
    STEPS_FILE,
    UNDIVIDED,
    compute_ladder_table,
)
from xwins.core.season import Has, Season
from xwins.core.season.dataset import Dataset
from xwins.core.sources.mlb import get_major_leagues

YEARS = range(1955, 2026)  # Box scores have every count from 1955 on.
MIN_DECISIONS = 150


def fit_constants(dataset: Dataset) -> pd.DataFrame:
    """Return a row per step: spread and carry_over for steps.json, and sd and correlation."""
    seasons = dataset.load_seasons(YEARS)
    if not all(season.has(Has.BOX_SCORES) for season in seasons):
        raise SystemExit(f"This needs the game logs of {YEARS[0]}–{YEARS[-1]}: run `xwins fetch`.")
    table = pd.concat([compute_ladder_table(season) for season in seasons], ignore_index=True)
    from_totals = pd.concat(
        [compute_ladder_table(_build_totals_season(dataset, season)) for season in seasons]
    )
    table[ESTIMATED_SEQUENCING.key] = from_totals[ESTIMATED_SEQUENCING.column].to_numpy()
    table[UNDIVIDED.key] = table[UNDIVIDED.column]
    table["decided"] = table["wins"] + table["losses"]
    full = table[table["decided"] >= MIN_DECISIONS]
    pairs = full.merge(
        full.assign(season=full["season"] - 1), on=["season", "franchise"], suffixes=("", "_next")
    )
    rows = {
        step: {
            "spread": np.sqrt((full[step] ** 2 / full["decided"]).mean()),
            "carry_over": np.polyfit(pairs[step], pairs[f"{step}_next"], 1)[0],
            "sd": full[step].std(),
            "correlation": pairs[step].corr(pairs[f"{step}_next"]),
        }
        for step in [*STEPS, ESTIMATED_SEQUENCING.key, UNDIVIDED.key]
    }
    return pd.DataFrame(rows).T


def _build_totals_season(dataset: Dataset, season: Season) -> Season:
    teams = dataset.totals[(dataset.totals["season"] == season.year) & dataset.totals["main"]]
    teams = teams.set_index("team").loc[season.teams.index]
    return Season.from_totals(season.year, teams, season.origin)


if __name__ == "__main__":
    fitted = fit_constants(get_major_leagues()).round(2)
    print(fitted)
    STEPS_FILE.write_text(
        json.dumps(fitted[["spread", "carry_over"]].to_dict("index"), indent=2) + "\n"
    )
