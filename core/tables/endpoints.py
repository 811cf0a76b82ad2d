"""Renders the response body of a table endpoint. It runs in a worker process."""

import gzip
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from xwins.core import export
from xwins.core.cache import Call, cached_on_disk, compute_digest
from xwins.core.errors import UserError
from xwins.core.season.dataset import Dataset
from xwins.core.settings import get_setting_variables
from xwins.core.sources.catalog import DEFAULT_DATA, open_dataset
from xwins.core.table_api.query import MAX_ROWS
from xwins.core.table_api.table import FINAL_TTL_SECONDS
from xwins.core.tables.registry import load_table

PROVISIONAL_TTL_SECONDS = 300  # For a result that a download or the calendar can change.


@dataclass(frozen=True)
class TableFile:
    body: bytes
    gzip_body: bytes
    content_hash: str
    notes: tuple[str, ...]
    ttl_seconds: int


def build_render_call(name: str, options: Mapping[str, Any], file_format: str) -> Call[TableFile]:
    """Return the call that renders the table `name` with validated `options` as "csv" or "json"."""
    dataset = open_dataset(options["data"] or DEFAULT_DATA)
    return _render_file.deferred(dataset, get_setting_variables(), name, options, file_format)


@cached_on_disk
def _render_file(
    dataset: Dataset,
    environment: Mapping[str, str],
    name: str,
    options: Mapping[str, Any],
    file_format: str,
) -> TableFile:
    """`dataset` and `environment` only contribute to the cache key."""
    rows, is_final = load_table(name).compute(options, PROVISIONAL_TTL_SECONDS)
    if len(rows) > MAX_ROWS:
        raise UserError(
            f"The result has {len(rows):,} rows, and the limit is {MAX_ROWS:,}. "
            "Request fewer seasons, or one team."
        )
    notes = tuple(rows.attrs.pop("notes"))
    body = export.SERIALIZERS[file_format](rows).encode()
    ttl_seconds = FINAL_TTL_SECONDS if is_final else PROVISIONAL_TTL_SECONDS
    return TableFile(
        body, gzip.compress(body, 6, mtime=0), compute_digest(body), notes, ttl_seconds
    )
