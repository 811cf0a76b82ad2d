"""One forecast's inputs, its table with display columns, and the valid forecast days."""

import datetime
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from xwins.core import formats
from xwins.core.analysis.forecast.adjustments import Adjustments, replace_adjustment
from xwins.core.analysis.forecast.assumptions import Assumptions
from xwins.core.analysis.forecast.history import HISTORY_SEASON_COUNT, History
from xwins.core.analysis.forecast.needs import compute_gains, compute_runs_curve
from xwins.core.analysis.forecast.projection import (
    DEFAULT_SIMULATIONS,
    Projection,
    project_final_standings,
    project_season,
)
from xwins.core.analysis.forecast.simulation import estimate_season_cost
from xwins.core.analysis.forecast.stakes import Stakes, compute_stakes
from xwins.core.analysis.luck.standings import sort_standings
from xwins.core.cache import Call, cached_on_disk
from xwins.core.errors import Unavailable, call_if_available
from xwins.core.season import DateRange, Has, Season
from xwins.core.season.dataset import Dataset

_MAX_INLINE_COST = 3500  # Covers a major-league season. Larger ones run in a worker.
_LENGTH_TOLERANCE = 0.03
_MAX_DAILY_COST = 20_000
_STRETCH_RUN_FRACTION = 0.05  # About 8 games per team, of 162.
_ONE_DAY = datetime.timedelta(days=1)


@dataclass(frozen=True)
class ForecastRequest:
    """The season, day, team, assumptions and adjustments of one forecast."""

    season: Season  # Cut to the day of the forecast.
    history: History
    outcome: Season | None  # The complete season, if it is finished.
    team: str
    league: str | None
    scheduled_games: int | None = None  # Per team, if the season was cut short.
    is_outlook: bool = False  # Whether it is made from the end of the previous season.
    former_name: str = ""  # The selected club's name, if it has another in this season.
    assumed: Assumptions = ()
    adjusted: Adjustments = ()

    @property
    def day(self) -> datetime.date | None:
        """The last day whose games are counted, or None if games are undated."""
        days = self.season.date_span
        return self.season.date_range.through or (days[1] if days else None)

    @property
    def is_cheap(self) -> bool:
        return estimate_season_cost(self.season) <= _MAX_INLINE_COST

    @property
    def forecast_call(self) -> Call[Forecast]:
        return build_forecast.deferred(
            self.season, self.history, self.outcome, self.assumed, self.adjusted
        )

    @property
    def stakes_call(self) -> Call[Stakes]:
        return compute_stakes.deferred(
            self.season, self.history, DEFAULT_SIMULATIONS, self.assumed, self.adjusted
        )

    @property
    def postseason_call(self) -> Call[Projection]:
        """The projection with the odds of the bracket, which `forecast_call` omits."""
        return project_season.deferred(
            self.season, self.history, DEFAULT_SIMULATIONS, self.assumed, self.adjusted
        )

    def create_curve_call(self, team: str) -> Call[pd.DataFrame]:
        """Return the call of `compute_runs_curve`, which ignores the adjustment of `team`."""
        others = replace_adjustment(self.adjusted, team, 0)
        return compute_runs_curve.deferred(self.season, self.history, team, self.assumed, others)

    @property
    def gains_call(self) -> Call[pd.DataFrame]:
        return compute_gains.deferred(self.season, self.history, self.assumed)

    @property
    def has_scenario(self) -> bool:
        return bool(self.assumed or self.adjusted)

    @property
    def baseline(self) -> ForecastRequest:
        """This request without its assumptions and adjustments."""
        return replace(self, assumed=(), adjusted=())

    @property
    def is_past(self) -> bool:
        return self.outcome is not None or bool(self.season.date_range)


@dataclass(frozen=True)
class Forecast:
    """`table` is `Projection.table` in the order of the projected standings.

    It adds `group` (league and division) and, as text, `record`, `projected_record` and `range`.
    If the season is over it also has `final_record`, `made_playoffs`, `won_division` and
    `final_wins`. Where the team played far more or fewer games than were forecast, those wins are
    `final_scaled` to them.
    """

    table: pd.DataFrame
    projection: Projection

    def get_team(self, team: str) -> pd.Series:
        return self.table.iloc[self.table["team"].tolist().index(team)]

    def map_column(self, column: str) -> dict[str, float]:
        """Return `column` by team."""
        return dict(zip(self.table["team"].tolist(), self.table[column].tolist(), strict=True))

    def filter_league(self, league: str | None) -> pd.DataFrame:
        """Return the rows of `league`, or all rows if it is None."""
        return self.table[self.table["league"] == league] if league else self.table


def get_forecast_days(season: Season) -> tuple[datetime.date, datetime.date, datetime.date] | None:
    """Return the first, default and last forecast days, or None without dated games."""
    if not season.date_span or not season.has(Has.DATES):
        return None
    first, last = season.date_span
    if not season.finished:
        return first - _ONE_DAY, last, last
    return first - _ONE_DAY, _find_day_by_remaining_fraction(season, 0.5), last


def get_daily_span(season: Season) -> tuple[datetime.date, datetime.date]:
    """Return the first and last day of the daily odds, or raise `Unavailable`."""
    if not (days := get_forecast_days(season)):
        raise season.get_unavailable_reason(Has.DATES) or Unavailable(
            "This needs games with dates."
        )
    if estimate_season_cost(season.cut(DateRange(through=days[0]))) > _MAX_DAILY_COST:
        raise Unavailable("This league is too large to forecast day by day.")
    return days[0], days[2]


def get_stretch_run_start(season: Season) -> datetime.date:
    """Return the day with `_STRETCH_RUN_FRACTION` of the games left. Requires dates."""
    return _find_day_by_remaining_fraction(season, _STRETCH_RUN_FRACTION)


def list_years_to_fetch(dataset: Dataset, year: int) -> list[int]:
    """Return the earlier seasons that a forecast of `year` needs and that must be downloaded."""
    return [
        earlier for earlier in dataset.newer_years if 0 < year - earlier <= HISTORY_SEASON_COUNT
    ]


def _find_day_by_remaining_fraction(season: Season, fraction: float) -> datetime.date:
    days = season.games["date"]
    day: datetime.date = days.iloc[int((len(days) - 1) * (1 - fraction))].date()
    return min(day, season.result_dates.max().date() - _ONE_DAY)


@cached_on_disk
def build_forecast(
    season: Season,
    history: History,
    outcome: Season | None,
    assumed: Assumptions,
    adjusted: Adjustments = (),
) -> Forecast:
    """Project `season`, adding the final results from `outcome` if it is given."""
    projection = project_season(season, history, DEFAULT_SIMULATIONS, assumed, adjusted, False)
    table, ties = projection.table, season.teams["ties"].to_numpy()
    wins, losses, projected = (
        table[name].to_numpy() for name in ("wins", "losses", "projected_wins")
    )
    games = wins + losses + table["games_left"].to_numpy()
    columns: dict[str, object] = {
        "record": format_records(wins, losses, ties),
        "projected_record": format_records(projected.round(), games - projected.round(), ties),
        "range": format_records(table["low"], table["high"]),
    }
    if outcome and (final := call_if_available(project_final_standings, outcome)) is not None:
        won, lost = final["wins"].to_numpy(), final["losses"].to_numpy()
        is_scaled = np.abs(won + lost - games) > _LENGTH_TOLERANCE * games
        columns |= {
            "final_wins": np.where(is_scaled, np.round(games * won / (won + lost).clip(1)), won),
            "final_scaled": is_scaled,
            "final_record": format_records(won, lost, outcome.teams["ties"]),
            "made_playoffs": final["playoff_odds"],
            "won_division": final["division_odds"],
        }
    table = pd.concat([table, pd.DataFrame(columns)], axis="columns")
    with np.errstate(invalid="ignore"):
        return Forecast(sort_standings(season, table, projected / games), projection)


def format_records(*counts: ArrayLike) -> list[str]:
    """Apply `formats.format_record` to parallel arrays of wins, losses and optionally ties."""
    return [formats.format_record(*record) for record in np.column_stack(counts).tolist()]
