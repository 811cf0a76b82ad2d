"""Parses each game's score, and reconciles it with the result that the file declares."""

import functools
import re

import numpy as np
import pandas as pd

from xwins.core.importers import dates, limits, roles, statuses
from xwins.core.importers.cells import fold_text, map_unique, match_cells
from xwins.core.importers.columns import SCORE_PAIR
from xwins.core.importers.options import AmbiguousInputError
from xwins.core.importers.rows import ImportRows, normalize_name, parse_numbers, validate_counts

_TIE_RESULT = r"(t|tie|tied|d|draw|무|分|△)(\W.*)?"
_TEAM_RESULTS = {
    1: r"(w|win|won|승|勝|○)(\W.*)?",
    -1: r"(l|loss|lost|패|敗|●)(\W.*)?",
    0: _TIE_RESULT,
}
_WINNING_SIDES = {1: r"h|home( win| team)?", -1: r"[av]|(away|visitors?)( win| team)?"}
_FORFEIT_MENTION = re.compile(r"(?i)forfeit|walkover|awarded")
_MAX_CONTRADICTED_SHARE = 0.2  # Of scored games; more cannot plausibly be forfeits.
_MIN_ONE_SIDED_TIES = 5
_EMPTY_SCORE = re.compile(
    r"([-–—?]*|n/?a|nan|null|none|tb[ad]|vs?\.?|scheduled|preview|upcoming|예정)$"
)
_FORFEIT = re.compile(r"forfeit|ff?t?$|w/o$")
_FORFEIT_REMARK = r"(?i)(?<=[0-9]) ?\(?(forfeit(ed)?|ff?t?|w/o)\.?\)?$"
_WIN, _LOSS = re.compile(r"(w|win|won)(\W\D*)?$"), re.compile(r"(l|loss|lost)(\W\D*)?$")
_STATUS_ROLES = ("result", "status")
_SCORELESS_FORFEIT_WARNING = (
    "There is a result but no score in",
    "The result counts, as in a forfeit, with no runs for either side.",
)


def _parse_results(rows: ImportRows) -> pd.Series:
    """Return the result column as 1 (the first team won), 0 (a tie), -1 or NaN."""
    if "result" not in rows.cells:
        return pd.Series(np.nan, rows.cells.index)
    return _parse_winners(rows).fillna(_match_results(rows, _TEAM_RESULTS))


def _parse_winners(rows: ImportRows) -> pd.Series:
    """Return 1 or -1 where the result names the first or second team, or its side."""
    result, *teams = (rows.map_text(role, normalize_name) for role in ("result", *rows.team_roles))
    named = [(result != "") & (result == team) for team in teams]
    winner = pd.Series(np.select(named, [1.0, -1.0], np.nan), result.index)
    return winner.fillna(_match_results(rows, _WINNING_SIDES)) if "home" in rows.cells else winner


def _validate_winners(rows: ImportRows, mask: pd.Series) -> None:
    """Warn of the rows in `mask` whose winner is neither of their teams."""
    filled = mask & (rows.get_text("result") != "")
    if filled.any() and _parse_winners(rows)[filled].notna().any():
        is_unknown = filled & _parse_results(rows).isna()
        rows.warn(is_unknown, f"“{rows.columns['result']}” names neither team in", "It is ignored.")


def _orient_score_pairs(rows: ImportRows, runs: pd.DataFrame) -> None:
    """Swap `runs` in place where a score such as `5-3` lists the winner first in a loss."""
    margins = _compute_margin_signs(runs)
    if "home" in rows.cells and (margins < 0).any():
        return
    swapped = _parse_results(rows) * margins < 0
    swapped &= ~_find_forfeits(rows, swapped)
    runs.loc[swapped] = runs.loc[swapped].to_numpy()[:, ::-1]


def _apply_results(rows: ImportRows, runs: pd.DataFrame) -> pd.DataFrame:
    """Add `outcome` (1, 0 or -1) and `awarded` (the result overrides the score) to `runs`."""
    margins = _compute_margin_signs(runs)
    if "result" not in rows.cells:
        return runs.assign(outcome=margins, awarded=False)
    results, column = _parse_results(rows), rows.columns["result"]
    differs = results.notna() & (results != margins)
    awarded = _find_forfeits(rows, differs)
    disputed = differs & ~awarded & margins.notna()
    tie_winners = results[disputed & (margins == 0)]
    # If every tie goes to one side, the column is a formula that ignores ties.
    is_formula = len(tie_winners) >= _MIN_ONE_SIDED_TIES and tie_winners.nunique() == 1
    if "result" in rows.options.columns or not is_formula:
        # With home and away columns, a bare W or L does not identify the team.
        awarded |= differs & (
            _parse_winners(rows).notna() | (results == 0) | ("home" not in rows.cells)
        )
        _validate_score_columns(rows, disputed & awarded & (margins != 0), margins.count())
    rows.warn(disputed & ~awarded, f"“{column}” disagrees with the score in", "The score counts.")
    rows.warn(
        awarded & margins.notna(),
        f"“{column}” goes against the score in",
        "The result counts, as in a forfeit, and the runs stand.",
    )
    rows.warn(awarded & margins.isna(), *_SCORELESS_FORFEIT_WARNING)
    runs = runs.mask(runs.isna() & awarded.to_numpy()[:, None], 0)
    return runs.assign(outcome=margins.mask(awarded, results), awarded=awarded)


def _compute_margin_signs(runs: pd.DataFrame) -> pd.Series:
    return np.sign(runs["runs_scored"] - runs["runs_allowed"])


def _match_results(rows: ImportRows, patterns: dict[int, str]) -> pd.Series:
    def parse_outcome(text: str) -> float:
        text = fold_text(text)
        return next((sign for sign in patterns if re.fullmatch(patterns[sign], text)), np.nan)

    return rows.map_text("result", parse_outcome, float)


def _find_forfeits(rows: ImportRows, mask: pd.Series) -> pd.Series:
    """Return the rows in `mask` in which any cell mentions a forfeit."""
    cells = rows.table.cells.loc[mask.index[mask]]
    mentions = [bool(_FORFEIT_MENTION.search(" ".join(row))) for row in cells.to_numpy()]
    return pd.Series(mentions, cells.index, bool).reindex(mask.index, fill_value=False)


def _validate_score_columns(rows: ImportRows, contradicted: pd.Series, scored_count: int) -> None:
    rows_per_game = 1 if "home" in rows.cells else 2
    plausible = contradicted.sum() <= max(rows_per_game, _MAX_CONTRADICTED_SHARE * scored_count)
    if plausible or "result" in rows.options.columns:
        return
    scores = " and ".join(
        f"“{rows.columns[role]}”" for role in rows.score_roles if role in rows.columns
    )
    raise AmbiguousInputError(
        f"“{rows.columns['result']}” contradicts {scores} in {contradicted.sum():,} of "
        f"{scored_count:,} games, starting with row {contradicted.idxmax()}. Say which columns "
        "hold the score, or that none holds the result.",
        "columns",
    )


def parse_scores(rows: ImportRows, first_is_left: bool) -> pd.DataFrame:
    """Return each row's runs and outcome (NaN if unplayed), and its status flags.

    The flags are `awarded`, `has_result`, `postponed`, `canceled` and `pending`.
    `first_is_left` is whether a cell with both scores starts with the first team's.
    """
    column_roles = rows.score_roles
    if "score" in column_roles:
        runs = _split_score_pairs(rows.get_text("score"), first_is_left)
        typed_outcomes = pd.Series(np.nan, runs.index)
    else:
        typed_outcomes = _parse_typed_forfeits(rows)
        runs = pd.DataFrame({role: parse_numbers(rows, role) for role in column_roles})
    runs.columns = ["runs_scored", "runs_allowed"]
    is_zero = (runs == 0).all(axis=1) & typed_outcomes.isna()
    statuses.infer_status_column(rows, is_zero, runs.notna().all(axis=1) & ~is_zero)
    has_result = _parse_results(rows).notna()
    first_role, second_role = column_roles[0], column_roles[-1]
    unplayed = rows.match(_EMPTY_SCORE, first_role) & rows.match(_EMPTY_SCORE, second_role)
    unplayed |= has_result & runs.isna().all(axis=1) & rows.match(_FORFEIT, *column_roles)
    scoreless = unplayed | is_zero
    postponed, canceled = (
        rows.match(status, *column_roles)
        | (scoreless & ~has_result & rows.match(status, *_STATUS_ROLES))
        for status in (roles.POSTPONED_STATUS, roles.CANCELED_STATUS)
    )
    canceled |= rows.has_word("canceled", roles.FLAG_WORDS)
    postponed |= rows.has_word("postponed", roles.FLAG_WORDS) & scoreless  # Else it was made up.
    called_off = postponed | canceled
    _clear_invalid_dates(rows, called_off)
    blank_result = rows.match(_EMPTY_SCORE, "result")
    not_played = rows.has_word("played", roles.NO_WORDS)
    unfinished = not_played | rows.match(roles.PENDING_STATUS, *_STATUS_ROLES)
    unplayed |= called_off | (unfinished & ~has_result) | (not_played & scoreless)
    unplayed |= statuses.find_unmarked_zeros(rows, is_zero, runs) & ~has_result
    unplayed |= statuses.find_non_final_rows(rows, ~unplayed & ~has_result)
    for role, side in zip((first_role, second_role), runs, strict=True):
        validate_counts(rows, role, runs[side], limits.MAX_SCORE, ~unplayed)
    if "result" in rows.cells:
        _validate_winners(rows, ~called_off & ~unfinished & ~blank_result)
        rows.cells["result"] = rows.cells["result"].mask(called_off | (not_played & scoreless), "")
    runs = runs.mask(unplayed).loc[rows.cells.index]
    if "score" in column_roles:
        _orient_score_pairs(rows, runs)
    games = _apply_results(rows, runs).assign(
        postponed=postponed,
        canceled=canceled,
        pending=unfinished & ~not_played,
        has_result=_parse_results(rows).notna(),
    )
    is_forfeit = (typed_outcomes.notna() & ~unplayed)[games.index]
    rows.warn(is_forfeit, *_SCORELESS_FORFEIT_WARNING)
    outcomes = games["outcome"].mask(is_forfeit, typed_outcomes)
    return games.assign(outcome=outcomes, awarded=games["awarded"] | is_forfeit)


def _parse_typed_forfeits(rows: ImportRows) -> pd.Series:
    """Replace forfeits typed into the two score columns with numbers, in `rows.cells`.

    `0 (forfeit)`, and `forfeit` opposite a positive score, become 0. `W` opposite `L`, `forfeit`
    or an empty cell becomes 0–0. Return 1 or -1 for those 0–0 rows (whether the first team won),
    and NaN for all others.
    """
    if not rows.match(re.compile(".*[a-z]"), *rows.score_roles).any():
        return pd.Series(np.nan, rows.cells.index)
    sides = [
        rows.get_text(role).str.replace(_FORFEIT_REMARK, "", regex=True)
        for role in rows.score_roles
    ]
    won = [match_cells(cells, _WIN) for cells in sides]
    forfeited = [match_cells(cells, _FORFEIT) for cells in sides]
    lost = [
        match_cells(cells, _LOSS) | is_forfeit | (cells == "")
        for cells, is_forfeit in zip(sides, forfeited, strict=True)
    ]
    outcomes = np.select([won[0] & lost[1], won[1] & lost[0]], [1.0, -1.0], np.nan)
    for side, role in enumerate(rows.score_roles):
        has_no_runs = forfeited[side] & sides[1 - side].str.fullmatch("[1-9][0-9]*")
        rows.cells[role] = sides[side].mask(has_no_runs | ~np.isnan(outcomes), "0")
    return pd.Series(outcomes, rows.cells.index)


def _clear_invalid_dates(rows: ImportRows, called_off: pd.Series) -> None:
    """Clear unparsable dates in `called_off` rows, which need no date."""
    if "date" in rows.cells and called_off.any():
        dated = map_unique(rows.cells["date"][called_off], dates.parse_date, bool)
        rows.cells.loc[dated.index[~dated], "date"] = ""


def _split_score_pairs(cells: pd.Series, first_is_left: bool) -> pd.DataFrame:
    def parse_runs(text: str, side: int) -> float:
        if not (match := SCORE_PAIR.fullmatch(fold_text(text))):
            return np.nan
        pair = [float(match[2]), float(match[3])]
        if match[1] in ("w", "l"):  # "L 5-3" puts the winner's runs first.
            return sorted(pair, reverse=match[1] == "w")[side]
        return pair[side if first_is_left else 1 - side]

    sides = (map_unique(cells, functools.partial(parse_runs, side=side), float) for side in (0, 1))
    return pd.concat(sides, axis=1)
