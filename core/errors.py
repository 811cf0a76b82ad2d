"""Exceptions for invalid input and unavailable results."""

import contextlib
from collections.abc import Callable, Iterable, Iterator


class Error(Exception):
    """Base class of xwins's exceptions. The message is one line, suitable for users."""


class UserError(Error):
    """Invalid input. The message says how to correct it."""


class Unavailable(Error):
    """The data does not support the requested result. The message is a full sentence."""


def call_if_available[**P, T](
    function: Callable[P, T], *args: P.args, **kwargs: P.kwargs
) -> T | None:
    """Return `function(*args, **kwargs)`, or None if it raises `Unavailable`."""
    with contextlib.suppress(Unavailable):
        return function(*args, **kwargs)
    return None


def map_available[S, T](function: Callable[[S], T], items: Iterable[S]) -> list[T]:
    """Apply `function` to `items`, skipping each that raises `Unavailable` or gives None."""
    return [result for item in items if (result := call_if_available(function, item)) is not None]


@contextlib.contextmanager
def prefix_error(prefix: str) -> Iterator[None]:
    """Prepend `prefix` to the message of any `Unavailable` raised in the block."""
    try:
        yield
    except Unavailable as error:
        raise Unavailable(f"{prefix} {error}") from None
