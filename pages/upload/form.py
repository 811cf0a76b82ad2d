"""The Streamlit form of Your league: uploading a file, correcting its import, and sharing it."""

from collections.abc import Iterator

import pandas as pd
import streamlit as st

from xwins.core import export, formats
from xwins.core.errors import Unavailable
from xwins.core.importers import UPLOAD
from xwins.core.importers.dataset import ImportedLeague
from xwins.core.importers.league import ImportResult
from xwins.core.importers.link import encode_link
from xwins.core.importers.options import AmbiguousInputError
from xwins.core.importers.rows import describe_skipped_rows
from xwins.core.importers.upload import StoredFile, Upload
from xwins.core.season import Has
from xwins.core.selection.selection import parse_selection
from xwins.core.text import upload as text
from xwins.pages.upload import import_controls
from xwins.ui.content.blocks import Answer, Aside, Block, Heading, Links, Markup, Note, Prose
from xwins.ui.content.links import SELECTION_PARAMETERS, Query, apply_changes, build_url, format_url
from xwins.ui.markup import render_html
from xwins.ui.renderers.html import Location
from xwins.ui.renderers.streamlit import draw_blocks
from xwins.ui.state import query_params
from xwins.ui.state.browser_store import WRITE_FAILED_MESSAGE, draw_uploader
from xwins.ui.state.session import UploadState, get_upload_state

_CLEARED_QUERY = frozendict.fromkeys(("data", "share", *SELECTION_PARAMETERS))
_NEXT_PAGES = {"See who was lucky": "", "Explore a team": "team", "See the forecast": "forecast"}
_PREVIEW_ROW_COUNT = 5
_MAX_TABLE_ROWS = 200


def get_attachment() -> StoredFile | None:
    return get_upload_state().latest_file


def get_menu_query() -> Query:
    """Return the query that leads the menu to the upload, if the URL names other data."""
    is_unselected = query_params.get_query().get("data") != UPLOAD
    return {"data": UPLOAD} if get_upload_state().league and is_unselected else {}


def draw_form() -> None:
    state = get_upload_state()
    if state.queued_file:
        with st.spinner("Reading the file…"):
            state.import_queued_file()
            if not state.draft:
                query_params.update_query(_CLEARED_QUERY | {"data": UPLOAD})
        st.rerun()
    state.store.connect()
    if state.latest_file:
        state.backup_store.connect()

    if state.dataset and (page_slug := query_params.get_query().get("share")):
        _draw_share_prompt(state.dataset, page_slug)
        return
    if state.draft:
        _draw_draft(state, state.draft)
    elif state.league and state.league.attempt.result:
        _draw_league(state.league, state.league.attempt.result)
    errors = state.restore_error, WRITE_FAILED_MESSAGE * state.store.has_write_failed
    _draw_blocks(*map(Note, filter(None, errors)))
    if state.latest_file or state.restore_error:
        _draw_file_actions(state)
    else:
        _draw_uploader(state, "A CSV or Excel file")


def _draw_blocks(*blocks: Block) -> None:
    draw_blocks(blocks, Location("upload", query_params.get_query()))


def _draw_uploader(state: UploadState, label: str) -> None:
    draw_uploader(label, "league", lambda file: state.queue_file(file, inherits_options=True))


def _draw_file_actions(state: UploadState) -> None:
    is_saving = state.store.is_writing
    status = "Your file is being saved in this browser…" if is_saving else text.PRIVACY_NOTICE
    _draw_blocks(
        Heading("Update or remove it"),
        Prose(f"A newer file of the same league keeps your settings. {status}"),
    )
    _draw_uploader(state, "Replace it with a CSV or Excel file")
    if previous := state.previous_file:
        _draw_blocks(Prose(f"This browser also keeps your previous file, {previous.name}."))
    with st.container(horizontal=True):
        if previous:
            st.button("Go back to the previous file", on_click=state.queue_file, args=[previous])
        if not (state.draft and state.league):  # It would be unclear which of the two is removed.
            st.button("Remove my file", on_click=_remove_files, args=[state])


def _remove_files(state: UploadState) -> None:
    state.remove_files()
    query_params.update_query(_CLEARED_QUERY)


def _draw_league(upload: Upload, result: ImportResult) -> None:
    dataset, query = result.dataset, query_params.get_query()
    selection = parse_selection(dataset, query if query.get("data") == UPLOAD else {})
    season = selection.season
    _draw_blocks(
        Answer(text.describe_contents(dataset), f"From {dataset.label}."),
        Links({label: build_url(selection, path) for label, path in _NEXT_PAGES.items()}),
        *map(Note, result.warnings),
    )
    if result.has_overdue_games:
        _draw_blocks(Note("Some games were postponed or have no score. Will they be made up?"))
    shown_option = "makeups" if result.has_overdue_games or upload.file.options.makeups else ""
    if shown_option:
        import_controls.draw_control(upload, shown_option)
    _draw_blocks(Prose(" ".join(text.list_limitations(season))))
    if len(season.teams) > 1 and season.has(Has.SCORES):
        import_controls.draw_control(upload, "top")

    details = [*text.list_assumptions(result), *describe_skipped_rows(result.skipped)]
    _draw_blocks(
        Heading("Share this league"),
        *_build_share_button(dataset, "", {}),
        Heading("How it was read"),
        Prose(" ".join([text.describe_format(result), *details])),
    )
    _draw_table(text.build_column_table(result).rename(columns=str.capitalize), "Columns")
    with st.expander("Correct how it was read"):
        import_controls.draw_controls(upload, excluded_name=shown_option)
    if not result.skipped.empty:
        _draw_skipped_rows(result.skipped[["row", "reason"]].set_axis(["Row", "Why"], axis=1))


def _draw_skipped_rows(rows: pd.DataFrame) -> None:
    with st.expander(formats.format_count(len(rows), "skipped row")):
        _draw_table(rows.head(_MAX_TABLE_ROWS), "Skipped rows")
        if len(rows) > _MAX_TABLE_ROWS:
            _draw_blocks(Aside(f"Showing {_MAX_TABLE_ROWS} of them. The download has all."))
        st.download_button(
            "Download CSV",
            lambda: export.to_excel_csv(rows),
            "xwins-skipped-rows.csv",
            "text/csv",
            on_click="ignore",
        )


def _draw_draft(state: UploadState, draft: Upload) -> None:
    error = draft.attempt.error
    shown_option = error.option_name if isinstance(error, AmbiguousInputError) else ""
    verdict = "needs your help" if shown_option else "cannot be read"
    _draw_blocks(Answer(f"{draft.file.name} {verdict}."), Note(str(error)))
    if shown_option:
        with st.container(horizontal=True):
            import_controls.draw_control(draft, shown_option)
    if state.league:
        _draw_blocks(Prose(f"Your league is still {state.league.file.name}, as it was last read."))
        st.button("Go back to it", on_click=state.discard_draft)
    with st.expander("Other ways to read it", expanded=not shown_option):
        import_controls.draw_controls(draft, excluded_name=shown_option)
    if table := draft.attempt.table:
        with st.expander("Its first rows"):
            _draw_table(table.cells.head(_PREVIEW_ROW_COUNT), "First rows")


def _draw_table(rows: pd.DataFrame, label: str) -> None:
    """Draw `rows` as text. A `Table` block needs a dataset, which a failed import lacks."""
    head = [t'<th scope="col" class="text">{name}</th>' for name in rows.columns]
    body = [
        t"<tr>{[t'<td class="text">{cell}</td>' for cell in row]}</tr>"
        for row in rows.itertuples(index=False)
    ]
    table = (
        t'<div class="table" tabindex="0" role="region" aria-label="{label}">'
        t"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )
    _draw_blocks(Markup(render_html(table)))


def _draw_share_prompt(league: ImportedLeague, page_slug: str) -> None:
    """Offer a link to the page `page_slug`, whose Copy link button sent the reader here."""
    query = apply_changes(query_params.get_query(), {"share": None})
    path = page_slug if page_slug.isalpha() and page_slug != "league" else ""
    _draw_blocks(
        Answer(f"Only this browser has {league.label}. Share it in a link?"),
        *_build_share_button(league, path, query),
        Links({"Back to the page": format_url(path, query)}),
    )


def _build_share_button(league: ImportedLeague, path: str, query: Query) -> Iterator[Block]:
    try:
        url = format_url(path, {**query, "data": encode_link(league)})
    except Unavailable as error:
        yield Prose(
            f"{error} A link holds about 1,000 games. Upload fewer seasons, or ask whoever hosts "
            "this site to publish the file, which gives it a short address that follows updates."
        )
        return
    yield Prose(
        "Anyone with the link sees the league: its file's name, teams and scores. The link carries "
        "them itself, so it never expires and cannot be taken back. Share again after new games."
    )
    button = t'<p><button class="button" data-share="{url}">Copy a link to this league</button></p>'
    yield Markup(render_html(button))
