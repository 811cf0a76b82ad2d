"""Synthetic responses in the sources' formats, for the real clubs of a season."""

import datetime
import functools
import io
import zipfile

import numpy as np

from xwins.core.sources import clubs
from xwins.core.sources.statsapi import FRANCHISES

SCHEDULE_PATH, TEAMS_PATH, STATS_PATH = "/api/v1/schedule", "/api/v1/teams", "/api/v1/teams/stats"
TEAM_IDS = {franchise: number for number, franchise in FRANCHISES.items()}


def generate_games(year, days=162):
    """Yield (day, home, away, home runs, away runs), with teams as indices from 0 to 29."""
    rng = np.random.default_rng(year)
    for day in range(days):
        for home, away in rng.permutation(30).reshape(-1, 2).tolist():
            runs = rng.poisson(4.5, 2).tolist()
            date = datetime.date(year, 4, 1) + datetime.timedelta(day)
            yield date, home, away, runs[0] + (runs[0] == runs[1]), runs[1]


@functools.cache
def build_gamelog(year, codes=None):
    return zip_logs({year: build_log_text(year, codes)})


@functools.cache
def build_log_text(year, codes=None, days=162):
    codes, text = codes or clubs.load_clubs(year)["retrosheet_code"].tolist(), io.StringIO()
    for day, home, away, home_runs, away_runs in generate_games(year, days):
        row = f"{day:%Y%m%d},0,,{codes[away]},,,{codes[home]},,,{away_runs},{home_runs},54"
        text.write(row + "," * (161 - 12) + "\r\n")
    return text.getvalue()


def zip_logs(texts_by_year):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as opened:
        for year, text in texts_by_year.items():
            opened.writestr(f"GL{year}.TXT", text)
    return archive.getvalue()


def build_listing(key, day, state="F", score=(5, 3), teams=(110, 111), **extra_fields):
    sides = {
        side: {"team": {"id": team}} for side, team in zip(("home", "away"), teams, strict=True)
    }
    for side, runs in zip(sides.values(), score or (), strict=False):
        side["score"] = runs
    game = {"gamePk": key, "officialDate": str(day), "status": {"codedGameState": state}}
    return {"date": str(day), "games": [game | {"teams": sides} | extra_fields]}


def build_schedule(year, days_played, days=162):
    numbers = [TEAM_IDS[franchise] for franchise in clubs.load_clubs(year)["franchise"]]
    return {
        "dates": [
            build_listing(
                key,
                day,
                *(("F", runs) if key < 15 * days_played else ("S", None)),
                (numbers[home], numbers[away]),
            )
            for key, (day, home, away, *runs) in enumerate(generate_games(year, days))
        ]
    }


def build_teams(year):
    return {
        "teams": [
            {
                "id": TEAM_IDS[club.franchise],
                "teamCode": club.retrosheet_code.lower(),
                "abbreviation": club.Index,
                "name": club.name,
                "teamName": club.nickname,
                "league": {"id": 103 + (club.league == "NL")},
                "division": {"name": f"Some League {club.division}"},
            }
            for club in clubs.load_clubs(year).itertuples()
        ]
    }


def build_fangraphs_page(headings, rows):
    """A page of (season, FanGraphs' team number, figures) rows."""
    head = "".join(
        f'<th class="rgHeader">{name}</th>' for name in ["#", "Season", "Team", *headings]
    )
    body = "".join(
        f'<tr><td>1</td><td>{year}</td><td><a href="leaders.aspx?team={team}&x">Club</a></td>'
        + "".join(f"<td>{figure}</td>" for figure in figures)
        + "</tr>"
        for year, team, figures in rows
    )
    table = f'<table class="rgMasterTable"><thead><tr>{head}</tr></thead><tbody>{body}</tbody>'
    return f"<html><body>{table}</table></body></html>".encode()


def serve_season(server, year, days_played):
    response = build_schedule(year, days_played)
    server.answers[SCHEDULE_PATH] = lambda _, query: (
        response if query["season"] == str(year) else {"dates": []}
    )
    server.answers |= {TEAMS_PATH: build_teams(year), STATS_PATH: 404}


def read_real_log(data_directory, year):
    with zipfile.ZipFile(data_directory / "retrosheet" / f"gl{year}.zip") as archive:
        return archive.read(archive.namelist()[0])
