"""Teams' batting, pitching and fielding by season."""

import numpy as np
import pandas as pd

from xwins.core.sources.lahman import cache_table, load_team_seasons, read_table

_KEYS = {"yearID": "season", "teamID": "lahman_code"}
_TOTALS = [
    "games", "runs_allowed", "at_bats", "hits", "doubles", "triples", "home_runs", "walks",
    "strikeouts", "hits_allowed", "home_runs_allowed", "walks_allowed", "strikeouts_allowed",
    "outs_pitched",
]  # fmt: skip
_COUNTS = {
    "Teams": {
        "SB": "stolen_bases", "ER": "earned_runs", "CG": "complete_games", "SHO": "shutouts",
        "SV": "saves", "E": "errors", "DP": "double_plays_turned",
    },
    "Batting": {
        "RBI": "runs_batted_in", "HBP": "hit_by_pitch", "SH": "sacrifice_hits",
        "SF": "sacrifice_flies", "GIDP": "double_plays",
    },
    "Pitching": {
        "BK": "balks", "HBP": "hit_by_pitch_allowed", "WP": "wild_pitches", "BFP": "batters_faced",
    },
    "Fielding": {"A": "assists"},
}  # fmt: skip
_MIN_PLAYER_COVERAGE = 0.9  # Of a team's, for their sum to count as recorded.
_BATTERS_PER_OUT_OR_RUNNER = 0.977  # The median since 1901. Some runners are put out on the bases.


@cache_table
def load_team_statistics() -> pd.DataFrame:
    """A row per `season` and `team`, with counts and ratios. What went unrecorded is NaN.

    The Negro Leagues have no rows, since each of their counts covers a different part of a season.
    """
    teams = load_team_seasons()
    table = teams.loc[teams["main"], ["season", "team", "lahman_code", *_TOTALS]]
    for name, columns in _COUNTS.items():
        table = table.join(_sum_by_team(name, columns), on=["season", "lahman_code"])
    ratios = pd.DataFrame(_compute_batting_ratios(table) | _compute_pitching_ratios(table))
    plays = table["outs_pitched"] + table["assists"]  # Every out is someone's putout.
    ratios["fielding_percentage"] = plays / (plays + table["errors"])
    ratios = ratios.replace([np.inf, -np.inf], np.nan)
    return table.drop(columns=["lahman_code", "batters_faced"]).join(ratios).reset_index(drop=True)


def _sum_by_team(name: str, columns: dict[str, str]) -> pd.DataFrame:
    rows = read_table(name, [*_KEYS, *columns]).rename(columns=_KEYS | columns)
    teams = rows.groupby(list(_KEYS.values()), sort=False)
    return teams.sum().where(teams.count().div(teams.size(), axis=0) >= _MIN_PLAYER_COVERAGE)


def _compute_batting_ratios(teams: pd.DataFrame) -> dict[str, pd.Series]:
    hits, walks, at_bats = teams["hits"], teams["walks"], teams["at_bats"]
    doubles, triples, home_runs = teams["doubles"], teams["triples"], teams["home_runs"]
    singles = hits - doubles - triples - home_runs
    hit_by_pitch = teams["hit_by_pitch"].fillna(0)
    chances = at_bats + walks + hit_by_pitch + teams["sacrifice_flies"].fillna(0)
    extra_bases = doubles + 2 * triples + 3 * home_runs
    # wOBA's original weights, the same for every season.
    weighted = (
        0.72 * walks + 0.75 * hit_by_pitch + 0.9 * singles
        + 1.24 * doubles + 1.56 * triples + 1.95 * home_runs
    )  # fmt: skip
    return {
        "batting_average": hits / at_bats,
        "on_base_percentage": (hits + walks + hit_by_pitch) / chances,
        "woba": weighted / chances,
        "isolated_power": extra_bases / at_bats,
        "slugging": (hits + extra_bases) / at_bats,
    }


def _compute_pitching_ratios(teams: pd.DataFrame) -> dict[str, pd.Series]:
    innings = teams["outs_pitched"] / 3
    hits, home_runs = teams["hits_allowed"], teams["home_runs_allowed"]
    strikeouts = teams["strikeouts_allowed"]
    free_passes = teams["walks_allowed"] + teams["hit_by_pitch_allowed"].fillna(0)
    runners = hits + free_passes
    # Some pitchers' batters faced are missing, above all in the Federal League.
    estimated_faced = _BATTERS_PER_OUT_OR_RUNNER * (teams["outs_pitched"] + runners)
    faced = teams["batters_faced"].where(
        teams["batters_faced"] >= 0.95 * estimated_faced, estimated_faced
    )
    in_play = faced - strikeouts - free_passes - home_runs
    without_fielders = 13 * home_runs + 3 * free_passes - 2 * strikeouts
    # FIP's constant makes each season's FIP equal to its ERA.
    gaps = pd.DataFrame({"runs": 9 * teams["earned_runs"] - without_fielders, "innings": innings})
    league = gaps.dropna().groupby(teams["season"]).transform("sum")
    return {
        "era": 9 * teams["earned_runs"] / innings,
        "fip": without_fielders / innings + league["runs"] / league["innings"],
        "whip": (hits + teams["walks_allowed"]) / innings,
        "strikeouts_per_nine": 9 * strikeouts / innings,
        "babip_allowed": (hits - home_runs) / in_play,
        "left_on_base": (runners - teams["runs_allowed"]) / (runners - 1.4 * home_runs),
    }
