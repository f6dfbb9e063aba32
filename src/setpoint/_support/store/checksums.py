"""Checksums, by which a file that the user has changed is told from one that is as it was written."""

import hashlib


def checksum(content: bytes) -> str:
    """Return a checksum that ignores the kind of line end, which version control may have changed."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]
