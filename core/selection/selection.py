"""The validated query of a page: one season and team. Invalid values fall back, with a note."""

import contextlib
import dataclasses
import datetime
import functools
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

import pandas as pd

from xwins.core import formats
from xwins.core.cache import compute_digest
from xwins.core.errors import UserError
from xwins.core.models import MODELS, find_model
from xwins.core.models.model import Model
from xwins.core.season import DateRange, Has, Season
from xwins.core.season.dataset import Dataset
from xwins.core.selection.franchises import (
    describe_renamed_franchise,
    find_followed_team,
    find_franchise_row,
    find_nearest_season,
    suggest_teams,
)
from xwins.core.selection.parsing import (
    collect_errors,
    find_league,
    find_team,
    get_league_name,
    list_leagues,
    parse_choice,
    parse_date,
    parse_number,
    parse_years,
)
lazy from xwins.core.importers.upload import StoredFile

MAX_LAST_GAMES = 500

type QueryChanges = Mapping[str, str | None]  # Query parameters to set; None removes one.


@dataclass(frozen=True, eq=False)
class Selection:
    """An immutable, validated page query. It pickles without its season's tables."""

    dataset: Dataset
    year: int
    is_main: bool  # False for leagues outside the default group, such as the Negro Leagues.
    league: str | None  # None for every league of the group.
    team: str
    has_explicit_team: bool  # False if the query has no valid team and `team` is the default.
    model: Model
    requested_range: DateRange  # As requested, even if it excludes no game.
    applied_range: DateRange  # The range that `season` is cut to.
    notes: tuple[str, ...]  # One message for each value that was replaced or ignored.
    suggestions: Mapping[str, QueryChanges]  # Suggested alternatives, by link label.
    query: Mapping[str, str]  # The raw query, for page-specific parameters.
    strict: bool = False  # Whether an invalid page-specific parameter raises `UserError`.
    has_upload: bool = False  # Whether the reader has an uploaded league to switch to.
    attachment: StoredFile | None = None  # The reader's own file for this page.

    def __getstate__(self) -> dict[str, object]:
        """Return the fields alone: the receiving process loads the season from `dataset`."""
        return {each.name: getattr(self, each.name) for each in dataclasses.fields(self)}

    @functools.cached_property
    def whole_season(self) -> Season:
        return self.dataset.load_season(self.year, self.is_main)

    @functools.cached_property
    def season(self) -> Season:
        """`whole_season`, cut to `applied_range`."""
        return self.whole_season.cut(self.applied_range)

    @functools.cached_property
    def fingerprint(self) -> str:
        """A cache key that is equal for equal data and queries, in any process."""
        sources = self.dataset.fingerprint, self.whole_season.fingerprint, self.model.fingerprint
        teams = self.league, self.team, self.has_explicit_team
        ranges = self.requested_range, self.applied_range
        parameters = sorted(self.query.items()), self.notes, self.strict
        return compute_digest(self.dataset.key, *sources, teams, ranges, parameters)

    @property
    def teams(self) -> pd.DataFrame:
        """The rows of `Season.teams` in the selected league, or all of them."""
        teams = self.season.teams
        return teams[teams["league"] == self.league] if self.league else teams

    @property
    def nickname(self) -> str:
        return str(self.season.teams.at[self.team, "nickname"])

    @property
    def history_model(self) -> Model:
        """The model for figures over all seasons: `model`, or the default if `model` is slow."""
        return MODELS[self.dataset.default_model] if self.model.slow else self.model

    def replace_date_range(self, date_range: DateRange) -> Selection:
        """Return a copy whose `season` is `whole_season` cut to `date_range`."""
        return dataclasses.replace(self, requested_range=date_range, applied_range=date_range)

    def read_parameter[T](self, name: str, parse: Callable[[str], T], default: T) -> T:
        """Return the query parameter `name` as parsed by `parse`, or `default` if it is absent.

        An invalid value also gives `default`, or raises `UserError` if `strict` is set.
        """
        with contextlib.suppress(*() if self.strict else [UserError]):
            if name in self.query:
                return parse(self.query[name])
        return default

    def read_choice(self, name: str, options: Collection[str], default: str) -> str:
        """Return the query parameter `name` if it is one of `options`, as `read_parameter` does."""
        return self.read_parameter(name, lambda text: parse_choice(name, text, options), default)

    def filter_league(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return the rows of `table` whose `team` is in the selected league."""
        return table[table["team"].isin(self.teams.index)] if self.league else table


@dataclass
class _Feedback:
    """The notes and suggestions collected while parsing a query."""

    notes: list[str] = field(default_factory=list)
    links: dict[str, QueryChanges] = field(default_factory=dict)

    def suggest_team(self, row: pd.Series) -> None:
        """Add a link to the team-season in `row` of `Dataset.directory`."""
        year = str(row["season"])
        changes = {"season": year, "team": row["team"], "league": None}
        self.links[f"The {year} {row['name']}"] = changes


def parse_selection(
    dataset: Dataset,
    query: Mapping[str, str],
    prefer_league: bool = False,
    require_both_sides: bool = False,
) -> Selection:
    """Parse `season`, `league`, `team`, `follow`, `model`, `from`, `through` and `last`.

    An invalid value never raises: it gets the nearest valid one and an entry in `notes`.

    Args:
        prefer_league: If `team` is not in `league`, keep the league instead of the team.
        require_both_sides: Replace `last` with dates, so every game has both teams' rows.
    """
    feedback = _Feedback()
    notes = feedback.notes
    year = _parse_year(dataset, query, notes)
    league, model = None, MODELS[dataset.default_model]
    if text := query.get("league"):
        with collect_errors(notes):
            league = find_league(dataset, [year], text)
    if text := query.get("model"):
        with collect_errors(notes):
            model = find_model(text)
    followed = find_followed_team(dataset, query.get("follow", ""))
    if followed is not None and find_franchise_row(dataset, followed, year) is None:
        title = f"{followed['season']} {followed['name']}"
        notes.append(f"The franchise of the {title} did not play in {year}.")
        feedback.suggest_team(find_nearest_season(dataset, followed, year))
    team_text = query.get("team")
    row = _parse_team(dataset, year, team_text, feedback) if team_text else None

    if league and row is not None and row["league"] != league:
        name = get_league_name(dataset, league)
        notes.append(f"The {year} {row['name']} were not in the {name}.")
        if prefer_league:
            feedback.suggest_team(row)
            row = None
        else:
            feedback.links[f"The {year} {name}"] = {"league": league, "team": None}
            league = None
    if league:
        is_main = list_leagues(dataset, year)[league]
    else:
        is_main = row is None or bool(row["main"])
        league = None if row is None or is_main else row["league"]
    season = dataset.load_season(year, is_main)
    team = _find_best_team(season, league) if row is None else row["team"]
    if row is None and team_text and not prefer_league:
        notes[-1] += f" Showing {formats.add_article(season.teams['name'][team])} instead."
    requested_range = _parse_date_range(season, query, notes)
    applied_range = _drop_redundant_bounds(season, requested_range)
    if require_both_sides:
        applied_range = _convert_last_to_dates(season, applied_range, team, notes)
    return Selection(
        dataset=dataset,
        year=year,
        is_main=is_main,
        league=league,
        team=team,
        has_explicit_team=row is not None,
        model=model,
        requested_range=requested_range,
        applied_range=applied_range,
        notes=tuple(notes),
        suggestions=frozendict((label, frozendict(link)) for label, link in feedback.links.items()),
        query=frozendict(query),
    )


def _parse_year(dataset: Dataset, query: Mapping[str, str], notes: list[str]) -> int:
    """Return the year in `season`, or the nearest available; without one, the dates' year."""
    if text := query.get("season"):
        with collect_errors(notes):
            *earlier_years, year = parse_years(dataset, text)
            if earlier_years:
                notes.append(f"One season is shown at a time, so this is {year}.")
            return year
        with contextlib.suppress(ValueError):
            requested_year = int(text)
            return min(dataset.years, key=lambda year: abs(year - requested_year))
    else:
        with contextlib.suppress(UserError):
            year = parse_date(query.get("through") or query.get("from", "")).year
            if year in dataset.years:
                return year
    return dataset.default_year


def _parse_team(dataset: Dataset, year: int, text: str, feedback: _Feedback) -> pd.Series | None:
    """Return the directory row that `text` names, with a note unless the name is of `year`."""
    try:
        rows = find_team(dataset, [year], text)
    except UserError as error:
        row, note = None, str(error)
    else:
        row, note = rows.iloc[0], describe_renamed_franchise(rows, text)
    if note:
        feedback.notes.append(note)
        franchise = "" if row is None else row["franchise"]
        for _, candidate in suggest_teams(dataset, year, text, franchise).iterrows():
            feedback.suggest_team(candidate)
    return row


def _find_best_team(season: Season, league: str | None) -> str:
    teams = season.teams[season.teams["league"] == league] if league else season.teams
    return str((teams["wins"] - teams["losses"]).idxmax())


def _parse_date_range(season: Season, query: Mapping[str, str], notes: list[str]) -> DateRange:
    """Parse `from`, `through` and `last`. A range that `season` cannot apply gives an empty one."""
    dates: dict[str, datetime.date] = {}
    last = None
    for name in ("from", "through"):
        if text := query.get(name):
            with collect_errors(notes):
                dates[name] = parse_date(text)
    if text := query.get("last"):
        with collect_errors(notes):
            last = int(parse_number(text, "The number of games", 1, MAX_LAST_GAMES, True))
    if (dates and not season.has(Has.DATES)) or (last and not season.has(Has.SCORES)):
        notes.append(f"The {season.year} data has no dated games, so no dates are applied.")
        return DateRange()
    start, through = dates.get("from"), dates.get("through")
    if start and through and start > through:
        notes.append("The first day was after the last, so they have been swapped.")
        start, through = through, start
    if season.date_span:
        first_day, last_day = season.date_span
        if (start and start > last_day) or (through and through.year < first_day.year):
            span = " to ".join(map(formats.format_day, season.date_span))
            notes.append(f"The {season.year} games run from {span}, so no dates are applied.")
            return DateRange()
    return DateRange(start, through, last)


def _drop_redundant_bounds(season: Season, date_range: DateRange) -> DateRange:
    """Remove bounds that exclude no game, since only an uncut season has the official record."""
    if not season.date_span:
        return date_range
    (first_day, last_day), start, through = season.date_span, date_range.start, date_range.through
    return DateRange(
        start if start and start > first_day else None,
        through if through and through < last_day else None,
        date_range.last,
    )


def _convert_last_to_dates(
    season: Season, date_range: DateRange, team: str, notes: list[str]
) -> DateRange:
    """Replace `date_range.last` with the dates of `team`'s last games, if it splits any game.

    A game can be among one team's last 30 and not among its opponent's.
    """
    if not date_range.last or not season.has(Has.OPPONENTS):
        return date_range
    if (cut_season := season.cut(date_range)).has(Has.OPPONENTS):
        return date_range
    game_count = formats.format_count(date_range.last, "game")
    reason = (
        f"Teams' last {game_count} start on different days, and this page needs both sides of "
        "every game."
    )
    if not season.has(Has.DATES) or (games := cut_season.get_team_games(team)).empty:
        notes.append(f"{reason} It counts the earlier games too.")
        return DateRange(date_range.start, date_range.through)
    start = games["date"].iloc[0].date()
    name = formats.add_article(season.teams["nickname"][team])
    notes.append(f"{reason} It counts from {formats.format_day(start)}, when {name} began theirs.")
    return _drop_redundant_bounds(season, DateRange(start, date_range.through))
