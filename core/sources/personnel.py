"""Managers and batters' ages for a season newer than Lahman's, derived from its game log."""

import pandas as pd

from xwins.core.cache import cached_on_disk
from xwins.core.season.dataset import MANAGER_COLUMNS
from xwins.core.sources import clubs
from xwins.core.sources.gamelog import parse_lineups, parse_managers
from xwins.core.sources.lahman import estimate_newcomer_age, read_table
from xwins.core.sources.retrosheet import read_log


@cached_on_disk
def derive_managers(year: int, log_version: str) -> pd.DataFrame:
    """Return `Dataset.managers` rows: one per team and manager, in order of first game.

    A manager whom Lahman knows keeps its id and name, so that careers join across seasons.
    `log_version` is only part of the cache key.
    """
    _, games = clubs.match_log_clubs(year, parse_managers(read_log(year)))
    stints = (
        games.assign(wins=games["result"] == "W", losses=games["result"] == "L")
        .groupby(["team", "retroID"], sort=False, as_index=False)
        .agg(
            name=("name", "last"),
            games=("result", "size"),
            wins=("wins", "sum"),
            losses=("losses", "sum"),
        )
        .merge(_read_people("playerID", "nameFirst", "nameLast"), how="left")
    )
    stints = stints.assign(
        season=year,
        order=stints.groupby("team").cumcount() + 1,
        manager=stints["playerID"].fillna(stints["retroID"]),
        manager_name=(stints["nameFirst"] + " " + stints["nameLast"]).fillna(stints["name"]),
    )
    return stints[MANAGER_COLUMNS].sort_values(["team", "order"], ignore_index=True)


@cached_on_disk
def derive_batter_ages(year: int, log_version: str) -> pd.DataFrame:
    """Return `Dataset.batter_ages` rows, weighted by starts because a log has no player's at-bats.

    Lahman lacks the birth years of players who debuted after its last season. They are given the
    mean age of such players in recent seasons. `log_version` is only part of the cache key.
    """
    _, starts = clubs.match_log_clubs(year, parse_lineups(read_log(year)))
    starts = starts.dropna().merge(_read_people("birthYear"), how="left")
    newcomer_age = estimate_newcomer_age(max(year - clubs.get_newest_bundled_year(), 1))
    ages = (year - starts["birthYear"]).fillna(newcomer_age).rename("batter_age")
    return ages.groupby(starts["team"]).mean().reset_index().assign(season=year, estimated=True)


def _read_people(*columns: str) -> pd.DataFrame:
    people = read_table("People", ["retroID", *columns])
    return people.dropna(subset="retroID").drop_duplicates("retroID")
