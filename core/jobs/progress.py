"""A progress bar on standard error, shown only in a terminal or a notebook."""

import sys
from collections.abc import Iterable
from typing import Any

lazy from tqdm import tqdm

_DELAY_SECONDS = 0.5


def is_interactive() -> bool:
    return sys.stderr.isatty() or "ipykernel" in sys.modules


def create_progress_bar(items: Iterable[Any] | None, total: int, label: str) -> tqdm[Any]:
    return tqdm(
        items,
        label,
        total,
        leave=False,
        disable=not is_interactive(),
        bar_format="{desc} {percentage:3.0f}% {bar} {remaining}",
        delay=_DELAY_SECONDS,
    )


def track_progress[T](items: Iterable[T], total: int, label: str) -> Iterable[T]:
    """Iterate over `items` under a progress bar. Import tqdm only if the bar can be shown."""
    return create_progress_bar(items, total, label) if is_interactive() else items
