"""The main causes of a team's luck by situation, and the games that show them best."""

import functools
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np
import pandas as pd

from xwins.core.analysis.luck.innings import (
    LAST_EARLY_INNING,
    SIDES,
    SITUATIONS,
    classify_situations,
    compute_half_inning_luck,
    compute_starting_leads,
    compute_wins_per_run,
)
from xwins.core.analysis.luck.win_probability import compute_half_innings
from xwins.core.season import Season

# Lopsided luck is from runs that changed nothing ("decided") or from leads that changed hands
# ("comebacks"). The rest is from innings 1–6 ("early") or from later three-run margins.
type CauseKind = Literal["late_close", "decided", "comebacks", "early", "late_three_run"]

_MIN_SECOND_CAUSE_RATIO = 0.6  # Size of the second cause relative to the first.
_MAX_QUIET_RUN_RATE = 0.2  # Runs per inning.
_MIN_SIDE_RATIO = 0.3  # Size of a side relative to its situation.


@dataclass(frozen=True)
class LuckCause:
    """A situation whose luck has the same sign as the team's."""

    situation: str  # A key of `SITUATIONS`.
    kind: CauseKind
    sides: tuple[str, ...]  # Those of `SIDES` that contributed much of `wins`.
    wins: float
    runs_scored: int  # In the situation, as is `runs_allowed`.
    runs_allowed: int


@dataclass(frozen=True)
class KeyGame:
    """A game that shows a cause. `curve` has a row per half-inning.

    Its columns: inning, bottom, batting, runs, starting_lead, chance (after it), is_in_cause and
    gain (its luck in the cause's direction, in wins, or NaN if not `is_in_cause`).
    """

    game: pd.Series  # A row of `Season.games`.
    curve: pd.DataFrame
    is_lucky: bool

    @functools.cached_property
    def peak(self) -> pd.Series:
        """The row of `curve` that contributed most to the cause."""
        return self.curve.iloc[int(self.curve["gain"].argmax())]

    @property
    def is_rally(self) -> bool:
        """Whether `peak` is runs by the side that the luck favors."""
        return bool(self.peak["runs"] > 0 and self.peak["batting"] == self.is_lucky)

    def list_runs(self, is_batting: bool) -> list[int]:
        """Return one side's runs in each half-inning of the cause."""
        runs, is_in_cause, batting = (
            self.curve[key].to_numpy() for key in ("runs", "is_in_cause", "batting")
        )
        return runs[is_in_cause & (batting == is_batting)].tolist()


def find_luck_causes(innings: pd.Series) -> tuple[LuckCause, ...]:
    """Return up to two causes, largest first, from a result of `compute_team_innings`."""
    sign = 1 if innings["luck"] >= 0 else -1

    def sum_parts(situation: str, sides: tuple[str, ...] = SIDES, suffix: str = "") -> float:
        return float(sign * sum(innings[f"{side}_{situation}{suffix}"] for side in sides))

    largest = sorted(SITUATIONS, key=sum_parts, reverse=True)[:2]
    causes = []
    for key in largest:
        if (size := sum_parts(key)) <= 0 or size < _MIN_SECOND_CAUSE_RATIO * sum_parts(largest[0]):
            break
        sides = tuple(side for side in SIDES if sum_parts(key, (side,)) >= _MIN_SIDE_RATIO * size)
        kind: CauseKind = "late_close"
        if key == "lopsided":
            is_from_swings = sum_parts(key, sides, "_wpa") > sum_parts(key, sides) / 2
            kind = "comebacks" if is_from_swings else "decided"
        elif key == "rest":
            is_early = sum_parts(key, sides, "_early") > sum_parts(key, sides) / 2
            kind = "early" if is_early else "late_three_run"
        runs = (int(innings[f"{side}_{key}_runs"]) for side in SIDES)
        causes.append(LuckCause(key, kind, sides, sign * size, *runs))
    return tuple(causes)


def find_key_games(season: Season, team: str, cause: LuckCause, limit: int) -> list[KeyGame]:
    """Return up to `limit` games of `team` that contributed most to `cause`.

    They are wins for a gain and losses for a loss. For the kind "decided" they are the opposite,
    and only games in which the loser never had a lopsided lead.
    """
    games, halves = season.get_team_games(team), compute_half_innings(season, team)
    wins_per_run = compute_wins_per_run(season)[season.teams.index.get_loc(team)]
    gains = compute_half_inning_luck(halves, wins_per_run)
    sign, leads = np.sign(cause.wins), compute_starting_leads(halves)
    is_decided = cause.kind == "decided"
    in_cause = classify_situations(halves) == list(SITUATIONS).index(cause.situation)
    if not is_decided:
        in_cause &= np.where(halves.batting, "hitting" in cause.sides, "pitching" in cause.sides)
    if cause.situation == "rest":
        in_cause &= (halves.inning <= LAST_EARLY_INNING) == (cause.kind == "early")
    effects = np.bincount(halves.row, gains * in_cause, len(games))
    result = "W" if (sign > 0) != is_decided else "L"
    is_eligible = (games["result"] == result).to_numpy() & (sign * effects > 0)
    if is_decided:
        is_eligible &= np.bincount(halves.row, in_cause & (sign * leads > 0), len(games)) == 0
    order = np.argsort(-sign * effects, kind="stable")

    columns = {
        "inning": halves.inning,
        "bottom": halves.bottom,
        "batting": halves.batting,
        "runs": halves.runs.astype(int),
        "starting_lead": leads.astype(int),
        "chance": halves.win_probability,
        "is_in_cause": in_cause,
        "gain": np.where(in_cause, sign * gains, np.nan),
    }

    def build_key_game(row: int) -> KeyGame:
        curve = {name: values[halves.row == row] for name, values in columns.items()}
        curve["inning"] -= curve["inning"][0] - 1  # As on the scoreboard of a seven-inning game.
        return KeyGame(games.iloc[row], pd.DataFrame(curve), cause.wins > 0)

    candidates = map(build_key_game, order[is_eligible[order]].tolist())
    return list(islice((each for each in candidates if is_decided or _is_evident(each)), limit))


def _is_evident(key_game: KeyGame) -> bool:
    """Return whether the line score shows the effect: a rally, or a side that barely scored."""
    runs = key_game.list_runs(key_game.peak["batting"])
    return key_game.is_rally or sum(runs) <= _MAX_QUIET_RUN_RATE * len(runs)
