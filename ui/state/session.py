"""The reader's uploaded league, which only their session and their browser hold."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st
from starlette.formparsers import MultiPartParser

from xwins.core.cache import memory_cache
from xwins.core.errors import UserError
from xwins.core.importers import UPLOAD
from xwins.core.importers.dataset import ImportedLeague
from xwins.core.importers.limits import MAX_BYTES
from xwins.core.importers.upload import StoredFile, Upload
from xwins.core.season.dataset import Dataset
from xwins.core.sources.catalog import DEFAULT_DATA, open_dataset
from xwins.ui.content.links import DATE_PARAMETERS
from xwins.ui.state import query_params
from xwins.ui.state.browser_store import BrowserStore, get_store

# Otherwise an upload of over 1 MB passes through a temporary file.
MultiPartParser.spool_max_size = 2 * MAX_BYTES


@dataclass
class UploadState:
    league: Upload | None = None  # The last file that was imported without an error.
    draft: Upload | None = None  # A later file whose import failed.
    previous_file: StoredFile | None = None  # The file that `league` replaced.
    queued_file: StoredFile | None = None  # The argument of the next `import_queued_file`.
    inherits_options: bool = False  # `queued_file` takes the options of `league`, if they fit.
    is_restored: bool = False  # False until it is known whether the browser stores a league.
    restore_error: str = ""
    store: BrowserStore = field(default_factory=lambda: get_store("league"))
    backup_store: BrowserStore = field(default_factory=lambda: get_store("previous league"))

    @property
    def dataset(self) -> ImportedLeague | None:
        result = self.league.attempt.result if self.league else None
        return result.dataset if result else None

    @property
    def latest_file(self) -> StoredFile | None:
        upload = self.draft or self.league
        return upload.file if upload else None

    def queue_file(self, file: StoredFile | None, inherits_options: bool = False) -> None:
        self.queued_file, self.inherits_options = file, inherits_options

    def queue_options(self, changes: Mapping[str, Any]) -> None:
        """Queue the latest file again, with `changes` to its `ImportOptions`."""
        if file := self.queued_file or self.latest_file:
            self.queue_file(replace(file, options=replace(file.options, **changes)))

    def import_queued_file(self) -> None:
        """Import `queued_file`. If that succeeds, it becomes the league, also in the browser."""
        if not (file := self.queued_file):
            return
        replaced = self.league
        if replaced and self.inherits_options:
            upload = replaced.import_replacement(file)
        else:
            upload = Upload.from_file(file)
        self._set_upload(upload)
        self.queued_file = None
        if upload.attempt.result:
            is_another_file = not replaced or replaced.file.contents != file.contents
            if replaced and is_another_file:
                self.previous_file = replaced.file
            self.store.write_file(upload.file, self.backup_store if is_another_file else None)

    def discard_draft(self) -> None:
        self.draft = None

    def remove_files(self) -> None:
        self._set_upload(None)
        self.previous_file = None
        self.store.write_file(None, self.backup_store)

    def restore_files(self) -> None:
        """Adopt the files that the browser has sent since the last rerun."""
        if self.store.is_loaded:
            self.is_restored = True
            try:
                if file := self.store.pop_file():
                    self._set_upload(Upload.from_file(file))
            except UserError as error:
                self.restore_error = str(error)
        if self.backup_store.is_loaded:
            with contextlib.suppress(UserError):  # A corrupt backup is not offered.
                backup = self.backup_store.pop_file()
                self.previous_file = self.previous_file or backup

    def _set_upload(self, upload: Upload | None) -> None:
        """Make `upload` the league, or the draft if its import failed. None removes both."""
        self.restore_error = ""
        if upload and not upload.attempt.result:
            self.draft = upload
            return
        if self.dataset:
            memory_cache.discard_scope(self.dataset.cache_scope)
        self.league, self.draft, self.is_restored = upload, None, True


def get_upload_state() -> UploadState:
    if "upload_state" not in st.session_state:
        st.session_state["upload_state"] = UploadState()
    state: UploadState = st.session_state["upload_state"]
    return state


def get_upload() -> Dataset | None:
    return get_upload_state().dataset


def select_dataset() -> tuple[Dataset, list[str]]:
    """Return the dataset that the query names, and a note if that had to be replaced.

    Call it before drawing anything: it may end the rerun, to wait for the browser's file.
    """
    state = get_upload_state()
    state.restore_files()
    name = query_params.get_query().get("data") or DEFAULT_DATA
    try:
        return (_require_upload(state) if name == UPLOAD else open_dataset(name)), []
    except UserError as error:
        query_params.update_query(dict.fromkeys(("season", "league", "team", *DATE_PARAMETERS)))
        return open_dataset(DEFAULT_DATA), [f"{error} These are the major leagues."]


def _require_upload(state: UploadState) -> Dataset:
    if not state.is_restored:
        st.html('<div class="xwins" role="status"><h1>Opening your league…</h1></div>')
        state.store.connect(requires_reply=True)
        st.stop()
    if state.dataset:
        return state.dataset
    if state.draft or state.restore_error:
        raise UserError("Your file cannot be read; Your league says why.")
    raise UserError(
        "This link is to an uploaded league, which only the browser that uploaded it has. Ask its "
        "owner for a link from Share this league, or upload the file under Your league."
    )
