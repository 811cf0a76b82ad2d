"""The `wins`, `luck` and `innings` tables: expected wins, and the components of luck."""

from typing import Annotated, Unpack

import pandas as pd

from xwins.core.analysis.luck.expected_wins import tabulate_estimate
from xwins.core.analysis.luck.innings import BREAKDOWNS, SIDES, compute_innings_table
from xwins.core.analysis.luck.ladder import STEPS, choose_runs_model, compute_ladder_table
from xwins.core.models import MODELS, find_model
from xwins.core.season import RECORD, Has
from xwins.core.table_api.common import CommonOptions, SeasonOption, Strings, describe_columns
from xwins.core.table_api.context import TableContext, compute_per_season
from xwins.core.table_api.options import Option, declare_choice, declare_flag
from xwins.core.table_api.table import declare_table

WINS_COLUMNS = describe_columns(
    "season", "team", "name", "league", *RECORD, "model", "expected_wins"
) | {"luck": "Wins minus expected wins."}


@declare_table(WINS_COLUMNS)
def wins(
    season: SeasonOption = None,
    *,
    model: Annotated[
        Strings, Option(f"Any of {', '.join(MODELS)}.", metavar="KEY", repeatable=True)
    ] = None,
    **common: Unpack[CommonOptions],
) -> pd.DataFrame:
    """Expected wins and luck for each team."""
    context, tables = TableContext(season, common), []
    for wins_model in map(find_model, dict.fromkeys(model or [context.dataset.default_model])):
        seasons = context.load_seasons(*wins_model.needs)
        estimates = compute_per_season(seasons, wins_model.deferred)
        tables += [
            tabulate_estimate(season, wins_model, estimate)
            for season, estimate in zip(seasons, estimates, strict=True)
        ]
    return context.build_result(context.team_filter.concat_rows(tables), WINS_COLUMNS)


LUCK_COLUMNS = (
    describe_columns("season", "team", "wins")
    | {"deserved": "Wins by BaseRuns, against a balanced schedule."}
    | {key: step.meaning for key, step in STEPS.items()}
    | {"luck": "Wins minus Pythagenpat's, which is distribution plus timing."}
)
DETAIL_COLUMNS = {
    "above_deserved": "The four steps together.",
    "sequencing_offense": "The part of sequencing that came at bat.",
    "sequencing_defense": "The part that came in the field.",
    "estimated": "Whether BaseRuns came from season totals, for want of box scores.",
}


@declare_table(LUCK_COLUMNS, {"--detail": DETAIL_COLUMNS})
def luck(
    season: SeasonOption = None,
    *,
    detail: Annotated[bool, declare_flag("Also the steps' sum, and sequencing by side.")] = False,
    **common: Unpack[CommonOptions],
) -> pd.DataFrame:
    """From deserved to actual wins, step by step.

    Deserved wins plus the four steps make the wins. A step that the data cannot give is empty.
    """
    context = TableContext(season, common)
    model = choose_runs_model(context.dataset)
    rows = context.compute_rows(lambda season: compute_ladder_table.deferred(season, model))
    return context.build_result(rows, LUCK_COLUMNS | DETAIL_COLUMNS if detail else LUCK_COLUMNS)


_GROUP_DESCRIPTIONS = frozendict(
    early="in innings 1–6",
    late="in innings 7–9",
    extra="in extra innings",
    late_close="from the seventh inning on, with the score within two runs",
    lopsided="with either side ahead by four runs or more",
    rest="in all other half-innings",
)


def _describe_parts(by: str) -> dict[str, str]:
    return {
        f"{side}_{group}": f"Wins from timely {side} {_GROUP_DESCRIPTIONS[group]}."
        for side in SIDES
        for group in BREAKDOWNS[by]
    }


def _describe_innings_columns(by: str) -> dict[str, str]:
    return {
        **describe_columns("season", "team"),
        **_describe_parts(by),
        "other": "The rest, nearly all from bottom halves that were never played.",
        "luck": "Wins minus Pythagenpat's, which is the sum of the other seven.",
    }


@declare_table(
    _describe_innings_columns("inning"), {"--by situation": _describe_parts("situation")}
)
def innings(
    season: SeasonOption = None,
    *,
    by: Annotated[str, declare_choice("How to group the half-innings.", BREAKDOWNS)] = "inning",
    **common: Unpack[CommonOptions],
) -> pd.DataFrame:
    """Luck by inning or by situation, at bat and in the field.

    Each part is how far those half-innings moved the chance of winning, less what their runs are
    worth on average. A situation is the state at the start of a half-inning. It needs line scores.
    """
    context = TableContext(season, common)
    rows = context.compute_rows(compute_innings_table.deferred, Has.LINE_SCORES)
    return context.build_result(rows, _describe_innings_columns(by))
