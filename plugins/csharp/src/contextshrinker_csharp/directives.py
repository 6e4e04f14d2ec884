"""`#if` and its branches, of which the grammar reads only the first.

Which branch is compiled depends on the build, so all are read, one after the other. Where they
make no sense together, as with two headers for one method, only the first is.
"""

import re

_DIRECTIVE = re.compile(rb"(?m)^[ \t]*#[ \t]*(if|elif|else|endif)\b.*")


def all_branches(path: str, source: bytes) -> list[tuple[int, int]] | None:
    """The spans between the directives."""
    if b"#el" not in source:
        return None
    edges = [edge for directive in _DIRECTIVE.finditer(source) for edge in directive.span()]
    return list(zip([0, *edges[1::2]], [*edges[::2], len(source)], strict=True))


def first_branches(path: str, source: bytes) -> bytes:
    lines, in_later_branch = source.split(b"\n"), list[bool]()
    for number, line in enumerate(lines):
        if directive := _DIRECTIVE.match(line):
            if directive[1] != b"if":
                del in_later_branch[-1:]
            if directive[1] != b"endif":
                in_later_branch.append(directive[1] != b"if")
        if directive or any(in_later_branch):
            lines[number] = b" " * len(line)
    return b"\n".join(lines)
