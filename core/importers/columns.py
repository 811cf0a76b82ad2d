"""Assigns a role to each of a table's columns, and rejects tables of players."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace

import pandas as pd

from xwins.core import formats
from xwins.core.errors import UserError
from xwins.core.importers import roles
from xwins.core.importers.cells import fold_text, normalize_header, parse_number
from xwins.core.importers.dates import is_unambiguous_date
from xwins.core.importers.options import AmbiguousInputError, ImportOptions, Shape
from xwins.core.importers.roles import ROLES
from xwins.core.importers.rows import format_truncated_list
from xwins.core.importers.table import Table

SCORE_PAIR = re.compile(r"(?:([wltd])\W*)?([0-9]+) ?[-–—:] ?([0-9]+)(?: ?[(/a-z].*)?")
_SAMPLE_ROW_COUNT = 200
_TIME_OF_DAY = re.compile(r"([01]?[0-9]|2[0-3]):[0-5][05]")
_MIN_PAIRED_SHARE = 0.8
# Statistics whose headers end like a team's own score column, as `Herons Runs` does.
_OTHER_RUNS = {"home", "away", "earned", "unearned", "total", "expected", "league"}
_PLAYER_HEADERS = {
    "player", "playername", "playerid", "players", "batter", "hitter", "pitcher", "athlete",
    "name", "fullname", "lastname", "last", "surname", "jugador",
    "選手", "選手名", "선수", "선수명",
}  # fmt: skip
_KEY_ROLES = ("season", "date", "game_id", "team", "opponent", "home", "away", "score")
_MIN_PLAYERS = 3  # Per team or game. Two rows may be a doubleheader.
_RECORD_ROLES = ("wins", "losses", "ties", "games")
_MIN_TEAM_SHARE = 0.9  # Of rows with a unique team, and of a team's games with a decision.
_MAX_PLAYER_DECISION_SHARE = 0.5  # Of games played. A team wins or loses most of its games.


@dataclass(frozen=True)
class ColumnMapping:
    """The columns of a table by role."""

    available_roles: tuple[str, ...]  # The roles that a file of this shape can have.
    by_role: dict[str, str]  # Role to column.
    derived_roles: tuple[str, ...] = ()  # Score roles that need no column in this file.

    @property
    def is_totals(self) -> bool:
        return self.available_roles == roles.TOTALS_ROLES

    @property
    def missing_roles(self) -> list[str]:
        """The required roles that have no column."""
        if self.is_totals:
            required = ["team", "runs_scored", "runs_allowed"]
            required += [] if "record" in self.by_role else ["wins", "losses"]
        else:  # A single team's game log needs no team columns.
            teams = self.available_roles[:2] if "home" in self.available_roles else ()
            required = [*teams, *(() if "score" in self.by_role else self.available_roles[2:4])]
        return [role for role in required if role not in (*self.by_role, *self.derived_roles)]

    def validate(self, table: Table) -> None:
        """Raise `AmbiguousInputError` if a required role has no column."""
        if missing := self.missing_roles:
            labels = formats.format_list([ROLES[role].label.lower() for role in missing])
            unused = [name for name in table.cells.columns if name not in self.by_role.values()]
            hint = f" Unused columns: {', '.join(unused[:40])}." if unused else ""
            raise AmbiguousInputError(f"No column was recognized as {labels}.{hint}", "columns")


def map_columns(table: Table, options: ImportOptions) -> ColumnMapping:
    """Return the best mapping for `table`. `options.columns` overrides inference."""
    assigned = {
        _parse_role(role): _resolve_column(table, name) for role, name in options.columns.items()
    }
    step = max(len(table.cells) // _SAMPLE_ROW_COUNT, 1)
    sample = table.cells.iloc[::step].drop(columns=[name for name in assigned.values() if name])
    explicit = {role: name for role, name in assigned.items() if name}
    if len(set(explicit.values())) < len(explicit):
        raise AmbiguousInputError("One column has been given two meanings.", "columns")
    values = {name: _fold_cells(sample[name]) for name in sample.columns}

    def build_mapping(available_roles: tuple[str, ...]) -> ColumnMapping:
        by_role = {role: name for role, name in explicit.items() if role in available_roles}
        open_roles = [role for role in available_roles if role not in assigned]
        _RoleInference(values, open_roles, by_role).assign_roles(list(table.cells.columns))
        if not explicit.keys() & {"home", "away", "team", "opponent"}:
            _replace_ids_with_names(sample, by_role)
        return ColumnMapping(
            available_roles, {role: by_role[role] for role in available_roles if role in by_role}
        )

    home_away, by_team = build_mapping(roles.HOME_AWAY_ROLES), build_mapping(roles.TEAM_ROLES)
    totals = build_mapping(roles.TOTALS_ROLES)
    has_record = {"wins", "losses", "record"} & set(totals.by_role)
    lists_games = {"opponent", "date"} & set(by_team.by_role) or "away" in home_away.by_role
    has_sides = {"home", "away"} & set(home_away.by_role) and len(home_away.missing_roles) <= 2
    if options.shape:
        prefers_home_away = options.shape == Shape.GAMES and (has_sides or by_team.missing_roles)
        candidates = [totals] if options.shape == Shape.TOTALS else [home_away, by_team]
        candidates = candidates if prefers_home_away else candidates[::-1]
    elif has_record and (not lists_games or _has_cumulative_wins(table, totals)):
        candidates = [totals, by_team, home_away]
    elif has_sides or not {"team", "opponent", "runs_scored"} & set(by_team.by_role):
        candidates = [home_away, by_team, totals]
    else:
        candidates = [by_team, home_away, totals]
    for columns in candidates:
        if set(explicit) <= set(columns.available_roles):
            return replace(columns, derived_roles=_find_derived_roles(table, columns, assigned))
    raise AmbiguousInputError(
        f"No one kind of file has columns for {format_truncated_list(list(explicit))}.", "columns"
    )


def find_opponent_runs(cells: pd.DataFrame) -> pd.Series:
    """Return `runs_scored` from the opponent's row of each game, or NaN if there is no such row.

    The columns of `cells` are roles. Rows are paired by `game_id`, or failing that by `date`; the
    games of a doubleheader are paired in file order.
    """
    runs = pd.Series(None, cells.index, "str")
    for key in ("game_id", "date"):
        if key in cells and runs.isna().all():
            games = cells.assign(repeat=cells.groupby([key, "team", "opponent"]).cumcount())
            by_game = games.set_index([key, "repeat", "team", "opponent"])["runs_scored"]
            opposite = pd.MultiIndex.from_frame(games[[key, "repeat", "opponent", "team"]])
            runs = by_game.reindex(opposite).set_axis(cells.index)
    return runs


def _find_derived_roles(
    table: Table, columns: ColumnMapping, assigned: dict[str, str]
) -> tuple[str, ...]:
    """Return the score roles that a schedule, or a file with both teams' rows, can do without."""
    by_role, missing = columns.by_role, tuple(columns.missing_roles)
    if columns.is_totals or not set(columns.available_roles[:2]) <= set(by_role):
        return ()
    unused = table.cells.drop(columns=list(by_role.values())).head(_SAMPLE_ROW_COUNT)
    if missing == ("runs_allowed",):
        cells = pd.DataFrame({role: table.cells[name] for role, name in by_role.items()})
        return missing if find_opponent_runs(cells).notna().mean() >= _MIN_PAIRED_SHARE else ()
    if missing != columns.available_roles[2:4]:
        return ()
    if set(missing) <= set(assigned):
        return missing
    # Two numeric columns, or one like 5–3, may be scores under unrecognized names.
    values = [_fold_cells(cells) for _, cells in unused.items()]
    numeric_count = sum(_match_majority(_is_number, texts) for texts in values)
    has_score_pair = any(
        _match_majority(SCORE_PAIR.fullmatch, texts)
        and not _match_majority(_TIME_OF_DAY.match, texts, 1)
        for texts in values
    )
    return () if numeric_count > 1 or has_score_pair or "result" in by_role else missing


def _replace_ids_with_names(sample: pd.DataFrame, by_role: dict[str, str]) -> None:
    """Reassign the team roles in `by_role` from numeric ids to name columns, if each has one.

    `home_team_id` and `away_team_id` give way to `home_team_name_en` and `away_team_name_en`.
    Of several such pairs, the one with the longest names is used.
    """
    team_roles = [role for role in ("home", "away", "team", "opponent") if role in by_role]
    id_columns = [by_role[role] for role in team_roles]
    if not id_columns or not all(
        name in sample and _match_majority(_is_number, sample[name].tolist()) for name in id_columns
    ):
        return
    unused = {
        normalize_header(name): name for name in map(str, sample) if name not in by_role.values()
    }
    stems = [
        re.sub("(team)?(id|code|no|num|number)?$", "", normalize_header(name))
        for name in id_columns
    ]
    suffixes = [key.removeprefix(stems[0]) for key in unused if key.startswith(stems[0])]
    candidates = [
        [unused[stem + suffix] for stem in stems]
        for suffix in suffixes
        if "name" in suffix and all(stem + suffix in unused for stem in stems)
    ]
    # A name column has exactly one value for each id, which `home_pitcher_name` does not.
    candidates = [
        names
        for names in candidates
        if not re.search("pitcher|player|manager|coach|league|division", normalize_header(names[0]))
        and all(
            _is_one_to_one(sample[id_column], sample[name])
            for id_column, name in zip(id_columns, names, strict=True)
        )
    ]
    if candidates:
        longest = max(candidates, key=lambda names: sample[names[0]].str.len().sum())
        by_role.update(zip(team_roles, longest, strict=True))


def _is_one_to_one(first: pd.Series, second: pd.Series) -> bool:
    """Return whether each value of either series always occurs with one value of the other."""
    return first.nunique() == second.nunique() == len({*zip(first, second, strict=True)})


def _parse_role(text: str) -> str:
    for role in ROLES:
        if normalize_header(role) == normalize_header(text):
            return role
    raise UserError(f"A column cannot be {text!r}; use one of {', '.join(ROLES)}.")


def _resolve_column(table: Table, text: str) -> str:
    """Return the column that `text` identifies, by name or by position from 1."""
    names = list(table.cells.columns)
    if not text or text in names:
        return text
    matches = [name for name in names if normalize_header(name) == normalize_header(text)]
    if len(matches) == 1:
        return matches[0]
    if text.isdecimal() and 1 <= int(text) <= len(names):
        return names[int(text) - 1]
    raise AmbiguousInputError(
        f"The file has no column {text!r}; it has {', '.join(names[:40])}.", "columns"
    )


class _RoleInference:
    """Adds `open_roles` to `by_role`: by header name, then by cell contents."""

    def __init__(
        self, values: dict[str, list[str]], open_roles: list[str], by_role: dict[str, str]
    ) -> None:
        """`values` has a sample of each column's folded, non-empty cells."""
        self.values, self.open_roles, self.by_role = values, open_roles, by_role
        self.keys = {name: _normalize_column_name(name) for name in values}

    def assign_roles(self, column_order: list[str]) -> None:
        if self._find("loser", "losertie") and not self._find(*ROLES["team"].names):
            self._assign("team", self._find("winner", "winnertie"))
            self._assign("opponent", self._find("loser", "losertie"))
        if "wins" not in self.open_roles:
            self._pair_scores_with_teams(column_order)
        # A combined score column is used only if the second score has no column.
        second_scores = self._find(*ROLES["runs_allowed"].names, *ROLES["away_score"].names)
        if not (second_scores or {"runs_allowed", "away_score"} & set(self.by_role)):
            self._assign("score", self._find(*ROLES["score"].names))
        for role in self.open_roles:
            if role not in ("score", "game_id"):
                header = self.keys.values()
                keys = [key for key in ROLES[role].names if _is_unambiguous_header(key, header)]
                self._assign(role, self._find(*keys))
        self._assign_fallback_scores()
        self._assign_by_contents()
        self._assign("game_id", self._find(*ROLES["game_id"].names))  # Some ids are only dates.

    def _pair_scores_with_teams(self, order: list[str]) -> None:
        """Assign the teams, and same-named score columns in the teams' order.

        In `Visitor, Score, Home, Score`, the first score is the visitor's.
        """
        by_role = self.by_role
        is_home_away = "home_score" in self.open_roles or "away_score" in self.open_roles
        first, second, *scores = roles.HOME_AND_AWAY if is_home_away else roles.TEAM_AND_OPPONENT
        for role in (first, second):
            self._assign(role, self._find(*ROLES[role].names))
        if not is_home_away and first in by_role:  # `Team, Score, Team, Score`.
            self._assign(second, self._find(_normalize_column_name(by_role[first])))
        if first not in by_role or second not in by_role:
            return
        numbered = [("score1", "score2"), ("runs1", "runs2")] if is_home_away else []
        for keys in [*((key,) for key in roles.BARE_SCORES), *numbered]:
            if len(pair := sorted(self._find(*keys), key=order.index)) == 2:
                in_order = order.index(by_role[first]) < order.index(by_role[second])
                for role, name in zip(scores, pair if in_order else pair[::-1], strict=True):
                    self._assign(role, [name])

    def _assign_fallback_scores(self) -> None:
        for home, away in roles.ABBREVIATED_SCORES:
            has_score = {"score", "home_score", "away_score"} & set(self.by_role)
            if not has_score and self._find(home) and self._find(away):
                self._assign("home_score", self._find(home))
                self._assign("away_score", self._find(away))
        named_scores = list(filter(_is_named_score, self._iter_unassigned()))
        if "runs_allowed" in self.by_role and len(named_scores) == 1:
            self._assign("runs_scored", named_scores)

    def _assign_by_contents(self) -> None:
        def filter_columns(predicate: Callable[[str], bool]) -> Iterator[str]:
            return filter(predicate, self._iter_unassigned())  # Lazy, as the role may be taken.

        values, keys = self.values, self.keys
        status_columns = filter_columns(lambda name: _is_status_column(values[name], keys[name]))
        self._assign("status", status_columns)
        side_columns = filter_columns(lambda name: "@" in values[name])
        self._assign("side", [*self._find("home", "venue"), *side_columns])
        self._assign("date", filter_columns(lambda name: _is_date_column(values[name])))

    def _assign(self, role: str, names: Iterable[str]) -> None:
        """Give `role`, if it is still open, to the first of `names` whose contents suit it."""
        if role in self.open_roles and role not in self.by_role:
            is_suitable = _CONTENT_CHECKS.get(role, lambda values: True)
            if name := next((name for name in names if is_suitable(self.values[name])), None):
                self.by_role[role] = name

    def _find(self, *keys: str) -> list[str]:
        """Return the unassigned columns whose normalized names are `keys`, in that order."""
        names = [name for name in self._iter_unassigned() if self.keys[name] in keys]
        return sorted(names, key=lambda name: keys.index(self.keys[name]))

    def _iter_unassigned(self) -> Iterator[str]:
        return (name for name in self.keys if name not in self.by_role.values())


def _is_unambiguous_header(key: str, header: Collection[str]) -> bool:
    """`Home Runs` and `PA` are scores only if `header` has the other side's matching name."""
    if key == "homeruns":
        return any(name.endswith("runs") and name in ROLES["away_score"].names for name in header)
    return key != "pa" or "pf" in header


def _is_named_score(header: str) -> bool:
    """Return whether `header` is a name and then a word for runs, as in `Herons Runs`."""
    *name, last_word = re.split(r"[\s_]+", fold_text(header))
    is_score = bool(name) and last_word in roles.BARE_SCORES - {"g", "final"}
    return (
        is_score
        and _OTHER_RUNS.isdisjoint(name)
        and _normalize_column_name(header) not in roles.KNOWN_NAMES
    )


def _is_status_column(values: list[str], key: str) -> bool:
    """Return whether a column holds game statuses. `State` may instead be part of an address."""
    pattern = f"{roles.FINAL_STATUS.pattern}|{roles.UNPLAYED_STATUS.pattern}"
    has_final = any(value.startswith(("final", "complete", "finished", "post")) for value in values)
    return has_final and _match_majority(
        re.compile(pattern).match, values, 0.5 if "state" in key else 0.95
    )


def _normalize_column_name(name: str) -> str:
    """Normalize `name`, dropping a suffix as in `Date (UTC)` unless the whole name is known."""
    key = normalize_header(name)
    return key if key in roles.KNOWN_NAMES else normalize_header(re.sub(r" ?\(.*\)$", "", name))


def _has_cumulative_wins(table: Table, columns: ColumnMapping) -> bool:
    return "wins" in columns.by_role and table.parse_numbers(columns.by_role["wins"]).median() > 1


def _match_majority(
    predicate: Callable[[str], object], values: list[str], share: float = 0.5
) -> bool:
    """Return whether `predicate` holds for at least `share` of `values`. False if empty."""
    return bool(values) and sum(map(bool, map(predicate, values))) >= share * len(values)


def _fold_cells(cells: pd.Series) -> list[str]:
    return [fold_text(text) for text in cells.tolist() if text]


def _is_date_column(values: list[str]) -> bool:
    return _match_majority(is_unambiguous_date, values, 0.95)


def _is_number(text: str) -> bool:
    return not math.isnan(parse_number(text))


def _is_numeric_column(values: list[str]) -> bool:
    return not values or _match_majority(_is_number, values)


def _is_side_column(values: list[str]) -> bool:
    sides = roles.HOME_WORDS | roles.AWAY_WORDS | roles.NEUTRAL_WORDS
    return _match_majority(sides.__contains__, values, 0.95)


def _is_flag_column(values: list[str]) -> bool:
    return _match_majority((roles.FLAG_WORDS | roles.NO_WORDS | {"f"}).__contains__, values)


def _is_team_column(values: list[str]) -> bool:
    return not (_is_side_column(values) and len(set(values)) <= 3 and set(values) != {"a"})


_CONTENT_CHECKS: dict[str, Callable[[list[str]], bool]] = {
    "home": _is_team_column,
    "side": _is_side_column,
    "played": lambda values: _match_majority(
        (roles.YES_WORDS | roles.NO_WORDS).__contains__, values
    ),
    **dict.fromkeys(roles.FLAG_ROLES, _is_flag_column),
    "score": lambda values: _match_majority(SCORE_PAIR.fullmatch, values),
    "record": lambda values: _match_majority(re.compile(r"[0-9]+ ?[-–]").match, values),
    **dict.fromkeys(("wins", "losses", "ties", "games", "innings"), _is_numeric_column),
}


def reject_player_table(table: Table, columns: ColumnMapping) -> None:
    """Raise `UserError` if the rows of `table` are players, not games or teams."""
    by_role = columns.by_role
    if columns.is_totals and (name := _find_player_totals_column(table, columns)):
        raise _build_players_error(name)
    # Without dates, one team's game log may have many distinct pitchers.
    if not (columns.is_totals or columns.missing_roles or {"date", "score"} & set(by_role)):
        return
    has_matchups = {"date", "opponent"} <= set(by_role)
    keys = [by_role[role] for role in _KEY_ROLES if role in by_role]
    # `Name` may have the role `team`, but several teams cannot play one opponent on one date.
    assigned = {name for role, name in by_role.items() if role != "team" or not has_matchups}
    for name in table.cells.columns:
        if normalize_header(name) not in _PLAYER_HEADERS or name in assigned:
            continue
        if normalize_header(name) == "pitcher" and columns.missing_roles and "date" not in by_role:
            continue
        others = [key for key in keys if key != name]
        player_names = table.cells.groupby(others)[name] if others else table.cells[[name]]
        if player_names.nunique().median() >= _MIN_PLAYERS:
            raise _build_players_error(name)


def _find_player_totals_column(table: Table, columns: ColumnMapping) -> str | None:
    """Return the column of players' names in a table of totals, or None if its rows are teams.

    A table with both a name and a team is players, unless each team has one row a season and
    either the wins balance the losses or the team is a code beside its full name.
    """
    by_role, cells = columns.by_role, table.cells
    name = next((name for name in cells.columns if normalize_header(name) in _PLAYER_HEADERS), None)
    if name is None or not {"team", "wins", "losses"} <= set(by_role):
        return None
    counts = {role: table.parse_numbers(by_role[role]) for role in _RECORD_ROLES if role in by_role}
    decisions = counts["wins"] + counts["losses"] + counts.get("ties", counts["wins"] * 0).fillna(0)
    decision_share = (decisions / counts["games"]).median() if "games" in counts else 1
    is_balanced = counts["wins"].sum() == counts["losses"].sum()
    if name == by_role["team"]:
        return name if decision_share <= _MAX_PLAYER_DECISION_SHARE else None
    teams = cells[by_role["team"]]
    seasons = cells[by_role["season"]] if "season" in by_role else ""
    is_unique = (~(seasons + teams).duplicated()).mean() > _MIN_TEAM_SHARE
    is_code = teams.str.fullmatch("[A-Z0-9]{0,4}").all() and normalize_header(name) == "name"
    is_team_name = is_unique and (is_balanced or (is_code and decision_share > _MIN_TEAM_SHARE))
    return None if is_team_name else name


def _build_players_error(column: str) -> UserError:
    return UserError(
        f"These rows are players, named in “{column}”. A league needs a row for each game, "
        "for each team in each game, or for each team's season."
    )
