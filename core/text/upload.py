"""Text for the upload page: how a file was imported, what it supports, and file templates."""

import pandas as pd

from xwins.core import formats
from xwins.core.importers.league import ImportResult
from xwins.core.importers.options import Shape
from xwins.core.importers.roles import ROLES
from xwins.core.importers.table import SEPARATORS
from xwins.core.models.pythagorean import (
    PYTHAGOREAN_FITTED,
    compute_league_runs_per_game,
    fit_exponent,
)
from xwins.core.season import Has, Season
from xwins.core.season.dataset import Dataset

PRIVACY_NOTICE = (
    "Your file stays in this browser until you remove it. The server saves nothing, and nobody "
    "else sees your league unless you share it."
)


def describe_contents(dataset: Dataset) -> str:
    """`The file has 12 teams and 858 games in 2024, with 20 still to play.`"""
    seasons = dataset.load_seasons()
    counts = [formats.format_count(dataset.directory["team"].nunique(), "team")]
    if with_games := [season for season in seasons if season.has(Has.SCORES)]:
        played = sum(map(_count_played_games, with_games))
        paired = all("game" in season.games or len(season.teams) == 1 for season in with_games)
        counted = formats.format_count(played, "game" if paired else "score")
        counts.append(counted if played else "no scores yet")
    to_play = sum(len(season.remaining) for season in seasons)
    years = dataset.years
    span = (
        formats.format_years(years)
        if len(formats.format_years(years)) < 30
        else f"{len(years)} seasons"
    )
    rest = f", with {to_play:,} still to play" if to_play else ""
    return f"The file has {formats.format_list(counts)} in {span}{rest}."


def describe_format(result: ImportResult) -> str:
    table = result.table
    source = (
        f"the sheet “{table.sheet}”"
        if table.sheet
        else f"{table.encoding.replace('_', '-')} text with {SEPARATORS[table.separator]}"
    )
    header = f"the header in row {table.header_row}" if table.header_row else "no header"
    return f"It was read as {result.shape.label}, from {source} and {header}."


def describe_columns(result: ImportResult) -> str:
    pairs = [f"{role}={column}" for role, column in result.columns.items()]
    return f"Columns: {', '.join(pairs)}."


def build_column_table(result: ImportResult) -> pd.DataFrame:
    """Columns: column, meaning, and examples (its first few values)."""
    examples = [
        ", ".join(cells[cells != ""].head(50).unique()[:3])[:60]
        for cells in (result.table.cells[name] for name in result.columns.values())
    ]
    meanings = [ROLES[role].label for role in result.columns]
    return pd.DataFrame(
        {"column": list(result.columns.values()), "meaning": meanings, "examples": examples}
    )


def list_assumptions(result: ImportResult) -> list[str]:
    dataset = result.dataset
    if dataset.default_model != PYTHAGOREAN_FITTED.key:
        return result.notes
    season = next(
        season for season in reversed(dataset.load_seasons()) if not season.get_unavailable_reason()
    )
    return [
        *result.notes,
        f"Teams score {compute_league_runs_per_game(season):.1f} a game, and not as baseball teams "
        f"do, so the default model fits the league's own exponent: {fit_exponent(season):.2f} in "
        f"{season.year}.",
    ]


def list_limitations(season: Season) -> list[str]:
    """Return a sentence for each analysis that `season` lacks the data for."""
    if not season.has(Has.SCORES):
        return [
            "Season totals give expected wins and luck. Weibull fits, replays, opponents and the "
            "forecast need a file that lists the games."
        ]
    conditions = [
        (
            not season.has(Has.OPPONENTS) and not season.games.empty,
            "Replays, the opponent adjustment and playoff odds need every team's games, with "
            "their opponents.",
        ),
        (not season.has(Has.DATES), "Looking at part of a season by date needs a date column."),
        (
            season.finished,
            "To forecast the rest of a season, list its unplayed games with empty scores.",
        ),
        (
            season.postseason is None and season.has(Has.OPPONENTS),
            "For playoff odds, say how many teams qualify.",
        ),
    ]
    return [line for applies, line in conditions if applies]


def _count_played_games(season: Season) -> int:
    return season.games["game"].nunique() if "game" in season.games else len(season.games)


# A small file of each shape, for users to fill in.
TEMPLATES = {
    Shape.GAMES: """\
date,away,home,away_score,home_score
2025-05-03,Otters,Gulls,5,3
2025-05-03,Pilots,Herons,2,7
2025-05-10,Gulls,Pilots,4,4
2025-05-10,Herons,Otters,6,1
2025-05-17,Otters,Pilots,8,2
2025-05-17,Gulls,Herons,3,2
2025-05-24,Gulls,Otters,,
2025-05-24,Herons,Pilots,,
""",
    Shape.TEAM_GAMES: """\
date,team,opponent,home_away,runs_scored,runs_allowed
2025-05-03,Otters,Gulls,away,5,3
2025-05-03,Gulls,Otters,home,3,5
2025-05-10,Gulls,Pilots,away,4,4
2025-05-10,Pilots,Gulls,home,4,4
2025-05-17,Otters,Pilots,away,8,2
2025-05-17,Pilots,Otters,home,2,8
2025-05-24,Gulls,Otters,away,,
2025-05-24,Otters,Gulls,home,,
""",
    Shape.TOTALS: """\
season,team,league,division,wins,losses,ties,runs_scored,runs_allowed
2025,Otters,Coast,North,19,11,0,158,131
2025,Gulls,Coast,North,14,15,1,127,140
2025,Herons,Coast,South,16,14,0,149,128
2025,Pilots,Coast,South,10,19,1,118,153
""",
}
