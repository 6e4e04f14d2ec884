"""Tells a feature that is described in words from the ways to name a symbol."""

import re
from string import whitespace

from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.query.routes import is_route

_FEWEST_WORDS = 3
_PLACE_OR_TITLE = re.compile(r"""\w:\d|, line \d|\.["']""")
_TITLED = "MATCH (s:Symbol {is_runnable: true}) WHERE contains(s.name, $name) RETURN s.id LIMIT 1"


def is_description(snapshot: Snapshot, text: str) -> bool:
    """Whether a text is words, and no signature, frame, route or title of a test."""
    if len(text.split()) < _FEWEST_WORDS or is_route(text) or _is_code(text):
        return False
    if text.partition("::")[0].strip() in snapshot.entries:  # an ID, whose titles may hold words
        return False
    title = text.encode(errors="replace").decode().strip()  # Kùzu takes no lone surrogate
    return not snapshot.graph().run(_TITLED, name=title)


def _is_code(text: str) -> bool:
    """Whether it is a signature, a frame or a quoted ID. One pattern for all would be quadratic."""
    lines = text.rstrip(f"{whitespace}:;{{").split("\n")
    if lines[-1].endswith(")") and re.search(r"\w\(", lines[-1]):
        return True
    if any(re.search("[\"']", line.partition("::")[2]) for line in lines):
        return True
    return _PLACE_OR_TITLE.search(text) is not None
