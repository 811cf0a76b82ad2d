"""The data that a table is computed from, and the notes that accompany its rows."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence

import pandas as pd

from xwins.core import formats, jobs
from xwins.core.cache import Call
from xwins.core.errors import Unavailable, UserError
from xwins.core.season import Has, Season
from xwins.core.season.dataset import Dataset, TeamFilter
from xwins.core.selection.team_filter import parse_team_filter
from xwins.core.settings import get_settings
from xwins.core.sources.updates import fetch_missing, fetch_newer_seasons
from xwins.core.table_api.common import CommonOptions
from xwins.core.table_api.file_input import load_dataset
from xwins.core.text.freshness import iter_data_notes


class TableContext:
    """Opens the dataset that a table's options name, and selects its seasons and teams.

    Args:
        season: A year or a range like "1979-2013". None selects every season of a file, or else
            `get_default_years(dataset)`, or else the newest season.
        common: The validated common options.
        needs_scores: Whether to download the selected seasons' missing or outdated scores.
    """

    def __init__(
        self,
        season: object,
        common: CommonOptions,
        get_default_years: Callable[[Dataset], Sequence[int]] | None = None,
        needs_scores: bool = True,
    ) -> None:
        years, start, through = (
            None if value is None else str(value)
            for value in (season, common["from_"], common["through"])
        )
        dataset, is_file, import_notes = load_dataset(common, years or "")
        fetch_newer_seasons(dataset, years, start, through)
        default_years: Sequence[int] | None = None
        if is_file:
            default_years = dataset.years
        elif get_default_years:
            default_years = get_default_years(dataset)

        def build_filter() -> TeamFilter:
            leagues = common["league"] or ()
            return parse_team_filter(
                dataset, years, common["team"], leagues, start, through, default_years
            )

        self.dataset, self.team_filter = dataset, build_filter()
        self.has_filter_options = bool(years or common["team"] or common["league"])
        self._has_explicit_season = years is not None
        self._fetched_years = set(dataset.newer_years).intersection(self.team_filter.years)
        if needs_scores and self.fetch_scores(self.team_filter.years):
            self.team_filter = build_filter()
        self._selection_notes = [*import_notes, self.team_filter.note]
        self._needs_data_notes = needs_scores and not is_file
        self.notes: list[str] = []  # The table's own.

    def fetch_scores(self, years: Sequence[int], quick: bool | None = None) -> bool:
        """Bring `years` up to date, and record that the result depends on them.

        Returns whether a download was attempted. With `quick`, slow sources are not tried.
        """
        self._fetched_years.update(years)
        return fetch_missing(self.dataset, years, quick)

    def load_seasons(self, *needs: Has) -> list[Season]:
        """Return the selected seasons. Raise an error if one lacks the data in `needs`."""
        with self.report_unplayed_seasons():
            return self.team_filter.load_seasons(*needs)

    @contextlib.contextmanager
    def report_unplayed_seasons(self) -> Iterator[None]:
        """If the block fails and a selected season has not begun, raise that as the cause."""
        try:
            yield
        except Unavailable, UserError:
            seasons = self.team_filter.load_seasons()
            if years := [season.year for season in seasons if not season.teams["games"].any()]:
                raise Unavailable(
                    f"No result for {formats.format_years(years)}. No games have been played yet."
                ) from None
            raise

    def compute_rows(
        self, build_call: Callable[[Season], Call[pd.DataFrame]], *needs: Has
    ) -> pd.DataFrame:
        """Run `build_call(season)` for each selected season, and keep the selected teams' rows."""
        return self.team_filter.concat_rows(
            compute_per_season(self.load_seasons(*needs), build_call)
        )

    def build_result(
        self, rows: pd.DataFrame, columns: Iterable[str] | None = None
    ) -> pd.DataFrame:
        """Return a copy of `rows` with the `attrs` that `Table.compute` expects.

        If `columns` is given, only those are kept, and `note` if any row has one.
        """
        if columns is not None:
            has_notes = "note" in rows and (rows["note"] != "").any()
            rows = rows[[*columns, "note"] if has_notes else [*columns]]
        result = rows.reset_index(drop=True).copy(deep=True)
        notes = [*self._selection_notes, *self._iter_data_notes(), *self.notes]
        result.attrs = {"notes": list(filter(None, notes)), "is_final": self._is_final()}
        return result

    def _iter_data_notes(self) -> Iterator[str]:
        """Call this after the seasons are loaded, or each new one is parsed and then read back."""
        if self._needs_data_notes:
            teams = self.team_filter.teams  # Only the main leagues have scores to download.
            years = sorted(set(teams.loc[teams["main"], "season"].tolist()))
            yield from iter_data_notes(self.dataset, years, not self._has_explicit_season)

    def _is_final(self) -> bool:
        """Whether the result depends only on finished seasons that need no further download."""
        dataset = self.dataset
        # The default season follows the calendar, and a host can edit a league's file.
        if not (self._has_explicit_season and dataset.major_league_history):
            return False
        pending_years = [year for year in self._fetched_years if not dataset.is_final(year)]
        if pending_years and get_settings().offline:
            available_years = sorted(set(pending_years).intersection(dataset.years))
            return all(season.finished for season in dataset.load_seasons(available_years))
        return not pending_years


def compute_per_season[T](
    seasons: Sequence[Season], build_call: Callable[[Season], Call[T]]
) -> list[T]:
    """Return the result of `build_call(season)` for each of `seasons`, computed in parallel.

    Raises:
        Unavailable: If any season has no result. The message lists those seasons.
    """
    batch = jobs.run_all([build_call(season) for season in seasons])
    if batch.errors:
        years = formats.format_years(seasons[index].year for index in batch.errors)
        first_index = min(batch.errors)
        reason = f"{batch.errors[first_index]} {seasons[first_index].origin.note}".strip()
        raise Unavailable(f"No result for {years}. {reason}")
    return list(batch.results.values())
