"""The result cache, in memory and on disk. Results are shared, so treat them as read-only."""

from xwins.core.cache.calls import (
    Call,
    Entry,
    cached,
    cached_on_disk,
    memory_cache,
    set_expiry,
    skip_caching,
    unwrap_outcome,
)
from xwins.core.cache.keys import (
    compute_code_version,
    compute_digest,
    create_private_scope,
    is_private,
)
from xwins.core.cache.memory import MemoryCache, estimate_size

__all__ = [
    "Call",
    "Entry",
    "MemoryCache",
    "cached",
    "cached_on_disk",
    "compute_code_version",
    "compute_digest",
    "create_private_scope",
    "estimate_size",
    "is_private",
    "memory_cache",
    "set_expiry",
    "skip_caching",
    "unwrap_outcome",
]
