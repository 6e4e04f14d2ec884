"""Reads the frames of a stack trace, and finds their files in the workspace.

A trace comes from another machine, so `/srv/app/shop/cart.py` is found by its longest ending that
is a file here. A frame in a library has no such file, or one that only shares its name.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from contextshrinker.core.text import shared_start

_PATH = r"(?P<path>(?:[A-Za-z]:)?[\w./\\@~+$\[\]-]{1,400}\.\w{1,8})"
_FRAMES = [
    r'File "(?P<path>[^"\n]{1,400})", line (?P<line>\d{1,7})(?:, in (?P<name>\w+))?',
    # The JVM's name only a file, whose folders are the package.
    r"\bat (?:\S{1,80}/)?(?P<package>(?:[a-z]\w*\.)*)[\w$.]{1,200}?\.(?P<name>[\w$<>]+)"
    r"\((?P<path>\w+\.\w+):(?P<line>\d{1,7})\)",
    rf"(?<![\w./\\@~+$\[\]-]){_PATH}"
    r"(?:\?\S{0,80}?)?(?::|\(|:line | on line )(?P<line>\d{1,7})\b",
]
_LIBRARY = re.compile(r"/(node_modules|vendor|pkg/mod|lib/python[\d.]*|go/src)/")
_INSTALLED = re.compile(r".*/(site|dist)-packages/")


class Frame(NamedTuple):
    file: str
    line: int
    name: str  # of the function, where the trace gives it


def frames_in(text: str, files: Collection[str]) -> list[Frame]:
    """The frames that lie in the workspace, the one nearest to the failure first."""
    found: dict[int, re.Match[str]] = {}
    for pattern in reversed(_FRAMES):
        found |= {match.end("line"): match for match in re.finditer(pattern, text)}
    if not found:
        return []
    by_name = defaultdict(list)
    for file in files:
        by_name[file.rpartition("/")[2]].append(file)
    frames = []
    # Python prints the failure last, and all others print it first.
    for _, match in sorted(found.items(), reverse='File "' in text):
        parts = match.groupdict("")
        path = parts.get("package", "").replace(".", "/") + parts["path"].replace("\\", "/")
        if local := _local_file(path, by_name[path.rpartition("/")[2]]):
            frames.append(Frame(local, int(parts["line"]), parts.get("name", "")))
    return list(dict.fromkeys(frames))


def _local_file(path: str, candidates: list[str]) -> str | None:
    inside = _INSTALLED.sub("", path)  # the project itself may have been installed
    steps = inside.split("/")[::-1]
    shared = {file: shared_start(steps, file.split("/")[::-1]) for file in candidates}
    best = [file for file, count in shared.items() if count == max(shared.values())]
    whole = [file for file in best if shared[file] in (len(steps), file.count("/") + 1)]
    if inside != path:
        whole = [file for file in best if shared[file] == len(steps)]
    elif _LIBRARY.search(f"/{path}"):
        return None
    elif not whole:
        whole = [file for file in best if shared[file] > 1]
    return whole[0] if len(whole) == 1 else None
