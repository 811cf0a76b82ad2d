"""Weibull fit viewer: how do this team's runs spread, and does the model fit?"""

import dataclasses
import functools

from xwins.core import formats
from xwins.core.analysis.luck.standings import MAX_CHART_ROWS, rank_rows
from xwins.core.analysis.weibull import league
from xwins.core.analysis.weibull.chi_squared import TEST_LABELS, Verdict
from xwins.core.analysis.weibull.league import PAPER_FIT_CONFIG, FitConfig, LeagueFit, fit_league
from xwins.core.analysis.weibull.playground import AVERAGE_PLAYGROUND, build_team_playground
from xwins.core.models.weibull.likelihood import FitMethod
from xwins.core.season import Has
from xwins.core.selection.selection import Selection
from xwins.core.text import weibull as text
from xwins.core.text.captions import format_period, format_team_title
from xwins.core.text.team import compare_gap_with_luck
from xwins.pages.weibull import charts, team
from xwins.ui.charts import style
from xwins.ui.content.blocks import (
    TEAM_COLUMN,
    Answer,
    Blocks,
    Chart,
    Column,
    Columns,
    Download,
    Endpoint,
    Figures,
    Formula,
    Heading,
    Links,
    Note,
    Prose,
    Row,
    Stack,
    Table,
)
from xwins.ui.content.controls import Button, Choice, Slider
from xwins.ui.content.links import build_url
from xwins.ui.content.page import ALL_CONTROLS, Page
from xwins.ui.content.sections import (
    build_on_sample,
    catch_errors,
    fetch_scores,
    read_tab_bar,
    wait_for,
    wait_for_all,
)

_TAB_LABELS = frozendict(
    curves="The curves",
    tests="Do they fit?",
    record="Wins",
    league="Every team",
    history="γ in history",
    why="Why it works",
)
_COMPONENTS_CONTROL = Choice(
    "components",
    "Curves",
    {str(count): label for count, label in league.MIXTURE_LABELS.items()},
    value=str(PAPER_FIT_CONFIG.components),
    width=160,
    hides_label=True,
)
_METHOD_CONTROL = Choice("method", "Fitted by", league.METHOD_OPTIONS, width=180, hides_label=True)
_LEAGUE_COLUMNS = (
    TEAM_COLUMN,
    Column("wins", "Wins", "d"),
    Column("expected_wins", "Implied", ".1f"),
    Column("gap", "Gap", formats.format_signed, "real wins minus implied.", style="bar"),
    Column("gamma", "γ", ".2f", "the curves' shape, which is the team's own exponent."),
    Column("chi2_fit", "Fit χ²", ".1f", is_optional=True, suffix_key="mark_fit"),
    Column(
        "chi2_independence",
        "Independence χ²",
        ".1f",
        "in either test, ✗ fails, and ? passes only once the number of teams is allowed for.",
        is_optional=True,
        suffix_key="mark_independence",
    ),
)
_VERDICT_MARKS = {Verdict.FAILS.value: "✗", Verdict.BORDERLINE.value: "?"}
_FIT_LABEL = "Fitting the curves"


def build_page(selection: Selection) -> Blocks:
    components, method = _COMPONENTS_CONTROL.read(selection), _METHOD_CONTROL.read(selection)
    config = FitConfig(int(components.value), FitMethod(method.value))
    has_scores = selection.season.has(Has.SCORES)
    fitted = None
    if has_scores:
        fitted = yield from wait_for(fit_league.deferred(selection.season, config), _FIT_LABEL)
    yield _build_answer(selection, fitted)
    has_curves = has_scores and not (fitted and selection.team in fitted.fit.declined)
    bar = read_tab_bar(selection, _TAB_LABELS, "curves" if has_curves else "why")
    yield bar
    if bar.value != "why" or components.name in selection.query or method.name in selection.query:
        yield Row([components, method])
    if bar.value == "why":
        yield from _build_playground(selection)
    elif reason := selection.season.get_unavailable_reason(Has.SCORES):
        build = functools.partial(_build_fit_tab, bar.value, config)
        yield from catch_errors(build_on_sample(selection, str(reason), build))
    elif fitted:
        yield from catch_errors(_build_fit_tab(bar.value, config, selection))
    yield Links(
        {
            "Why does their record differ?": build_url(selection, "team"),
            "Is the mixture the better formula?": build_url(selection, "compare"),
            "Do we reproduce the paper?": build_url(selection, "methods", tab="weibull"),
        }
    )


def _build_answer(selection: Selection, fitted: LeagueFit | None) -> Answer:
    season, code = selection.season, selection.team
    title = format_team_title(season, code) + format_period(season)
    if fitted and code not in fitted.fit.declined:
        row = fitted.get_team(code).row
        gap = compare_gap_with_luck(selection, row["gap"])
        return Answer(text.describe_fit(title, row), f"{gap}.")
    reason = fitted.fit.declined[code] if fitted else season.get_unavailable_reason(Has.SCORES)
    if not reason:
        return Answer(f"Fitting Weibull curves to the runs of the {title}…", is_provisional=True)
    playground = build_team_playground(season, code)
    headline = text.describe_playground(title, playground, season.teams["wins"][code])
    return Answer(headline, f"No curves are fitted to its games. {reason}")


def _build_fit_tab(tab: str, config: FitConfig, selection: Selection) -> Blocks:
    if tab == "history":
        yield from _build_history(selection, config)
    elif fitted := (yield from wait_for(fit_league.deferred(selection.season, config), _FIT_LABEL)):
        if tab == "league":
            yield from _build_league(selection, fitted)
        else:
            yield from team.TAB_BUILDERS[tab](selection, fitted.get_team(selection.team))


def _build_league(selection: Selection, fitted: LeagueFit) -> Blocks:
    table = selection.filter_league(fitted.table)
    if (ranked := rank_rows(table, "expected_wins")).empty:
        yield Note(f"No team can be fitted. {table['note'].iloc[0]}")
        return
    drawn = ranked.head(MAX_CHART_ROWS)
    densities = league.compute_normalized_densities(fitted.fit, drawn["team"])
    chart = Chart(
        "every-team",
        charts.plot_league_curves(drawn, densities, selection.team),
        text.describe_league_error(ranked),
        "Runs scored are shaded and runs allowed dotted, best team first."
        + f" These are the first {MAX_CHART_ROWS}." * (len(ranked) > MAX_CHART_ROWS),
    )
    rows = table.sort_values("expected_wins", ascending=False)
    marks = {f"mark_{key}": rows[f"verdict_{key}"].map(_VERDICT_MARKS) for key in TEST_LABELS}
    options = {"components": fitted.config.components, "method": fitted.config.method.value}
    fits = Table(
        "fits",
        rows.assign(**{name: column.fillna("") for name, column in marks.items()}),
        [*_LEAGUE_COLUMNS, *[Column("note", "Note")] * (len(ranked) < len(table))],
        endpoint=Endpoint("weibull", options),
    )
    yield Columns([Stack([chart, Prose(text.describe_league_tests(ranked))]), fits])


def _build_history(selection: Selection, config: FitConfig) -> Blocks:
    calls = league.list_shape_history_calls(selection.dataset, config)
    is_fetching = yield from fetch_scores(selection.dataset, selection.dataset.years)
    batch = yield from wait_for_all(calls, "Fitting every season")
    if (shapes := batch.concat_tables()).empty:
        if batch.is_finished and not is_fetching:
            yield Note("No season has enough games to fit.")
        return
    years = shapes["season"].tolist()
    yield Chart(
        "shape-history",
        charts.plot_shape_history(shapes, config.components),
        text.describe_mean_shape(shapes),
        "Teams' average shape γ, season by season; the band holds the middle half of teams. "
        "Nothing in the fit looks at who won, yet γ is the exponent that turns runs into wins.",
        years=years,
    )
    yield Download("shapes", "Download every season's γ", lambda: shapes, years=years)


def _build_playground(selection: Selection) -> Blocks:
    initial = build_team_playground(selection.season, selection.team) or AVERAGE_PLAYGROUND
    scored, allowed = (
        Slider(name, f"Runs {name} a game", 0.0, initial.max_runs, 0.01, value=runs).read(selection)
        for name, runs in (("scored", initial.runs_scored), ("allowed", initial.runs_allowed))
    )
    shape = Slider(
        "gamma", "Shape γ: higher is steadier", 1.0, initial.max_shape, 0.01, value=initial.shape
    ).read(selection)
    chosen = dataclasses.replace(
        initial, runs_scored=scored.value, runs_allowed=allowed.value, shape=shape.value
    )
    sliders = [scored, allowed, shape]
    reset = Button("Reset", dict.fromkeys(slider.name for slider in sliders))
    densities = chosen.build_density_table(1.5 * initial.max_runs)
    chart = Chart(
        "playground",
        charts.plot_densities(densities, style.get_team_color(selection)),
        f"Scoring {chosen.runs_scored:.2f} a game and allowing {chosen.runs_allowed:.2f} makes a "
        f"{formats.format_share(chosen.win_probability)} team",
        "It wins when a draw from the solid curve beats one from the dotted curve.",
        f"Two Weibull curves with γ = {chosen.shape:.2f}.",
    )
    figures = {
        f"Wins in {chosen.games:,}": f"{chosen.wins:.1f}",
        "Pythagorean, same γ": f"{chosen.pythagorean_wins:.1f}",
    }
    panel = Stack([*sliders, Figures(figures), *[reset] * (chosen != initial)])
    yield Columns([chart, panel], weights=(2, 1))
    yield Heading("From two curves to the Pythagorean formula")
    for number, (step, equation) in enumerate(text.DERIVATION, 1):
        yield Columns([Prose(f"{number}. {step}"), Formula(equation)])


PAGE = Page(
    "weibull", "Weibull fit", "Weibull fit viewer", build_page, ALL_CONTROLS, requires_team=True
)
