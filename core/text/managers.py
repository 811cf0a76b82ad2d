"""Sentences about wins above expectation by manager or franchise."""

import pandas as pd

from xwins.core import formats
from xwins.core.models import MODELS

_OUTLIER_PROBABILITY = 0.05  # Of a total outside its 95% range.


def format_leader_title(totals: pd.DataFrame, by: str) -> str:
    """State the row of `aggregate_stints` that is furthest from expectation."""
    row = totals.iloc[int(totals["above"].abs().argmax())]
    name = row["name"] if by == "manager" else formats.add_article(row["name"], capitalize=True)
    win_count = round(abs(row["above"]))
    if not win_count:
        return f"{name} won as many games as expected in {row['years']}"
    direction = "more" if row["above"] > 0 else "fewer"
    games = "games" if win_count > 1 else "game"
    return f"{name} won {win_count} {direction} {games} than expected in {row['years']}"


def describe_outliers(totals: pd.DataFrame, by: str) -> str:
    """Compare the count of unusual rows in `aggregate_stints` with the count expected by chance."""
    count = totals["unusual"].sum()
    subject = f"{count:,} are" if count > 1 else "one is" if count else "none is"
    return (
        f"Inside the gray band, skill cannot be told from luck. Of "
        f"{formats.format_count(len(totals), by)}, {subject} outside it, where chance "
        f"alone would put about {_OUTLIER_PROBABILITY * len(totals):,.0f}."
    )


def describe_stint_models(stints: pd.DataFrame) -> str:
    """Return `1901–1910 by Conditional wins; 1898–1900 by Pythagenpat.`"""
    parts = [
        f"{formats.format_years(seasons.unique().tolist())} by {MODELS[str(key)].name}"
        for key, seasons in stints.groupby("model")["season"]
    ]
    return f"{'; '.join(parts)}."


def describe_missing_managers(stints: pd.DataFrame) -> str:
    """Name the seasons of `stints` in which no manager is known, or return ""."""
    has_managers = stints["manager"].ne("").groupby(stints["season"]).any()
    if has_managers.all():
        return ""
    seasons = formats.format_years(has_managers.index[~has_managers].tolist())
    return f"This data names no managers for {seasons}, so those games are not counted."
