"""An uploaded file, the result of importing it, and its serialized form in the browser.

Every later release must open the serialized form: gzip of one line of JSON (version, name and
settings) followed by the file's bytes.
"""

import dataclasses
import functools
import gzip
import io
import json
import zlib
from dataclasses import dataclass, field

from xwins.core.cache import compute_digest, create_private_scope
from xwins.core.errors import UserError
from xwins.core.importers.columns import ColumnMapping, map_columns
from xwins.core.importers.league import ImportResult, import_league, read_league_table
from xwins.core.importers.limits import MAX_BYTES, check_size
from xwins.core.importers.options import ImportOptions, parse_options
from xwins.core.importers.table import Table

STORAGE_VERSION = 1
_MAX_HEADER_BYTES = 100_000
MAX_SERIALIZED_BYTES = MAX_BYTES + 2 * _MAX_HEADER_BYTES  # Gzip makes a workbook slightly larger.


@dataclass(frozen=True)
class StoredFile:
    """A file's name, bytes and import options, as the browser stores them."""

    name: str
    contents: bytes
    options: ImportOptions = field(default_factory=ImportOptions)

    @functools.cached_property
    def cache_scope(self) -> str:
        """A private scope, which no other reader's copy of the file shares."""
        return create_private_scope()

    @property
    def fingerprint(self) -> str:
        return compute_digest(self.cache_scope)

    def serialize(self) -> bytes:
        settings = {
            name: value for name, value in dataclasses.asdict(self.options).items() if value
        }
        header = json.dumps({"version": STORAGE_VERSION, "name": self.name, "settings": settings})
        return gzip.compress(f"{header}\n".encode() + self.contents, compresslevel=3)

    @classmethod
    def deserialize(cls, serialized: bytes) -> StoredFile:
        """Raise `UserError` if `serialized` is corrupt, too large or of a newer version."""
        try:
            with gzip.open(io.BytesIO(serialized)) as file:
                header = json.loads(file.readline(_MAX_HEADER_BYTES))
                contents = file.read(MAX_BYTES + 1)
        except OSError, EOFError, ValueError, RecursionError, zlib.error:
            header = None
        match header:
            case {"version": 1, "name": str(name), "settings": dict(settings)}:
                check_size(contents)
                return cls(name, contents, parse_options(settings, "The file in this browser"))
            case {"version": int(version)} if version > STORAGE_VERSION:
                raise UserError("The file in this browser was kept by a newer release of xwins.")
        raise UserError("The file that this browser kept is damaged.")


@dataclass(frozen=True)
class ImportAttempt:
    """The stages that an import completed. Exactly one of `result` and `error` is set."""

    table: Table | None
    columns: ColumnMapping | None
    result: ImportResult | None
    error: UserError | None


def try_import(contents: bytes, file_name: str, options: ImportOptions) -> ImportAttempt:
    """Import `contents`, and return any `UserError` in the attempt instead of raising it."""
    table = columns = None
    try:
        table = read_league_table(contents, options)
        columns = map_columns(table, options)
        return ImportAttempt(
            table, columns, import_league(table, columns, file_name, options), None
        )
    except UserError as error:
        return ImportAttempt(table, columns, None, error)


@dataclass(frozen=True)
class Upload:
    """A stored file and the attempt to import it with its options."""

    file: StoredFile
    attempt: ImportAttempt

    @classmethod
    def from_file(cls, file: StoredFile) -> Upload:
        return cls(file, try_import(file.contents, file.name, file.options))

    def import_replacement(self, file: StoredFile) -> Upload:
        """Import `file`, with this upload's options if it holds the same league.

        If its columns differ, only `top`, `makeups` and `year` carry over.
        """
        options = self.file.options
        with_same_options = Upload.from_file(dataclasses.replace(file, options=options))
        if options == file.options or self._is_same_league(with_same_options.attempt):
            return with_same_options
        with_defaults = Upload.from_file(file)
        if with_defaults.attempt.result and self._is_same_league(with_defaults.attempt):
            league_options = ImportOptions(
                top=options.top, makeups=options.makeups, year=options.year
            )
            return Upload.from_file(dataclasses.replace(file, options=league_options))
        return with_defaults

    def _is_same_league(self, other: ImportAttempt) -> bool:
        """Return whether most teams match, or if an import failed, the headers."""
        current = self.attempt
        if current.result and other.result:
            current_teams, other_teams = (
                set(r.dataset.directory["team"]) for r in (current.result, other.result)
            )
            return 2 * len(current_teams & other_teams) > min(len(current_teams), len(other_teams))
        return bool(
            current.table and other.table and list(current.table.cells) == list(other.table.cells)
        )
