"""A subprocess that converts the workbook on standard input to JSON: each sheet's CSV by name.

It imports nothing from xwins, so that it starts in a few milliseconds.
"""

import contextlib
import csv
import io
import json
import sys
lazy import resource  # Windows has none.

import python_calamine as calamine

TOO_LARGE, LOCKED, DAMAGED = 10, 11, 12  # Exit statuses.
_MEMORY_BYTES = 800_000_000


def main(max_cells: int, max_characters: int) -> int:
    _limit_memory()
    sheets = {}
    try:
        workbook = calamine.load_workbook(io.BytesIO(sys.stdin.buffer.read()))
        for metadata in workbook.sheets_metadata:
            is_visible = metadata.visible == calamine.SheetVisibleEnum.Visible
            if not is_visible or metadata.typ != calamine.SheetTypeEnum.WorkSheet:
                continue
            sheet = workbook.get_sheet_by_name(metadata.name, load_merged_cells=False)
            if (max_cells := max_cells - sheet.height * sheet.width) < 0:
                return TOO_LARGE
            sheets[metadata.name] = _to_csv(sheet)
            if (max_characters := max_characters - len(sheets[metadata.name])) < 0:
                return TOO_LARGE
    except calamine.PasswordError:
        return LOCKED
    except calamine.CalamineError as error:
        return TOO_LARGE if "limit exceeded" in str(error) else DAMAGED
    sys.stdout.write(json.dumps(sheets))
    return 0


def _to_csv(sheet: calamine.CalamineSheet) -> str:
    text = io.StringIO()
    if sheet.start is not None:
        csv.writer(text).writerows(
            # calamine returns every number as a float, which would rename team 7 to 7.0.
            [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
            for row in sheet.iter_rows(preserve_errors=True)
        )
    return text.getvalue()


def _limit_memory() -> None:
    if sys.platform != "win32":
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core dump would store the upload.
        with contextlib.suppress(ValueError):  # macOS rejects this limit.
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
