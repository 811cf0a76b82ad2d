"""The dataset of an imported league, with each season's warnings about skipped or doubtful rows."""

from collections.abc import Iterable, Mapping

from xwins.core.season import Season
from xwins.core.season.dataset import Dataset, FixedDataset


class ImportedLeague(FixedDataset):
    """A league from a file or a link. `caveats` maps a year to its warnings."""

    def __init__(
        self,
        key: str,
        label: str,
        seasons: Mapping[int, Season],
        default_model: str,
        caveats: Mapping[int, str],
    ) -> None:
        super().__init__(key, label, seasons, default_model)
        self.caveats = {year: caveats[year] for year in seasons if caveats.get(year)}

    @property
    def cache_scope(self) -> str:
        return self.load_season(self.default_year).origin.cache_scope


def format_caveats(dataset: Dataset, years: Iterable[int]) -> list[str]:
    """Return a line for each of `years` with caveats. Only an `ImportedLeague` has any."""
    caveats = dataset.caveats if isinstance(dataset, ImportedLeague) else {}
    return [f"{year}: {caveats[year]}" for year in years if year in caveats]
