"""Size limits for imported files. Each is checked before the work that it bounds."""

from pathlib import Path

from xwins.core.errors import UserError

MAX_MEGABYTES = 20
MAX_BYTES = MAX_MEGABYTES * 1024 * 1024
MAX_UNPACKED_BYTES = 10 * MAX_BYTES
MAX_ROWS = 500_000
MAX_COLUMNS = 500
MAX_CELLS = 20_000_000
MAX_TEAMS = 1_000
MAX_SEASONS = 300
MAX_NAME_LENGTH = 100
MAX_SCORE = 1_000


def read_file(path: Path) -> bytes:
    """Return the bytes of `path`, reading at most one byte past `MAX_BYTES`."""
    try:
        with path.open("rb") as file:
            contents = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"The file {path.name} cannot be read: {error.strerror}.") from None
    check_size(contents)
    return contents


def check_size(contents: bytes) -> None:
    if len(contents) > MAX_BYTES:
        raise UserError(f"The file is larger than {MAX_MEGABYTES} MB, the most that can be read.")


def check_count(count: int, maximum: int, unit: str) -> None:
    if count > maximum:
        raise UserError(f"The file has more than {maximum:,} {unit}, the most that can be read.")
