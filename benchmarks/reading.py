"""Reading a game log."""

import io
from collections.abc import Iterator

import pandas as pd

from benchmarks.timing import Result, check_speedup, measure_median_seconds
from xwins.core.sources import retrosheet
from xwins.core.sources.gamelog import parse_gamelog
from xwins.core.sources.store import SeasonStore


def measure() -> Iterator[Result]:
    for year in (2024, 1927):
        text = retrosheet.read_log(year)
        SeasonStore().load_best(year)
        baseline, parsed, stored = measure_median_seconds(
            lambda text=text: pd.read_csv(io.BytesIO(text), header=None),
            lambda text=text: parse_gamelog(text).to_pandas(use_threads=False),
            lambda year=year: SeasonStore().load_best(year),
            rounds=25,
        )
        for source, seconds, speedup in (("its bytes", parsed, 2), ("the cache", stored, 4)):
            row = f"The {year} game log, from {source}", seconds, baseline, "`pandas.read_csv`"
            yield check_speedup(*row, speedup) if year == 2024 else Result(*row)
