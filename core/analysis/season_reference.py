"""A season as the argument of a cached call, which loads it only on a cache miss."""

from dataclasses import dataclass, field

from xwins.core.cache import compute_digest
from xwins.core.season import DateRange, Season
from xwins.core.season.dataset import Dataset


@dataclass(frozen=True)
class SeasonReference:
    dataset: Dataset
    year: int
    is_main: bool = True
    date_range: DateRange = field(default_factory=DateRange)

    @property
    def fingerprint(self) -> str:
        """The cache key, which an update to another season of `dataset` does not change."""
        version = self.dataset.get_season_fingerprint(self.year)
        return compute_digest(version, self.year, self.is_main, self.date_range)

    def load(self) -> Season:
        return self.dataset.load_season(self.year, self.is_main).cut(self.date_range)
