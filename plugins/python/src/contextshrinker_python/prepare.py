"""Repairs the syntax that is newer than the grammar, keeping every offset and line."""

import re

_LAZY_IMPORT = re.compile(rb"(?m)^([ \t]*)lazy( +)(import|from)\b")
_TYPE_PARAMETERS = re.compile(rb"(?m)^[ \t]*(?:async +)?(?:def|class|type) +\w+ *\[")
_UNPACKING_COMPREHENSION = re.compile(rb"\{\*\*(?=[\w.()\[\]]{1,200} +for )")
_MAX_TYPE_PARAMETERS = 2000  # bytes, beyond which a bracket is taken to be left open

_MOST_COMMENT_LINES = 200
# A line with three quotes may be the end of a string, and no comment.
_COMMENT_LINES = re.compile(rb"(?>(?:\n[ \t]*+#(?![^\n]*(?:\"\"\"|'''))[^\n]*+(?=\n))+)")


def prepare(path: str, source: bytes) -> bytes:
    source = _LAZY_IMPORT.sub(rb"\1\3\2    ", source)
    repaired = bytearray(_UNPACKING_COMPREHENSION.sub(b"{  ", source))
    for opening in _TYPE_PARAMETERS.finditer(source):
        _blank_defaults(repaired, opening.end())
    return bytes(repaired)


def _blank_defaults(source: bytearray, start: int) -> None:
    """`[T = int, U]` is read as `[T      , U]`."""
    depth, in_default = 1, False
    for offset, byte in enumerate(source[start : start + _MAX_TYPE_PARAMETERS], start):
        if byte in b"([{":
            depth += 1
        elif byte in b")]}":
            depth -= 1
        if depth == 0:
            return
        if depth == 1 and byte in b"=,":
            in_default = byte == ord("=")
        if in_default and byte != ord("\n"):
            source[offset] = ord(" ")


def around_long_comments(source: bytes) -> list[tuple[int, int]] | None:
    """All of a file but its very long comments, or None if it has none.

    At each line of a comment the grammar reads ahead to its end, which is quadratic.
    """
    if source.count(b"#") < _MOST_COMMENT_LINES:
        return None
    skipped = [
        offset
        for run in _COMMENT_LINES.finditer(source)
        if run[0].count(b"\n") > _MOST_COMMENT_LINES
        for offset in (run.start() + 1, run.end() + 1)
    ]
    offsets = [0, *skipped, len(source)]
    return list(zip(offsets[::2], offsets[1::2], strict=True)) if skipped else None
