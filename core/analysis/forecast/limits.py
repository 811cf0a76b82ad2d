"""Time and memory limits of the forecast's analyses."""

from xwins.core.errors import Unavailable

MAX_SECONDS = 60
MAX_BYTES = 500 * 2**20


def check_cost(task: str, seconds: float, memory_bytes: float) -> None:
    """Raise `Unavailable` if an estimate exceeds `MAX_SECONDS` or `MAX_BYTES`.

    Args:
        task: The subject of the error message, such as "Simulating this season".
        seconds: Estimated CPU time.
        memory_bytes: Estimated peak memory.
    """
    if memory_bytes > MAX_BYTES:
        raise Unavailable(
            f"{task} would take about {memory_bytes / 2**20:,.0f} MB of memory, and the limit is "
            f"{MAX_BYTES // 2**20} MB."
        )
    if seconds > MAX_SECONDS:
        raise Unavailable(
            f"{task} would take about {seconds:,.0f} seconds, and the limit is {MAX_SECONDS}."
        )
