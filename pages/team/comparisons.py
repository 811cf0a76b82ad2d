"""The selected team beside others: similar teams, its franchise's seasons, and a second team."""

from dataclasses import replace

import pandas as pd

from xwins.core import formats
from xwins.core.analysis.luck import expected_wins, similar_teams
from xwins.core.analysis.luck.history import compute_luck_history, list_luck_history_calls
from xwins.core.analysis.luck.ladder import choose_runs_model
from xwins.core.analysis.luck.similar_teams import SimilarTeams
from xwins.core.errors import Unavailable
from xwins.core.models.model import Model
from xwins.core.season import DateRange
from xwins.core.selection.parsing import list_teams
from xwins.core.selection.query_changes import map_team_codes
from xwins.core.selection.selection import Selection, parse_selection
from xwins.core.text import team_tabs as text
from xwins.core.text.captions import choose_luck_term, format_team_title
from xwins.pages.team import charts
from xwins.ui.charts import style
from xwins.ui.content.blocks import (
    LUCK_COLUMN,
    TEAM_COLUMN,
    Blocks,
    Chart,
    Column,
    Columns,
    ErrorNote,
    Links,
    Note,
    Row,
    Table,
)
from xwins.ui.content.controls import Choice
from xwins.ui.content.sections import apply_scope, catch_errors, wait_for_all
from xwins.ui.sections import managers, projection

_TABLE_ROW_LIMIT = 10
_BAND_KEY = "Chance keeps 19 in 20 in the gray band."


def build_outlook(selection: Selection) -> Blocks:
    """Yield the forecast, which is the one figure for what comes next, and the similar teams."""
    yield from catch_errors(projection.build_projection(selection))
    if not (similar := (yield from _find_similar_teams(selection))):
        return
    label = "Rest of season" if similar.after_games else "Next year"
    date_range = selection.season.date_range
    span = formats.format_years(range(min(similar.years), max(similar.years) + 1))
    chart = Chart(
        "similar",
        charts.plot_similar_teams(similar.teams, label),
        text.describe_later_records(similar, selection.nickname),
        text.describe_similar_teams(
            similar, selection.nickname, bool(date_range.start or date_range.last)
        ),
        f"{selection.dataset.label}, {span}.",
    )
    columns = [
        Column("season", "Season"),
        TEAM_COLUMN,
        Column("record", "Then", str),
        Column("later_record", label, str),
    ]
    table = Table("similar-teams", similar.teams, columns, limit=_TABLE_ROW_LIMIT)
    scope = replace(selection, model=choose_runs_model(selection.dataset))
    yield from apply_scope([Columns([chart, table])], scope, similar.years)


def _find_similar_teams(selection: Selection) -> Blocks[SimilarTeams | None]:
    # Later results follow from every game so far, whatever the start of the selected range.
    dataset, through = selection.dataset, selection.season.date_range.through
    season = selection.whole_season.cut(DateRange(through=through))
    if season.get_unavailable_reason():  # No game has been played, so there is no record to match.
        return None
    if season.finished:
        return similar_teams.find_similar_seasons(dataset, season, selection.team)
    batch = yield from wait_for_all(similar_teams.list_start_calls(dataset), "Searching history")
    if len(batch.results) < batch.total:
        return None
    return similar_teams.find_similar_starts(dataset, season, selection.team)


def build_history(selection: Selection) -> Blocks:
    parts = {
        "franchise": ("Franchise", _build_franchise_section),
        "managers": ("Managers", managers.build_team_managers),
        "versus": ("Second team", _build_versus),
    }
    labels = {key: label for key, (label, _) in parts.items()}
    part = Choice("part", "Part", labels, style="pills", hides_label=True).read(selection)
    yield part
    yield from parts[part.value][1](selection)


def wait_for_luck_history(selection: Selection) -> Blocks[pd.DataFrame | None]:
    """Return `compute_luck_history` by `selection.history_model`, or None while it is pending."""
    arguments = selection.dataset, selection.history_model, selection.is_main
    batch = yield from wait_for_all(
        list_luck_history_calls(*arguments), "Going through every season"
    )
    return compute_luck_history(*arguments) if len(batch.results) == batch.total else None


def _build_franchise_section(selection: Selection) -> Blocks:
    if (history := (yield from wait_for_luck_history(selection))) is None:
        return
    if selection.season.date_range.through:  # The season's ending was not known on that day.
        history = history[history["season"] < selection.year]
    franchise = selection.season.teams.at[selection.team, "franchise"]
    if (seasons := history[history["franchise"] == franchise].sort_values("season")).empty:
        yield Note("This franchise has no finished season with a figure for luck yet.")
        return
    model = selection.history_model
    term = choose_luck_term(selection.model, model)
    chart = Chart(
        "franchise",
        charts.plot_franchise(seasons, selection.year, term),
        text.describe_franchise(seasons, selection.nickname, term),
        f"By {model.name}, it adds up to {formats.format_signed(seasons['luck'].sum(), 0)} wins "
        f"over {formats.format_count(len(seasons), 'season')}. {_BAND_KEY}",
    )
    table = Table("seasons", seasons.iloc[::-1], _list_season_columns(term, model))
    scope = replace(selection, model=model)
    yield from apply_scope([chart, table], scope, seasons["season"].tolist())


def _build_versus(selection: Selection) -> Blocks:
    other = yield from _read_second_team(selection)
    model = selection.model if other.year == selection.year else selection.history_model
    sides = {format_team_title(side.season, side.team): side for side in (selection, other)}
    rows = []
    for title, side in sides.items():
        try:
            rows.append(expected_wins.compute_team_luck(side.season, side.team, model))
        except Unavailable as error:
            yield ErrorNote(f"No figure for the {title}. {error}")
    if len(rows) == len(sides) and not any(side.season.games.empty for side in sides.values()):
        running_model = expected_wins.choose_running_model(model)
        games = {
            title: expected_wins.compute_running_luck(side.season, side.team, running_model)
            for title, side in sides.items()
        }
        term = choose_luck_term(selection.model, running_model)
        yield Chart(
            "versus",
            charts.plot_running_luck(games, style.get_team_color(selection), term),
            text.compare_running_luck(games, term),
            f"By {running_model.name}. {_BAND_KEY}",
        )
    if rows:
        columns = _list_season_columns(choose_luck_term(selection.model, model), model)
        yield Table("both-teams", pd.DataFrame(rows), columns)


def _list_season_columns(term: str, model: Model) -> list[Column]:
    return [
        Column("season", "Season"),
        TEAM_COLUMN,
        Column("wins", "Wins", "d"),
        Column("losses", "Losses", "d"),
        Column("expected_wins", "Expected", ".1f"),
        replace(LUCK_COLUMN, heading=term.capitalize(), description=f"wins minus {model.name}'s."),
        Column("runs_scored", "Runs", ".0f", is_optional=True),
        Column("runs_allowed", "Allowed", ".0f", is_optional=True),
    ]


def _read_second_team(selection: Selection) -> Blocks[Selection]:
    """Yield the controls `versus_season` and `versus`, and return the team that they select."""
    dataset, requested_team = selection.dataset, selection.query.get("versus", "")
    years = {str(year): str(year) for year in reversed(dataset.years)}
    season = Choice("versus_season", "Its season", years, value=str(selection.year), width=100)
    year = int((season := season.read(selection)).value)
    team = requested_team or _find_default_rival(selection, year)
    other = parse_selection(dataset, {"season": str(year), "team": team})
    codes = map_team_codes(dataset, requested_team, year)
    season = replace(season, changes_by_value={str(key): {"versus": codes[key]} for key in codes})
    clubs = list_teams(dataset, [year]).sort_values(["main", "name"], ascending=[False, True])
    names = dict(zip(clubs["team"], clubs["name"], strict=True))
    yield Row([season, Choice("versus", "Compare with", names, value=other.team, width=240)])
    yield from map(Note, other.notes)
    yield Links(
        {
            label: {"versus": club["team"], "versus_season": club["season"]}
            for label, club in other.suggestions.items()
        }
    )
    if (other.year, other.is_main) == (selection.year, selection.is_main):  # Use the same dates.
        return replace(selection, team=other.team)
    return other


def _find_default_rival(selection: Selection, year: int) -> str:
    is_same_year = year == selection.year
    teams = (selection.season if is_same_year else selection.dataset.load_season(year)).teams
    rivals = teams.drop(selection.team, errors="ignore") if len(teams) > 1 else teams
    return str(rivals["wins"].idxmax())
