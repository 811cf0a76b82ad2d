"""The History page's query: the searches that the Team page links to."""

import math

import pandas as pd

from xwins.core.season import Has
from xwins.core.selection.selection import Selection

_START_LENGTHS = (50, 40, 30, 20, 10)  # In decisions.
_SIMILAR_SHARE = 0.01  # Winning percentages this close, about 1.6 wins, count as the same record.


def list_similar_searches(
    selection: Selection, luck: pd.Series | None
) -> dict[str, dict[str, str]]:
    """Return the History queries for "who else did this?", by link label.

    `luck` is the team's row of `compute_luck_table`, if it has an estimate.
    """
    dataset, searches = selection.dataset, {}
    if len(dataset.years) < 2:
        return {}
    if start := _find_start(selection):
        wins, losses = start
        bound = "max_wins" if wins < losses else "min_wins"
        searches[f"Who else started {wins}–{losses}?"] = {
            "first": str(wins + losses),
            bound: str(wins),
            "ended": "playoffs",
        }
    if luck is not None and selection.season.finished and not selection.season.date_range:
        decisions = luck["wins"] + luck["losses"]
        share, expected_share = luck["wins"] / decisions, luck["expected_wins"] / decisions
        is_lucky = share >= expected_share
        bound, round_outward = ("max", math.ceil) if is_lucky else ("min", math.floor)
        searches[f"Who else went {luck['wins']}–{luck['losses']} on such runs?"] = {
            "min_winning_share": f"{max(share - _SIMILAR_SHARE, 0):.3f}",
            "max_winning_share": f"{min(share + _SIMILAR_SHARE, 1):.3f}",
            f"{bound}_expected_share": f"{round_outward(expected_share * 1000) / 1000:.3f}",
            "sort": "luck",
        } | ({} if is_lucky else {"ascending": "1"})
    shared = {"data": selection.query["data"]} if "data" in selection.query else {}
    if luck is not None and luck["model"] != dataset.default_model and not selection.model.slow:
        shared["model"] = luck["model"]
    if not selection.is_main:
        shared["league"] = selection.season.teams["league"][selection.team]
    return {label: shared | query for label, query in searches.items()}


def _find_start(selection: Selection) -> tuple[int, int] | None:
    """Return the record so far of an unfinished season, or else over its first 50 decisions."""
    season = selection.season
    if not season.has(Has.SCORES) or season.date_range.start or season.date_range.last:
        return None
    results = season.games["result"].array[season.find_team_rows(selection.team)].to_numpy()
    is_win = results[results != "T"] == "W"
    if season.finished:
        is_win = is_win[: next((count for count in _START_LENGTHS if count < len(is_win)), 0)]
    return (int(is_win.sum()), int((~is_win).sum())) if len(is_win) else None
