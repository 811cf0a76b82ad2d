"""Postseason series: Lahman's `SeriesPost`, and Retrosheet's postseason logs for newer seasons."""

import pandas as pd

from xwins.core.cache import cached_on_disk
from xwins.core.season.dataset import SERIES_COLUMNS
from xwins.core.sources import clubs, lahman, retrosheet
from xwins.core.sources.download import SourceError
from xwins.core.sources.gamelog import parse_gamelog

_WINS_FOR_TITLE = 4
# By Lahman's round code without its trailing digit, in the order played.
_ROUND_NAMES = frozendict(
    ALWC="AL Wild Card Series", NLWC="NL Wild Card Series",
    ALDS="ALDS", AEDIV="ALDS", AWDIV="ALDS", NLDS="NLDS", NEDIV="NLDS", NWDIV="NLDS",
    ALCS="ALCS", NLCS="NLCS", CS="NL championship series",
    NLP="Negro National League semifinal",
    NNC="Negro National League championship series",
    NLC="Negro National League championship series",
    ALC="Negro American League championship series",
    NSC="Negro Southern League championship series",
    WS="World Series", NWS="Negro World Series",
)  # fmt: skip
# By the key of Retrosheet's log. `{}` is the league.
_ROUND_CODES = frozendict(wc="{}WC", dv="{}DS", lc="{}CS", ws="WS")


@lahman.cache_table
def load_bundled_series() -> pd.DataFrame:
    """Return `Dataset.load_series` for Lahman's seasons."""
    columns = ["yearID", "round", "teamIDwinner", "teamIDloser", "wins", "losses", "ties"]
    series = lahman.read_table("SeriesPost", columns).rename(columns={"yearID": "season"})
    teams = lahman.load_team_seasons().set_index(["season", "lahman_code"])["team"]
    for side in ("winner", "loser"):
        keys = pd.MultiIndex.from_frame(series[["season", f"teamID{side}"]])
        series[side] = teams.reindex(keys).to_numpy()
    return _name_rounds(series.assign(round=series["round"].str.rstrip("1234")))


@cached_on_disk
def derive_series(year: int, logs_version: str) -> pd.DataFrame | None:
    """Return the series of `year` from the stored logs, or None unless they hold all of them.

    `logs_version` is only part of the cache key.
    """
    try:
        series = _sum_games(year, pd.concat(_read_games(key, year) for key in _ROUND_CODES))
    except SourceError:
        return None
    is_over = (series.loc[series["round"] == "WS", "wins"] >= _WINS_FOR_TITLE).any()
    return _name_rounds(series) if is_over else None


def derive_titles(series: pd.DataFrame, teams: pd.DataFrame) -> pd.DataFrame:
    """Return `Dataset.load_titles` for those of `teams` whose season is in `series`."""
    titles = teams.loc[teams["season"].isin(series["season"]), ["season", "team"]]
    keys, finals = pd.MultiIndex.from_frame(titles), series[series["is_final"]]
    won, lost = (
        keys.isin(pd.MultiIndex.from_frame(finals[["season", side]]))
        for side in ("winner", "loser")
    )
    return titles.assign(won_pennant=won | lost, won_title=won)


def _read_games(key: str, year: int) -> pd.DataFrame:
    games = retrosheet.read_postseason_games(key, year).select(["team", "opponent", "result"])
    return games.to_pandas(use_threads=False).assign(log=key)


def _sum_games(year: int, games: pd.DataFrame) -> pd.DataFrame:
    """Return a row per series, with Lahman's round code."""
    teams = clubs.load_clubs(year)
    if not games["team"].isin(teams["retrosheet_code"]).all():  # A club has moved.
        codes = parse_gamelog(retrosheet.read_log(year))["team"].unique().to_pylist()
        teams = clubs.match_clubs(year, [*codes, *games["team"]], "retrosheet_code")
    teams = teams.reset_index().set_index("retrosheet_code")
    results = {name: games["result"] == name[0].upper() for name in ("wins", "losses", "ties")}
    sides = games.assign(**results).groupby(["log", "team", "opponent"])[[*results]].sum()
    series = sides[sides["wins"] > sides["losses"]].reset_index()
    leagues = series["team"].map(teams["league"])
    return series.assign(
        season=year,
        round=[
            _ROUND_CODES[log].format(name) for log, name in zip(series["log"], leagues, strict=True)
        ],
        winner=series["team"].map(teams["team"]),
        loser=series["opponent"].map(teams["team"]),
    )


def _name_rounds(series: pd.DataFrame) -> pd.DataFrame:
    """Replace round codes by names, and sort the series in the order played."""
    names = series["round"].map(_ROUND_NAMES)
    is_single_game = series["wins"] + series["losses"] == 1
    series = series.assign(
        order=series["round"].map(list(_ROUND_NAMES).index),
        round=names.mask(is_single_game, names.str.replace("Series", "Game")),
        is_final=series["round"].isin(["WS", "NWS"]),
    )
    return series.sort_values(["season", "order", "winner"], ignore_index=True)[SERIES_COLUMNS]
