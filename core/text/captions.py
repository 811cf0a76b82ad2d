"""Phrases that state a figure's scope: its season, dates, team, model and source."""

from xwins.core import formats
from xwins.core.models.model import Model
from xwins.core.season import DateRange, Has, Season


def format_source_line(season: Season) -> str:
    """Return a caption such as `2012 through October 3, from Retrosheet.`"""
    date_range = season.date_range
    span = f", {_format_last_games(date_range.last)}" if date_range.last else ""
    if season.date_span:
        first, last = map(formats.format_day, season.date_span)
        span += f" from {first}" * bool(date_range.start) + f" through {last}"
    if span:
        return f"{season.year}{span}, from {season.origin.label}."
    kind = "games" if season.has(Has.SCORES) else "totals"
    return f"{season.year} {kind}, from {season.origin.label}."


def format_date_range_label(date_range: DateRange) -> str:
    """Return a button label such as `Whole season` or `Since Jul 13`."""
    start, through = (
        date and f"{date:%b} {date.day}" for date in (date_range.start, date_range.through)
    )
    if date_range.last:
        end = f" to {through}" if through else ""
        return _format_last_games(date_range.last).capitalize() + end
    if start:
        return f"{start} – {through}" if through else f"Since {start}"
    return f"Through {through}" if through else "Whole season"


def format_period(season: Season) -> str:
    """Return a suffix such as ` through July 1`, or "" for a whole, finished season."""
    date_range = season.date_range
    phrase = f" in their {_format_last_games(date_range.last)}" if date_range.last else ""
    if date_range.start:
        preposition = "from" if date_range.through else "since"
        phrase += f" {preposition} {formats.format_day(date_range.start)}"
    if date_range.through:
        phrase += f" through {formats.format_day(date_range.through)}"
    return phrase or ("" if season.finished else " so far")


def format_team_title(season: Season, team: str) -> str:
    """Return the year and nickname: `2012 Orioles`."""
    return f"{season.year} {season.teams['nickname'][team]}"


def choose_luck_term(selected_model: Model, model: Model) -> str:
    """Return `luck` for a figure by the selected model, and `gap` for any other model's."""
    return "luck" if model.key == selected_model.key else "gap"


def describe_model_inputs(model: Model) -> str:
    """Return what `model` estimates wins from: `runs`, or `hits, walks and outs`."""
    uses_counts = {Has.BOX_SCORES, Has.BASIC_COUNTS} & set(model.needs)
    return "hits, walks and outs" if uses_counts else "runs"


def describe_luck(luck: float, model: Model) -> str:
    """Return a phrase such as `11 more than their runs earned`. `luck` is in wins."""
    earned = f"their {describe_model_inputs(model)} earned"
    if round(luck) == 0:
        return f"just what {earned}"
    return f"{abs(luck):.0f} {'more' if luck > 0 else 'fewer'} than {earned}"


def is_past_tense(season: Season) -> bool:
    """Return whether sentences about `season` use the past tense: it is finished or cut."""
    return season.finished or bool(season.date_range)


def _format_last_games(game_count: int) -> str:
    return "last game" if game_count == 1 else f"last {game_count:,} games"


ATTRIBUTION_NOTICES = (
    "The information used here was obtained free of charge from and is copyrighted by Retrosheet. "
    'Interested parties may contact Retrosheet at "www.retrosheet.org".',
    "Season totals are from SABR's Lahman Baseball Database, under CC BY-SA 3.0. Its Negro Leagues "
    "data is from Seamheads.",
)
