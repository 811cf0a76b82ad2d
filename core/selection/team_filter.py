"""Strict parsing of a table's season, team, league and date options."""

from collections.abc import Sequence

from xwins.core import formats
from xwins.core.errors import UserError
from xwins.core.season import DateRange
from xwins.core.season.dataset import Dataset, TeamFilter
from xwins.core.selection.franchises import describe_renamed_franchise
from xwins.core.selection.parsing import find_league, find_team, list_teams, parse_date, parse_years


def parse_team_filter(
    dataset: Dataset,
    season: str | None = None,
    team: str | None = None,
    leagues: Sequence[str] = (),
    start: str | None = None,
    through: str | None = None,
    default_years: Sequence[int] | None = None,
) -> TeamFilter:
    """Return the team-seasons that the options select. An invalid option raises `UserError`.

    Args:
        season: A year or a range such as `1979-2013`. If None, the years of `start` and
            `through`, or else `default_years`, or else the dataset's default year.
        team: A team code or name; None for every team.
        leagues: League codes or names. If empty and `team` is None, the main leagues.
        start: The first day to count, as YYYY-MM-DD.
        through: The last day to count, as YYYY-MM-DD.
    """
    first_day, last_day = (None if text is None else parse_date(text) for text in (start, through))
    if first_day and last_day and first_day > last_day:
        raise UserError(f"The first day, {first_day}, is after the last, {last_day}.")
    reference_day = last_day or first_day
    if season is not None:
        years = parse_years(dataset, season)
    elif reference_day and reference_day.year in dataset.years:
        years = list(
            range(max((first_day or reference_day).year, dataset.years[0]), reference_day.year + 1)
        )
    else:
        years = list(default_years or [dataset.default_year])
    teams = list_teams(dataset, years) if team is None else find_team(dataset, years, team)
    note = "" if team is None else describe_renamed_franchise(teams, team)
    if leagues:
        codes = [find_league(dataset, years, league) for league in leagues]
        teams = teams[teams["league"].isin(codes)]
        if teams.empty:
            raise UserError(f"That team was not in {formats.format_list(codes, 'or')} then.")
    elif team is None:
        teams = teams[teams["main"]]
    return TeamFilter(dataset, teams, DateRange(first_day, last_day), note)
