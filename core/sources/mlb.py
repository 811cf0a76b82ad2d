"""The major leagues: Lahman's totals, with game scores wherever a source has them."""

import datetime
import functools
from collections.abc import Callable

import pandas as pd

from xwins.core.cache import compute_digest
from xwins.core.errors import UserError
from xwins.core.season import IDENTITY, Season
from xwins.core.season.dataset import Dataset
from xwins.core.sources import clubs, lahman, personnel, postseason
from xwins.core.sources.fetcher import Fetcher
from xwins.core.sources.retrosheet import Retrosheet
from xwins.core.sources.score_source import ProgressCallback
from xwins.core.sources.scraping import fangraphs
from xwins.core.sources.store import SeasonStore
from xwins.core.sources.team_statistics import load_team_statistics


def _memoize_method[T](method: Callable[[MajorLeagues], T]) -> Callable[[MajorLeagues], T]:
    """Keep the result of `method` until the dataset's fingerprint changes."""
    compute = functools.lru_cache(maxsize=1)(lambda dataset, fingerprint: method(dataset))
    return lambda dataset: compute(dataset, dataset.fingerprint)


class MajorLeagues(Dataset):
    """Lahman's tables, updated with the stored seasons that are newer or unfinished."""

    key = "mlb"
    label = "Major leagues"
    major_league_history = True

    def __init__(self) -> None:
        self._store = SeasonStore()
        self._fetcher = Fetcher(self._store)

    def __reduce__(self) -> tuple[object, ...]:
        return _restore_dataset, ()  # The receiving process reads the store itself.

    @property
    @_memoize_method
    def directory(self) -> pd.DataFrame:
        return self.totals[["season", "team", *IDENTITY, "aliases", "main"]]

    @property
    @_memoize_method
    def totals(self) -> pd.DataFrame:
        bundled = lahman.load_team_seasons().assign(finished=True)
        if not (seasons := self._load_fetched_seasons()):
            return bundled
        aliases = bundled.groupby("team")["aliases"].last()
        fetched = [
            season.teams.assign(
                season=season.year,
                main=True,
                finished=season.finished,
                aliases=aliases.reindex(season.teams.index, fill_value=""),
            ).reset_index()
            for season in seasons
        ]
        is_replaced = bundled["main"] & bundled["season"].isin([each.year for each in seasons])
        table = pd.concat([bundled[~is_replaced], *fetched])[bundled.columns]
        nullable_types = dict.fromkeys(["won_division", "made_playoffs"], "boolean")
        return table.astype(nullable_types).sort_values(["season", "team"], ignore_index=True)

    @property
    def years(self) -> list[int]:
        bundled_years = range(lahman.FIRST_YEAR, clubs.get_newest_bundled_year() + 1)
        return sorted({*bundled_years, *(season.year for season in self._load_fetched_seasons())})

    @property
    def default_year(self) -> int:
        """The newest season with games: in winter, the one just ended."""
        unplayed = {season.year for season in self._load_fetched_seasons() if season.games.empty}
        return max(set(self.years) - unplayed)

    @property
    def newer_years(self) -> list[int]:
        return list(range(clubs.get_newest_bundled_year() + 1, datetime.date.today().year + 1))

    @property
    def unfetched_years(self) -> list[int]:
        stored_years = set[int]().union(*self._store.get_inventory().versions.values())
        return [year for year in self.years if year not in stored_years]

    @property
    def fingerprint(self) -> str:
        return self._store.get_inventory().fingerprint

    def get_season_fingerprint(self, year: int) -> str:
        sources = self._store.get_inventory().versions.items()
        return compute_digest(*((source.key, versions.get(year)) for source, versions in sources))

    def load_season(self, year: int, main: bool = True) -> Season:
        if not main:
            return self._store.load_totals(year, main=False)
        season, note = self._store.load_best(year), self.get_fetch_error(year)
        if season is None:  # Its copy has just been deleted.
            raise UserError(f"There is no data for {year}. {note}")
        return self._store.add_note(season, note) if note else season

    def can_fetch(self, year: int, quick: bool = False) -> bool:
        return bool(self._fetcher.list_due_sources(year, quick))

    def fetch(
        self,
        year: int,
        quick: bool = False,
        on_progress: ProgressCallback | None = None,
        is_bulk: bool = False,
    ) -> None:
        self._fetcher.fetch(year, quick, on_progress or (lambda fraction: None), is_bulk)

    def is_final(self, year: int) -> bool:
        return self._fetcher.is_final(year)

    def get_fetch_error(self, year: int, include_advice: bool = True) -> str:
        return self._fetcher.get_note(year, include_advice)

    def get_refresh_error(self, year: int) -> str:
        """Return why the stored copy of `year` could not be refreshed when due, or ""."""
        return self._fetcher.get_refresh_error(year)

    def fetch_fangraphs(self) -> None:
        """Add FanGraphs' figures to the team statistics, or raise `SourceError`."""
        if not fangraphs.is_current():
            fangraphs.fetch_figures()
            self._store.invalidate_inventory()

    @_memoize_method
    def load_managers(self) -> pd.DataFrame:
        return self._append_from_logs(lahman.load_managers(), personnel.derive_managers)

    @_memoize_method
    def load_batter_ages(self) -> pd.DataFrame:
        bundled = lahman.load_batter_ages().assign(estimated=False)
        return self._append_from_logs(bundled, personnel.derive_batter_ages)

    @_memoize_method
    def load_series(self) -> pd.DataFrame:
        derived = [
            postseason.derive_series(season.year, self._store.get_inventory().postseason_version)
            for season in self._load_fetched_seasons()
            if season.finished
        ]
        return pd.concat([postseason.load_bundled_series(), *derived], ignore_index=True)

    @_memoize_method
    def load_titles(self) -> pd.DataFrame:
        newer_teams = self.totals[self.totals["season"] > clubs.get_newest_bundled_year()]
        derived = postseason.derive_titles(self.load_series(), newer_teams)
        return _append_rows(lahman.load_titles(), [derived])

    @_memoize_method
    def load_statistics(self) -> pd.DataFrame:
        if (figures := fangraphs.load_figures()) is None:
            return load_team_statistics()
        teams = lahman.load_team_seasons().query("main")[["season", "franchise", "team"]]
        figures = figures.merge(teams).drop(columns="franchise")
        return load_team_statistics().merge(figures, how="left", on=["season", "team"])

    @_memoize_method
    def _load_fetched_seasons(self) -> list[Season]:
        """Return the stored seasons that are newer than Lahman's, or unfinished."""
        newest_year = clubs.get_newest_bundled_year()
        years = {
            year
            for source, versions in self._store.get_inventory().versions.items()
            for year in versions
            if year > newest_year or source.has_live_seasons
        }
        seasons = filter(None, map(self._store.load_best, sorted(years)))
        return [season for season in seasons if season.year > newest_year or not season.finished]

    def _append_from_logs(
        self, bundled: pd.DataFrame, derive: Callable[[int, str], pd.DataFrame]
    ) -> pd.DataFrame:
        derived = [
            derive(season.year, season.fingerprint)
            for season in self._load_fetched_seasons()
            if season.origin.label == Retrosheet.name
        ]
        return _append_rows(bundled, derived)


def _append_rows(bundled: pd.DataFrame, derived: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([bundled, *derived], ignore_index=True).astype(bundled.dtypes.to_dict())


@functools.cache
def get_major_leagues() -> MajorLeagues:
    """Return the process's single instance."""
    return MajorLeagues()


def _restore_dataset() -> MajorLeagues:
    dataset = get_major_leagues()
    dataset._store.invalidate_inventory()  # It must not lag behind the sending process.
    return dataset
