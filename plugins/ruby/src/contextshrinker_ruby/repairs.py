"""Rewrites what the grammar cannot read, keeping every offset."""

import re

_LAST_BLOCK_ARGUMENT = re.compile(rb",[ \t]*&[ \t]*$", re.M)


def prepare(path: str, source: bytes) -> bytes:
    """A bare `&` hands a block on, and at the end of a line it seems to wait for an operand."""
    return _LAST_BLOCK_ARGUMENT.sub(lambda found: b" " * len(found[0]), source)
