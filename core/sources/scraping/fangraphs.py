"""FanGraphs' WAR, wRC+, Off and BsR by team and season."""

lazy import pandas as pd
lazy import pyarrow as pa

from xwins.core.cache import storage
from xwins.core.sources.download import SourceError
from xwins.core.sources.scraping.process import Scraper, open_scraper
lazy from xwins.core.sources import clubs
lazy from xwins.core.sources.arrow_io import load_table, save_table

FIRST_YEAR = 1901
_ENTRY = "teams.v1.parquet"
# For each table: pybaseball's name for a column, FanGraphs' heading, and our name.
_COLUMNS = frozendict(
    batting=[
        ("WAR", "WAR", "batting_war"),
        ("WRC_PLUS", "wRC+", "wrc_plus"),
        ("OFF", "Off", "offense"),
        ("BSR", "BsR", "baserunning"),
    ],
    pitching=[("WAR", "WAR", "pitching_war")],
)
# FanGraphs numbers today's franchises from 1, in this order.
_FRANCHISES = [
    "ANA", "BAL", "BOS", "CHW", "CLE", "DET", "KCR", "MIN", "NYY", "OAK", "SEA", "TBD", "TEX",
    "TOR", "ARI", "ATL", "CHC", "CIN", "COL", "FLA", "HOU", "LAD", "MIL", "WSN", "NYM", "PHI",
    "PIT", "STL", "SDP", "SFG",
]  # fmt: skip
_KEYS = ["season", "franchise"]


def get_version() -> str | None:
    """Return a string that changes with the stored figures, or None if there are none."""
    return storage.list_entry_versions("fangraphs").get(_ENTRY)


def load_figures() -> pd.DataFrame | None:
    """A row per `season` and `franchise`, if any have been fetched."""
    stored = load_table(f"fangraphs/{_ENTRY}")
    return stored[0].to_pandas() if stored else None


def is_current() -> bool:
    table = load_figures()
    return table is not None and table["season"].max() >= clubs.get_newest_bundled_year()


def fetch_figures() -> None:
    """Download every bundled season's figures and add them to those saved, or `SourceError`."""
    with open_scraper() as site:
        table = _fetch_table(site, "batting").join(_fetch_table(site, "pitching"), how="outer")
    if (previous := load_figures()) is not None:
        table = table.combine_first(previous.set_index(_KEYS))
    save_table(f"fangraphs/{_ENTRY}", pa.Table.from_pandas(table.reset_index()))


def _fetch_table(scraper: Scraper, group: str) -> pd.DataFrame:
    requested_columns, headings, names = zip(*_COLUMNS[group], strict=True)
    last = clubs.get_newest_bundled_year()
    rows = scraper.fetch_rows(
        "fetch_team_table", group=group, first=FIRST_YEAR, last=last, columns=requested_columns
    )
    try:
        received = pd.DataFrame(rows)
        table = received[list(headings)].astype(float).set_axis(names, axis=1)
        table["season"] = received["Season"].astype(int)
        table["franchise"] = received["teamIDfg"].map(dict(enumerate(_FRANCHISES, start=1)))
        table = table.dropna(subset="franchise").set_index(_KEYS)
        if table.empty or not table.index.is_unique:
            raise ValueError("not a row per team and season")
    except (KeyError, TypeError, ValueError) as error:
        raise SourceError("sent a table that lacks the figures asked for") from error
    return table
