"""Sentences about luck by player, and about single plays."""

import re

import pandas as pd

from xwins.core import formats
from xwins.core.analysis.luck.players import MIN_KEY_PLAYER_WINS, WpaCorrelation
from xwins.core.text.team import format_wins, spell_number

NOT_BLAME = (
    "Luck here is timing, not blame: a star can add many wins and still add fewer than his runs "
    "usually would. A closer's luck is partly his role, since he is saved for close games."
)
WHAT_PLAYS_ADD = "With play-by-play, this would name the batters and pitchers behind the luck."
_BASE_NAMES = ("first", "second", "third")
# By the start of Retrosheet's event code, or for an out by its modifier. The first match applies.
_ACTIONS = frozendict({
    r"HR?\d*(?:[^A-Z]|$)": "{batter} homered off {pitcher}",
    r"S\d*(?:[^A-Z]|$)": "{batter} singled off {pitcher}",
    r"D(?:GR)?\d*(?:[^A-Z]|$)": "{batter} doubled off {pitcher}",
    r"T\d*(?:[^A-Z]|$)": "{batter} tripled off {pitcher}",
    r"HP": "{pitcher} hit {batter} with a pitch",
    r"WP": "{pitcher} threw a wild pitch",
    r"(?:W|IW?)(?:[^A-Z]|$)": "{pitcher} walked {batter}",
    r"K": "{pitcher} struck out {batter}",
    r"PB": "a pitch from {pitcher} got past the catcher",
    r"BK": "{pitcher} balked",
    r"SB": "a runner stole with {batter} at bat",
    r"(?:PO|CS)[^/.]*E": "a runner advanced on an error with {batter} at bat",
    r"PO|CS": "a runner was thrown out with {batter} at bat",
    r"DI|OA": "a runner moved with {batter} at bat",
    r"\d*E\d": "{batter} reached on an error",
    r"FC": "{batter} hit into a fielder's choice",
    r"\d.*/[A-Z]*(?<!N)TP": "{pitcher} got {batter} to hit into a triple play",
    r"\d.*/[A-Z]*(?<!N)DP": "{pitcher} got {batter} to hit into a double play",
    r"\d.*/SF": "{batter} hit a sacrifice fly off {pitcher}",
    r"\d.*/SH": "{batter} bunted against {pitcher}",
    r"\d.*/FO": "{batter} hit into a force play against {pitcher}",
    r"\d": "{pitcher} retired {batter}",
    r"": "{pitcher} faced {batter}",
})  # fmt: skip


def describe_key_players(players: pd.DataFrame, team_luck: float) -> str:
    """Name `players`, from `find_key_players`, for a team whose luck is `team_luck` wins."""
    if players.empty:
        return ""
    first = players.iloc[0]
    if first["luck"] > 0 and round(players["luck"].sum()) < round(team_luck):
        return _describe_extra_wins(players)
    if first["wpa"] >= MIN_KEY_PLAYER_WINS:
        return _describe_contributor(first)
    return _describe_bad_timing(
        players[(players["role"] == first["role"]) & (players["wpa"] < MIN_KEY_PLAYER_WINS)]
    )


def _describe_extra_wins(players: pd.DataFrame) -> str:
    names, wins = players["name"].unique().tolist(), round(players["luck"].sum())
    share = f"{spell_number(wins)} of the extra wins"
    if len(names) > 1:
        return f"{formats.format_list(names)} were worth {share} between them."
    return f"{names[0]} {'alone ' * (wins > 1)}was worth {share}."


def _describe_contributor(player: pd.Series) -> str:
    """Set the wins that `player` added beside what his runs usually add."""
    work, run_wins = "hitting" if player["role"] == "batter" else "pitching", player["run_wins"]
    effect = f"adds {run_wins:.1f}" if round(run_wins, 1) > 0 else "adds none"
    added = f"added {player['wpa']:.1f} wins"
    if player["luck"] < 0:
        return f"{player['name']} {added}, but {work} like his usually {effect}."
    return (
        f"{player['name']} came through when it counted: he {added}, where {work} like his "
        f"usually {effect}."
    )


def _describe_bad_timing(players: pd.DataFrame) -> str:
    """Describe `players` of one role, whose luck is negative."""
    names = formats.format_list(players["name"].tolist())
    wins = format_wins(players["luck"].sum())
    if players["role"].iloc[0] == "pitcher":
        return f"The runs off {names} came at bad moments, and cost {wins} more than usual."
    return f"Hits by {names} came when they counted for less, and added {wins} less than usual."


def build_chart_title(player: pd.Series) -> str:
    """State the luck of `player`, a row of `PlayerLuck.players`."""
    wins = f"{abs(player['luck']):.1f} wins"
    if player["luck"] >= 0:
        return f"{player['name']}'s timing was worth {wins}"
    return f"Unlucky timing cost {player['name']} {wins}"


def describe_totals(players: pd.DataFrame, team_luck: float, model_name: str) -> str:
    """Reconcile one team's `players` with `team_luck`, its luck by the model `model_name`."""
    batters, pitchers = (
        players.loc[players["role"] == role, "luck"].sum() for role in ("batter", "pitcher")
    )
    rest = round(team_luck, 1) - round(batters, 1) - round(pitchers, 1)
    return (
        f"Of the team's {formats.format_signed(team_luck)} wins of luck by {model_name}, the "
        f"batters account for {formats.format_signed(batters)} and the pitchers for "
        f"{formats.format_signed(pitchers)}. The other {formats.format_signed(rest)} belongs to no "
        "player."
    )


def describe_missing_plays(coverage: pd.DataFrame, year: int) -> str:
    """Say how many games lack plays, given rows of `PlayerLuck.coverage`; "" if none does."""
    game_count, covered_count = coverage["games"].sum(), coverage["covered_games"].sum()
    if covered_count == game_count:
        return ""
    if len(coverage) == 1:
        share = f"{covered_count} of the team's {game_count} games"
    else:
        share = f"{100 * covered_count / game_count // 0.1 / 10:.1f}% of these teams' games"
    return (
        f"Players' figures for {year} cover {share}. The rest have no plays, or plays that do not "
        "match the game's line score."
    )


def describe_wpa_correlation(check: WpaCorrelation) -> str:
    return (
        "Players' wins added can be checked against FanGraphs' WPA, which also allows for parks. "
        f"Summed by team, the two correlate {check.batting:.2f} in batting and "
        f"{check.pitching:.2f} in pitching, over {check.team_seasons} team-seasons "
        f"({formats.format_years(check.years)})."
    )


def describe_play(play: pd.Series) -> str:
    """Describe a row of `PlayerLuck.top_plays`: `Adam Jones hit a three-run homer off Al Smith`."""
    template = next(text for pattern, text in _ACTIONS.items() if re.match(pattern, play["event"]))
    runs, is_homer = int(play["runs"]), "homered" in template
    if is_homer and runs > 1:
        homer = "grand slam" if runs == 4 else f"{spell_number(runs)}-run homer"
        template = f"{{batter}} hit a {homer} off {{pitcher}}"
    elif runs and not is_homer:
        template += f", and {spell_number(runs)} run{'s' * (runs > 1)} scored"
    if play["curve_index"] == len(play["curve_chances"]) - 1:
        template += " to end the game"
    sentence = template.format(batter=play["batter_name"], pitcher=play["pitcher_name"])
    return sentence if template.startswith("{") else sentence[0].upper() + sentence[1:]


def describe_situation(play: pd.Series, nickname: str, opponent: str) -> str:
    """Give the game, the state before `play`, and its effect, from the side of its team."""
    lead, bases = int(play["lead"]), int(play["bases"])
    score = f"{nickname} {'up' if lead > 0 else 'down'} {spell_number(abs(lead))}"
    occupied = [name for index, name in enumerate(_BASE_NAMES) if bases >> index & 1]
    runners = ("bases empty", "a runner on {}", "runners on {}", "bases loaded")[len(occupied)]
    outs = f"{spell_number(int(play['outs_pre']))} out"
    result = {"W": "won", "L": "lost", "T": "tied"}[play["result"]]
    final_score = sorted((play["runs_scored"], play["runs_allowed"]), reverse=True)
    return (
        f"{formats.format_day(play['date'])}, {'against' if play['home'] else 'at'} {opponent}. "
        f"{'Bottom' if play['is_bottom'] else 'Top'} of the "
        f"{formats.format_ordinal(int(play['inning']))}, {score if lead else 'tied'}, {outs}, "
        f"{runners.format(formats.format_list(occupied))}. "
        f"{'They' if lead else formats.add_article(nickname, capitalize=True)} {result} "
        f"{formats.format_record(*final_score)}."
    )


def format_chance(chance: float) -> str:
    """Format a win probability, which is exactly 0 or 1 once the game is over."""
    return f"{chance:.0%}" if chance in (0, 1) else formats.format_odds(chance)
