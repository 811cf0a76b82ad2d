"""The query parameters that change along with a newly picked season or league."""

from xwins.core.cache import cached
from xwins.core.errors import UserError
from xwins.core.season.dataset import Dataset
from xwins.core.selection.franchises import find_followed_team
from xwins.core.selection.parsing import find_team, list_leagues
from xwins.core.selection.selection import QueryChanges, Selection


def compute_season_changes(selection: Selection, prefer_league: bool) -> dict[str, QueryChanges]:
    """Return, by season, the parameters that keep `selection`'s franchise and league selected.

    If the franchise changed leagues, the league follows it, unless `prefer_league` is set. If it
    did not play in a season, `follow` records it, so that the page says so and the next change of
    season returns to it.
    """
    dataset, query, league = selection.dataset, selection.query, selection.league
    origin = find_followed_team(dataset, query.get("follow", ""))
    teams, follow = {}, None
    if origin is not None:
        teams, follow = _map_franchise(dataset, origin["franchise"]), query["follow"]
    elif selection.has_explicit_team:
        teams = _map_franchise(dataset, str(selection.season.teams.at[selection.team, "franchise"]))
        follow = f"{selection.year}-{selection.team}"
    league_years = _list_league_years(dataset, league) if league else ()
    # The second team's season defaults to the first's.
    rivals = (
        {}
        if "versus_season" in query
        else map_team_codes(dataset, query.get("versus"), selection.year)
    )

    def compute_changes(year: int) -> QueryChanges:
        changes = {"league": league if year in league_years else None, "team": None}
        if year not in teams:
            changes["follow"] = follow
            if not selection.is_main and not changes["league"]:  # The main leagues are shown.
                changes["franchises"] = None
        elif changes["league"] in (None, teams[year][1]):
            changes["team"] = teams[year][0]
        elif not prefer_league:
            changes["team"], changes["league"] = teams[year]
        return changes | ({"versus": rivals[year]} if year in rivals else {})

    return {str(year): {"follow": None, **compute_changes(year)} for year in dataset.years}


def compute_league_changes(selection: Selection, league: str | None) -> QueryChanges:
    """Return the parameters that drop a team outside `league`. None means the main leagues."""
    own_league = selection.season.teams.at[selection.team, "league"]
    is_included = own_league == league if league else selection.is_main
    changes = {"team": selection.team if is_included and selection.has_explicit_team else None}
    is_main = list_leagues(selection.dataset, selection.year)[league] if league else True
    # The main leagues and the others have no franchise in common.
    return changes if is_main == selection.is_main else changes | {"franchises": None}


def map_team_codes(dataset: Dataset, text: str | None, year: int) -> dict[int, str]:
    """Return the code, by season, of the franchise that `text` names in `year`, if any."""
    try:
        teams = (
            _map_franchise(dataset, find_team(dataset, [year], text).iloc[0]["franchise"])
            if text
            else {}
        )
    except UserError:
        return {}
    return {season: team for season, (team, _) in teams.items()}


@cached
def _map_franchise(dataset: Dataset, franchise: str) -> dict[int, tuple[str, str]]:
    """Return the franchise's team code and league by season."""
    rows = dataset.directory[dataset.directory["franchise"] == franchise].drop_duplicates("season")
    pairs = zip(rows["team"].tolist(), rows["league"].tolist(), strict=True)
    return dict(zip(rows["season"].tolist(), pairs, strict=True))


@cached
def _list_league_years(dataset: Dataset, league: str) -> frozenset[int]:
    return frozenset(
        dataset.directory.loc[dataset.directory["league"] == league, "season"].tolist()
    )
