"""A request's content: the selection, the shared controls and notes, and the page's own blocks."""

import time
from collections import UserDict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from xwins.core.cache import set_expiry
from xwins.core.errors import Unavailable
from xwins.core.importers.dataset import format_caveats
from xwins.core.models import MODELS
from xwins.core.season import Has
from xwins.core.selection.selection import Selection, parse_selection
from xwins.core.settings import get_settings
from xwins.core.text.captions import format_source_line
from xwins.core.text.freshness import describe_overdue_season
from xwins.ui.content import blocks
from xwins.ui.content.blocks import Answer, Block, Blocks, ErrorNote, Exhibit, Note, walk_blocks
from xwins.ui.content.controls import Control
from xwins.ui.content.links import DATE_PARAMETERS, Query, apply_changes
from xwins.ui.content.page import PageRequest
from xwins.ui.content.scope import Scope
from xwins.ui.content.sections import (
    apply_scope,
    catch_errors,
    fetch_scores,
    is_exporting,
    wait_for,
)
from xwins.ui.content.selection_controls import build_selection_controls

_MAX_AGE_SECONDS = 7 * 24 * 3600  # Rebuilding a page is what revalidates its season.


class _TrackedQuery(UserDict[str, str]):
    """A query that records which parameters have been read."""

    def __init__(self, query: Query) -> None:
        super().__init__(query)
        self.read_names: set[str] = set()

    def __getitem__(self, name: str) -> str:
        self.read_names.add(name)
        return super().__getitem__(name)


@dataclass(frozen=True)
class Content:
    request: PageRequest
    selection: Selection
    query: Query  # The request's, with the season and team written out, so that a link keeps them.
    blocks: Iterator[Block]  # Lazy: the page is built as far as this is consumed.

    @property
    def title(self) -> str:
        page, selection = self.request.page, self.selection
        if "team" not in page.controls:
            return f"{page.name} · xwins"
        has_team = page.path and selection.has_explicit_team
        subject = selection.nickname if has_team else selection.league or ""
        return f"{f'{selection.year} {subject}'.strip()} · {page.name} · xwins"

    def get_used_query(self) -> dict[str, str]:
        """Return the parameters that the blocks consumed so far depend on."""
        page, tracked = self.request.page, self.selection.query
        names = {"data", *(tracked.read_names if isinstance(tracked, _TrackedQuery) else ())}
        if "season" in page.controls:
            names |= {*page.controls, *page.date_parameters}
        return {name: value for name, value in self.query.items() if name in names}

    def get_scope(self, exhibit: Exhibit) -> Scope:
        selection = exhibit.selection or self.selection
        return Scope(self.request, selection, self.get_used_query(), exhibit.years)


def build_content(request: PageRequest) -> Content:
    page = request.page
    ignored = set(DATE_PARAMETERS) - set(page.date_parameters)
    query = {name: value for name, value in request.query.items() if name not in ignored}
    selection = parse_selection(
        request.dataset, query, page.is_league_first, page.requires_both_sides
    )
    selection = replace(
        selection,
        has_explicit_team=selection.has_explicit_team or page.requires_team,
        query=_TrackedQuery(query),
        strict=is_exporting.get(),
        has_upload=request.has_upload,
        attachment=request.attachment,
    )
    resolved = {
        "season": selection.year,
        "team": selection.team if selection.has_explicit_team else None,
    }
    if "league" in page.controls and "league" in query:
        resolved["league"] = selection.league
    items = _report_errors(_build_blocks(request, selection))
    return Content(request, selection, apply_changes(request.query, resolved), items)


def _build_blocks(request: PageRequest, selection: Selection) -> Blocks:
    page = request.page
    set_expiry(time.time() + _MAX_AGE_SECONDS)
    if page.controls:
        yield build_selection_controls(request, selection)
        is_available = yield from _refresh_season(selection)
        if not is_available:
            return
    if "season" in page.controls:
        yield from map(Note, selection.notes)
        yield blocks.Links(selection.suggestions)
    if "model" in page.controls:
        selection = yield from _select_usable_model(selection)
    has_source_line = False
    for block in apply_scope(catch_errors(page.build(selection)), selection):
        has_source_line |= any(_is_season_chart(each, selection) for each in walk_blocks([block]))
        yield block
    if page.controls:
        yield blocks.Aside(_describe_data(selection, has_source_line))


def _refresh_season(selection: Selection) -> Blocks[bool]:
    """Update the selected season, and return False while the requested one is still downloading."""
    dataset, query = selection.dataset, selection.query
    requested = query.get("season") or (query.get("through") or query.get("from") or "")[:4]
    absent = [year for year in dataset.newer_years if year not in dataset.years]
    if requested in map(str, absent):
        if (yield from fetch_scores(dataset, [int(requested)])):
            yield Answer(f"Getting the {requested} season…")
            return False
        if problem := dataset.get_fetch_error(int(requested), include_advice=False):
            yield Note(f"{requested} is not available. {problem}")
    elif selection.year == dataset.default_year:
        yield from fetch_scores(dataset, dataset.newer_years, is_required=False, is_silent=True)
    if not selection.is_main:  # The other leagues have no scores to download.
        return True
    season = selection.whole_season
    has_scores = season.has(Has.SCORES)
    is_pending = yield from fetch_scores(dataset, [selection.year], is_required=not has_scores)
    # A failed download or a stale copy is a note. That an offline site has only totals is not.
    is_expected = is_pending or (get_settings().offline and season.finished)
    if not is_expected and (
        problem := dataset.get_fetch_error(selection.year, include_advice=False)
    ):
        yield Note(problem if has_scores else f"There are no game scores. {problem}")
    return True


def _is_season_chart(block: Block, selection: Selection) -> bool:
    """Return whether `block` is a chart whose source line names the selected season."""
    if not isinstance(block, blocks.Chart) or block.source or block.years:
        return False
    return (block.selection or selection).dataset is selection.dataset


def _describe_data(selection: Selection, has_source_line: bool) -> str:
    dataset = selection.dataset
    overdue = (
        describe_overdue_season(dataset, False) if selection.year == dataset.default_year else ""
    )
    caveats = format_caveats(dataset, [selection.year])
    source_line = "" if has_source_line else format_source_line(selection.season)
    return " ".join([source_line, *caveats, overdue]).strip()


def _select_usable_model(selection: Selection) -> Blocks[Selection]:
    """Return `selection`, with the default model if its own is pending or unavailable."""
    default, model = MODELS[selection.dataset.default_model], selection.model
    if model.key == default.key or selection.season.get_unavailable_reason():
        return selection
    try:
        if model.slow and selection.season.has(*model.needs):
            label = f"Showing {default.name} while {model.name} is computed"
            estimate = yield from wait_for(model.deferred(selection.season), label)
        else:
            estimate = model.estimate(selection.season)
    except Unavailable as error:
        yield Note(f"Showing {default.name} instead of {model.name}. {error}")
        estimate = None
    return selection if estimate else replace(selection, model=default)


def _report_errors(items: Blocks) -> Blocks:
    """Precede each control by a note on its invalid value, and promote an error to the answer."""
    has_answer = False
    for block in items:
        for each in walk_blocks([block]):
            if isinstance(each, Control) and each.error:
                yield ErrorNote(each.error, parameter=each.name, is_user_error=True)
        if isinstance(block, ErrorNote) and not block.is_user_error and not has_answer:
            block = Answer(block.text)
        has_answer = has_answer or any(isinstance(each, Answer) for each in walk_blocks([block]))
        yield block
