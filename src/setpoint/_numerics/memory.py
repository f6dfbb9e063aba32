"""A hint to the memory allocator, for work that makes many large temporary arrays."""

from functools import cache

import numpy as np

# The size in bytes of the block that is freed. glibc takes no notice of one above 32 MB.
_LARGE_BLOCK = 30_000_000


@cache
def keep_freed_memory() -> None:
    """Teach glibc to keep freed memory, instead of asking the system afresh for every temporary array.

    glibc maps large blocks one by one, and raises its idea of "large" to the largest that has been freed. So this
    allocates one block and frees it untouched. Once is enough for a process, and other allocators take no notice.
    """
    np.empty(_LARGE_BLOCK, dtype=np.uint8)
