"""The players of the Team and League pages, and how their plays arrive."""

import io
import threading
import time
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pytest

import xwins
from tests.core.sources.fixtures import advance_time, web
from tests.core.sources.loopback import Reply
from tests.support.pages import build_request, open_page
from xwins.core import jobs
from xwins.core.cache import memory_cache
from xwins.core.sources import plays
from xwins.core.sources.download import SourceError
from xwins.core.text.players import WHAT_PLAYS_ADD
from xwins.ui.content.blocks import Aside
from xwins.ui.renderers.pages import render_page
from xwins.ui.sections.players import allows_downloads

__all__ = ["advance_time", "web"]

YEAR = 2020  # The shortest season.
ARCHIVE_PATH = f"/downloads/{YEAR}/{YEAR}csvs.zip"
OPENING = f"/team?season={YEAR}&team=MIA&tab=season"
KEY_PLAYER_SENTENCE = "Nick Vincent was worth one of the extra wins."
ORIOLES = "/team?season=2012&team=BAL&tab=key-games"


def test_the_team_tab(mlb_with_plays):
    page = open_page(ORIOLES).validate_charts()
    assert page.exhibits["players"].title == "Jim Johnson's timing was worth 3.9 wins"
    first = page.get_cells("luck-by-player")[0]
    assert [*first.values()] == ["Jim Johnson", "pitcher", "269", "+5.2", "+1.3", "+3.9"]
    assert "+11.3 wins of luck by Pythagenpat, the batters account for +2.3" in page.text
    assert "not blame" in page.text
    play = page.exhibits["play-3"]
    assert play.title == "Jarrod Saltalamacchia hit a two-run homer off Jim Johnson"
    assert play.subtitle == (
        "June 5, at the Red Sox. Bottom of the 9th, Orioles up two, two out, a runner on first. "
        "They won 8–6."
    )
    curve, step = play.figure["data"]
    assert (curve["x"][-1], curve["y"][0], curve["y"][-1]) == (10, 0.5, 1)
    assert step["y"] == pytest.approx([0.95, 0.47], abs=0.01)
    assert "play-5" in page.exhibits


def test_another_model_changes_only_the_remainder(mlb_with_plays):
    page = open_page(f"{ORIOLES}&model=baseruns")
    luck = xwins.wins(2012, team="BAL", model="baseruns").at[0, "luck"]
    assert f"+{luck:.1f} wins of luck by BaseRuns, the batters account for +2.3" in page.text


def test_a_date_range_counts_only_its_games(mlb_with_plays):
    page = open_page(f"{ORIOLES}&last=10")
    assert "The five plays that moved these games most" in page.text
    rows = page.exhibits["luck-by-player"].rows
    assert rows["wpa"].sum() == pytest.approx((6 - 4) / 2)  # They won six of their last ten.


def test_the_league_tab_lists_both_ends_of_the_selected_league(mlb_with_plays):
    page = open_page("/?season=2021&league=AL&tab=players").validate_charts()
    cells = page.get_cells("luck-by-player")
    assert [cells[0]["Player"], cells[-1]["Player"]] == ["Jordan Romano", "Joey Gallo"]
    assert page.exhibits["luck-by-player"].rows["team"].nunique() == 15


@pytest.mark.parametrize("url", [ORIOLES, "/?season=2012&tab=players", "/?data=sample&tab=players"])
def test_without_plays_one_line_says_what_they_would_add(mlb, url):
    page = open_page(url)
    assert sum(each.text.startswith(WHAT_PLAYS_ADD) for each in page.find_blocks(Aside)) == 1
    assert "players" not in page.exhibits
    assert not page.notes


@pytest.fixture(scope="module")
def archive(data):
    return (data / f"plays/{YEAR}/{YEAR}csvs.zip").read_bytes()


@pytest.fixture
def server(web, data, archive, monkeypatch):
    """The loopback server, with the plays of `YEAR`. Game logs come from a directory."""
    monkeypatch.setenv("XWINS_SOURCES", "retrosheet")
    monkeypatch.setenv("XWINS_GAMELOGS", str(data / "retrosheet"))
    monkeypatch.setenv("XWINS_PLAYS", f"{web.url}/downloads")
    web.answers[ARCHIVE_PATH] = Reply(archive, headers={"ETag": '"first"'})
    return web


def rewrite_plays(archive, edit, row_count=None):
    """Return `archive` with `edit` applied to its first `row_count` plays, as a table of text."""
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive)) as source, zipfile.ZipFile(stream, "w") as target:
        table = pd.read_csv(
            source.open(f"{YEAR}plays.csv"), dtype=str, na_filter=False, nrows=row_count
        )
        edited = pa.BufferOutputStream()
        pyarrow.csv.write_csv(pa.Table.from_pandas(edit(table), preserve_index=False), edited)
        target.writestr(f"{YEAR}plays.csv", edited.getvalue().to_pybytes())
        target.writestr(f"{YEAR}allplayers.csv", source.read(f"{YEAR}allplayers.csv"))
    return stream.getvalue()


def test_plays_are_downloaded_once_reduced_and_revalidated_monthly(
    server, archive, empty_cache, advance_time, monkeypatch
):
    expected = xwins.players(YEAR, team="MIA")
    xwins.players(YEAR, team="NYY")
    assert server.statuses == [200]
    assert [path.stat().st_size < len(archive) for path in empty_cache.glob("plays/*")] == [True]
    assert not list(empty_cache.glob("retrosheet/*csvs*"))
    advance_time(31 * 24 * 3600)
    xwins.players(YEAR, team="TBR")
    assert server.statuses == [200, 304]
    monkeypatch.setenv("XWINS_OFFLINE", "1")
    assert xwins.players(YEAR, team="MIA").equals(expected)


@pytest.mark.slow
def test_a_page_is_served_before_its_plays_and_again_with_them(server):
    reply, is_released = server.answers[ARCHIVE_PATH], threading.Event()
    server.answers[ARCHIVE_PATH] = lambda *_: is_released.wait(60) and reply
    call = render_page.deferred(build_request(OPENING))
    first = jobs.scheduler.submit(call, jobs.Priority.PAGE, partial=True).result(60)
    assert f"Getting the plays of {YEAR}" in repr(first.blocks)
    assert "Marlins" in first.description
    is_released.set()
    final = jobs.scheduler.submit(call, jobs.Priority.PAGE).result(60)
    assert KEY_PLAYER_SENTENCE in repr(final.blocks)
    assert not final.is_pending


def test_precomputing_downloads_no_plays_and_caches_no_page_without_them(server):
    with allows_downloads.set(False):
        assert KEY_PLAYER_SENTENCE not in repr(render_page(build_request(OPENING)).blocks)
    assert server.requests == []
    assert KEY_PLAYER_SENTENCE in repr(render_page(build_request(OPENING)).blocks)


@pytest.mark.parametrize(
    ("corrupt", "reason"),
    [
        (lambda archive: archive[:5000] + bytes(99) + archive[5099:], "incomplete or damaged"),
        (lambda archive: b"<html>Sorry</html>", "incomplete or damaged"),
        (
            lambda archive: rewrite_plays(archive, lambda t: t.drop(columns="runs"), 9),
            "column runs",
        ),
        (lambda archive: rewrite_plays(archive, lambda t: t[:0], 9), "has no plays"),
    ],
)
def test_an_invalid_archive_is_refused(archive, corrupt, reason):
    with pytest.raises(SourceError, match=reason):
        plays.reduce_archive(corrupt(archive), YEAR)


@pytest.mark.parametrize(
    ("build_reply", "reason"),
    [
        (lambda archive: archive[: len(archive) // 2], "incomplete or damaged"),
        (lambda archive: 404, "does not have this season"),
        (lambda archive: 403, "refuses requests"),
    ],
)
def test_a_failed_download_is_explained_and_not_repeated(server, archive, build_reply, reason):
    server.answers[ARCHIVE_PATH] = build_reply(archive)
    with pytest.raises(xwins.Error, match=f"plays of {YEAR}.*{reason}"):
        xwins.players(YEAR)
    assert reason in open_page(f"/?season={YEAR}&tab=players").text
    assert server.count_requests(ARCHIVE_PATH) == 1
    assert not plays.has_copy(YEAR)


def test_a_page_without_plays_expires_when_they_may_be_requested_again(server, advance_time):
    reply, server.answers[ARCHIVE_PATH] = server.answers[ARCHIVE_PATH], 403
    entry = render_page.deferred(build_request(OPENING)).evaluate()
    assert entry.expiry_time <= time.time() + plays.BACKOFF_SECONDS
    server.answers[ARCHIVE_PATH] = reply
    advance_time(plays.BACKOFF_SECONDS)
    assert KEY_PLAYER_SENTENCE in open_page(OPENING).text


@pytest.mark.slow
def test_a_bad_revision_leaves_the_stored_plays_in_use(server, archive, advance_time):
    xwins.players(YEAR, team="NYY")
    server.answers[ARCHIVE_PATH] = archive[:1000]
    advance_time(31 * 24 * 3600)
    assert KEY_PLAYER_SENTENCE in open_page(OPENING).text
    assert server.count_requests(ARCHIVE_PATH) == 2


@pytest.mark.slow
def test_damaged_stored_plays_are_downloaded_again(server, empty_cache):
    plays.fetch_plays(YEAR)
    next(empty_cache.glob("plays/*")).write_bytes(b"damaged")
    memory_cache.clear()
    assert len(xwins.players(YEAR, team="MIA")) > 40
    assert server.statuses == [200, 200]


@pytest.mark.slow
def test_games_that_disagree_with_their_log_are_left_out_and_counted(server, archive):
    def corrupt_three_games(table):
        games = table.loc[table["gid"].str.startswith("MIA"), "gid"].unique()
        table.loc[(table["gid"] == games[0]).idxmax(), "runs"] = "5"
        is_cut_off = (table["gid"] == games[1]) & (table["inning"].astype(int) > 5)
        return table[~is_cut_off & (table["gid"] != games[2])]

    server.answers[ARCHIVE_PATH] = rewrite_plays(archive, corrupt_three_games)
    (note,) = xwins.players(YEAR, team="MIA").attrs["notes"]
    assert "cover 57 of the team's 60 games" in note
    assert open_page(f"/team?season={YEAR}&team=MIA&tab=key-games").notes == [note]
    assert "cover 99.6% of these teams' games" in xwins.players(YEAR).attrs["notes"][0]


@pytest.mark.slow
def test_other_releases_columns_rows_and_order_give_the_same_figures(server, archive, advance_time):
    def convert_release(table):
        substitutions = table[::50].assign(event="NP", pa="", runs="")
        postseason = table[:500].assign(gid="NYA202010200", gametype="worldseries")
        table = pd.concat([table, substitutions, postseason])[::-1]
        return table.drop(columns=["score_v", "score_h"]).assign(ballpark='A "B", C').iloc[:, ::-1]

    expected = xwins.players(YEAR).set_index(["team", "player", "role"]).sort_index()
    server.answers[ARCHIVE_PATH] = rewrite_plays(archive, convert_release)
    advance_time(31 * 24 * 3600)
    actual = xwins.players(YEAR, league=["AL", "NL"]).set_index(["team", "player", "role"])
    assert server.statuses == [200, 200]
    pd.testing.assert_frame_equal(actual.sort_index(), expected)


def test_a_damaged_local_archive_is_explained(mlb, archive, tmp_path, monkeypatch):
    (tmp_path / str(YEAR)).mkdir()
    (tmp_path / f"{YEAR}/{YEAR}csvs.zip").write_bytes(archive[:1000])
    monkeypatch.setenv("XWINS_PLAYS", str(tmp_path))
    with pytest.raises(xwins.Error, match="incomplete or damaged"):
        xwins.players(YEAR)
    assert "incomplete or damaged" in open_page(f"/?season={YEAR}&tab=players").text


def test_an_archive_of_another_year_is_refused(archive):
    with pytest.raises(SourceError, match=r"lacks 2019plays\.csv"):
        plays.reduce_archive(archive, 2019)
