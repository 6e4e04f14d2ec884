"""Programs whose comments say, line by line, what is called and what is not.

`## path` starts a file. `//> A.b C` names targets that the line calls, and `//! D` some that it
does not. A target is a name, the end of a qualified one, or the end of an ID.
"""

import re
from pathlib import Path

import pytest

PROGRAMS = sorted(Path(__file__).with_name("marked").glob("*.txt"))
MARK = re.compile(r"//([>!]) ([^/]*)")


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_each_line_calls_what_it_says(program, project):
    parts = re.split(r"(?m)^## (.*)\n", program.read_text(encoding="utf-8"))
    files = dict(zip(parts[1::2], parts[2::2], strict=True))
    calls = [edge for edge in project(files).edges() if edge.kind == "calls"]

    def is_called(path, number, name):
        here = [e.target for e in calls if e.source.file == path and number in e.lines]
        spellings = [text for t in here for text in (f"/{t.file}::{t.name}", f"/{t.id}")]
        return any(re.search(rf"[./:]{re.escape(name)}$", text) for text in spellings)

    marks = [
        (path, number, name, sign == ">")
        for path, text in files.items()
        for number, line in enumerate(text.split("\n"), 1)
        for sign, names in MARK.findall(line)
        for name in names.split()
    ]
    assert marks
    assert [mark for mark in marks if is_called(*mark[:3]) != mark[3]] == []
