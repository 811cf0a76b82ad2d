"""One module a subject, each with a `measure()` that yields `timing.Result`s."""

from xwins.core.environment import configure_libraries

configure_libraries()
