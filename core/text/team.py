"""Sentences for the top of the Team page: the record, its cause, and how the season ended."""

import math
from collections.abc import Mapping

import pandas as pd

from xwins.core import formats
from xwins.core.analysis.luck.ending import is_decided_by_luck
from xwins.core.analysis.luck.expected_wins import compute_team_luck
from xwins.core.analysis.luck.history import rank_in_history
from xwins.core.analysis.luck.innings import SIDES
from xwins.core.analysis.luck.key_games import LuckCause
from xwins.core.errors import Unavailable, call_if_available
from xwins.core.intervals import compute_p_value
from xwins.core.models.model import Model
from xwins.core.season import Has, Season
from xwins.core.selection.results import TeamSummary
from xwins.core.selection.selection import Selection
from xwins.core.text.captions import (
    describe_luck,
    describe_model_inputs,
    format_period,
    format_team_title,
    is_past_tense,
)
from xwins.core.text.history import describe_postseason

_MIN_LUCK_TO_EXPLAIN = 1.5  # In wins.
# The inning split explains Pythagenpat's luck, so it is cited only for a model this close to it.
_MAX_MODEL_GAP = 1.0
_MIN_RECORD_MARGIN = 1.0  # Wins beyond both .500 and the team's level, for a record to be cited.
_MIN_ONE_RUN_GAMES = 4
_MIN_EVIDENCE_RUNS = 5  # Run differential in decided games per win of luck, for it to be cited.
_CITED_SITUATIONS = frozendict(one_run="in one-run games", extra_innings="in extra innings")
_CONTENDER_MAX_GAMES_BEHIND = 10
_MIN_REVERSAL_ODDS = 0.15  # Share of replays with the other outcome, for a race to be called close.
CAUSE_PHRASES = frozendict(
    late_close="late in close games",
    decided="in games already decided",
    comebacks="with big leads and deficits",
    early="in the early and middle innings",
    late_three_run="late in three-run games",
)
_SIDE_PHRASES: Mapping[tuple[str, ...], str] = frozendict({
    ("hitting",): "mostly at bat",
    ("pitching",): "mostly on the mound",
    SIDES: "both at bat and on the mound",
})  # fmt: skip
# By a lopsided cause's kind and sides: the predicate for a loss of wins, and for a gain.
_LOPSIDED_PREDICATES: Mapping[tuple[str, tuple[str, ...]], tuple[str, str]] = frozendict({
    ("decided", ("hitting",)):
        ("wasted runs in games already decided", "wasted few runs in games already decided"),
    ("decided", ("pitching",)):
        ("pitched best in games already decided", "gave up many runs in games already decided"),
    ("decided", SIDES):
        ("ran up the score in games already decided", "took their lumps in games already decided"),
    ("comebacks", ("hitting",)):
        ("seldom came back from far behind", "came back from far behind"),
    ("comebacks", ("pitching",)):
        ("let big leads slip", "held on to big leads"),
    ("comebacks", SIDES):
        ("let big leads slip and seldom came back", "held big leads and came back from far behind"),
})  # fmt: skip
_NUMBER_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def build_team_headline(selection: Selection) -> str:
    """State the selected team's wins and luck, or its record and why it has no figure for luck."""
    season, team, model = selection.season, selection.team, selection.model
    title, period = format_team_title(season, team), format_period(season)
    try:
        luck = compute_team_luck(season, team, model)
    except Unavailable as error:
        record = formats.format_record(
            *(season.teams[key][team] for key in ("wins", "losses", "ties"))
        )
        verb = "went" if is_past_tense(season) else "are"
        return f"The {title} {verb} {record}{period}, with no figure for luck. {error}"
    verb, wins = (
        "won" if is_past_tense(season) else "have won",
        formats.format_count(luck["wins"], "game"),
    )
    if luck["games"] == season.date_range.last and luck["games"] > 1:
        wins, period = str(luck["wins"]), period.replace(" in ", " of ", 1)
    return f"The {title} {verb} {wins}{period}, {describe_luck(luck['luck'], model)}."


def compare_gap_with_luck(selection: Selection, gap: float) -> str:
    """Compare another method's `gap`, in wins, with the team's luck. Has no final period."""
    luck = call_if_available(compute_team_luck, selection.season, selection.team, selection.model)
    sentence = f"That leaves a gap of {formats.format_signed(gap)}"
    if luck is None:
        return sentence
    own_luck = formats.format_signed(luck["luck"])
    return f"{sentence}, beside their luck of {own_luck} by {selection.model.name}"


def describe_team_season(
    season: Season, team: str, model: Model, summary: TeamSummary, players: str = ""
) -> str:
    """Return the paragraph under the headline: record, cause, the sentence `players` and ending."""
    sentences = []
    if (luck := summary.luck) is not None:
        sentences.append(_describe_record(season, model, luck))
        causes = summary.causes if _can_cite_causes(luck, summary.innings) else ()
        sentences.append(_describe_causes(causes))
        if summary.situations is not None and not (causes and _has_run_evidence(causes[0])):
            sentences.append(_describe_situations(season, luck, summary.situations))
        sentences.append(players)
    sentences.append(_describe_finish(season, team, summary))
    return " ".join(filter(None, sentences))


def spell_number(number: int) -> str:
    """Return `no`, `eight` or `12`."""
    return _NUMBER_WORDS[number] if number < len(_NUMBER_WORDS) else str(number)


def format_wins(wins: float) -> str:
    """Return the rounded magnitude of `wins`: `half a win`, `eight wins` or `12 wins`."""
    count = round(abs(wins))
    return f"{spell_number(count) if count else 'half a'} win{'s' * (count > 1)}"


def is_typical_luck(luck: pd.Series) -> bool:
    """Return whether chance alone gives over a third of teams luck as large as `luck`'s."""
    return bool(compute_p_value(luck["luck"], luck["chance"]) > 1 / 3)


def describe_rarity(luck: pd.Series) -> str:
    """Say how often chance alone gives luck as large as in `luck`, from `compute_team_luck`."""
    baseline = (
        f"Chance alone leaves 19 teams in 20 within {luck['chance']:.1f} wins of what they earned"
    )
    if is_typical_luck(luck):
        return f"{baseline}, so this is ordinary."
    one_in = 1 / max(compute_p_value(luck["luck"], luck["chance"]), 1e-6)
    rounded = round(one_in, 1 - int(math.log10(one_in)) if one_in >= 100 else 0)
    return f"{baseline}; about 1 in {rounded:,.0f} is this far off."


def describe_historical_rank(history: pd.DataFrame, luck: pd.Series, is_whole_season: bool) -> str:
    """State the rank of `luck`, from `compute_team_luck`, in `compute_luck_history`."""
    rank = rank_in_history(history, luck, is_whole_season)
    superlative = "unluckiest" if luck["luck"] < 0 else "luckiest"
    label = superlative if rank == 1 else f"{formats.format_ordinal(rank)} {superlative}"
    opening = "It is" if is_whole_season else "Allowing for the games played, it would be"
    total = formats.format_count(len(history), "team-season")
    seasons = formats.format_years(history["season"].unique().tolist())
    return f"{opening} the {label} of {total} in {seasons}."


def describe_ending(season: Season, endings: pd.DataFrame, team: str) -> str:
    """Say how `team` finished, from `compute_endings`: `They missed the playoffs by two games.`"""
    ending = endings.iloc[endings.index.tolist().index(team)]
    if not season.postseason:
        return f"They had {_describe_rank(season, ending)}."
    if not endings["qualified"].any():
        return f"There were no playoffs that year. They had {_describe_rank(season, ending)}."
    if 0 < ending["qualified"] < 1:
        return f"They finished tied for {_describe_prize(season)}."
    if ending["qualified"]:
        return _describe_qualification(season, ending)
    return _describe_elimination(season, ending)


def describe_luck_effect(season: Season, ending: pd.Series, replays: pd.Series, luck: float) -> str:
    """Say whether luck decided a playoff place, and whose.

    Args:
        season: A season for which `can_replay_race` holds.
        ending: The team's row of `compute_endings`.
        replays: The team's row of the conditional wins table.
        luck: The team's luck by the selected model, in wins.
    """
    qualified = bool(ending["qualified"])
    odds = replays["division_odds"] + replays["wild_card_odds"]
    has_playoffs = season.postseason and not _is_pennant_race(season)
    goal = "reach the playoffs" if has_playoffs else "finish first"
    evidence = f"with the same runs, they {goal} in {formats.format_odds(odds)} of replays"
    if is_decided_by_luck(qualified, odds):
        subject = "Luck" if (luck > 0) == qualified else "Their rivals' luck"
        verb = "gave" if qualified else "cost"
        return f"{subject} {verb} them {_describe_prize(season)}: {evidence}."
    if min(odds, 1 - odds) >= _MIN_REVERSAL_ODDS:
        return f"It could have gone the other way: {evidence}."
    return f"Luck did not decide it: {evidence}."


def _describe_record(season: Season, model: Model, luck: pd.Series) -> str:
    wins, losses, gap = luck["wins"], luck["losses"], round(luck["luck"])
    record = formats.format_record(wins, losses, luck["ties"])
    opening = f"They {'went' if is_past_tense(season) else 'are'} {record}"
    scored = formats.format_count(luck["runs_scored"], "run")
    runs = f"scoring {scored} and allowing {luck['runs_allowed']:,.0f}"
    if not gap:
        return f"{opening}, {runs}."
    expected, inputs = formats.format_record(wins - gap, losses + gap), describe_model_inputs(model)
    if inputs == "runs" and not season.has(Has.SCORES):
        return f"{opening}, {runs}, which usually makes a team {expected}."
    article = "an" if expected.startswith(("8", "11–", "18–")) else "a"
    return f"{opening} with the {inputs} of {article} {expected} team."


def _describe_finish(season: Season, team: str, summary: TeamSummary) -> str:
    """Join the regular season's ending and the postseason's."""
    postseason = describe_postseason(summary.outcome, season)
    if summary.endings is None:
        return postseason
    ending = describe_ending(season, summary.endings, team)
    if not summary.endings["qualified"].any():  # `ending` says that there were no playoffs.
        return ending
    if summary.endings.at[team, "qualified"] and postseason.startswith("They "):
        conjunction = "but" if summary.outcome and not summary.outcome.last_series else "then"
        repeated = "They won " if ending.startswith("They won ") else ""
        predicate = postseason.removeprefix(repeated).removeprefix("They ")
        return f"{ending.removesuffix('.')}, {conjunction} {predicate}"
    for prize in ("pennant", "playoff place"):
        if prize in ending:
            postseason = postseason.replace(f"took the {prize}", "took it")
    return f"{ending} {postseason}".strip()


def _can_cite_causes(luck: pd.Series, innings: pd.Series | None) -> bool:
    if innings is None or abs(luck["luck"]) < _MIN_LUCK_TO_EXPLAIN:
        return False
    return bool(abs(innings["luck"] - luck["luck"]) <= _MAX_MODEL_GAP)


def _has_run_evidence(cause: LuckCause) -> bool:
    """Return whether `cause` is decided games, with a run differential that agrees with it."""
    runs_per_win = (cause.runs_allowed - cause.runs_scored) / cause.wins
    return cause.kind == "decided" and runs_per_win >= _MIN_EVIDENCE_RUNS


def _describe_causes(causes: tuple[LuckCause, ...]) -> str:
    if not causes:
        return ""
    first, is_lucky = causes[0], causes[0].wins > 0
    if predicates := _LOPSIDED_PREDICATES.get((first.kind, first.sides)):
        sentence = f"They {predicates[is_lucky]}"
    else:
        outcome = "The difference came" if is_lucky else "The wins slipped away"
        sentence = f"{outcome} {CAUSE_PHRASES[first.kind]}, {_SIDE_PHRASES[first.sides]}"
    if _has_run_evidence(first):
        low, high = sorted((first.runs_scored, first.runs_allowed))
        verb = "were outscored" if is_lucky else "outscored opponents"
        sentence += f": when either side led by four or more, they {verb} {high}–{low}"
    for second in causes[1:]:
        if predicates := _LOPSIDED_PREDICATES.get((second.kind, second.sides)):
            sentence += f". They also {predicates[is_lucky]}"
        else:
            sentence += f". More {'came' if is_lucky else 'were lost'} {CAUSE_PHRASES[second.kind]}"
    return f"{sentence}."


def _describe_situations(season: Season, luck: pd.Series, records: pd.DataFrame) -> str:
    """Cite the situational records that agree with `luck`, or the one-run record if it is small."""
    expected_share = luck["expected_wins"] / (luck["wins"] + luck["losses"])
    wins, losses = records["wins"].to_dict(), records["losses"].to_dict()
    games = {key: wins[key] + losses[key] for key in wins}
    high, low = max(expected_share, 0.5), min(expected_share, 0.5)
    is_above = {key: wins[key] >= high * games[key] + _MIN_RECORD_MARGIN for key in wins}
    is_below = {key: wins[key] <= low * games[key] - _MIN_RECORD_MARGIN for key in wins}

    def format_situation(key: str, label: str) -> str:
        return f"{formats.format_record(wins[key], losses[key])} {label}"

    opening = f"They {'were' if is_past_tense(season) else 'are'}"
    if abs(luck["luck"]) < _MIN_LUCK_TO_EXPLAIN:
        if games.get("one_run", 0) < _MIN_ONE_RUN_GAMES:
            return ""
        return f"{opening} {format_situation('one_run', _CITED_SITUATIONS['one_run'])}."
    agrees, disagrees = (is_above, is_below) if luck["luck"] > 0 else (is_below, is_above)
    cited = [
        format_situation(key, label) for key, label in _CITED_SITUATIONS.items() if agrees.get(key)
    ]
    if len(cited) == 1 and disagrees.get("blowouts"):
        return f"{opening} {cited[0]}, but {format_situation('blowouts', 'in blowouts')}."
    return f"{opening} {formats.format_list(cited)}." if cited else ""


def _is_pennant_race(season: Season) -> bool:
    rules = season.postseason
    return bool(rules and rules.per_division and not rules.wild_cards and not season.has_divisions)


def _describe_prize(season: Season) -> str:
    if not season.postseason:
        return "first place"
    return "the pennant" if _is_pennant_race(season) else "a playoff place"


def _describe_qualification(season: Season, ending: pd.Series) -> str:
    rules = season.postseason
    if _is_pennant_race(season):
        return "They won the pennant."
    if rules and rules.second_half:
        return "They made the playoffs by winning a half of the split season."
    if not rules or not rules.per_division or 0 < ending["first"] < 1:
        return "They made the playoffs."
    if ending["first"]:
        return "They won their division."
    return f"They made the playoffs{' as a wild card' * (rules.per_division == 1)}."


def _describe_elimination(season: Season, ending: pd.Series) -> str:
    missed = "pennant" if _is_pennant_race(season) else "playoffs"
    games_behind = ending["behind_place"]
    if ending["lost_playoff"]:
        return f"They finished in a tie, and lost the tiebreaker for {_describe_prize(season)}."
    if season.postseason and season.postseason.second_half:
        return "They missed the playoffs, which took the winners of each half of the season."
    if pd.isna(games_behind):
        return f"They missed the {missed}."
    if games_behind == 0:
        return f"They missed the {missed} on a tiebreaker."
    margin = _format_games(games_behind)
    if games_behind <= _CONTENDER_MAX_GAMES_BEHIND:
        return f"They missed the {missed} by {margin}."
    group = "in their division" if season.has_divisions else f"of {ending['rivals']}"
    goal = "first" if _is_pennant_race(season) else _describe_prize(season)
    rank = formats.format_ordinal(ending["rank"])
    return f"They finished {rank} {group}, {margin} out of {goal}."


def _describe_rank(season: Season, ending: pd.Series) -> str:
    extremes = {ending["rivals"]: "worst", 1: "best"}
    rank = extremes.get(ending["rank"], f"{formats.format_ordinal(ending['rank'])} best")
    group = "their division" if season.has_divisions else f"a league of {ending['rivals']}"
    games_behind = ending["behind_first"]
    margin = f", {_format_games(games_behind)} out of first" if games_behind > 0 else ""
    return f"the {rank} record in {group}{margin}"


def _format_games(game_count: float) -> str:
    """Return `half a game`, `two games` or `12½ games`."""
    whole_games, has_half = int(game_count), bool(game_count % 1)
    amount = f"{whole_games}½" if has_half else spell_number(whole_games)
    return f"{amount if whole_games else 'half a'} game{'s' * bool(game_count > 1)}"
