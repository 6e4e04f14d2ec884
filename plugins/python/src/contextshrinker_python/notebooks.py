"""Reads the code cells of a Jupyter notebook as one module, at the lines of the notebook's file."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial

from attrs import evolve
from msgspec.structs import replace
from tree_sitter import Parser

from contextshrinker.core import FileFacts, ParsedFile

_STRING = re.compile(r'"((?>(?:[^"\\\n]|\\.)*))"(\s*:)?')
_MAGIC = re.compile(r"^(\s*)(?:%time(?:it)? +|[%!].*)")
_PYTHON_CELL_MAGICS = "%%time", "%%capture", "%%prun"


def notebook_facts(notebook: ParsedFile, lower: Callable[[ParsedFile], FileFacts]) -> FileFacts:
    code = list(_code_lines(notebook.source.decode()))
    source = "".join(f"{text}\n" for _, text in code).encode(errors="replace")
    root = Parser(notebook.grammar).parse(source).root_node
    facts = lower(evolve(notebook, source=source, root=root))
    numbers = [0, *(number for number, _ in code), code[-1][0] if code else 1]
    for each in facts.declarations:
        each.line, each.start_line = numbers[each.line], numbers[each.start_line]
        each.end_line = numbers[each.end_line]
        each.annotations = tuple(replace(a, line=numbers[a.line]) for a in each.annotations)
    facts.repeats = [
        replace(each, line=numbers[each.line], first_line=numbers[each.first_line])
        for each in facts.repeats
    ]
    facts.uses = [replace(use, line=numbers[use.line]) for use in facts.uses]
    facts.calls = [replace(call, line=numbers[call.line]) for call in facts.calls]
    facts.lambdas = {}
    return facts


def _code_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line of code, with the line of the file on which it stands."""
    for cell in json.loads(_with_line_numbers(text)).get("cells", []):
        pieces = cell.get("source", [])
        lines = []
        for piece in [pieces] if isinstance(pieces, str) else pieces:
            number, _, code = piece.partition(" ")
            lines += [(int(number), line) for line in code.splitlines()]
        first = lines[0][1] if lines else ""
        is_python = not first.startswith("%%") or first.startswith(_PYTHON_CELL_MAGICS)
        if is_python and cell.get("cell_type", "").endswith(" code"):
            yield from ((number, _MAGIC.sub(r"\1pass;", line)) for number, line in lines)


def _with_line_numbers(text: str) -> str:
    """JSON's parser forgets positions, so each string that is no key gets its line as a prefix."""
    lines = enumerate(text.split("\n"), 1)
    return "\n".join(_STRING.sub(partial(_numbered, number), line) for number, line in lines)


def _numbered(number: int, string: re.Match[str]) -> str:
    return string[0] if string[2] else f'"{number} {string[1]}"'
