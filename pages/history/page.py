"""History: search every team-season, and ask whether luck lasts into October."""

from dataclasses import replace

import pandas as pd

from xwins.core import formats
from xwins.core.analysis.history import search as searching
from xwins.core.analysis.history.october import summarize_postseasons
from xwins.core.analysis.history.search import Search, SearchResult
from xwins.core.analysis.history.team_seasons import FIGURES, list_season_calls, load_rows
from xwins.core.errors import Unavailable
from xwins.core.selection.selection import Selection
from xwins.core.text import history as text
from xwins.pages.history import charts, controls
from xwins.ui.content.blocks import (
    LUCK_COLUMN,
    TEAM_COLUMN,
    Answer,
    Aside,
    Block,
    Blocks,
    Chart,
    Column,
    Columns,
    Endpoint,
    Links,
    Note,
    Pending,
    Stack,
    Table,
)
from xwins.ui.content.links import build_url
from xwins.ui.content.page import Page
from xwins.ui.content.sections import (
    apply_scope,
    catch_errors,
    fetch_scores,
    read_tab_bar,
    wait_for,
    wait_for_all,
)

_DEFAULT_ROW_COUNT = 15
_MORE_ROW_COUNT = 200
_MAX_BAR_COUNT = 20
_SHORT_HEADINGS = frozendict(
    wins="W", losses="L", expected_share="Exp. pct.", winning_share="Pct.",
    expected_wins="Exp. W", run_differential="Run diff.", final_wins="Final W",
    final_losses="Final L",
)  # fmt: skip
_TITLE_COLUMNS = (
    TEAM_COLUMN,
    Column("appearances", "Playoffs", "d", link_key="playoffs_link"),
    Column("titles", "Titles", "d", link_key="title_link"),
    Column("expected_titles", "Expected", ".1f"),
    Column("surplus", "Above odds", formats.format_signed, style="bar"),
    Column("chance", "By chance", "±{:.1f}".format, "19 in 20 stay within this.", is_optional=True),
)


def build_page(selection: Selection) -> Blocks:
    has_series = not selection.dataset.load_series().empty
    tab_bar = read_tab_bar(selection, {"search": "Find a team", "october": "Luck in October"})
    is_october = has_series and tab_bar.value == "october"
    blocks = list(
        catch_errors(_build_october(selection) if is_october else _build_search(selection))
    )
    yield from blocks[:1]  # Each tab has its own answer, which goes above the bar.
    if has_series:
        yield tab_bar
    elif tab_bar.value == "october":
        yield Note("This data has no postseason series, so there is no October to look at.")
    yield from blocks[1:]
    if selection.dataset.major_league_history:
        managers = build_url(selection, "conditional", tab="managers")
        collapses = build_url(selection, "forecast", tab="by-day", show="collapses")
        yield Links(
            {
                "Which managers beat their runs?": managers,
                "The great collapses and comebacks": collapses,
            }
        )


def _build_search(selection: Selection) -> Blocks:
    """Yield the answer, then the controls, then the results."""
    form = controls.read_form(selection)
    answer, *results = catch_errors(_build_results(selection, form))
    yield answer
    yield controls.build_question_links(selection)
    yield form.controls
    if form.note:
        yield Note(form.note)
    yield from results


def _build_results(selection: Selection, form: controls.SearchForm) -> Blocks:
    dataset, search = selection.dataset, form.search
    if search.first:
        searching.validate_first(search.named_columns)
    if not (years := searching.list_searched_years(dataset, search)):
        span = formats.format_years(search.years)
        raise Unavailable(f"No team of this question finished a season in {span}.")
    request = searching.build_row_request(dataset, search)
    if calls := list_season_calls(dataset, request):
        progress = list(fetch_scores(dataset, dataset.unfetched_years))
        if progress := progress or list(wait_for_all(calls, "Going through every season")):
            if isinstance(progress[0], Pending):
                yield Answer(f"Searching {formats.format_years(years)}…", is_provisional=True)
            yield from progress
            return
    result = searching.run_search(load_rows(dataset, request), search)
    if result.candidates.empty:
        needed = f"the scores of {search.first} games by a team" if search.first else "game scores"
        span = formats.format_years(years)
        raise Unavailable(f"This question needs {needed}, which this data lacks for {span}.")
    subject = "team"
    if search.franchise:
        subject = f"{searching.list_franchises(dataset).at[search.franchise, 'nickname']!s} team"
    headline, detail = text.build_search_answer(search, result, subject)
    covered_years = result.candidates["season"].unique().tolist()
    scope = [formats.format_list(search.leagues), formats.format_years(covered_years)]
    yield Answer(headline, f"{detail} Searched: {', '.join(filter(None, scope))}.".strip())
    if not result.sorted_rows.empty:
        table: list[Block] = [_build_table(search, result, form.limit)]
        if len(result.sorted_rows) > _DEFAULT_ROW_COUNT and not form.limit:
            label = f"List {min(len(result.sorted_rows), _MORE_ROW_COUNT)}"
            table.append(Links({label: {"limit": str(_MORE_ROW_COUNT)}}))
        chart = [] if result.ranked.empty else [_build_chart(search, result, form.limit)]
        own_league = search.leagues[0] if len(search.leagues) == 1 else None
        scoped = replace(selection, league=own_league)
        yield from apply_scope([Columns([*chart, Stack(table)])], scoped, covered_years)
    yield Aside(text.describe_omissions(search, result, years))


def _build_chart(search: Search, result: SearchResult, limit: int | None) -> Chart:
    listed = result.ranked.head(limit or _DEFAULT_ROW_COUNT)
    span = f", first {search.first} games" if search.first else ""
    if search.group_keys:
        listed, column = listed.head(_MAX_BAR_COUNT), search.sort_column
        names = [text.format_row_name(row, search.group_keys) for row in listed.to_dict("records")]
        values = listed[column].astype(float).tolist()
        figure = charts.plot_bars(names, values, text.get_formatter(column), text.get_label(column))
        subtitle = f"Added up by {' and '.join(search.group_keys)}{span}, by {search.model.name}."
        return Chart("team-seasons", figure, text.describe_lead(search, result.ranked), subtitle)
    is_narrowed = len(listed) < len(result.matches) < len(result.everyone)
    is_narrowed &= search.ending != "title"  # Champions already have stars.
    figure = charts.plot_team_seasons(
        result.everyone, result.matches if is_narrowed else None, listed
    )
    keys = ["Large marks are in the list" + (", and green dots also match" if is_narrowed else "")]
    keys += ["Stars are champions"] if result.everyone["won_title"].any() else []
    subtitle = f"Above the line is lucky, by {search.model.name}{span}. {'. '.join(keys)}."
    return Chart("team-seasons", figure, text.describe_luck_of_matches(search, result), subtitle)


def _build_table(search: Search, result: SearchResult, limit: int | None) -> Table:
    rows = result.sorted_rows.iloc[:limit]
    figures = [name for name in search.named_columns if name in FIGURES and name in rows]
    figures = list(
        dict.fromkeys(["wins", "losses", *figures, *["final_wins"] * bool(search.first)])
    )
    columns = [
        replace(_build_column(name), is_optional=name not in ("wins", "losses", search.sort_column))
        for name in figures
        if name != "luck"
    ]
    columns.append(replace(LUCK_COLUMN, is_optional=search.sort_column != "luck"))
    if search.group_keys:
        rows = rows.assign(link=pd.Series(_list_group_links(rows, search), rows.index, object))
        counts = [_build_column(name) for name in ("team_seasons", "won_title")]
        counts[0] = replace(counts[0], link_key="link")
        if search.sort_column in ("made_playoffs", "won_pennant"):
            counts.append(_build_column(search.sort_column))
        keys = {"franchise": TEAM_COLUMN, "decade": Column("decade", "Decade", "{}s".format)}
        columns = [*(keys[key] for key in search.group_keys), *columns, *counts]
    else:
        endings = rows["postseason"].cat.rename_categories(
            lambda words: words.replace(" the ", " ")
        )
        rows = rows.assign(ending=endings)
        columns = [TEAM_COLUMN, Column("season", "Year", "d"), *columns]
        columns += [Column("ending", "October")] if rows["ending"].count() else []
    is_main = result.candidates["main"].all()
    options = {
        "league": search.leagues
        or (None if is_main else result.candidates["league"].unique().tolist()),
        "where": search.format_condition() or None,
        "first": search.first,
        "group_by": search.group_keys or None,
        "sort": search.sort_column,
        "ascending": search.is_ascending,
        "limit": limit,
        "model": search.model.key,
    }
    return Table(
        "matches",
        rows,
        columns,
        limit=limit or _DEFAULT_ROW_COUNT,
        endpoint=Endpoint("standings", options),
    )


def _build_column(name: str) -> Column:
    is_signed = name in FIGURES and FIGURES[name].is_signed
    heading = _SHORT_HEADINGS.get(name) or text.get_label(name)
    return Column(name, heading, text.get_formatter(name), style="signed" if is_signed else "plain")


def _list_group_links(groups: pd.DataFrame, search: Search) -> list[dict[str, str | None]]:
    """Return the query changes that list each group's team-seasons."""
    links = []
    for group in groups[list(search.group_keys)].to_dict("records"):
        changes: dict[str, str | None] = dict.fromkeys(("group_by", "limit", "order"))
        if search.sort_column not in FIGURES:
            changes["sort"] = None
        if "franchise" in group:
            changes |= {"franchise": group["franchise"], "team": None}
        if "decade" in group:
            years = [year for year in search.years if year // 10 * 10 == group["decade"]]
            changes["years"] = f"{years[0]}-{years[-1]}"
        links.append(changes)
    return links


def _build_october(selection: Selection) -> Blocks:
    call = summarize_postseasons.deferred(selection.dataset)
    if (october := (yield from wait_for(call, "Going through every series"))) is None:
        return
    yield Answer(*text.build_october_answer(october))
    rates = {
        "Better record": october.by_record,
        "Better runs": october.by_runs,
        "Runs, not record": october.runs_over_record,
    }
    rates_chart = Chart(
        "series",
        charts.plot_rates(rates),
        f"The better record has won {october.by_record.share:.0%} of series, and the better runs "
        f"{october.by_runs.share:.0%}",
        "With 95% ranges. The last row has the series in which the two disagreed.",
    )
    franchises = october.franchises
    years = october.series["season"].unique().tolist()
    scope = {"tab": None, "team": None, "years": f"{years[0]}-{years[-1]}"}
    links = {
        f"{ending}_link": pd.Series(
            [scope | {"franchise": code, "ended": ending} for code in franchises["franchise"]],
            franchises.index,
            object,
        )
        for ending in ("playoffs", "title")
    }
    titles_table = Table(
        "titles-by-franchise",
        franchises.assign(**links),
        _TITLE_COLUMNS,
        text.describe_title_extremes(franchises),
        "World Series won, minus the sum of each playoff team's odds by its runs.",
    )
    exhibits = [
        Columns([Stack([rates_chart, _build_disputed_table(october.series)]), titles_table])
    ]
    every_year = range(years[0], years[-1] + 1)
    yield from apply_scope(exhibits, replace(selection, league=None), every_year)
    yield Aside(text.describe_title_odds(franchises))


def _build_disputed_table(series: pd.DataFrame) -> Table:
    rows = series[series["record_edge"] * series["runs_edge"] < 0].iloc[::-1]
    rows = rows.assign(
        team=rows["winner"],
        nickname=rows["winner_nickname"],
        edge=(rows["runs_edge"] > 0).map({True: "Runs", False: "Record"}),
    )
    columns = [
        replace(TEAM_COLUMN, heading="Winner"),
        Column("season", "Year", "d"),
        Column("round", "Round", is_optional=True),
        Column("loser_nickname", "Beat"),
        Column("edge", "Had the better"),
    ]
    return Table("disputed-series", rows, columns, "When record and runs disagreed", limit=10)


PAGE = Page("history", "History", "History", build_page, is_in_top_menu=True)
