"""Tells a feature that is described in words from the ways to name a symbol."""

import re

from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.query.routes import is_route

_FEWEST_WORDS = 3
_NOT_WORDS = re.compile(r"""\w\(.*\)[\s:;{]*$|\w:\d|, line \d|::.*["']|\.["']""")
_TITLED = "MATCH (s:Symbol {is_runnable: true}) WHERE contains(s.name, $name) RETURN s.id LIMIT 1"


def is_description(snapshot: Snapshot, text: str) -> bool:
    """Whether a text is words, and no signature, frame, route or title of a test."""
    if len(text.split()) < _FEWEST_WORDS or is_route(text) or _NOT_WORDS.search(text):
        return False
    if text.partition("::")[0].strip() in snapshot.entries:  # an ID, whose titles may hold words
        return False
    return not snapshot.graph().run(_TITLED, name=text.strip())
