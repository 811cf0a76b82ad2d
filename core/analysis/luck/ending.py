"""Each team's final rank, playoff qualification and games behind."""

import numpy as np
import pandas as pd

from xwins.core.analysis.forecast.projection import compute_current_qualification
from xwins.core.arrays import Floats
from xwins.core.cache import cached_on_disk
from xwins.core.errors import Unavailable
from xwins.core.season import Has, Season
from xwins.core.season.postseason import Postseason

# A larger ratio of maximum to median games per team indicates a single team's game log.
_MAX_GAMES_RATIO = 2


@cached_on_disk
def compute_endings(season: Season) -> pd.DataFrame:
    """Return each team's finish, indexed by team. Requires a whole, finished season.

    Columns:
        first: 1 if it won its division, or its league if there are none; a fraction for a tie.
        qualified: The same for reaching the playoffs, or for finishing first if there are none.
        rank, rivals: Its rank by record in its division, and the division's team count.
        behind_first, behind_place: Games behind the leader and behind the nearest qualifier;
            NaN where games behind did not decide the place.
        nearest_qualifier: For a team that missed, the qualifier with the worst record whose berth
            it could have won. Otherwise "".
        lost_playoff: Whether it lost a tiebreaker game.
    """
    _require_final_standings(season)
    teams, postseason = season.teams, season.postseason or Postseason()
    first, qualified = _find_qualifiers(season)
    wins, losses = teams[["wins", "losses"]].to_numpy(float).T
    net_wins, share = wins - losses, wins / np.maximum(wins + losses, 1)
    rank, rivals = np.zeros((2, len(teams)), int)
    leader_net_wins, cutoff_net_wins = np.full((2, len(teams)), np.inf)
    is_wild_card, races = qualified > 0, []
    for members in season.alignment.divisions:
        members = members[np.lexsort((-share[members], -qualified[members], -first[members]))]
        rank[members] = 1 + (share[members] > share[members, None]).sum(axis=1)
        rivals[members], leader_net_wins[members] = len(members), net_wins[members[0]]
        is_wild_card[members[: postseason.per_division]] = False
        races.append((members, members[qualified[members] > 0]))
    if postseason.wild_cards:
        pools = season.alignment.list_pools(postseason)
        races += [(pool, pool[is_wild_card[pool]]) for pool in pools]
    codes, nearest = teams.index.tolist(), np.full(len(teams), "", object)
    for members, qualifiers in races:
        for index in qualifiers:
            nearer = members[net_wins[index] <= cutoff_net_wins[members]]
            cutoff_net_wins[nearer] = net_wins[index]
            nearest[nearer] = codes[index] if qualified[index] == 1 else ""
    behind = (np.array([leader_net_wins, cutoff_net_wins]) - net_wins) / 2
    behind[np.isinf(behind) | (behind < 0) | bool(postseason.second_half)] = np.nan
    columns = {
        "first": first,
        "qualified": qualified,
        "rank": rank,
        "rivals": rivals,
        "behind_first": behind[0],
        "behind_place": behind[1],
        "nearest_qualifier": np.where(qualified == 0, nearest, ""),
        "lost_playoff": np.isin(np.arange(len(teams)), season.current_ending.playoff.opponent),
    }
    return pd.DataFrame(columns, teams.index)


def is_decided_by_luck(qualified: bool, replay_odds: float) -> bool:
    """Return whether most replays reverse `qualified`, given playoff `replay_odds`."""
    return replay_odds < 0.5 if qualified else replay_odds > 0.5


def _require_final_standings(season: Season) -> None:
    if not season.finished or season.date_range or season.has_incomplete_schedule:
        raise Unavailable("An ending requires a whole, finished season.")
    if season.games.empty and "made_playoffs" not in season.teams:
        raise Unavailable("Season totals alone do not say whether the season is over.")
    games = season.teams["games"]
    one_sided = season.has(Has.SCORES) and not season.has(Has.OPPONENTS)
    partial = len(games) < 2 or one_sided or games.max() > _MAX_GAMES_RATIO * games.median()
    if partial and "made_playoffs" not in season.teams:
        raise Unavailable("This data does not have every team's season.")


def _find_qualifiers(season: Season) -> Floats:
    """Return the rows `first` and `qualified`: official if known, otherwise by the rules."""
    if "made_playoffs" in season.teams and not season.teams["made_playoffs"].hasnans:
        return season.teams[["won_division", "made_playoffs"]].to_numpy(float).T
    first, qualified = (
        compute_current_qualification(season)[["division_odds", "playoff_odds"]].to_numpy().T
    )
    if np.isnan(first).any():
        raise Unavailable("This league is too large to rank.")
    return np.array([first, qualified if season.postseason else first])
