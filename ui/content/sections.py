"""Control flow for pages: errors, tabs, slow results and the scope of charts and tables.

Call each with `yield from`, which also gives its return value.
"""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import replace

from xwins.core import formats, jobs
from xwins.core.cache import Call, set_expiry
from xwins.core.errors import Error, Unavailable, UserError
from xwins.core.season.dataset import Dataset
from xwins.core.selection.selection import Selection, parse_selection
from xwins.core.settings import get_settings
from xwins.core.sources.sample import get_sample_league
from xwins.core.sources.updates import create_fetch_tasks, get_fetch_progress
from xwins.ui.content.blocks import Block, Blocks, ErrorNote, Exhibit, Note, Pending, map_blocks
from xwins.ui.content.controls import Choice

type Tab[**P] = tuple[str, Callable[P, Blocks]]  # A label, and the function that builds its blocks.

_RECHECK_SECONDS = 60  # The lifetime of a page whose season may still change.
# True while one chart or table is built for use off the page, where no progress bar can show.
is_exporting = ContextVar("is_exporting", default=False)


def catch_errors[T](blocks: Blocks[T]) -> Blocks[T | None]:
    """Yield `blocks`. If they raise `Error`, end with its message and return None."""
    try:
        return (yield from blocks)
    except Error as error:
        yield ErrorNote(str(error), is_user_error=isinstance(error, UserError))
        return None


def build_tabs[**P](
    selection: Selection, tabs: Mapping[str, Tab[P]], default: str = ""
) -> Callable[P, Blocks]:
    """Return a function that yields a tab bar and then the selected tab, given its arguments."""

    def build_selected_tab(*args: P.args, **kwargs: P.kwargs) -> Blocks:
        bar = read_tab_bar(selection, {key: label for key, (label, _) in tabs.items()}, default)
        yield bar
        yield from catch_errors(tabs[bar.value][1](*args, **kwargs))

    return build_selected_tab


def read_tab_bar(selection: Selection, labels: Mapping[str, str], default: str = "") -> Choice:
    bar = Choice("tab", "Section", labels, value=default, style="tabs", hides_label=True)
    return bar.read(selection)


def wait_for[T](call: Call[T], label: str, is_optional: bool = False) -> Blocks[T | None]:
    """Return the result of a slow `call`, or yield a progress bar and return None.

    Args:
        label: What is being computed, such as "Replaying the season".
        is_optional: No chart or table needs the result, so embeds and downloads skip the call.

    Raises:
        Unavailable: The call raised it, or failed.
    """
    if is_optional and is_exporting.get():
        return None
    batch = yield from _poll_batch([call], label)
    if batch.errors:
        raise batch.errors[0]
    return batch.results.get(0)


def wait_for_all[T](calls: Sequence[Call[T]], label: str) -> Blocks[jobs.BatchResult[T]]:
    """Return the results that are ready, and yield a progress bar until all are."""
    batch = yield from _poll_batch(calls, label)
    if batch.failures:
        yield Note(f"These figures are incomplete. {batch.failures[0]} Try again in a few minutes.")
    return batch


def _poll_batch[T](calls: Sequence[Call[T]], label: str) -> Blocks[jobs.BatchResult[T]]:
    batch = jobs.run_all(calls, label) if is_exporting.get() else jobs.get_ready(calls)
    if not batch.is_finished:
        yield Pending(label, batch.done_count, batch.total)
    return batch


def fetch_scores(
    dataset: Dataset, years: Sequence[int], is_required: bool = True, is_silent: bool = False
) -> Blocks[bool]:
    """Download the scores of those `years` that are due, and return whether any is pending.

    Args:
        is_required: Embeds and downloads wait for the scores, instead of using a stale copy.
        is_silent: Yield no progress bar.
    """
    if not get_settings().offline and not all(map(dataset.is_final, years)):
        set_expiry(time.time() + _RECHECK_SECONDS)
    tasks = create_fetch_tasks(dataset, years, quick=is_silent or len(years) > 1)
    run = jobs.run_all if is_required and is_exporting.get() else jobs.get_ready
    batch = run(list(tasks.values()))
    if not batch.is_finished and not is_silent:
        label = f"Getting the game scores of {formats.format_years(tasks)}"
        done_count = len(years) - len(tasks) + sum(map(get_fetch_progress, tasks))
        yield Pending(label, done_count, len(years))
    return not batch.is_finished


def apply_scope(
    blocks: Iterable[Block], selection: Selection | None = None, years: Iterable[int] = ()
) -> Blocks:
    """Yield `blocks`, with their charts and tables covering another selection or other seasons."""
    sorted_years = sorted(set(years))

    def set_scope(block: Block) -> Block:
        if not isinstance(block, Exhibit):
            return block
        return replace(
            block, selection=block.selection or selection, years=block.years or sorted_years
        )

    return map_blocks(blocks, set_scope)


def build_on_sample(
    selection: Selection, reason: str, build: Callable[[Selection], Blocks]
) -> Blocks:
    """Yield `reason`, which says what the real data lacks, and `build` for the sample league.

    Raises:
        Unavailable: A chart is being exported, which must be of the requested data or none.
    """
    if is_exporting.get():
        raise Unavailable(reason)
    yield Note(
        f"{reason} What follows is the same view on the sample league, whose teams and games are "
        "simulated."
    )
    sample = replace(parse_selection(get_sample_league(), {}), query=selection.query)
    yield from apply_scope(build(sample), sample)
