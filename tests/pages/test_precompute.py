"""`fetch --precompute` saves the pages that readers then request."""

import pytest

from tests.core.jobs.functions import wait_until
from tests.support import browser, run_command
from tests.support.pages import build_request
from xwins.core.cache import memory_cache
from xwins.core.models import MODELS
from xwins.core.sources.mlb import get_major_leagues
from xwins.ui.renderers.pages import render_page


@pytest.mark.slow
def test_precomputing_on_an_empty_cache_serves_the_next_process(mlb, empty_cache):
    """This process reads the season's zip, and the next its Parquet copy."""
    assert run_command("fetch", "--season", 1903, "--precompute").status == 0
    get_major_leagues.cache_clear()
    memory_cache.clear()
    for url in ("/?season=1903", "/team?season=1903&team=PIT", "/weibull?team=NYY&season=1903"):
        page = render_page.deferred(build_request(url)).lookup()
        assert "1903" in page.description
        assert not page.is_pending
    season = get_major_leagues().load_season(1903)
    for model in MODELS.values():
        assert not model.slow or len(model.deferred(season).lookup().share) == 16


@pytest.mark.slow
def test_an_idle_server_builds_the_front_page(empty_cache):
    call = render_page.deferred(build_request("/"))
    with browser.run_server({"XWINS_PRECOMPUTE": "1"}):
        wait_until(lambda: call.is_saved)
    assert call.lookup().description
