"""Reference sizes for an adjustment: the batting runs of real players above a bench player's."""

import pandas as pd

from xwins.core.cache import cached_on_disk
from xwins.core.sources.lahman import read_table

# Runs per event (Thorn and Palmer, The Hidden Game of Baseball, 1984).
_SINGLE, _OUT = 0.46, -0.25
_LINEAR_WEIGHTS = frozendict({
    "AB": _OUT, "H": _SINGLE - _OUT, "2B": 0.80 - _SINGLE, "3B": 1.02 - _SINGLE,
    "HR": 1.40 - _SINGLE, "BB": 0.33, "HBP": 0.33,
})  # fmt: skip
_REGULARS_PER_TEAM = 8
_MIN_PITCHER_OUTS = 30  # Fewer are a position player's.
_FULL_SEASON_GAMES = 162
_LEAGUES = ("AL", "NL")


@cached_on_disk
def compute_player_values(year: int) -> tuple[int, dict[str, float]]:
    """Return the latest AL or NL season up to `year`, and its batting runs per 162 games by label.

    The labels are the average regular, the average All-Star (if any) and the best hitter's name.
    The baseline is the same plate appearances by the non-pitchers who were not regulars.
    """
    teams = read_table("Teams", ["yearID", "lgID", "G"]).query("lgID in @_LEAGUES")
    year = int(min(max(year, teams["yearID"].min()), teams["yearID"].max()))
    games = teams.loc[teams["yearID"] == year, "G"]
    batting = _sum_by_player("Batting", list(_LINEAR_WEIGHTS), year)
    runs = batting @ pd.Series(dict(_LINEAR_WEIGHTS))
    appearances = batting[["AB", "BB", "HBP"]].sum(axis="columns")
    regulars = appearances.nlargest(_REGULARS_PER_TEAM * len(games)).index
    outs = _sum_by_player("Pitching", ["IPOuts"], year)["IPOuts"]
    bench = batting.index.difference(regulars).difference(outs.index[outs >= _MIN_PITCHER_OUTS])
    above_bench = runs - appearances * runs[bench].sum() / appearances[bench].sum()
    values = above_bench[regulars] * _FULL_SEASON_GAMES / games.median()
    all_stars = values[regulars.isin(_sum_by_player("AllstarFull", [], year).index)]
    names = read_table("People", ["playerID", "nameFirst", "nameLast"]).set_index("playerID")
    by_label = {
        "An average regular": values.mean(),
        "An All-Star": all_stars.mean(),
        " ".join(names.loc[values.idxmax()]): values.max(),
    }
    return year, {label: float(value) for label, value in by_label.items() if pd.notna(value)}


def _sum_by_player(table_name: str, columns: list[str], year: int) -> pd.DataFrame:
    rows = read_table(table_name, ["playerID", "yearID", "lgID", *columns])
    rows = rows[(rows["yearID"] == year) & rows["lgID"].isin(_LEAGUES)]
    return rows.groupby("playerID")[columns].sum().astype(float)
