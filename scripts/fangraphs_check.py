"""Write clutch.json or wpa.json: `python -m scripts.fangraphs_check clutch|wpa BATTING PITCHING`.

The CSV files are FanGraphs' team tables, with the columns Season, Team, and Clutch or WPA, as
pybaseball's `team_batting` and `team_pitching` give them. `clutch` needs those seasons' game logs
(`xwins fetch`). `wpa` uses the seasons whose plays are stored too, or are in `XWINS_PLAYS`.
"""

import dataclasses
import json
import sys
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from xwins.core.analysis.luck import innings, players
from xwins.core.errors import Error, UserError, map_available
from xwins.core.season.dataset import Dataset
from xwins.core.sources.mlb import get_major_leagues
from xwins.core.sources.plays import find_plays


def correlate_clutch(dataset: Dataset, files: Sequence[Path]) -> innings.ClutchCorrelation:
    clutch = _read_column(files, "Clutch", innings.SIDES).dropna()
    years = sorted(clutch.index.unique("season").tolist())
    table = pd.concat(map(innings.compute_innings_table, dataset.load_seasons(years)))
    table = table.set_index(["season", "team"])
    if unknown := clutch.index.difference(table.index).tolist():
        raise UserError(f"The files name a team that is not known: {unknown[0]}.")
    luck = {side: sum(table[f"{side}_{key}"] for key in innings.STAGES) for side in innings.SIDES}
    correlations = clutch.corrwith(pd.DataFrame(luck)).round(2).tolist()
    return innings.ClutchCorrelation(years[0], years[-1], len(clutch), *correlations)


def correlate_wpa(dataset: Dataset, files: Sequence[Path]) -> players.WpaCorrelation:
    published = _read_column(files, "WPA", ("batter", "pitcher"))
    seasons = dataset.load_seasons(sorted(published.index.unique("season")))
    results = map_available(
        lambda each: players.compute_player_luck(each, find_plays(each)), seasons
    )
    if not results:
        raise UserError("None of the files' seasons has stored plays.")
    rows = pd.concat(result.players for result in results)
    computed = rows.pivot_table("wpa", ["season", "team"], "role", "sum")
    if unknown := computed.index.difference(published.index).tolist():
        raise UserError(f"The files lack a team: {unknown[0]}.")
    years = computed.index.unique("season").tolist()
    correlations = published.corrwith(computed).round(2).tolist()
    return players.WpaCorrelation(years, len(computed), *correlations)


def _read_column(files: Sequence[Path], column: str, names: Sequence[str]) -> pd.DataFrame:
    """Return `column` of each of `files` under its entry of `names`, by season and team."""
    keys = ["Season", "Team"]
    tables = (pd.read_csv(file, usecols=[*keys, column], index_col=keys) for file in files)
    return pd.concat(tables, axis=1).set_axis(list(names), axis=1).rename_axis(["season", "team"])


if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[1] not in ("clutch", "wpa"):
        raise SystemExit(__doc__)
    is_clutch = sys.argv[1] == "clutch"
    correlate = correlate_clutch if is_clutch else correlate_wpa
    try:
        check = correlate(get_major_leagues(), list(map(Path, sys.argv[2:])))
    except (Error, OSError, ValueError) as reason:
        raise SystemExit(str(reason)) from None
    print(check)
    output_file = innings.CLUTCH_FILE if is_clutch else players.WPA_FILE
    output_file.write_text(json.dumps(dataclasses.asdict(check), indent=2) + "\n")
