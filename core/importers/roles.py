"""The roles that a column can have, with the header names and cell values that identify them."""

import functools
import re
from dataclasses import dataclass

from xwins.core.importers.cells import normalize_header


@dataclass(frozen=True)
class Role:
    label: str
    headers: str  # Space-separated header names, in order of precedence.

    @functools.cached_property
    def names(self) -> tuple[str, ...]:
        """The normalized `headers`."""
        return tuple(map(normalize_header, self.headers.split()))


def _pair_words(qualifiers: str, nouns: str) -> str:
    """Return each of `qualifiers` joined to each of `nouns`, in both orders."""
    return " ".join(
        f"{qualifier}{noun} {noun}{qualifier}"
        for noun in nouns.split()
        for qualifier in qualifiers.split()
    )


def _add_prefixes(nouns: str) -> str:
    """Expand `date` to `date`, `game_date`, `schedule_date` and similar names."""
    return f"{nouns} {_pair_words('game match schedule event fixture', nouns)}"


def _build_flag_names(states: str) -> str:
    """Return header names for a yes-or-no column: `canceled`, `is_canceled`, `canceled_flag`."""
    return f"{states} {_pair_words('is flag game', states)}"


_HOME, _AWAY = (
    "home hometeam host local heim",
    "away awayteam visitor visitors visiting vis road gast",
)
_CODES = "teamid teamabbr teamcode abbr id"
_RUNS = "score runs r points pts goals final tore"

ROLES = frozendict({
    "home": Role(
        "Home team",
        f"{_pair_words('home h', 'team name teamname')} home {_pair_words('home', _CODES)} "
        "home/neutral host local heim domicile casa thuis ホーム ホームチーム 홈 홈팀 主隊 主队",
    ),
    "away": Role(
        "Away team",
        f"{_pair_words('away visitor visiting vis road v', 'team name teamname')} away "
        f"visitor visitors {_pair_words('away visitor vis', _CODES)} visitor/neutral vis road "
        "guest visitante gast extérieur uit "
        "ビジター アウェイ アウェイチーム 원정 원정팀 방문팀 客隊 客队",
    ),
    "home_score": Role(
        "Home score",
        f"{_pair_words(_HOME, _RUNS)} hscore hruns fthg carreraslocal ホーム得点 홈점수 홈득점",
    ),
    "away_score": Role(
        "Away score",
        f"{_pair_words(_AWAY, _RUNS)} vscore ascore vruns aruns ftag carrerasvisitante "
        "ビジター得点 アウェイ得点 원정점수 원정득점",
    ),
    "team": Role(
        "Team",
        "team teamname tm club teamidbr teamid teamcode teamabbr team1 teama winningteam squad "
        "teamnumber teamno teamnum school franchise name equipo équipe mannschaft verein "
        "チーム チーム名 球団 팀 팀명 球隊 球队",
    ),
    "opponent": Role(
        "Opponent",
        "opponent opp opponentname opponentteam oppteam opposingteam opposition opponents versus "
        "vs team2 teamb losingteam rival oponente gegner adversaire 相手 対戦相手 상대 상대팀",
    ),
    "runs_scored": Role(
        "Runs scored",
        f"runsscored runsfor {_pair_words('team our own tm', _RUNS)} pointsfor ptsfor goalsfor "
        f"scored {_pair_words('team1 1 teama winner winning', _RUNS)} scorea wscore rs rf pf gf "
        "for us ptsw r runs score points pts goals carreras 得点 得分 득점",
    ),
    "runs_allowed": Role(
        "Runs allowed",
        f"runsallowed runsagainst {_pair_words('opponent opp opponents their', _RUNS)} "
        "pointsagainst pointsallowed ptsagainst goalsagainst goalsallowed allowed conceded "
        f"{_pair_words('team2 2 teamb loser losing', _RUNS)} scoreb lscore ra ga against them "
        "ptsl pa 失点 失分 실점",
    ),
    "score": Role("Both scores, like 5–3", "score finalscore final result ft marcador スコア"),
    "side": Role("Home or away", "homeaway homeoraway h/a ishome athome side site loc location @"),
    "result": Role(
        "Result or winner", "result w/l wlt outcome winner winningteam awardedto ftr rslt 結果 결과"
    ),
    "status": Role("Status, like Postponed", f"{_add_prefixes('status')} detailedstate"),
    "canceled": Role("Canceled, yes or no", _build_flag_names("canceled cancelled deleted void")),
    "postponed": Role("Postponed, yes or no", _build_flag_names("postponed ppd rainout")),
    "exhibition": Role(
        "Exhibition, yes or no",
        _build_flag_names("exhibition friendly scrimmage preseason allstar"),
    ),
    "played": Role("Played, yes or no", "played isplayed completed iscompleted complete finished"),
    "game_type": Role(
        "Type of game",
        f"gametype seasontype {_add_prefixes('type kind')} stage phase "
        f"{_pair_words('gametype gamekind matchtype seasontype', 'name code id')}",
    ),
    "game_id": Role("Game's id", "gamepk gameid gid matchid eventid fixtureid"),
    "innings": Role("Innings", "innings inn"),
    "playoff": Role(
        "Playoff game", f"{_add_prefixes('playoff playoffs postseason')} isplayoff ispostseason"
    ),
    "wins": Role("Wins", "wins w won win victories ganados siege 勝 勝利 승"),
    "losses": Role("Losses", "losses l lost loss defeats perdidos niederlagen 敗 敗戦 敗北 패"),
    "ties": Role("Ties", "ties t tied tie draws d drawn draw empates 分 引分 引き分け 무"),
    "record": Role("Record, like 93–69", "record w-l w-l-t overall"),
    "games": Role("Games", "games g gp gamesplayed played pld 試合 試合数 경기 경기수"),
    "date": Role(
        "Date",
        f"date gamedate officialdate {_add_prefixes('date')} datetime "
        "fecha datum 日付 試合日 日期 날짜 일자",
    ),
    "season": Role(
        "Season", f"{_add_prefixes('season year')} yearid yr temporada saison año 年度 年 시즌 연도"
    ),
    "league": Role("League", "league lg lgid conference conf liga リーグ 리그"),
    "division": Role("Division", "division div divid group pool 地区"),
    "home_league": Role("Home team's league", _pair_words("home h", "league conference")),
    "away_league": Role("Away team's league", _pair_words("away visitor v", "league conference")),
    "home_division": Role("Home team's division", _pair_words("home h", "division")),
    "away_division": Role("Away team's division", _pair_words("away visitor v", "division")),
})  # fmt: skip
# Used as home and away scores only in pairs, and as a last resort: HS may be shots.
ABBREVIATED_SCORES = (("hg", "ag"), ("hr", "ar"), ("hr", "vr"), ("hs", "as"), ("hs", "vs"))
KNOWN_NAMES = frozenset(name for role in ROLES.values() for name in role.names).union(
    ["loser"], *ABBREVIATED_SCORES
)
BARE_SCORES = frozenset([*_RUNS.split(), "g"])

HOME_AND_AWAY = ("home", "away", "home_score", "away_score")
TEAM_AND_OPPONENT = ("team", "opponent", "runs_scored", "runs_allowed")
FLAG_ROLES = ("canceled", "postponed", "exhibition")
_COMMON_ROLES = ("season", "league", "division")
_GAME_ROLES = (
    "score", "date", "result", "status", "played", "game_type", "playoff", "game_id", "innings",
    *FLAG_ROLES, *_COMMON_ROLES,
)  # fmt: skip
_SIDE_GROUP_ROLES = ("home_league", "away_league", "home_division", "away_division")
# The three sets of roles that a file can have. `TEAM_ROLES` serves both shapes that list games.
HOME_AWAY_ROLES = (*HOME_AND_AWAY, *_GAME_ROLES, *_SIDE_GROUP_ROLES)
TEAM_ROLES = (*TEAM_AND_OPPONENT, "side", *_GAME_ROLES)
TOTALS_ROLES = (
    "team", "wins", "losses", "runs_scored", "runs_allowed", "ties", "record", "games",
    *_COMMON_ROLES,
)  # fmt: skip

YES_WORDS = {"true", "yes", "y", "1", "1.0"}
FLAG_WORDS = {"x", "t", "✓", *YES_WORDS}
NO_WORDS = {"false", "no", "n", "0", "0.0"}
HOME_WORDS = {"h", "home", "vs", "vs.", "v", "홈", "ホーム", "local", *YES_WORDS}
AWAY_WORDS = {"@", "a", "at", "away", "road", "visitor", "원정", "ビジター", "visitante"}
AWAY_WORDS |= NO_WORDS - {"n"}
NEUTRAL_WORDS = {"n", "neutral"}

# Patterns for the start of a status cell's normalized text.
FINAL_STATUS = re.compile(
    r"final|complete|finished|played|ended|game over|full.?time|official$|forfeit|post$|"
    r"(f|ft|aet|ot|so|w|win|won|l|loss|lost|t|tied?|d|draw|승|패|무|勝|敗|分|△)(\W|$)|.*(종료|終了)"
)
PENDING_STATUS = re.compile(
    r"scheduled|preview|upcoming|pending|not (started|played)|unplayed|in.?progress|suspended|"
    r"pre.?game|(pre|live|in|tb[ad]|예정|予定)$"
)
POSTPONED_STATUS = re.compile(r"ppd|postp|rain ?(ed )?out|rain$|.*(延期|우천|雨天)")
CANCELED_STATUS = re.compile(r"cancel|canc\b|abandon|deleted|void|.*(취소|中止)")
UNPLAYED_STATUS = re.compile(
    "|".join(status.pattern for status in (PENDING_STATUS, POSTPONED_STATUS, CANCELED_STATUS))
)
# The option that lists which values of each role's column count.
VALUE_OPTIONS = frozendict(game_type="game_type", status="final_status")
