"""The controls that all pages share: season, team, league, dates, model and data."""

import datetime

from xwins.core import formats
from xwins.core.analysis.luck.standings import find_all_star_break_end
from xwins.core.importers import UPLOAD
from xwins.core.models import MODELS
from xwins.core.season import Has
from xwins.core.selection.parsing import get_league_name, list_leagues
from xwins.core.selection.query_changes import compute_league_changes, compute_season_changes
from xwins.core.selection.selection import Selection
from xwins.core.sources.catalog import DEFAULT_DATA, list_dataset_names
from xwins.core.text.captions import format_date_range_label
from xwins.ui.content.blocks import Aside, Block, Blocks, Menu, Row
from xwins.ui.content.controls import Button, Choice, DatePicker
from xwins.ui.content.links import DATE_PARAMETERS, SELECTION_PARAMETERS
from xwins.ui.content.page import PageRequest

_DATA_LABELS = frozendict({"mlb": "MLB", "sample": "Sample league", UPLOAD: "Your upload"})
_ALL_LEAGUES = "all"
# The pages' own parameters that mean nothing for another team, season or dataset.
_TEAM_PARAMETERS = ("scored", "allowed", "gamma", "race", "games-of", "runs", "follow")
_SEASON_PARAMETERS = (*_TEAM_PARAMETERS, "assume", "adjust", "teams")
_DATASET_PARAMETERS = (
    *_SEASON_PARAMETERS,
    "years",
    "leagues",
    "franchises",
    "versus",
    "versus_season",
)


def build_selection_controls(request: PageRequest, selection: Selection) -> Row:
    page, dataset = request.page, selection.dataset
    has_dates = "dates" in page.controls and selection.whole_season.has(Has.SCORES)
    options: list[Block] = []
    labels = []
    if "league" in page.controls:
        options += _build_league_control(selection)
        labels += [get_league_name(dataset, selection.league)] if selection.league else []
    if has_dates:
        options += _build_date_controls(selection)
        dates = selection.season.date_range
        labels += [format_date_range_label(dates)] if dates else []
    if "model" in page.controls:
        options += _build_model_controls(selection)
        labels += [selection.model.name] if selection.model.key != dataset.default_model else []
    menu = Menu(
        [*options, build_data_control(selection)], " · ".join(labels) or "Options", "options"
    )
    return Row(
        [
            _build_season_control(selection, page.is_league_first),
            _build_team_control(selection),
            menu,
        ]
    )


def build_data_control(selection: Selection) -> Choice:
    key = selection.dataset.key
    names = [*list_dataset_names(), *([UPLOAD] if selection.has_upload else [])]
    options = {name: _DATA_LABELS.get(name, name) for name in names}
    options.setdefault(key, "Shared league")
    stale = dict.fromkeys((*SELECTION_PARAMETERS, *_DATASET_PARAMETERS))
    return Choice(
        "data", "Data", options, value=key, default=DEFAULT_DATA, style="radio", changes=stale
    )


def _build_season_control(selection: Selection, is_league_first: bool) -> Choice:
    return Choice(
        "season",
        "Season",
        {str(year): str(year) for year in reversed(selection.dataset.years)},
        value=str(selection.year),
        changes=dict.fromkeys((*DATE_PARAMETERS, *_SEASON_PARAMETERS)),
        changes_by_value=compute_season_changes(selection, is_league_first),
        width=84,
        hides_label=True,
    )


def _build_team_control(selection: Selection) -> Choice:
    names = {str(team): name for team, name in selection.teams["name"].items()}
    return Choice(
        "team",
        "Team",
        dict(sorted(names.items(), key=lambda item: item[1])),
        value=selection.team if selection.has_explicit_team else "",
        changes=dict.fromkeys(_TEAM_PARAMETERS),
        placeholder="Pick a team",
        hides_label=True,
    )


def _build_league_control(selection: Selection) -> Blocks:
    dataset = selection.dataset
    is_main = {code: main for code, main in list_leagues(dataset, selection.year).items() if code}
    if len(is_main) < 2:
        return
    main_codes = [code for code in is_main if is_main[code]]
    all_label = "All" if len(main_codes) == len(is_main) else formats.format_list(main_codes)
    changes = {code: compute_league_changes(selection, code) for code in is_main}
    yield Choice(
        "league",
        "League",
        {_ALL_LEAGUES: all_label} | {code: get_league_name(dataset, code) for code in is_main},
        value=selection.league or _ALL_LEAGUES,
        default=_ALL_LEAGUES,
        changes=dict.fromkeys(_TEAM_PARAMETERS),
        changes_by_value={_ALL_LEAGUES: compute_league_changes(selection, None)} | changes,
    )


def _build_model_controls(selection: Selection) -> Blocks:
    default, value = selection.dataset.default_model, selection.model.key
    common = {key: model for key, model in MODELS.items() if model.used_by or key == default}
    yield Choice(
        "model",
        "How to work out expected wins",
        {key: model.name for key, model in common.items()},
        value=value,
        default=default,
        style="radio",
        captions={
            key: f"Used by {model.used_by}" for key, model in common.items() if model.used_by
        },
    )
    others = {key: model.name for key, model in MODELS.items() if key not in common}
    yield Choice("model", "More models", others, value=value, key="more-models")
    yield Aside(selection.model.meaning)


def _build_date_controls(selection: Selection) -> Blocks:
    season, dates = selection.whole_season, selection.season.date_range
    presets: dict[str, dict[str, str]] = {"Whole season": {}, "Last 30 games": {"last": "30"}}
    if resumed := find_all_star_break_end(season):
        presets["Before the break"] = {"through": str(resumed - datetime.timedelta(days=1))}
        presets["Since the break"] = {"from": str(resumed)}
    cleared = dict.fromkeys(DATE_PARAMETERS)
    yield Row(Button(label, cleared | changes) for label, changes in presets.items())
    if season.has(Has.DATES) and season.date_span:
        first, last = season.date_span
        yield Row(
            DatePicker(name, label, first, last, value=day or default, default=default, width=150)
            for name, label, day, default in (
                ("from", "From", dates.start, first),
                ("through", "Through", dates.through, last),
            )
        )
