"""Sentences for the Team page's tabs: the ladder, key games, similar teams and history."""

import calendar
from collections.abc import Hashable, Mapping
from itertools import batched, product
from typing import Any

import numpy as np
import pandas as pd

from xwins.core import formats
from xwins.core.analysis.luck.expected_wins import ROLLING_GAMES, find_luck_extremes
from xwins.core.analysis.luck.innings import SIDES, STAGES, load_clutch_correlation
from xwins.core.analysis.luck.key_games import KeyGame, LuckCause
from xwins.core.analysis.luck.ladder import (
    DISTRIBUTION,
    SCHEDULE,
    SEQUENCING,
    TIMING,
    UNDIVIDED,
    LadderStep,
    find_step_index,
    list_steps,
)
from xwins.core.analysis.luck.similar_teams import SimilarTeams
from xwins.core.formats import add_article
from xwins.core.models.model import Model
from xwins.core.season import Has, Season
from xwins.core.text.team import CAUSE_PHRASES, format_wins

INNING_METHOD_PARAGRAPHS = (
    "Each half-inning moves a team's chance of winning, which is worked out from the score, the "
    "inning and that season's scoring, between equal teams. Take away what the half-inning's runs "
    "are worth on average, and what is left is luck: the runs came, or were kept out, when they "
    "mattered more or less than usual.",
    "Summed by hitting and pitching, in innings 1–6, 7–9 and extra innings, the parts make "
    "Pythagenpat's luck, but for a small remainder from bottom halves that were never played. A "
    "seven-inning game counts as starting in the third.",
    "The same half-innings can be summed by the situation in which each began: late and close (the "
    "seventh or later, within two runs), lopsided (either side ahead by four or more), and the "
    "rest. That gives a team's reason, and its key games.",
    "Line scores do not say who pitched or fielded. Late-inning pitching usually means the "
    "bullpen today, and the starter a century ago.",
)

_RESULT_WORDS = frozendict(W=("win", "over"), L=("loss", "to"), T=("tie", "with"))
_KEY_GAME_PHRASES = frozendict(
    late_close="with the game on the line",
    lopsided="with four or more runs between the teams",
    rest="with the game within reach",
)
_MAX_OFFSET_RATIO = 0.45  # Luck over its main cause, under which the cause counts as canceled out.
_MIN_NOTABLE_STEP = 0.5  # In wins.
# By step: the subject of the sentence for either sign, for a gain, and for a loss.
_STEP_SUBJECTS = {
    SCHEDULE.column: ("The schedule", "An easy schedule", "A hard schedule"),
    SEQUENCING.column: (
        "The way hits were bunched",
        "Bunching their own hits, or scattering their opponents',",
        "Scattering their own hits, or letting opponents bunch theirs,",
    ),
    DISTRIBUTION.column: (
        "The spread of runs over games",
        "Steadier scoring than their opponents'",
        "Wasting runs in blowouts, more than their opponents did,",
    ),
    TIMING.column: (
        "The timing of runs",
        "Scoring on the days when it was just enough",
        "Scoring on the days when it was not needed, or not quite enough,",
    ),
    UNDIVIDED.column: (
        "The way runs fell into games",
        "Winning the close games, or losing the lopsided ones,",
        "Losing the close games, or winning the lopsided ones,",
    ),
}


def describe_largest_step(ladder: pd.Series) -> str:
    """Return the title of the chart of `ladder`, from `compute_team_ladder`."""
    step = max(list_steps(ladder), key=lambda step: abs(ladder[step.column]))
    return _describe_effect(_STEP_SUBJECTS[step.column][0], ladder[step.column], ladder)


def summarize_ladder(ladder: pd.Series, model: Model, expected_wins: float) -> str:
    """State the deserved wins, and which steps make up the luck from `model`'s `expected_wins`."""
    inputs = "runs" if pd.isna(ladder[SEQUENCING.column]) else "hits, walks and outs"
    schedule = "" if pd.isna(ladder[SCHEDULE.column]) else " against a balanced schedule"
    direction = "above" if ladder["above_deserved"] >= 0 else "below"
    deserved = (
        f"Their {inputs}, for and against, deserved {ladder['deserved']:.1f} wins{schedule}, so "
        f"they are {abs(ladder['above_deserved']):.1f} wins {direction} deserved."
    )
    gap = f"the gap from the {expected_wins:.1f} wins that {model.name} expects"
    if (index := find_step_index(ladder, expected_wins)) is None:
        return f"{deserved} Their luck is {gap}, which does not start at any one step."
    if index == 0:
        return f"{deserved} All of that is their luck: {gap}."
    span = "the last step" if index == len(list_steps(ladder)) - 1 else "the shaded steps"
    return f"{deserved} Their luck is only {span}: {gap}."


def describe_step(step: LadderStep, ladder: pd.Series) -> str:
    wins, (_, gain, loss) = ladder[step.column], _STEP_SUBJECTS[step.column]
    sentence = f"{gain} added {wins:.1f} wins." if wins > 0 else f"{loss} cost {-wins:.1f} wins."
    if abs(wins) < _MIN_NOTABLE_STEP:
        sentence = f"{step.meaning[:-1]}: it made little difference."
    if step.column != SEQUENCING.column:
        return sentence
    offense, defense = (
        formats.format_signed(ladder[f"sequencing_{side}"]) for side in ("offense", "defense")
    )
    return f"{sentence} At bat it was {offense}, in the field {defense}."


def describe_step_outlook(step: LadderStep, ladder: pd.Series) -> str:
    """State the rarity of a large step, and the share that carries over to the next season."""
    wins = ladder[step.column]
    carry_over = f"About {step.carry_over:.0%} usually carries into the next year."
    if (share := step.compute_tail_probability(wins, ladder["wins"] + ladder["losses"])) < 0.1:
        odds = "Fewer than 1 team in 100" if share < 0.01 else f"About 1 team in {1 / share:.0f}"
        return f"{odds} {'gains' if wins > 0 else 'loses'} this much. {carry_over}"
    return carry_over


def describe_missing_steps(season: Season, ladder: pd.Series) -> str:
    notes = []
    if ladder["estimated"]:
        notes.append("Sequencing is estimated from season totals, as box scores are lacking.")
    elif pd.isna(ladder[SEQUENCING.column]):
        notes.append("Sequencing needs hits, walks and home runs, which this data lacks.")
    if not season.has(Has.SCORES):
        notes.append(
            "Telling the schedule, distribution and timing apart needs every game's score."
        )
    elif pd.isna(ladder[SCHEDULE.column]):
        notes.append(f"The schedule's step needs {Has.OPPONENTS.value}.")
    return " ".join(notes)


def describe_game(season: Season, game: pd.Series) -> str:
    """Return `the 9–6 win over the Red Sox on May 6`, for a row of `Season.games`."""
    noun, preposition = _RESULT_WORDS[game["result"]]
    runs = sorted((game["runs_scored"], game["runs_allowed"]), reverse=True)
    text = f"the {runs[0]}–{runs[1]} {noun}"
    if game.get("opponent") in season.teams.index:
        text += f" {preposition} {add_article(season.teams['nickname'][game['opponent']])}"
    has_date = pd.notna(game.get("date"))
    day = f"on {formats.format_day(game['date'])}" if has_date else f"in game {game['number']}"
    return f"{text} {day}"


def describe_main_cause(causes: tuple[LuckCause, ...], luck: pd.Series) -> str:
    """Return the title of the chart by situation. `luck` is from `compute_team_luck`."""
    if not causes or not round(causes[0].wins):
        return f"When the runs came made little difference to {add_article(luck['nickname'])}"
    cause, subject = causes[0], add_article(luck["nickname"], capitalize=True)
    is_lucky, wins = cause.wins > 0, format_wins(cause.wins)
    verb, phrase = "gained" if is_lucky else "lost", CAUSE_PHRASES[cause.kind]
    if cause.situation == "rest":  # `wins` is of both early innings and late three-run games.
        title = f"{subject} {verb} {wins} by timing, mostly {phrase}"
    elif cause.kind != "decided":
        title = f"{subject} {verb} {wins} {phrase}"
    elif is_lucky:
        title = f"{subject} gained {wins} by playing their worst in decided games"
    else:
        possessive = f"{wins}'" if wins.endswith("s") else f"{wins}'s"
        title = f"{subject} wasted {possessive} worth of runs in decided games"
    if luck["luck"] / cause.wins < _MAX_OFFSET_RATIO:
        amount = "most of it" if round(luck["luck"]) * cause.wins > 0 else "it"
        title += f", but {'gave' if is_lucky else 'won'} {amount} back elsewhere"
    return title


def find_largest_inning_part(innings: pd.Series) -> tuple[str, str]:
    """Return the side and stage in `compute_team_innings` that add most in the luck's direction."""
    sign = 1 if innings["luck"] >= 0 else -1
    return max(product(SIDES, STAGES), key=lambda part: sign * innings["_".join(part)])


def describe_largest_inning_part(innings: pd.Series) -> str:
    """Return the title of the chart by inning, for a result of `compute_team_innings`."""
    side, stage = find_largest_inning_part(innings)
    subject = f"The timing of {stage}-inning {side}"
    return _describe_effect(subject, innings[f"{side}_{stage}"], innings)


def describe_key_games(cause: LuckCause) -> str:
    """Return the heading of the result of `find_key_games`."""
    if cause.kind == "decided":
        return (
            "The routs that cost only one loss each"
            if cause.wins > 0
            else "The routs that wasted the most runs"
        )
    verb = "won" if cause.wins > 0 else "lost"
    return f"The games they {verb} {CAUSE_PHRASES[cause.kind]}"


def describe_key_game(key_game: KeyGame, cause: LuckCause) -> str:
    """Say how `key_game` shows `cause`."""
    scored, allowed = sum(key_game.list_runs(True)), sum(key_game.list_runs(False))
    if cause.kind == "decided" and cause.wins < 0:
        return f"Already ahead by four or more, they scored {scored} and allowed {allowed}."
    if cause.kind == "decided":
        return f"Already behind by four or more, they allowed {allowed} and scored {scored}."
    peak = key_game.peak
    verb, lead = "scored" if peak["batting"] else "gave up", peak["starting_lead"]
    if key_game.is_rally:
        score = f"{'Up' if lead > 0 else 'Down'} by {abs(lead)}" if lead else "Tied"
        amount = formats.format_count(peak["runs"], "run")
        return f"{score} in the {format_half_inning(peak)}, they {verb} {amount}."
    runs = key_game.list_runs(peak["batting"])
    amount = formats.format_count(sum(runs), "run") if any(runs) else "nothing"
    innings = formats.format_count(len(runs), "inning")
    return f"They {verb} {amount} in {innings} {_KEY_GAME_PHRASES[cause.situation]}."


def describe_progress(games: pd.DataFrame, nickname: str) -> str:
    """Return a title on the period in which the luck of `compute_running_luck` changed most.

    A period is a month, or `ROLLING_GAMES` games if they have no dates.
    """
    if "date" in games and not games["date"].hasnans:
        periods = [calendar.month_name[month] for month in games["date"].dt.month.tolist()]
    else:
        numbers = batched(games["number"].tolist(), ROLLING_GAMES, strict=False)
        periods = [f"games {batch[0]}–{batch[-1]}" for batch in numbers for _ in batch]
    totals = dict(zip(periods, games["luck"].fillna(0).tolist(), strict=True))
    changes = dict(zip(totals, np.diff([0, *totals.values()]).tolist(), strict=True))
    period = max(changes, key=lambda period: abs(changes[period]))
    subject = add_article(nickname, capitalize=True)
    if not round(wins := changes[period]):
        return f"{subject} kept pace with their runs"
    movement = "outran their runs" if wins > 0 else "fell behind their runs"
    return f"{subject} {movement} most in {period}, by {format_wins(wins)}"


def describe_best_stretch(games: pd.DataFrame, nickname: str) -> str:
    """Return a title on the extremes of `recent_wins` in `compute_running_luck`."""
    best, worst = games["recent_wins"].max(), games["recent_wins"].min()
    return (
        f"{add_article(nickname, capitalize=True)} won {best:.0f} of {ROLLING_GAMES} in their "
        f"best stretch, and {worst:.0f} in their worst"
    )


def compare_running_luck(games_by_title: Mapping[str, pd.DataFrame], term: str) -> str:
    """Return a title with each team's last figure in `compute_running_luck`."""
    figures = [
        f"{formats.format_signed(games['luck'].iloc[-1])} for the {title}"
        for title, games in games_by_title.items()
    ]
    return f"The {term} built up to {formats.format_list(figures)}"


def describe_model_range(models: pd.DataFrame, nickname: str) -> str:
    """Return a title on the range of expected wins in `models`, one team's rows."""
    low, high = (round(models["expected_wins"].agg(extreme)) for extreme in ("min", "max"))
    expected = f"{low} to {high} wins" if low < high else formats.format_count(low, "win")
    wins = models["wins"].iloc[0]
    return f"The models expect {expected} of {add_article(nickname)}, who won {wins:.0f}"


def format_half_inning(half: pd.Series | Mapping[Hashable, Any]) -> str:
    """Return `top of the 9th`, for a row of `KeyGame.curve`."""
    inning = formats.format_ordinal(int(half["inning"]))
    return f"{'bottom' if half['bottom'] else 'top'} of the {inning}"


def describe_clutch_correlation() -> str:
    """State the stored correlations between luck by inning and FanGraphs' Clutch."""
    check = load_clutch_correlation()
    sample_size = formats.format_count(check.team_seasons, "team-season")
    return (
        "FanGraphs' Clutch asks the same question of every play, where this has only line scores. "
        f"Over {sample_size} in {check.first_year}–{check.last_year}, the two correlate "
        f"{check.hitting:.2f} for hitting and {check.pitching:.2f} for pitching."
    )


def describe_capped_luck(model: Model, luck: float, capped: float, cap: int) -> str:
    """Compare `luck` by `model` with `capped`, its value with margins limited to `cap` runs."""
    after, before = map(formats.format_signed, (capped, luck))
    return (
        f"If no game counted as won by more than {formats.format_count(cap, 'run')}, the gap "
        f"between their wins and {model.name}'s would be {after} instead of {before}."
    )


def describe_similar_teams(similar: SimilarTeams, nickname: str, is_partial_range: bool) -> str:
    """State the figures that `similar` was matched on.

    `similar` counts games from opening day. Set `is_partial_range` if the page's other figures
    exclude early games, so that the sentence states its own period.
    """
    subject = add_article(nickname, capitalize=True)
    if is_partial_range:
        period = "the whole season"
        if similar.after_games:
            period = f"their first {formats.format_count(similar.after_games, 'game')}"
        subject = f"Over {period}, {add_article(nickname)}"
    actual, by_runs = map(formats.format_share, (similar.share, similar.runs_share))
    return (
        f"{subject} played {actual} with the runs of a {by_runs} team. Each line is one of the "
        "nearest teams on both counts."
    )


def describe_later_records(similar: SimilarTeams, nickname: str) -> str:
    """Return a title on how many of `similar` did worse afterward, or better if most did."""
    changes = (similar.teams["later_share"] - similar.teams["share"]).dropna()
    count, word = max(((changes < 0).sum(), "worse"), ((changes > 0).sum(), "better"))
    teams = f"{count} of the {len(changes)} teams most like {add_article(nickname)}"
    if not similar.after_games:
        return f"{teams} did {word} the next year"
    game_count = formats.format_count(similar.after_games, "game")
    return f"{teams} after {game_count} did {word} the rest of the way"


def describe_franchise(seasons: pd.DataFrame, nickname: str, term: str) -> str:
    """Return a title for a franchise's rows of `compute_luck_history`. `term` is luck or gap."""
    best, worst = (
        f"{row['season']} ({formats.format_signed(row['luck'])})"
        for row in find_luck_extremes(seasons)
    )
    if len(seasons) == 1:
        return f"{nickname} franchise {term} in its one season, {best}"
    return f"{nickname} franchise {term} was best in {best} and worst in {worst}"


def _describe_effect(subject: str, wins: float, team: pd.Series) -> str:
    name = add_article(team["nickname"])
    if not round(wins):
        return f"{subject} made little difference to {name}"
    return f"{subject} {'gave' if wins > 0 else 'cost'} {name} {format_wins(wins)}"
