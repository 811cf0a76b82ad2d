"""The explanatory variables of Table 1, in the paper's groups and blocks."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Variable:
    column: str  # In `Dataset.statistics`.
    name: str  # Display name, in mid-sentence case.
    per_game: bool = True  # A season's total, which must be divided by its games.


@dataclass(frozen=True)
class VariableGroup:
    """Correlated variables. The group's score is signed to increase with the first."""

    name: str
    variables: tuple[Variable, ...]


@dataclass(frozen=True)
class VariableBlock:
    """Variables that are factored together."""

    side: str  # batting, pitching or fielding.
    kind: str  # counts or ratios.
    groups: tuple[VariableGroup, ...]


def _build_count_group(name: str, **variables: str) -> VariableGroup:
    return VariableGroup(name, tuple(Variable(*variable) for variable in variables.items()))


def _build_ratio_group(name: str, **variables: str) -> VariableGroup:
    return VariableGroup(name, tuple(Variable(*variable, False) for variable in variables.items()))


_BATTING_COUNTS = (
    _build_count_group(
        "Driving in runs",
        runs_batted_in="RBI",
        walks="walks",
        stolen_bases="steals",
        errors="errors",
    ),
    _build_count_group(
        "Striking out", strikeouts="strikeouts", double_plays="double plays hit into"
    ),
    _build_count_group("Homers and doubles", home_runs="homers", doubles="doubles"),
    _build_count_group("Small ball", triples="triples", hits="hits", sacrifice_hits="bunts"),
)
_BATTING_RATIOS = (
    _build_ratio_group(
        "Getting on base",
        on_base_percentage="OBP",
        batting_average="batting average",
        woba="wOBA",
        wrc_plus="wRC+",
    ),
    _build_ratio_group("Hitting for power", isolated_power="ISO", slugging="slugging"),
    _build_count_group(
        "Hitters' total value", batting_war="batting WAR", offense="Off", baserunning="BsR"
    ),
)
_PITCHING_COUNTS = (
    _build_count_group(
        "Wildness",
        walks_allowed="walks allowed",
        hit_by_pitch_allowed="hit batters",
        wild_pitches="wild pitches",
        balks="balks",
    ),
    _build_count_group(
        "Going the distance", complete_games="complete games", saves="saves", shutouts="shutouts"
    ),
    _build_count_group(
        "Getting hit hard", hits_allowed="hits allowed", home_runs_allowed="homers allowed"
    ),
    _build_ratio_group("Striking out batters", strikeouts_per_nine="K/9"),
)
_PITCHING_RATIOS = (
    _build_ratio_group("Giving up runs", era="ERA", fip="FIP", whip="WHIP"),
    _build_ratio_group("Hits falling in", babip_allowed="BABIP", left_on_base="LOB%"),
    _build_count_group("Pitchers' total value", pitching_war="pitching WAR"),
)
_FIELDING_COUNTS = (
    _build_count_group("Making errors", errors="errors"),
    _build_count_group("Turning double plays", double_plays_turned="double plays turned"),
    _build_count_group("Assists", assists="assists"),
)
# The paper does not define "DEP". Defensive efficiency would be collinear with BABIP.
_FIELDING_RATIOS = (
    _build_ratio_group("Fielding cleanly", fielding_percentage="fielding percentage"),
)

BLOCKS = (
    VariableBlock("batting", "counts", _BATTING_COUNTS),
    VariableBlock("pitching", "counts", _PITCHING_COUNTS),
    VariableBlock("fielding", "counts", _FIELDING_COUNTS),
    VariableBlock("batting", "ratios", _BATTING_RATIOS),
    VariableBlock("pitching", "ratios", _PITCHING_RATIOS),
    VariableBlock("fielding", "ratios", _FIELDING_RATIOS),
)
FANGRAPHS_COLUMNS = ("wrc_plus", "batting_war", "offense", "baserunning", "pitching_war")
