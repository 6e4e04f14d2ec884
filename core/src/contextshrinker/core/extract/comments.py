"""Finds the comment above a declaration, and tidies text for one-line display."""

import re
from collections.abc import Sequence

MAX_DOC = 1000
MAX_SIGNATURE = 300
_MARKS = re.compile(r"\n[ \t]*(?:/\*+|\*(?!/)|//+|#+|--+) ?")  # at the start of a line
_STRING = rb"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`)"""
_PADDING = re.compile(r"(?<=[(\[]) |,? (?=[)\]])")


def comment_above(lines: Sequence[bytes], row: int, marker: bytes) -> tuple[int, str]:
    """The first row and the text of the comment that ends just above `row`, counted from 0."""
    first = row
    if row and marker == b"//" and lines[row - 1].rstrip().endswith(b"*/"):
        first -= 1
        while first and b"/*" not in lines[first]:
            first -= 1
        if not lines[first].lstrip().startswith(b"/*"):
            return row, ""  # it trails the code of the line above
    else:
        while first and lines[first - 1].lstrip().startswith(marker):
            first -= 1
    if first == row:
        return row, ""
    comment = b"\n".join(lines[first:row]).decode()[: MAX_DOC + MAX_DOC // 4].rstrip()
    if comment.endswith("*/"):
        comment = comment[:-1].rstrip("*")
    return first, _MARKS.sub("\n", f"\n{comment}").strip()[:MAX_DOC]


def one_line(source: bytes, marker: bytes) -> str:
    """A signature without its line comments, which would seem to cover all that follows them."""
    if marker in source:
        source = re.sub(_STRING + rb"|\s%s.*" % re.escape(marker), rb"\1", source)
    text = source.decode(errors="ignore").strip()
    if "\n" in text or "  " in text or "\t" in text:
        text = _PADDING.sub("", " ".join(text[: 4 * MAX_SIGNATURE].split()))
    text = text.rstrip(" {:;=,")
    return text if len(text) <= MAX_SIGNATURE else text[: MAX_SIGNATURE - 1] + "…"
