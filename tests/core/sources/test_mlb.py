"""Seasons newer than Lahman's: the first visit, and every page with the real logs."""

import re
import shutil

import pytest

from tests.core.sources import fake_responses
from tests.core.sources.fixtures import PRESEASON_YEAR
from tests.support.pages import open_every_tab, open_page
from xwins.core.sources import clubs
from xwins.pages.site import PAGES

NEW_YEAR = clubs.get_newest_bundled_year() + 1


def test_a_first_visit_downloads_the_newest_season_and_shows_it(web):
    log_path = f"/gamelogs/gl{NEW_YEAR}.zip"
    web.answers[log_path] = fake_responses.build_gamelog(NEW_YEAR)
    open_page("/")  # A server rebuilds a page when its download ends.
    text = open_page("/").text
    assert re.search(rf"{NEW_YEAR}[^.]* from Retrosheet", text), text
    assert web.count_requests(log_path) == 1


@pytest.mark.slow
@pytest.mark.parametrize("year", [PRESEASON_YEAR - 1, PRESEASON_YEAR])
def test_every_page_renders_for_a_season_that_lahman_lacks(
    preseason, year, data, tmp_path, monkeypatch
):
    for key in (*range(2021, PRESEASON_YEAR), "wc", "dv", "lc", "ws"):  # Shortens the history tabs.
        shutil.copy(data / "retrosheet" / f"gl{key}.zip", tmp_path)
    monkeypatch.setenv("XWINS_GAMELOGS", str(tmp_path))
    # The tests of League and Team open their tabs for these seasons.
    for page in (page for page in PAGES if page.controls and page.path not in ("", "team")):
        for tab in open_every_tab(f"/{page.path}?season={year}&team=BAL&years=2025-{year}"):
            assert " nan" not in tab.text
