"""The results published in Annis's article, for comparison with this implementation."""

import pandas as pd

YEARS = range(1998, 2005)

# (team, opponent, runs scored, runs allowed), and the results as printed.
THREE_TEAM_GAMES = (("A", "B", 3, 2), ("A", "C", 4, 1), ("B", "C", 3, 2))
THREE_TEAM_TABLE_CHANCES = (0.581, 0.291, 0.116, 0.012)  # Likeliest first.
THREE_TEAM_WINS = {"A": 1.872, "B": 1.0, "C": 0.128}
TWO_GAME_WINS = {(2, 1): 1.0, (20, 10): 1.95}  # By runs scored and allowed.

# By franchise and season. Each is 4 to 11 wins from what the method gives.
MISPRINTS = {("PHI", 1998), ("WSN", 2002), ("CHW", 2000), ("MIN", 2000)}

_EXPECTED_WINS = {  # By franchise.
    "ANA": (81.7, 66.5, 80.4, 75.8, 106.7, 79.8, 94.0),
    "ARI": (62.1, 109.2, 85.9, 99.1, 99.2, 85.1, 45.6),
    "ATL": (112.4, 103.6, 93.3, 92.7, 100.2, 101.1, 98.4),
    "BAL": (85.1, 85.5, 66.8, 63.2, 67.2, 71.7, 82.6),
    "BOS": (99.2, 96.0, 87.1, 84.0, 104.8, 98.6, 102.7),
    "CHC": (86.2, 60.1, 64.0, 90.8, 74.0, 87.1, 97.0),
    "CHW": (73.5, 69.7, 93.0, 81.5, 87.9, 90.5, 85.1),
    "CIN": (79.7, 100.5, 89.2, 66.7, 72.5, 57.2, 62.1),
    "CLE": (89.9, 98.1, 96.9, 90.1, 69.0, 70.7, 81.1),
    "COL": (77.5, 67.3, 89.2, 82.9, 66.4, 76.2, 70.4),
    "DET": (63.7, 64.0, 80.5, 62.3, 44.3, 40.0, 78.9),
    "FLA": (50.3, 60.6, 72.1, 80.7, 72.4, 88.7, 83.4),
    "HOU": (112.6, 99.7, 80.3, 90.6, 87.9, 97.3, 94.3),
    "KCR": (58.2, 73.0, 75.1, 65.1, 62.6, 77.1, 58.3),
    "LAD": (79.7, 81.6, 89.9, 82.7, 90.2, 83.5, 90.9),
    "MIL": (67.7, 71.9, 70.7, 72.6, 55.9, 61.2, 64.2),
    "MIN": (70.6, 60.5, 68.7, 81.7, 87.6, 86.2, 89.5),
    "NYM": (89.1, 99.0, 89.8, 71.3, 78.6, 65.6, 74.8),
    "NYY": (117.7, 101.7, 87.5, 92.1, 104.4, 101.4, 91.9),
    "OAK": (73.7, 86.8, 96.4, 110.4, 99.5, 97.2, 87.6),
    "PHI": (79.7, 80.2, 65.5, 84.5, 78.5, 93.1, 88.3),
    "PIT": (72.3, 79.5, 69.5, 55.5, 68.5, 75.1, 72.0),
    "SDP": (96.1, 71.7, 73.1, 78.1, 61.2, 61.4, 89.1),
    "SEA": (81.2, 75.7, 96.5, 117.1, 95.2, 101.4, 65.1),
    "SFG": (94.6, 85.8, 102.5, 87.5, 102.7, 95.8, 90.6),
    "STL": (84.9, 76.8, 95.2, 97.7, 99.0, 90.6, 105.6),
    "TBD": (63.6, 64.1, 66.9, 54.6, 51.2, 63.9, 64.5),
    "TEX": (89.2, 91.2, 66.4, 72.3, 76.2, 64.3, 89.2),
    "TOR": (87.7, 83.7, 75.5, 82.8, 79.1, 89.0, 67.5),
    "WSN": (62.9, 64.0, 61.0, 62.7, 93.1, 80.3, 63.3),
}


def build_published_table() -> pd.DataFrame:
    """Return season, franchise, published (expected wins under Poisson weights) and misprint."""
    rows = [
        (year, franchise, wins, (franchise, year) in MISPRINTS)
        for franchise, by_year in _EXPECTED_WINS.items()
        for year, wins in zip(YEARS, by_year, strict=True)
    ]
    return pd.DataFrame(rows, columns=["season", "franchise", "published", "misprint"])
