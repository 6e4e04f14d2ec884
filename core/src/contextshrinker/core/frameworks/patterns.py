r"""Spells a route that is a regular expression as other routes are spelt.

    /posts/(?P<id>\d+)/(?P<slug>[-\w]+)\.html    /posts/<int:id>/<slug>.html
    /files/{name:.+}                             /files/{name:path}

What decides which URL a route answers is kept: digits, the rest of the path, a choice of words, and
that a part is optional.
"""

import re

_INSIDE = r"(?:\\.|\[(?:\\.|[^\]\\])*\]|[^()\[\\])"
_BODY = rf"(?:{_INSIDE}|\((?:{_INSIDE}|\({_INSIDE}*\))*\))*"
_PART = re.compile(
    rf"""(?x) \{{(?P<braced>\w+):\s*(?P<rule>(?:[^{{}}]|\{{[^{{}}]*\}})*)\}}
    | (?P<colon>(?<!\w):\w+)?
      \((?:\?P?<(?P<name>\w+)>|(?P<plain>\?:))?(?P<body>{_BODY})\)(?P<optional>\?)?
    | \\(?P<escaped>[^\w]) | (?P<slash>/)\?$ | (?P<rest>\.[*+])$"""
)
_IS_PATTERN = re.compile(r"\\|\[.*\][+*{]|\.[+*]")
_KINDS = {
    "int": re.compile(r"(\\d|\[0-9\]|\[\\d\])([+*]|\{[\d,]+\})?"),
    "path": re.compile(r"\.[+*]\??"),
}
_WORDS = re.compile(r"[\w-]+(\|[\w-]+)*")
_LONGEST = 500


def readable(path: str) -> str:
    return _PART.sub(_spelt, path) if len(path) <= _LONGEST else path


def _spelt(part: re.Match[str]) -> str:
    if part["braced"]:
        if not _IS_PATTERN.search(part["rule"]):
            return part[0]
        kind = _kind(part["rule"])
        return f"{{{part['braced']}{kind and ':'}{kind}}}"
    if part["body"] is None:
        return part["escaped"] or part["slash"] or "*"
    return _group(part)


def _group(group: re.Match[str]) -> str:
    name, body, optional = group["name"] or "", group["body"], group["optional"] or ""
    kind = _kind(body)
    if group["colon"]:
        if not _IS_PATTERN.search(body):
            return group[0]
        return group["colon"] + ("*" if kind == "path" else optional)
    if not name and (group["plain"] or "(" in body or not _IS_PATTERN.search(body)):
        return f"({readable(body)}){optional}"
    if optional:
        return f"{{{name or 'value'}?}}"
    if _WORDS.fullmatch(body):
        return f"{{{name}:{body}}}"
    return f"<{kind}{kind and ':'}{name or 'value'}>"


def _kind(rule: str) -> str:
    return next((kind for kind, spelling in _KINDS.items() if spelling.fullmatch(rule)), "")
