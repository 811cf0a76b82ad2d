"""The tabs about one team's fit: its curves, the tests of them, and its wins and parameters."""

import functools

from xwins.core import formats
from xwins.core.analysis.weibull import chi_squared, team
from xwins.core.analysis.weibull.league import MIXTURE_LABELS, FitConfig, TeamFit, fit_league
from xwins.core.selection.selection import Selection
from xwins.core.text import weibull as text
from xwins.core.text.captions import format_team_title
from xwins.pages.weibull import charts
from xwins.ui.charts import style
from xwins.ui.content.blocks import Blocks, Chart, Column, Columns, Download, Prose, Stack, Table
from xwins.ui.content.sections import catch_errors, wait_for, wait_for_all

_format_signed = functools.partial(formats.format_signed, digits=2)
_COMPONENT_COLUMNS = (
    Column("weight", "Weight", ".1%", "the share of games that it accounts for."),
    Column("scale", "Scale α", ".2f", "a little more than its average score."),
)
_MOMENT_COLUMNS = (
    Column("source", "Scores"),
    Column("mean", "Mean", ".2f"),
    Column("variance", "Variance", ".1f"),
    Column("skewness", "Skew", _format_signed, "how lopsided the scores are."),
    Column(
        "excess_kurtosis",
        "Kurtosis",
        _format_signed,
        "how much heavier the tails are than a bell's.",
    ),
)
_MODEL_SELECTION_COLUMNS = (
    Column("curves", "Curves"),
    Column("parameters", "Parameters", "d", is_optional=True),
    Column("expected_wins", "Wins", ".1f"),
    Column("gamma", "γ", ".2f"),
    Column("log_likelihood", "Log-likelihood", formats.format_signed, is_optional=True),
    Column("aic", "AIC", ".1f"),
    Column("bic", "BIC", ".1f"),
)


def _build_curves(selection: Selection, team_fit: TeamFit) -> Blocks:
    table, components = team.build_histogram_table(team_fit), team_fit.league.config.components
    title = format_team_title(selection.season, selection.team)
    max_games = max(table[column].max() for column in ("games", "fitted", "single"))
    color = style.get_team_color(selection)

    def build_chart(verb: str) -> Chart:
        bins = table[table["side"].to_numpy() == f"runs_{verb}"]
        return Chart(
            f"runs-{verb}",
            charts.plot_histogram(bins, components, max_games, color),
            text.describe_mode(title, verb, bins),
            "Bars count games, without ties. Lines are the fit.",
        )

    verbs = ["scored", "allowed"]
    if selection.read_choice("side", verbs, verbs[0]) != verbs[0]:  # An embed shows the first.
        verbs.reverse()
    yield Columns(map(build_chart, verbs))
    yield Prose(text.describe_win_probability(selection.nickname, team_fit.row, components))
    yield Download("curves", "Download the real and expected games", lambda: table)


def _build_tests(selection: Selection, team_fit: TeamFit) -> Blocks:
    fit, row = team_fit.league.fit, team_fit.row
    title = format_team_title(selection.season, selection.team)
    views = {
        "fit": (
            charts.plot_residuals(team.build_histogram_table(team_fit)),
            f"How many more games the {title} had with each score than the curves expect, in "
            "standard deviations. About 1 bar in 20 leaves the gray band by chance.",
        ),
        "independence": (
            charts.plot_score_pairs(chi_squared.build_independence_table(fit, selection.team)),
            f"Games of the {title} by final score. Green has more than unrelated runs would give, "
            "and purple fewer; ▲ and ▼ are far out.",
        ),
    }
    yield Columns(
        Chart(
            key,
            figure,
            text.FINDINGS[key][row[f"verdict_{key}"]],
            f"{text.describe_correction(row[f'verdict_{key}'], len(fit.teams))} {subtitle}".strip(),
        )
        for key, (figure, subtitle) in views.items()
    )
    if len(limits := chi_squared.build_critical_value_table(row, len(fit.teams))):
        teams = formats.format_count(len(fit.teams), "team")
        columns = (
            Column("test", "Test"),
            Column(
                "chi2", "χ²", ".1f", "the sum of squared residuals; over a threshold, it fails."
            ),
            Column("df", "df", ".0f", "degrees of freedom.", is_optional=True),
            Column("p", "p", ".3f", "how often chance gives a χ² this large.", is_optional=True),
            Column("alone_95", "95%", ".1f"),
            Column("alone_99", "99%", ".1f"),
            Column("bonferroni_95", "95% B", ".1f"),
            Column("bonferroni_99", "99% B", ".1f", f"Bonferroni's, for {teams} tested at once."),
        )
        yield Table("tests", limits, columns, "The χ² tests and their thresholds")


def _build_record(selection: Selection, team_fit: TeamFit) -> Blocks:
    builders = (_build_bootstrap, _build_model_selection)
    yield Columns(Stack(catch_errors(build(selection, team_fit))) for build in builders)
    low, high = team_fit.league.fit.grid.scale_bounds
    components = team.build_component_table(team_fit)
    parameters = Table(
        "parameters",
        components,
        [*_COMPONENT_COLUMNS, *[Column("note", "Note")] * any(components["note"])],
        f"Every curve has the shape γ = {team_fit.row['gamma']:.2f}",
        f"The higher it is, the steadier the scoring. Scales are kept between {low:.3g} and "
        f"{high:.3g}.",
        group_by="side",
    )
    moments = Table(
        "moments",
        team.build_moment_table(selection.season, team_fit),
        _MOMENT_COLUMNS,
        "Moments",
        "The fit cannot see how far past the last bin a blowout went, so it can overstate these.",
        group_by="side",
    )
    yield Columns([parameters, moments])


def _build_bootstrap(selection: Selection, team_fit: TeamFit) -> Blocks:
    call = team.bootstrap_wins.deferred(selection.season, selection.team, team_fit.league.config)
    if resamples := (yield from wait_for(call, "Refitting the curves")):
        yield Chart(
            "implied-wins",
            charts.plot_resampled_wins(resamples, team_fit.row, style.get_team_color(selection)),
            text.describe_interval(format_team_title(selection.season, selection.team), resamples),
            f"The colored bars are the middle 95% of {team.RESAMPLE_COUNT} seasons drawn at random "
            "from their own games, each fitted afresh.",
        )
        yield Prose(text.describe_gap_interval(team_fit.row, resamples))


def _build_model_selection(selection: Selection, team_fit: TeamFit) -> Blocks:
    method = team_fit.league.config.method
    calls = [fit_league.deferred(selection.season, FitConfig(n, method)) for n in MIXTURE_LABELS]
    batch = yield from wait_for_all(calls, "Fitting one, two and three curves")
    if batch.is_finished and batch.results:
        sizes = team.build_model_selection_table(batch.results.values(), selection.team)
        yield Table(
            "curve-counts",
            sizes,
            _MODEL_SELECTION_COLUMNS,
            text.describe_model_selection(sizes),
            "More curves fit more closely, so each score charges for parameters. Lower is better.",
        )
    yield Prose(
        "These fits pull teams toward .500, so good teams tend to look lucky here and bad ones "
        "unlucky."
    )


TAB_BUILDERS = frozendict(curves=_build_curves, tests=_build_tests, record=_build_record)
