"""The `backtest` table: the accuracy of past forecasts, compared with Elo and Pythagenpat."""

from collections.abc import Sequence
from typing import Annotated, Unpack

import pandas as pd

from xwins.core import formats
from xwins.core.analysis.forecast import track_record
from xwins.core.analysis.forecast.backtest import REQUIRED_FEATURES
from xwins.core.analysis.forecast.strength import FIRST_TEST_SEASON
from xwins.core.errors import UserError
from xwins.core.season import Has
from xwins.core.table_api.common import CommonOptions, SeasonOption, describe_columns
from xwins.core.table_api.context import TableContext, compute_per_season
from xwins.core.table_api.options import declare_choice, declare_integer, to_list
from xwins.core.table_api.table import declare_table

ERROR_COLUMNS = {
    "model": "Ours is forecast.",
    "after_game": "How many games each team had played.",
    **describe_columns("team_seasons"),
    "rmse": "The typical miss over the rest of the season, in wins per 162 games.",
    "avoidable_error": "Its square, less what coin flips alone would give.",
    "versus_elo": "That, less Elo's.",
    "versus_elo_standard_error": "Of that gap.",
}
RANGE_COLUMNS = {
    "month": "The forecasts were made on its first day.",
    **describe_columns("team_seasons"),
    "inside": "The share that finished inside their 90% range.",
}
ODDS_COLUMNS = {
    "forecasts": "How many gave playoff odds in this band.",
    "odds": "Their mean.",
    "qualified": "The share that came true.",
    "chance": "How far apart chance alone could put those two.",
}
GAME_COLUMNS = {
    "model": "Ours is forecast, and home is home advantage alone.",
    "games": "How many were forecast, each from the games of earlier days.",
    "log_loss": "Lower is better. A coin's is 0.693.",
    "loss_versus_elo": "That, less Elo's.",
    "loss_standard_error": "Of that gap.",
}
_LOG_LOSS_RENAMES = {
    "versus_elo": "loss_versus_elo",
    "versus_elo_standard_error": "loss_standard_error",
}
GAME_ODDS_COLUMNS = {
    "games": "How many gave the home team a chance in this band.",
    "win_chance": "Their mean.",
    "won": "The share that it won.",
    "chance": ODDS_COLUMNS["chance"],
}
_COLUMNS_BY_REPORT = {
    "ranges": RANGE_COLUMNS,
    "odds": ODDS_COLUMNS,
    "games": GAME_COLUMNS,
    "game-odds": GAME_ODDS_COLUMNS,
}


@declare_table(
    ERROR_COLUMNS,
    {f"--report {name}": columns for name, columns in _COLUMNS_BY_REPORT.items()},
    formatters=dict.fromkeys(["log_loss", *_LOG_LOSS_RENAMES.values()], "{:.4f}".format),
)
def backtest(
    season: SeasonOption = None,
    *,
    after_game: Annotated[
        int | Sequence[int] | None,
        declare_integer(
            "Forecast after each team's Nth game: 20, 40, 81 and 120.", 1, 10_000, repeatable=True
        ),
    ] = None,
    report: Annotated[
        str,
        declare_choice(
            "Or how often the 90% ranges held, the playoff odds came true, or how good single "
            "games' chances were.",
            ["errors", *_COLUMNS_BY_REPORT],
        ),
    ] = "errors",
    **common: Unpack[CommonOptions],
) -> pd.DataFrame:
    """How past forecasts fared, beside Elo and Pythagenpat.

    By default it covers 2010 on.
    """
    context = TableContext(season, common, track_record.list_test_years)
    if context.team_filter.date_range:
        raise UserError("A backtest scores whole seasons, so it takes no --from or --through.")
    if report == "errors":
        rows = _compute_errors(context, tuple(sorted(set(to_list(after_game)))))
    elif report == "games":
        losses = track_record.compute_log_losses(_forecast_games(context))
        rows = losses.rename(columns=_LOG_LOSS_RENAMES)[list(GAME_COLUMNS)]
    elif report == "game-odds":
        rows = track_record.compute_game_calibration(_forecast_games(context))
    else:
        monthly_forecasts = context.compute_rows(
            lambda season: track_record.create_monthly_backtest_call(context.dataset, season),
            *REQUIRED_FEATURES,
        )
        if report == "ranges":
            rows = track_record.compute_coverage(monthly_forecasts)
        else:
            rows = track_record.compute_calibration(monthly_forecasts)
        if rows.empty:
            raise UserError("This data has no playoff places, so there are no odds to score.")
    if context.dataset.major_league_history and context.team_filter.years[0] < FIRST_TEST_SEASON:
        context.notes += [
            f"Only seasons from {FIRST_TEST_SEASON} on played no part in the fitting."
        ]
    return context.build_result(rows)


def _compute_errors(context: TableContext, after_games: tuple[int, ...]) -> pd.DataFrame:
    """Score the forecasts made after each game count in `after_games`, or the default counts."""
    dataset, years = context.dataset, context.team_filter.years
    after_games = after_games or track_record.get_default_checkpoints(dataset, years)
    _fetch_elo_warm_up(context)
    seasons = context.load_seasons(*REQUIRED_FEATURES)
    scored = compute_per_season(
        seasons,
        lambda season: track_record.create_percentage_backtest_call(dataset, season, after_games),
    )
    forecasts = context.team_filter.filter_rows(pd.concat(scored))
    if forecasts.empty:
        raise UserError(
            f"No team played a full season of more than "
            f"{formats.format_count(after_games[-1], 'game')}; choose an earlier game with "
            "--after-game."
        )
    if short_years := set(years) - set(forecasts["season"]):
        context.notes += [f"Left out, as too short: {formats.format_years(short_years)}."]
    return track_record.compute_errors(forecasts).drop(columns="name")


def _forecast_games(context: TableContext) -> pd.DataFrame:
    """Return a forecast for each game in which a selected team played, on either side."""
    _fetch_elo_warm_up(context)
    seasons, selected_teams = context.load_seasons(*REQUIRED_FEATURES), context.team_filter.teams
    scored = compute_per_season(
        seasons, lambda season: track_record.create_game_backtest_call(context.dataset, season)
    )
    teams = (
        selected_teams.loc[selected_teams["season"] == season.year, "team"] for season in seasons
    )
    return pd.concat(
        (
            games[games["team"].isin(codes) | games["opponent"].isin(codes)]
            for games, codes in zip(scored, teams, strict=True)
        ),
        ignore_index=True,
    )


def _fetch_elo_warm_up(context: TableContext) -> None:
    """Download the earlier seasons that initialize Elo ratings, and note those without scores."""
    dataset = context.dataset
    warm_up_years = track_record.list_warm_up_years(dataset, context.team_filter.years)
    context.fetch_scores(warm_up_years)
    missing_years = [
        year for year in warm_up_years if not dataset.load_season(year).has(Has.SCORES)
    ]
    if missing_years:
        context.notes += [
            f"Elo had to start without the scores of {formats.format_years(missing_years)}."
        ]
