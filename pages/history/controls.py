"""The History page's controls, and the ready-made questions that fill them in."""

from dataclasses import dataclass, replace

from xwins.core import formats
from xwins.core.analysis.history import search as searching
from xwins.core.analysis.history.october import FIRST_YEAR
from xwins.core.analysis.history.search import Search
from xwins.core.analysis.history.team_seasons import FIGURES, MAX_FIRST, compute_team_seasons
from xwins.core.analysis.luck.expected_wins import choose_running_model
from xwins.core.cache import cached
from xwins.core.errors import UserError
from xwins.core.expressions import MAX_LENGTH
from xwins.core.models import MODELS
from xwins.core.season.dataset import Dataset
from xwins.core.selection.parsing import find_team, get_league_name, parse_number
from xwins.core.selection.selection import Selection
from xwins.core.text import history as text
from xwins.ui.content.blocks import Block, Links, Menu, Row
from xwins.ui.content.controls import (
    Choice,
    Control,
    MultiChoice,
    TextInput,
    Toggle,
    read_year_range,
)
from xwins.ui.content.selection_controls import build_data_control
from xwins.ui.content.tables import ORDER_PARAMETER

_BOUNDS = frozendict(min="at least", max="at most")
_MAX_BOUND = 1e6
_PARAMETERS = (
    "years", "league", "team", "franchise", "first", "where", "ended", "group_by", "sort",
    "ascending", "limit", "figure", *(f"{bound}_{name}" for name in FIGURES for bound in _BOUNDS),
)  # fmt: skip
_QUESTIONS = frozendict({
    "Luckiest champions": {"ended": "title"},
    "Best that never won": {"ended": "no-title", "sort": "expected_share"},
    "Outscored, in the playoffs": {"max_run_differential": "-1", "ended": "playoffs"},
    "Unluckiest ever": {"ascending": "1"},
    "Worst starts that recovered": {
        "first": "50", "max_wins": "19", "ended": "playoffs", "sort": "final_wins"
    },
    "Luckiest by decade": {"group_by": "franchise,decade"},
})  # fmt: skip


@dataclass(frozen=True)
class SearchForm:
    search: Search
    limit: int | None
    controls: Row
    note: str  # Says if the model was replaced.


def build_question_links(selection: Selection) -> Links:
    """Return the ready-made questions that the dataset can answer."""
    dataset, endings = selection.dataset, _list_endings(selection.dataset)
    scope = {}
    if dataset.major_league_history:  # The leagues that have played for the World Series.
        scope = {"years": f"{FIRST_YEAR}-{dataset.years[-1]}", "league": "AL,NL"}
    queries = {
        label: scope | query if "ended" in query else query
        for label, query in _QUESTIONS.items()
        if query.get("ended", "") in ("", *endings)
    }
    current_query = {name: selection.query[name] for name in _PARAMETERS if name in selection.query}
    cleared = dict.fromkeys((*_PARAMETERS, ORDER_PARAMETER, "tab"))
    current = next((label for label, query in queries.items() if query == current_query), "")
    return Links({label: cleared | query for label, query in queries.items()}, "chips", current)


def read_form(selection: Selection) -> SearchForm:
    """Read the search from the query. An invalid value is ignored, and its control reports it."""
    dataset = selection.dataset
    years, franchise = read_year_range(selection), _read_franchise(selection)
    leagues = MultiChoice(
        "league", "Leagues", _list_leagues(dataset), placeholder="The main leagues"
    ).read(selection)
    phrases = {key: text.ENDING_PHRASES[key] for key in _list_endings(dataset)}
    endings = {key: phrase[0].upper() + phrase[1:] for key, phrase in phrases.items()}
    ending = Choice(
        "ended",
        "How it ended",
        endings,
        is_clearable=True,
        placeholder="Any ending",
        width=195,
        hides_label=True,
    ).read(selection)
    first_input, first = _read_number(selection, "first", "Only the first … games", 1, MAX_FIRST)
    limit_input, limit = _read_number(selection, "limit", "Rows to list", 1, 1000)
    range_controls, ranges = _read_ranges(selection)
    where = _read_condition(selection)
    group_labels = {key: key.capitalize() for key in searching.GROUP_KEYS}
    groups = MultiChoice("group_by", "Add up by", group_labels, style="pills").read(selection)
    sort_labels = {name: figure.label for name, figure in FIGURES.items()}
    if groups.value:
        columns = searching.list_group_columns(groups.value)
        labels = sort_labels | dict(text.COUNT_LABELS)
        sort_labels = {name: label for name, label in labels.items() if name in columns}
    sort = Choice("sort", "Rank by", sort_labels, changes={ORDER_PARAMETER: None}).read(selection)
    ascending = Toggle("ascending", "Lowest first").read(selection)
    model_control = _read_model(selection)
    model = MODELS[model_control.value]
    search = Search(
        years=years.value,
        model=choose_running_model(model) if first else model,
        leagues=leagues.value,
        franchise=franchise.value,
        first=int(first) if first else None,
        ranges=ranges,
        where="" if where.error else where.value.strip(),
        ending=ending.value,
        group_keys=[key for key in searching.GROUP_KEYS if key in groups.value],
        sort_column=sort.value,
        is_ascending=ascending.value,
    )
    options: list[Block] = [
        franchise,
        *([years] if len(dataset.years) > 1 else []),
        *([leagues] if len(leagues.options) > 1 or leagues.error else []),
        first_input,
        *range_controls,
        Row([sort, ascending]),
        groups,
        where,
        limit_input,
        model_control,
        build_data_control(selection),
    ]
    menu = Menu(options, "Change the question", "question", stays_open=True)
    return SearchForm(
        search,
        int(limit) if limit else None,
        Row([ending, menu] if endings or ending.error else [menu]),
        text.describe_formula_fallback(model) if first else "",
    )


def _read_model(selection: Selection) -> Choice:
    names = {key: model.name for key, model in MODELS.items() if not model.slow}
    default = selection.dataset.default_model
    control = Choice("model", "Expected wins by", names, value=default).read(selection)
    if control.error and selection.model.slow:
        slow_name = selection.model.name
        error = f"{slow_name} is too slow for all of history, so this uses {names[default]}."
        return replace(control, error=error)
    return control


def _read_franchise(selection: Selection) -> Choice:
    """Read `franchise`, or else the franchise of `team`, which other pages' links carry."""
    dataset = selection.dataset
    control = Choice(
        "franchise",
        "Franchise",
        _list_franchise_labels(dataset),
        is_clearable=True,
        placeholder="Every franchise",
        changes={"team": None},
    ).read(selection)
    if control.value or not (team := selection.query.get("team")):
        return control
    years = [selection.year] if selection.has_explicit_team else dataset.years
    try:
        return replace(control, value=find_team(dataset, years, team)["franchise"].iloc[0])
    except UserError as error:
        return replace(control, error=str(error))


def _read_number(
    selection: Selection, name: str, label: str, minimum: float, maximum: float
) -> tuple[TextInput, float | None]:
    """Read an optional number, which must be an integer if `minimum` is."""
    control = TextInput(name, label, max_length=12, width=160).read(selection)
    if not (number_text := control.value.strip().replace("−", "-")):
        return control, None
    try:
        return control, parse_number(number_text, name, minimum, maximum, isinstance(minimum, int))
    except UserError as error:
        return replace(control, error=str(error)), None


def _read_ranges(
    selection: Selection,
) -> tuple[list[Block], dict[str, tuple[float | None, float | None]]]:
    """Return a pair of inputs for each limited figure and for `figure`, and the valid bounds."""
    labels = {name: figure.label for name, figure in FIGURES.items()}
    picker = Choice("figure", "Limit a figure", labels, is_clearable=True).read(selection)
    rows, ranges = [], {}
    for name, label in labels.items():
        if name != picker.value and not any(
            f"{bound}_{name}" in selection.query for bound in _BOUNDS
        ):
            continue
        limits = (0.0, 1.0) if name.endswith("share") else (-_MAX_BOUND, _MAX_BOUND)
        (low_input, low), (high_input, high) = (
            _read_number(selection, f"{bound}_{name}", f"{label}, {words}", *limits)
            for bound, words in _BOUNDS.items()
        )
        rows.append(Row([low_input, high_input]))
        if (low, high) != (None, None):
            ranges[name] = low, high
    return [picker, *rows], ranges


def _read_condition(selection: Selection) -> Control[str]:
    control = TextInput(
        "where", "Or write a condition", MAX_LENGTH, placeholder=searching.EXAMPLE_CONDITION
    ).read(selection)
    try:
        if control.value.strip():
            searching.parse_condition(control.value)
    except UserError as error:
        return replace(control, error=str(error))
    return control


@cached
def _list_endings(dataset: Dataset) -> list[str]:
    """Return the keys of `ENDING_CONDITIONS` that are known for some team."""
    rows = compute_team_seasons(dataset, dataset.default_model)
    conditions = searching.ENDING_CONDITIONS.items()
    return [key for key, condition in conditions if rows[condition.removeprefix("not ")].count()]


@cached
def _list_leagues(dataset: Dataset) -> dict[str, str]:
    leagues = dataset.directory.groupby("league").agg(main=("main", "any"), last=("season", "max"))
    codes = leagues.sort_values(["main", "last"], ascending=False, kind="stable").index
    return {code: get_league_name(dataset, code) for code in codes if code}


@cached
def _list_franchise_labels(dataset: Dataset) -> dict[str, str]:
    labels = {}
    for code, row in searching.list_franchises(dataset).to_dict("index").items():
        years = formats.format_years(range(row["first_year"], row["last_year"] + 1))
        labels[str(code)] = str(row["name"]) if row["is_current"] else f"{row['name']} ({years})"
    return labels
