"""`Dataset`, a collection of seasons with its lookup tables, and filters over it."""

import abc
import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from xwins.core import formats
from xwins.core.cache import compute_digest
from xwins.core.errors import UserError
from xwins.core.season import IDENTITY, DateRange, Has, Season

MANAGER_COLUMNS = ["season", "team", "order", "manager", "manager_name", "games", "wins", "losses"]
SERIES_COLUMNS = ["season", "round", "is_final", "winner", "loser", "wins", "losses", "ties"]
TITLE_TYPES: Mapping[str, type | str] = frozendict(
    season=int, team=str, won_pennant="boolean", won_title="boolean"
)


class Dataset(abc.ABC):
    """A collection of seasons: the major leagues, the sample league, or an imported file."""

    key: str  # What `data=` and `--data` call it.
    label: str
    default_model: str = "pythagenpat"
    # Whether these are the real major leagues, with their eras, strikes and changing rules. The
    # papers studied them, and the forecast was fitted on them.
    major_league_history: bool = False

    @property
    def short_key(self) -> str:
        """For file names and a table's links: a shared league's `key` is the whole league."""
        return self.key

    @property
    @abc.abstractmethod
    def directory(self) -> pd.DataFrame:
        """Every team-season, without loading any games.

        Columns: season, team, those in `IDENTITY`, `aliases` (other codes, space-separated) and
        `main` (false for leagues that are shown only when asked for).
        """

    @functools.cached_property
    def totals(self) -> pd.DataFrame:
        """Every team-season's official totals, the same whether or not its games are at hand.

        Columns: season, team, `main`, those of `Season.teams`, and `finished`.
        """
        teams = {
            season.year: season.teams.assign(main=True, finished=season.finished)
            for season in self.load_seasons()
        }
        return pd.concat(teams, names=["season"]).reset_index()

    @abc.abstractmethod
    def load_season(self, year: int, main: bool = True) -> Season:
        """Return the best stored data for one of `years`, without using the network.

        With `main=False`, return the other leagues (the Negro Leagues) as a separate season.
        """

    @property
    @abc.abstractmethod
    def fingerprint(self) -> str:
        """A digest that changes whenever a season is added or revised."""

    def get_season_fingerprint(self, year: int) -> str:
        """Return a digest that changes whenever the data of `year` does, without loading it."""
        return self.fingerprint

    @property
    def years(self) -> list[int]:
        return sorted(self.directory["season"].unique().tolist())

    @property
    def default_year(self) -> int:
        return self.years[-1]

    def load_seasons(self, years: Sequence[int] | None = None) -> list[Season]:
        """Load the main season of each of `years`, or of all years.

        All of major-league history takes about 120 MB, so prefer a loop over `load_season` for it.
        """
        return [self.load_season(year) for year in (self.years if years is None else years)]

    @property
    def newer_years(self) -> list[int]:
        """Recent seasons that only a download can give, whether or not they are in `years` yet."""
        return []

    @property
    def unfetched_years(self) -> list[int]:
        """Those of `years` whose game scores only a download can give. Cheaper than `can_fetch`."""
        return []

    def can_fetch(self, year: int, quick: bool = False) -> bool:
        """Return whether a download of `year` is due and allowed now.

        With `quick`, a source that takes minutes is not used as a fallback.
        """
        return False

    def fetch(  # noqa: B027
        self,
        year: int,
        quick: bool = False,
        on_progress: Callable[[float], None] | None = None,
        is_bulk: bool = False,
    ) -> None:
        """Download or refresh `year` if it is due. A source's failure is recorded, not raised.

        Args:
            quick: As for `can_fetch`.
            on_progress: Called by a slow source with the fraction done.
            is_bulk: Many years are due, so a source may download them all in one request.
        """

    def is_final(self, year: int) -> bool:
        """Return whether `year` is finished, from the first source, and not due for a check."""
        return False

    def get_fetch_error(self, year: int, include_advice: bool = True) -> str:
        """Return why the games of `year` are missing or stale, or "". It equals `Origin.note`.

        The advice names settings and commands, which only whoever runs xwins can act on.
        """
        return ""

    def load_batter_ages(self) -> pd.DataFrame:
        """Return `season`, `team`, `batter_age` (the mean, weighted by at-bats) and `estimated`.

        `estimated` rows come from starting lineups. A season with no player data has no rows.
        """
        return pd.DataFrame(columns=["season", "team", "batter_age", "estimated"])

    def load_managers(self) -> pd.DataFrame:
        """A row per stint, with `MANAGER_COLUMNS`; `order` counts a team's stints from 1."""
        counts = dict.fromkeys(("season", "order", "games", "wins", "losses"), int)
        return pd.DataFrame(columns=MANAGER_COLUMNS).astype(counts)

    def load_series(self) -> pd.DataFrame:
        """Return the known postseason series in the order played, with `SERIES_COLUMNS`.

        `round` is a name ("NLCS"), and `is_final` marks a series between league champions. The
        record is the winner's; `wins` equals `losses` in a drawn series.
        """
        types = dict.fromkeys(("season", "wins", "losses", "ties"), int) | {"is_final": bool}
        return pd.DataFrame(columns=SERIES_COLUMNS).astype(types)

    def load_titles(self) -> pd.DataFrame:
        """Return the columns of `TITLE_TYPES` for the team-seasons whose result is known."""
        return pd.DataFrame(columns=list(TITLE_TYPES)).astype(dict(TITLE_TYPES))

    def load_statistics(self) -> pd.DataFrame | None:
        """Batting, pitching and fielding by season and team, where the source has them."""
        return None


class FixedDataset(Dataset):
    """An immutable dataset whose seasons are all in memory."""

    def __init__(
        self,
        key: str,
        label: str,
        seasons: Mapping[int, Season],
        default_model: str = Dataset.default_model,
    ) -> None:
        self.key, self.label, self.default_model = key, label, default_model
        self._seasons = seasons

    @functools.cached_property
    def directory(self) -> pd.DataFrame:
        teams = {year: season.teams[IDENTITY] for year, season in sorted(self._seasons.items())}
        return pd.concat(teams, names=["season"]).reset_index().assign(aliases="", main=True)

    def load_season(self, year: int, main: bool = True) -> Season:
        return self._seasons[year]

    @functools.cached_property
    def fingerprint(self) -> str:
        return compute_digest(*(season.fingerprint for season in self._seasons.values()))


@dataclass(frozen=True)
class TeamFilter:
    """The selected team-seasons of a dataset, and the date range that applies to them."""

    dataset: Dataset
    teams: pd.DataFrame  # The rows of `Dataset.directory` that were asked for.
    date_range: DateRange
    note: str = ""  # Says so if the team went by another name in those years.

    @property
    def years(self) -> list[int]:
        return sorted(self.teams["season"].unique().tolist())

    def load_seasons(self, *needs: Has) -> list[Season]:
        """Load the seasons of the selected teams, cut to `date_range`.

        Raises `UserError` if any of them lacks one of `needs`.
        """
        groups = sorted(set(zip(self.teams["season"], ~self.teams["main"], strict=True)))
        seasons = [self.dataset.load_season(year, main=not other) for year, other in groups]
        for need in (*needs, Has.DATES) if self.date_range else needs:
            if unsupported_seasons := [season for season in seasons if not season.has(need)]:
                raise UserError(
                    f"This needs {need.value}, which the data lacks for "
                    f"{formats.format_years(season.year for season in unsupported_seasons)}. "
                    f"{unsupported_seasons[0].origin.note}".strip()
                )
        return [season.cut(self.date_range) for season in seasons]

    def filter_rows(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return the selected teams' rows of `table`, which has `season` and `team` columns."""
        selected_keys = set(_iter_keys(self.teams))
        rows = [pair in selected_keys for pair in _iter_keys(table)]
        return table.loc[rows].reset_index(drop=True)

    def concat_rows(self, tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
        """Concatenate the selected teams' rows of `tables`, sorted by season and team."""
        return self.filter_rows(pd.concat(tables)).sort_values(["season", "team"], kind="stable")


def _iter_keys(table: pd.DataFrame) -> Iterator[tuple[int, str]]:
    return zip(table["season"].tolist(), table["team"].tolist(), strict=True)
