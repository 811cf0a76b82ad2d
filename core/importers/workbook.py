"""Reads Excel and OpenDocument workbooks in a subprocess with memory and time limits.

A few kilobytes can describe billions of cells, and calamine aborts its process when it runs
out of memory.
"""

import io
import json
import subprocess
import sys
import threading
import zipfile

from xwins.core.errors import UserError
from xwins.core.importers.limits import MAX_BYTES, MAX_CELLS, MAX_UNPACKED_BYTES
lazy from xwins.core.importers import workbook_process

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_TIMEOUT_SECONDS = 30
_TOO_LARGE = (
    "The workbook unpacks to far more than can be read. Save just the league's table as CSV."
)
_DAMAGED = "The file is damaged, or is not an Excel workbook. Save it again as .xlsx or CSV."
_LOCKED = "The workbook has a password. Save a copy without one."
_process_semaphore = threading.BoundedSemaphore(2)


def is_workbook(contents: bytes) -> bool:
    return contents.startswith((_ZIP, _OLD_EXCEL))


def read_sheets(contents: bytes) -> dict[str, str]:
    """Return each visible sheet as CSV by name, with its row numbers preserved."""
    if contents.startswith(_ZIP) and _get_uncompressed_size(contents) > MAX_UNPACKED_BYTES:
        raise UserError(_TOO_LARGE)
    command = [sys.executable, "-P", workbook_process.__file__, str(MAX_CELLS), str(2 * MAX_BYTES)]
    try:
        with _process_semaphore:
            process = subprocess.run(
                command, input=contents, capture_output=True, timeout=_TIMEOUT_SECONDS
            )
    except subprocess.TimeoutExpired:
        raise UserError(_TOO_LARGE) from None
    if process.returncode == workbook_process.LOCKED:
        raise UserError(_LOCKED)
    if process.returncode == workbook_process.TOO_LARGE or b"memory" in process.stderr.lower():
        raise UserError(_TOO_LARGE)
    if process.returncode:
        raise UserError(_DAMAGED)
    return json.loads(process.stdout)


def _get_uncompressed_size(contents: bytes) -> int:
    try:
        with zipfile.ZipFile(io.BytesIO(contents)) as archive:
            return sum(member.file_size for member in archive.infolist())
    except zipfile.BadZipFile, ValueError, NotImplementedError:
        raise UserError(_DAMAGED) from None
