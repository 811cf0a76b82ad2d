"""The reader's files: uploading one, and storing it in the browser's IndexedDB, not on disk."""

import base64
import importlib.resources
import uuid
from collections.abc import Callable
from typing import Any

import streamlit as st

from xwins.core.importers.limits import MAX_MEGABYTES
from xwins.core.importers.upload import MAX_SERIALIZED_BYTES, StoredFile

WRITE_FAILED_MESSAGE = (
    "This browser would not store the change, so it lasts only until the page is reloaded."
)
_CHUNK_BYTES = 2_000_000  # Streamlit limits the size of a browser's message.
_SCRIPT = importlib.resources.files("xwins.ui") / "static" / "store.mjs"
_component = st.components.v2.component(
    "browser_store", js=_SCRIPT.read_text("utf-8"), isolate_styles=False
)


class BrowserStore:
    """The browser's file under `name`, and this session's pending request to read or write it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.is_loaded = False  # The browser has sent its file, or replied that it has none.
        self.has_write_failed = False
        self._received = b""
        self._request: dict[str, Any] = {}
        self._request_next_chunk()

    @property
    def is_writing(self) -> bool:
        return "contents" in self._request

    def pop_file(self) -> StoredFile | None:
        """Return the loaded file and reset `is_loaded`. Raise `UserError` if it is corrupt."""
        received, self._received, self.is_loaded = self._received, b"", False
        return StoredFile.deserialize(received) if received else None

    def write_file(self, file: StoredFile | None, backup: BrowserStore | None = None) -> None:
        """Store `file` in the browser, or with None delete the stored file.

        The browser moves the replaced file to `backup` in the same transaction, so it survives even
        if this session never loaded it. Deleting the file deletes `backup` too.
        """
        self._received, self.is_loaded = b"", False
        contents = base64.b64encode(file.serialize() if file else b"").decode()
        self._set_request(contents=contents, backup=backup and backup.name)

    def connect(self, requires_reply: bool = False, loading_message: str = "") -> None:
        """Draw the component that exchanges messages with the browser. A reply causes a rerun.

        With `requires_reply`, the browser replies even if it has no file. If it has one, it shows
        `loading_message` until the server has received it.
        """
        key = f"browser-store-{self.name}"
        options = {"requiresReply": requires_reply, "loadingMessage": loading_message}
        # The key is gone if the reply arrives after the reader has left the page.
        _component(
            key=key,
            data={"name": self.name, **self._request, **options},
            on_reply_change=lambda: self._handle_reply(st.session_state.get(key, {}).get("reply")),
        )

    def _handle_reply(self, reply: Any) -> None:
        if not (self._request and reply and reply["id"] == self._request["id"]):
            return
        was_writing = self.is_writing
        self._request = {}
        if was_writing:
            self.has_write_failed = "hasFailed" in reply
            return
        self._received += base64.b64decode(reply.get("chunk", ""))
        if reply.get("hasMore") and len(self._received) < MAX_SERIALIZED_BYTES:
            self._request_next_chunk()
        else:
            self.is_loaded = True

    def _request_next_chunk(self) -> None:
        self._set_request(start=len(self._received), end=len(self._received) + _CHUNK_BYTES)

    def _set_request(self, **fields: Any) -> None:
        self._request = {"id": uuid.uuid4().hex, **fields}


def get_store(name: str) -> BrowserStore:
    """Return this session's store for `name`, which is a key in readers' IndexedDB."""
    return st.session_state.setdefault(f"browser_store_{name}", BrowserStore(name))


def draw_uploader(label: str, name: str, on_upload: Callable[[StoredFile], None]) -> None:
    """Draw a file uploader that passes each file to `on_upload`, and is then empty again."""
    count_key = f"upload_count_{name}"
    upload_count = st.session_state.get(count_key, 0)
    key = f"uploader-{name}-{upload_count}"

    def handle_change() -> None:
        if file := st.session_state.get(key):
            st.session_state[count_key] = upload_count + 1
            on_upload(StoredFile(file.name, file.getvalue()))

    st.file_uploader(label, key=key, on_change=handle_change, max_upload_size=MAX_MEGABYTES)
