"""The Track record tab: how past forecasts fared."""

from xwins.core import formats
from xwins.core.analysis.forecast import track_record
from xwins.core.analysis.forecast.strength import FIRST_TEST_SEASON
from xwins.core.analysis.forecast.track_record import TrackRecord
from xwins.core.season.dataset import Dataset
from xwins.core.selection.selection import Selection
from xwins.core.text import forecast as text
from xwins.pages.forecast import charts
from xwins.ui.content.blocks import (
    Aside,
    Block,
    Blocks,
    Chart,
    Column,
    Columns,
    Details,
    Endpoint,
    Prose,
    Stack,
    Table,
)
from xwins.ui.content.sections import apply_scope, build_on_sample, fetch_scores, wait_for_all

_CALIBRATION_GUIDE = "True odds fall on the dotted line, give or take their bars."


def build_track_record_tab(selection: Selection) -> Blocks:
    dataset = selection.dataset
    years = track_record.list_test_years(dataset)
    required_years = [*track_record.list_warm_up_years(dataset, years), *years]
    if (yield from fetch_scores(dataset, required_years)):
        return
    calls = [track_record.backtest_season.deferred(dataset, year) for year in years]
    batch = yield from wait_for_all(calls, "Scoring past forecasts")
    errors = {years[index]: str(error) for index, error in batch.errors.items()}
    if not (scored_years := tuple(years[index] for index in sorted(batch.results))):
        if batch.is_finished:
            reason = errors[max(errors)] if errors else "No season here is over."
            reason = f"There are no past forecasts to score. {reason}"
            yield from build_on_sample(selection, reason, build_track_record_tab)
        return
    record = track_record.build_track_record(dataset, scored_years)
    yield from apply_scope(_build_season_scores(record), years=scored_years)
    if batch.is_finished:
        yield from apply_scope(_build_game_scores(dataset, scored_years), years=scored_years)
    if errors:
        yield Aside(f"Left out: {formats.format_years(errors)}. {errors[min(errors)]}")


def _build_season_scores(record: TrackRecord) -> Blocks:
    columns: list[Block] = []
    if not record.calibration.empty:
        axes = {"odds": "Playoff odds given", "qualified": "Made the playoffs"}
        figure = charts.plot_calibration(record.calibration, axes, "forecast")
        title = text.describe_playoff_calibration(record.calibration)
        subtitle = f"Playoff odds given on the first of a month. {_CALIBRATION_GUIDE}"
        columns.append(Chart("playoff-calibration", figure, title, subtitle))
    coverage = Prose(
        f"{text.describe_coverage(record)} The model was fitted on major-league seasons "
        f"before {FIRST_TEST_SEASON}, so none of these results shaped it."
    )
    yield Columns([*columns, Stack([coverage, *_build_prediction_errors(record)])])


def _build_prediction_errors(record: TrackRecord) -> Blocks:
    if record.errors.empty:
        return
    errors = track_record.pivot_errors(record.errors)
    yield Prose(text.describe_errors(record.errors))
    yield Table(
        "backtest",
        errors,
        [
            Column("name", "Forecast"),
            *(Column(game, f"Game {game}", ".1f") for game in errors.columns[1:]),
        ],
        "Against simpler forecasts",
        "Most of any miss is coin flips, which nobody can foresee. This is what is left, the "
        "avoidable error in squared wins, after so many games of the season. Lower is better.",
        endpoint=Endpoint("backtest"),
    )
    definitions = Prose(
        "Avoidable error is the mean squared miss, in wins per 162 games, less that of coin flips. "
        "Elo rates teams by moving points from loser to winner after each game. Pythagenpat is the "
        "record that a team's runs have earned so far; regressed, it has 69 games of .500 added. "
        "The data address has standard errors."
    )
    yield Details([definitions], "What are these?")


def _build_game_scores(dataset: Dataset, years: tuple[int, ...]) -> Blocks:
    calls = [track_record.backtest_season_games.deferred(dataset, year) for year in years]
    batch = yield from wait_for_all(calls, "Scoring single games")
    if not batch.is_finished or (games := batch.concat_tables()).empty:
        return
    losses = track_record.compute_log_losses(games)
    bands = track_record.compute_game_calibration(games)
    chart = Chart(
        "game-calibration",
        charts.plot_calibration(
            bands, {"win_chance": "Chance given", "won": "Won the game"}, "game"
        ),
        text.describe_game_calibration(bands),
        f"Single games, forecast from the games of earlier days. {_CALIBRATION_GUIDE}",
    )
    columns = [
        Column("name", "Forecast"),
        Column("log_loss", "Log loss", ".4f", "lower is better, and a coin scores 0.6931."),
        Column("versus_elo", "Less Elo's", lambda gap: formats.format_signed(gap, 4)),
        Column("versus_elo_standard_error", "Standard error", ".4f"),
    ]
    endpoint = Endpoint("backtest", {"report": "games"})
    subtitle = f"Over {formats.format_count(len(games), 'game')}."
    table = Table("single-games", losses, columns, "Single games", subtitle, endpoint=endpoint)
    yield Columns([chart, table])
