"""The parts of the Team page that need game scores."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from xwins.core import formats
from xwins.core.analysis.luck import expected_wins
from xwins.core.analysis.luck.innings import compute_game_luck, compute_team_innings
from xwins.core.analysis.luck.key_games import find_key_games, find_luck_causes
from xwins.core.analysis.luck.situations import SPLITS, build_split_masks
from xwins.core.errors import Unavailable, call_if_available
from xwins.core.models.pythagorean import PYTHAGENPAT
from xwins.core.season import Has
from xwins.core.season.line_scores import group_innings
from xwins.core.selection.selection import Selection
from xwins.core.text import team_tabs as text
from xwins.core.text.captions import choose_luck_term, is_past_tense
from xwins.pages.team import charts
from xwins.ui.charts import style
from xwins.ui.content.blocks import (
    Block,
    Blocks,
    Chart,
    Column,
    Columns,
    Endpoint,
    Heading,
    Links,
    Prose,
    Row,
    Stack,
    Table,
)
from xwins.ui.content.controls import Choice, Slider
from xwins.ui.content.sections import apply_scope, build_on_sample

_KEY_GAME_COUNT = 3
_RESULT_LABELS = frozendict(all="All", wins="Wins", losses="Losses")
_MARGIN_LABELS = frozendict(
    {f"margin_{margin}": f"{margin}-run games" for margin in range(2, expected_wins.MAX_MARGIN)}
    | {f"margin_{expected_wins.MAX_MARGIN}": f"Games decided by {expected_wins.MAX_MARGIN}+ runs"}
)
_GAME_COLUMNS = (
    Column("number", "Game", "d", is_optional=True),
    Column("date", "Date", lambda day: f"{day:%b} {day.day}"),
    Column("matchup", "Opponent"),
    Column("score", "Score", str),
    Column("lines", "Line score", description="their own runs, then their opponents'."),
    Column("winning_pitcher", "Winner", is_optional=True),
    Column("losing_pitcher", "Loser", is_optional=True),
    Column("starter_name", "Starter", is_optional=True),
)


def _require_scores(build: Callable[[Selection], Blocks]) -> Callable[[Selection], Blocks]:
    """Make `build` show the sample league if the selected season has no game scores."""

    def build_with_scores(selection: Selection) -> Blocks:
        selection.season.require()  # Before the first game, the sample league is no substitute.
        if reason := selection.season.get_unavailable_reason(Has.SCORES):
            yield from build_on_sample(selection, str(reason), build)
        elif len(selection.season.find_team_rows(selection.team)):
            yield from build(selection)
        else:
            raise Unavailable("This team has played no games here.")

    return build_with_scores


def build_records(selection: Selection, records: pd.DataFrame) -> Blocks:
    """Yield the records by margin and by split, from `compute_team_situations`, with links."""
    season, team = selection.season, selection.team
    margins = expected_wins.count_results_by_margin(season, team)
    margin_records = list(
        map(formats.format_record, margins["wins"], margins["losses"], strict=True)
    )
    name = formats.add_article(selection.nickname, capitalize=True)
    chart = Chart(
        "margins",
        charts.plot_margins(margins),
        f"{name} {'went' if is_past_tense(season) else 'are'} {margin_records[0]} in one-run games",
    )
    labels = zip(margins["margin"], margin_records, ["one_run", *_MARGIN_LABELS], strict=True)
    links = {f"By {margin}: {record}": _build_games_link(key) for margin, record, key in labels}
    left = Stack([chart, Links(links, style="chips"), *_build_capped_luck(selection)])
    yield Columns([left, _build_split_table(records)])


def _build_split_table(records: pd.DataFrame) -> Table:
    rows = records.assign(
        label=[SPLITS[key] for key in records.index],
        record=list(map(formats.format_record, records["wins"], records["losses"], strict=True)),
        link=pd.Series(list(map(_build_games_link, records.index)), records.index),
    )
    rank_heading = f"Rank of {records['ranked'].max()}"
    columns = [
        Column("label", "Situation"),
        Column("record", "Record", str, link_key="link"),
        Column("percentage", "Pct.", formats.format_share),
        Column("league_percentage", "All teams", formats.format_share),
        Column("rank", rank_heading, lambda rank: formats.format_ordinal(int(rank))),
    ]
    return Table("records", rows, columns, "Against the league", "A record opens its games.")


def _build_games_link(key: str) -> dict[str, str | None]:
    return {"tab": "season", "games": key, "result": None}


def _build_capped_luck(selection: Selection) -> Blocks:
    season, team = selection.season, selection.team
    model = expected_wins.choose_running_model(selection.model)
    if (luck := call_if_available(expected_wins.compute_team_luck, season, team, model)) is None:
        return
    cap = Slider("cap", "Largest margin that counts, in runs", 1, 15, value=5).read(selection)
    yield Heading("Without the blowouts")
    yield cap
    capped = expected_wins.compute_capped_luck(season, team, model, cap.value)
    yield Prose(text.describe_capped_luck(model, luck["luck"], capped, cap.value))


@_require_scores
def build_key_games(selection: Selection) -> Blocks:
    season, team = selection.season, selection.team
    innings = call_if_available(compute_team_innings, season, team)
    causes = () if innings is None else find_luck_causes(innings)
    if not causes or not (key_games := find_key_games(season, team, causes[0], _KEY_GAME_COUNT)):
        yield from _build_luckiest_games(selection)
        return
    cause, color = causes[0], style.get_team_color(selection)
    detail = "Their chance of winning, with the innings described in color."
    yield Heading(text.describe_key_games(cause), detail)
    yield Columns(
        Chart(
            f"key-game-{rank}",
            charts.plot_game(key_game.game, key_game.curve, color),
            f"The{text.describe_game(season, key_game.game).removeprefix('the')}",
            text.describe_key_game(key_game, cause),
        )
        for rank, key_game in enumerate(key_games, 1)
    )


def _build_luckiest_games(selection: Selection) -> Blocks:
    """Yield the games with the most luck in the season's direction, from their scores alone."""
    season, team = selection.season, selection.team
    sign = 1 if expected_wins.compute_team_luck(season, team, PYTHAGENPAT)["luck"] >= 0 else -1
    luck = compute_game_luck(season)[season.find_team_rows(team)]
    rows = _tabulate_games(selection).assign(luck=luck).iloc[np.argsort(-sign * luck, stable=True)]
    term = choose_luck_term(selection.model, PYTHAGENPAT)
    description = "the result, less what such a margin is usually worth."
    column = Column(
        "luck",
        term.capitalize(),
        partial(formats.format_signed, digits=2),
        description,
        style="bar",
    )
    columns = [*(each for each in _GAME_COLUMNS if each.key in rows), column]
    title = f"The games that {'added' if sign > 0 else 'took away'} the most"
    table = Table("key-games", rows, columns, title, limit=10)
    yield from apply_scope([table], replace(selection, model=PYTHAGENPAT))


@_require_scores
def build_season(selection: Selection) -> Blocks:
    model = expected_wins.choose_running_model(selection.model)
    progress = expected_wins.compute_running_luck(selection.season, selection.team, model)
    term = choose_luck_term(selection.model, model)
    # A link to some games opens on their list.
    blocks: list[Block] = (
        [] if selection.query.get("games") else [_build_progress(selection, progress, model.name)]
    )
    blocks += _build_game_list(selection, progress, f"{term.capitalize()} so far", model.name)
    yield from apply_scope(blocks, replace(selection, model=model))


def _build_progress(selection: Selection, progress: pd.DataFrame, model_name: str) -> Columns:
    color = style.get_team_color(selection)
    axis = style.build_axis("Games over .500", **style.ZERO_LINE)
    figure = charts.plot_progress(progress, "net_wins", axis, color)
    title = text.describe_progress(progress, selection.nickname)
    subtitle = f"Expected is by {model_name}. A win of luck opens the gap by two."
    exhibits = [Chart("progress", figure, title, subtitle)]
    if len(progress) > expected_wins.ROLLING_GAMES:
        recent = progress.dropna(subset="recent_wins")
        figure = charts.plot_progress(recent, "recent_wins", style.build_axis("Wins"), color)
        title = text.describe_best_stretch(recent, selection.nickname)
        subtitle = f"Wins over the previous {expected_wins.ROLLING_GAMES} games."
        exhibits.append(Chart("rolling", figure, title, subtitle))
    return Columns(exhibits)


def _build_game_list(
    selection: Selection, progress: pd.DataFrame, luck_heading: str, model_name: str
) -> Blocks:
    rows = _tabulate_games(selection).assign(luck=progress["luck"])
    margins = (
        (rows["runs_scored"] - rows["runs_allowed"]).abs().clip(upper=expected_wins.MAX_MARGIN)
    )
    masks = {"all": np.ones(len(rows), bool)} | build_split_masks(selection.season, selection.team)
    masks |= {key: (margins == margin).to_numpy() for margin, key in enumerate(_MARGIN_LABELS, 2)}
    labels = {"all": "All games", **SPLITS, **_MARGIN_LABELS}
    if "opponent" in rows:
        opponents, names = rows["opponent"].to_numpy(), selection.season.teams["nickname"].to_dict()
        for code in sorted(names.keys() & set(opponents), key=names.__getitem__):
            masks[f"vs-{code}"] = opponents == code
            labels[f"vs-{code}"] = f"Against {formats.add_article(names[code])}"
    split = Choice(
        "games", "Games", {key: labels[key] for key in masks}, width=190, hides_label=True
    )
    result = Choice("result", "Result", _RESULT_LABELS, style="pills", hides_label=True)
    split, result = split.read(selection), result.read(selection)
    yield Row([split, result])
    rows = rows[masks[split.value]]
    counts = (int((rows["result"] == code).sum()) for code in "WLT")
    title = f"{labels[split.value]}: {formats.format_record(*counts)}"
    if result.value != "all":
        rows = rows[rows["result"] == result.value[0].upper()]
        singular = "win" if result.value == "wins" else "loss"
        title = f"{labels[split.value]}: {formats.format_count(len(rows), singular, result.value)}"
    if rows.empty:
        yield Heading(title, "There are none.")
        return
    description = f"wins minus {model_name}'s."
    columns = [
        *(column for column in _GAME_COLUMNS if column.key in rows),
        Column("luck", luck_heading, formats.format_signed, description, style="signed"),
    ]
    endpoint = Endpoint("games", {"team": selection.team}) if len(rows) == len(progress) else None
    yield Table("games", rows, columns, title, endpoint=endpoint)


def _tabulate_games(selection: Selection) -> pd.DataFrame:
    """Return the team's games, with the text of those `_GAME_COLUMNS` that the data supports."""
    games = selection.season.get_team_games(selection.team)
    scores = zip(
        *(games[key].tolist() for key in ("result", "runs_scored", "runs_allowed")), strict=True
    )
    texts = {"score": [f"{result} {scored}–{allowed}" for result, scored, allowed in scores]}
    if "opponent" in games:
        is_away = games.reindex(columns=["home"])["home"].eq(False).fillna(False).tolist()
        pairs = zip(games["opponent"].fillna("").tolist(), is_away, strict=True)
        texts["matchup"] = [f"{'at ' * away}{opponent}" for opponent, away in pairs]
    if selection.season.has(Has.LINE_SCORES):
        lines = (
            map(group_innings, games[key].fillna("").tolist())
            for key in ("line_score", "line_score_allowed")
        )
        texts["lines"] = [
            own and f"{_replace_spaces(f'{own} /')} {_replace_spaces(other)}"
            for own, other in zip(*lines, strict=True)
        ]
    return games.assign(**texts)


def _replace_spaces(cell: str) -> str:
    """Use no-break spaces, so that a phone wraps a line score only between the teams."""
    return cell.replace(" ", "\N{NO-BREAK SPACE}")
