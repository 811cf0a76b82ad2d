"""The major-league clubs' own colors, in shades with a contrast of 3 to 1 on both themes."""

import math

FIRST_YEAR = 1901  # Earlier clubs of the same names were mostly other clubs.
LEAGUES = ("AL", "NL")
# By nickname, which a club's colors follow better than its franchise. The main color is first.
_COLORS = frozendict({
    "Angels": "#d10025 #0066c9", "Astros": "#ea6918 #0063d7", "Athletics": "#00774e #b8860d",
    "Blue Jays": "#1a66c4 #e8291c", "Braves": "#ce1141 #3063c8", "Brewers": "#bb8700 #2e65be",
    "Browns": "#a34c52 #ea6918", "Cardinals": "#c81f3b #2367bd", "Colt .45's": "#ea6918 #0063d7",
    "Cubs": "#1d5be7 #cc3433", "Devil Rays": "#00775d #9e16e8", "Diamondbacks": "#c81e3a #1f9ea6",
    "Dodgers": "#006ab8 #ef3e42", "Expos": "#0058f7 #e4002b", "Giants": "#fd581b #6f6a66",
    "Guardians": "#e50022 #006bb1", "Indians": "#e50022 #006bb1", "Mariners": "#007576 #1c65c6",
    "Marlins": "#009ad3 #ef3340", "Mets": "#ff550b #005cea", "Nationals": "#d10004 #3f5dd4",
    "Orioles": "#df4601 #6f6a66", "Padres": "#895f3c #b98700", "Phillies": "#e81828 #005cea",
    "Pilots": "#005ee9 #bb8700", "Pirates": "#c18402 #6f6a66", "Rangers": "#005fe3 #ce1221",
    "Rays": "#4c94d7 #aa8c08", "Red Sox": "#bf313a #2367bd", "Redlegs": "#d00121 #6f6a66",
    "Reds": "#d00121 #6f6a66", "Rockies": "#7750c2 #7d93a0", "Royals": "#0067c7 #ae8948",
    "Senators": "#d10004 #3f5dd4", "Tigers": "#fa4616 #2367bd", "Twins": "#0063d4 #d31145",
    "White Sox": "#6b7075", "Yankees": "#4867a7 #7c939e",
})  # fmt: skip
_MIN_DISTANCE = 0.27 * 255  # In RGB units.


def get_club_colors(nickname: str) -> list[str]:
    return _COLORS.get(nickname, "").split()


def are_similar_colors(one: str, other: str) -> bool:
    return math.dist(bytes.fromhex(one[1:]), bytes.fromhex(other[1:])) < _MIN_DISTANCE
