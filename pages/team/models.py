"""Team's Deserved tab: the ladder, what luck did to the race, and every model's figure."""

import collections
import contextlib

import pandas as pd

from xwins.core import formats
from xwins.core.analysis.conditional import DEFAULT_WEIGHTS, compute_conditional_wins
from xwins.core.analysis.luck.expected_wins import compute_team_luck
from xwins.core.analysis.luck.ladder import choose_runs_model, compute_team_ladder, list_steps
from xwins.core.errors import Unavailable
from xwins.core.models import MODELS
from xwins.core.selection.results import TeamSummary, can_replay_race
from xwins.core.selection.selection import Selection
from xwins.core.text import team_tabs as text
from xwins.core.text.opponents import describe_park
from xwins.core.text.team import describe_luck_effect
from xwins.pages.team import charts
from xwins.ui.content.blocks import Aside, Blocks, Card, Chart, Column, Grid, Heading, Prose, Table
from xwins.ui.content.sections import wait_for, wait_for_all

_MODEL_COLUMNS = (
    Column("model_name", "Model"),
    Column("expected_wins", "Expected", ".1f"),
    Column("luck", "Gap", formats.format_signed, "real wins minus that model's.", style="bar"),
    Column("chance", "Chance", "±{:.1f}".format, "19 gaps in 20 stay within this."),
)


def build_deserved(selection: Selection, summary: TeamSummary) -> Blocks:
    if summary.luck is not None:
        yield from _build_race(selection, summary.endings, summary.luck["luck"])
        if summary.innings is not None:  # Otherwise the first tab has the ladder.
            yield from build_ladder(selection, summary.luck["expected_wins"])
        yield Prose(describe_park(selection))
    yield from _build_models(selection)


def build_ladder(selection: Selection, expected_wins: float) -> Blocks:
    """Yield the ladder's chart, and then its steps. `expected_wins` is by the selected model."""
    season = selection.season
    ladder = compute_team_ladder(season, selection.team, choose_runs_model(selection.dataset))
    yield Chart(
        "ladder",
        charts.plot_ladder(ladder, expected_wins),
        text.describe_largest_step(ladder),
        text.summarize_ladder(ladder, selection.model, expected_wins),
    )
    yield Grid(
        Card(
            step.name,
            ladder[step.column],
            text.describe_step(step, ladder),
            text.describe_step_outlook(step, ladder),
        )
        for step in list_steps(ladder)
    )
    yield Aside(text.describe_missing_steps(season, ladder))


def _build_race(selection: Selection, endings: pd.DataFrame | None, luck: float) -> Blocks:
    if endings is None or not can_replay_race(selection):
        return
    season, team = selection.season, selection.team
    call = compute_conditional_wins.deferred(season, DEFAULT_WEIGHTS)
    with contextlib.suppress(Unavailable):
        replays = yield from wait_for(call, "Replaying the season", is_optional=True)
        if replays and (odds := replays.get_team_row(team)) is not None:
            ending = endings.iloc[endings.index.tolist().index(team)]
            yield Heading("Did luck decide the race?")
            yield Prose(describe_luck_effect(season, ending, odds, luck))


def _build_models(selection: Selection) -> Blocks:
    season = selection.season
    slow = [model for model in MODELS.values() if model.slow and season.has(*model.needs)]
    batch = yield from wait_for_all(
        [model.deferred(season) for model in slow], "Adding the slow models"
    )
    rows, names_by_reason = [], collections.defaultdict(list)
    for index, error in batch.errors.items():
        names_by_reason[str(error)].append(slow[index].name)
    for model in [
        *(each for each in MODELS.values() if each not in slow),
        *(slow[index] for index in sorted(batch.results)),
    ]:
        try:
            rows.append(
                {**compute_team_luck(season, selection.team, model), "model_name": model.name}
            )
        except Unavailable as error:
            names_by_reason[str(error)].append(model.name)
    if rows:
        table = pd.DataFrame(rows)
        title = text.describe_model_range(table, selection.nickname)
        subtitle = (
            f"The team's luck is its gap from {selection.model.name}. The others ask other "
            "questions, so their gaps differ, sometimes even in sign."
        )
        yield Table("model-figures", table, _MODEL_COLUMNS, title, subtitle)
    for reason, names in sorted(names_by_reason.items()):
        subject = names[0] if len(names) == 1 else f"{len(names)} models ({'; '.join(names)})"
        yield Aside(f"No figure from {subject}. {reason}")
