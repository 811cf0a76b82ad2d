"""The Compare page's tabs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from xwins.core import formats
from xwins.core.analysis.compare import breakdowns, curves, leaderboard
from xwins.core.analysis.compare.comparison import Comparison, ModelResults
from xwins.core.analysis.compare.config import ComparisonConfig
from xwins.core.selection.selection import Selection
from xwins.core.text import compare as text
from xwins.pages.compare import charts
from xwins.ui.content.blocks import (
    Blocks,
    Chart,
    Column,
    Columns,
    Details,
    Download,
    Endpoint,
    Heading,
    Note,
    Prose,
    Row,
    Stack,
    Table,
)
from xwins.ui.content.controls import Choice, Slider, Toggle

_MIN_SPAN_WINS = 0.2
_MAX_NARROW_COLUMNS = 4  # A table with more columns needs the page's full width.
_SCALES = frozendict(wins="Expected wins", gaps="Wins more than Pythagenpat")
_LEADERBOARD_COLUMNS = (
    Column("name", "Model"),
    Column("mae", "MAE", ".2f", "mean absolute error, the average miss in wins."),
    Column("mae_interval", "95% interval", str, is_optional=True),
    Column("rmse", "RMSE", ".2f", "root mean squared error, which weighs large misses more."),
    Column("rmse_interval", "RMSE interval", str, is_optional=True),
    Column("bias", "Bias", lambda wins: formats.format_signed(wins, 2), "expected less real wins."),
    Column("bias_interval", "Bias interval", str, is_optional=True),
    Column("next_season_mae", "Next year", ".2f", "the MAE at predicting the season after."),
    Column("kept", "Keeps", ".0%", "how much of its distance from .500 a figure keeps."),
)
_TEST_COLUMNS = (
    Column("test", "Test"),
    Column(
        "difference",
        "Difference",
        lambda wins: formats.format_signed(wins, 3),
        "the first model's average miss less the second's.",
    ),
    Column("interval", "95% interval", str),
    Column("t", "t", lambda t: formats.format_signed(t, 2), is_optional=True),
    Column("degrees_of_freedom", "df", ",.0f", "degrees of freedom.", is_optional=True),
    Column("p_value", "p", ".4f", "how often chance alone would give a difference this large."),
)
_DISAGREEMENT_COLUMNS = (
    Column("season", "Season", "d"),
    Column("team", "Team", style="team"),
    Column("wins", "Wins", ".0f", is_optional=True),
    Column("lowest", "Low", ".1f", "the fewest wins that a model expects."),
    Column("lowest_model", "Low by"),
    Column("highest", "High", ".1f", "the most."),
    Column("highest_model", "High by"),
)


@dataclass(frozen=True)
class Scores:
    """What every tab is built from."""

    selection: Selection
    results: ModelResults
    contests: Sequence[Comparison]  # The selected contest, then any of predicting the next season.

    @property
    def comparison(self) -> Comparison:
        return self.contests[0]

    @property
    def config(self) -> ComparisonConfig:
        return self.results.config

    @property
    def years(self) -> str:
        return text.format_years_covered(self.comparison)


def _build_rankings(scores: Scores) -> Blocks:
    comparison, source = scores.comparison, text.format_sources(scores.results)
    featured = leaderboard.choose_featured_models(scores.config, scores.contests)
    shows_all = Toggle("all", f"Show all {len(comparison.names)} models").read(scores.selection)
    keys = list(comparison.names) if shows_all.value else featured
    ranked = leaderboard.build_leaderboard(comparison)
    shown = ranked[ranked["model"].isin(keys)]
    span = max(
        (shown["mae"] + shown["margin"].fillna(0)).max() - shown["mae"].min(), _MIN_SPAN_WINS
    )
    rankings = [
        Chart(
            "next-season-errors" if index else "errors",
            charts.plot_ranking(leaderboard.build_leaderboard(contest), keys, index, span),
            text.format_ranking_title(contest),
            text.describe_ranking_measure(contest),
            source,
        )
        for index, contest in enumerate(scores.contests)
    ]
    table = leaderboard.build_leaderboard_with_next_season(scores.results, comparison)
    table = text.add_interval_labels(table[table["model"].isin(keys)])
    columns = [column for column in _LEADERBOARD_COLUMNS if column.key in table]
    yield Columns(rankings)
    if len(featured) < len(comparison.names):
        yield shows_all
    yield Table("leaderboard", table, columns, "The leaderboard", endpoint=_get_endpoint(scores))
    yield Download(
        "expected-wins-by-model",
        "Download every team-season, with each model's expected wins",
        lambda: breakdowns.build_team_table(comparison),
    )
    if len(comparison.excluded_teams):
        label = "Download the team-seasons that were left out, and why"
        yield Download("left-out", label, lambda: comparison.excluded_teams)
    yield from _build_head_to_head(scores)


def _get_endpoint(scores: Scores) -> Endpoint | None:
    config = scores.config
    if config.custom_models:
        return None
    teams = config.team_filter.teams
    has_leagues = any(map(scores.selection.query.get, ("leagues", "league")))
    options = {
        "model": [model.key for model in config.selected_models] or None,
        "league": sorted(teams["league"].unique()) if has_leagues else None,
        "predict": config.horizon.key if config.horizon.is_predictive else None,
        "regress": None if config.regressed else False,
    }
    return Endpoint("compare", options)


def _build_head_to_head(scores: Scores) -> Blocks:
    if len(scores.comparison.names) < 2:
        return
    yield Heading("Head to head")
    if len(pair := (yield from _read_pair(scores))) < 2:
        yield Note("It takes two different models to go head to head.")
        return
    result = leaderboard.compare_pair(scores.comparison, *pair)
    finding = text.format_head_to_head(result, *pair.values())
    rows = result.tests
    rows["interval"] = text.format_intervals(rows["low"], rows["high"], 3)
    tests = [Prose(text.describe_tests(result)), Table("tests", rows, _TEST_COLUMNS)]
    if len(result.yearly) == 1:
        yield from (Prose(f"{finding}."), *tests)
        return
    figure = charts.plot_yearly_difference(result.yearly, *pair.values())
    subtitle = f"Difference in average miss by season, {scores.years}."
    yield Columns([Chart("head-to-head", figure, finding, subtitle), Stack(tests)])


def _build_fit(scores: Scores) -> Blocks:
    comparison = scores.comparison
    pair = yield from _read_pair(scores)
    key, name = next(iter(pair.items()))
    teams = breakdowns.sample_actual_and_expected(comparison, key)
    hit_share = (abs(comparison.compute_errors(key)) <= 5).mean()
    count = formats.format_count(len(comparison.teams), "team-season")
    count = f"{len(teams):,} of {count}" if len(teams) < len(comparison.teams) else count
    yield Chart(
        "actual-against-expected",
        charts.plot_actual_against_expected(teams),
        f"{name} is within five wins for {hit_share:.0%} of teams",
        f"Actual against expected wins for {count}, {scores.years}.",
    )
    by_quality, by_environment = (
        {pair[each]: compute_residuals(comparison, each) for each in pair}
        for compute_residuals in (
            breakdowns.compute_residuals_by_quality,
            breakdowns.compute_residuals_by_run_environment,
        )
    )
    quality_chart = Chart(
        "residuals-by-quality",
        charts.plot_residuals(by_quality, "Run margin per game", "Wins above expected"),
        text.format_residual_title(by_quality[name], name, by_quality=True),
        "Residuals by team quality, with 95% intervals. A sound model stays near zero.",
    )
    environment_chart = Chart(
        "residuals-by-run-environment",
        charts.plot_residuals(
            by_environment, "Runs per game, both sides", "Wins further from .500"
        ),
        text.format_residual_title(by_environment[name], name, by_quality=False),
        "Residuals by run environment. Above zero, records were further from .500 than expected.",
    )
    yield Columns([quality_chart, environment_chart])


def _build_years(scores: Scores) -> Blocks:
    comparison = scores.comparison
    pair = yield from _read_pair(scores)
    key, name = next(iter(pair.items()))
    errors = breakdowns.compute_error_by_year(comparison)
    title = f"{name} had its smallest miss in {errors[key].idxmin()}"
    chart = Chart(
        "error-by-year",
        charts.plot_error_by_year(errors, pair),
        f"{title}, and its largest in {errors[key].idxmax()}"
        if len(errors) > 1
        else f"{name} was off by {errors[key].iloc[0]:.2f} wins a team in {scores.years}",
        "Average miss by season. Short seasons have smaller misses, with fewer wins to miss.",
    )
    eras = breakdowns.compute_error_by_era(
        comparison, scores.selection.dataset.major_league_history
    )
    columns = [Column("name", "Model"), *(Column(era, era, ".2f") for era in eras.columns[1:])]
    table = Table("error-by-era", eras, columns, "Average miss by era, in wins")
    yield from [Columns([chart, table])] if len(columns) <= _MAX_NARROW_COLUMNS else [chart, table]


def _build_disagreements(scores: Scores) -> Blocks:
    keys = tuple(scores.comparison.names)
    if len(keys) > 2:
        yield (is_pair := Toggle("pair", "Only two models").read(scores.selection))
        if is_pair.value:
            keys = tuple((yield from _read_pair(scores)))
    if len(keys) < 2:
        yield Note("It takes two different models to disagree.")
        return
    rows = leaderboard.find_disagreements(scores.comparison, keys)
    widest = rows.iloc[0]
    chart = Chart(
        "widest-disagreements",
        charts.plot_disagreements(rows),
        f"The models are {formats.format_count(widest['gap'], 'win')} apart on the "
        f"{widest['season']} {widest['name']}",
        "The bar runs from the lowest expected wins to the highest. The dot is the real total.",
    )
    yield Columns([chart, Table("disagreements", rows, _DISAGREEMENT_COLUMNS)], weights=(2, 3))


def _build_curves(scores: Scores) -> Blocks:
    result = curves.compute_formula_curves(scores.comparison, scores.config.custom_models)
    scale = Choice("scale", "Show", _SCALES, style="pills", hides_label=True)
    yield (scale := scale.read(scores.selection))
    spread = (result.wins.max(axis=1) - result.wins.min(axis=1)).max()
    yield Chart(
        "curves",
        charts.plot_curves(
            result.wins if scale.value == "wins" else result.gaps, _SCALES[scale.value]
        ),
        f"Even for the best and worst teams, the formulas are at most {spread:.1f} wins apart"
        if len(result.wins.columns) > 1
        else f"The curve of {result.wins.columns[0]}",
        f"For a team that plays {formats.format_count(result.games, 'game')} in which the two "
        f"sides score {result.runs_per_game:.1f} runs between them. Models that need more than "
        "runs have no single curve.",
    )


def _build_exponent(scores: Scores) -> Blocks:
    search = curves.search_exponents(scores.comparison)
    slider = Slider(
        "exponent", "Your exponent", *search.limits, step=0.01, value=search.default_exponent
    )
    yield (slider := slider.read(scores.selection))
    error = curves.compute_exponent_error(scores.comparison, slider.value)
    yield Chart(
        "error-by-exponent",
        charts.plot_error_by_exponent(
            search.errors, (search.best, search.best_mae), (slider.value, error)
        ),
        text.format_exponent_title(search),
        text.describe_exponent(search, slider.value, error),
    )
    explanation = (
        "The Pythagorean formula raises runs scored and runs allowed to a power. The larger it "
        "is, the further from .500 a run margin puts a team. The best is picked in hindsight."
    )
    yield Details([Prose(explanation)], "What is the exponent?")


def _read_pair(scores: Scores) -> Blocks[dict[str, str]]:
    """Yield the controls for two models, and return the names of the one or two picked, by key."""
    names: Mapping[str, str] = scores.comparison.names
    if len(names) < 2:
        return dict(names)
    defaults = leaderboard.choose_default_pair(scores.config, scores.comparison)
    controls = []
    for name, label, default in zip(
        ("first", "second"), ("Model", "Against"), defaults, strict=True
    ):
        control = Choice(name, label, names, value=default, width=170).read(scores.selection)
        requested = scores.selection.query.get(name, "")
        if requested in scores.config.names and requested not in names:  # Pending or excluded.
            yield Note(f"{scores.config.names[requested]} has no figures here yet.")
            control = replace(control, error="")
        # The default changes as models finish, so a pick always stays in the query.
        controls.append(replace(control, default=None))
    yield Row(controls)
    return {control.value: names[control.value] for control in controls}


TABS = frozendict(
    versus=("Rankings", _build_rankings),
    fit=("Fit", _build_fit),
    years=("Years and eras", _build_years),
    disagreements=("Disagreements", _build_disagreements),
    curves=("Curves", _build_curves),
    exponent=("Best exponent", _build_exponent),
)
