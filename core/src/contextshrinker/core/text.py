"""The one way that a file's bytes become text, so that every part counts lines alike."""

import io
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache


def decode(data: bytes) -> str:
    """Drop a BOM, make every line end in a line feed, and replace NUL."""
    text = data.decode(errors="replace")
    broken = text.count("\ufffd") - data.count("\ufffd".encode()) if "\ufffd" in text else 0
    # A UTF-8 file with a stray byte has more characters past ASCII that are whole than broken.
    if broken and 2 * broken > len(re.findall(r"[^\0-\x7f]", text)):
        import chardet

        encoding = chardet.detect(data, max_bytes=len(data))["encoding"]
        text = data.decode(encoding or "utf-8", "replace")
    text = io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
    return text.removeprefix("\ufeff").replace("\0", "\ufffd")


@lru_cache(64)
def whole_word(word: str) -> re.Pattern[str]:
    """Finds a word as `grep -w` does. A pattern that starts with a literal is found sooner."""
    literal = re.escape(word)
    return re.compile(rf"{literal}(?!\w)(?<!\w{literal})", re.ASCII)


def shared_start(first: Iterable[str], second: Iterable[str]) -> int:
    """How many items, such as lines or folders, two sequences begin with alike."""
    count = 0
    for ours, theirs in zip(first, second, strict=False):
        if ours != theirs:
            break
        count += 1
    return count


def with_receiver(lines: Sequence[str], number: int) -> str:
    """A line of code. If it goes on with a chain of calls, the line before it comes first."""
    line = lines[number - 1].strip()
    return lines[number - 2].strip() + line if line.startswith((".", "?.", "->")) else line
