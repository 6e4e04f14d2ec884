"""Repairs syntax that is newer than the grammar, keeping every offset and line.

It runs only on a file that did not parse, and what it blanks means nothing to a call graph.
"""

import re

_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_INNER = rb"(?:=>|[^<>`])"
_TYPE_ARGUMENTS = rb"<(?!/)(?>(?:%b|<(?>(?:%b|<(?>%b{0,200})>){0,200})>){1,1000})>" % (
    _INNER,
    _INNER,
    _INNER,
)
# The first group of each is blanked.
_UNREAD = [
    re.compile(pattern)
    for pattern in (
        rb"[<,\s](in +out|in|out) +(?=[A-Z]\w*(?: extends| =|[,>]))(?<![\w'\"`)\]] in )",
        rb"export (type) \*",
        rb"import +(defer|source) +(?!from\b)",
        rb"(?:static|override|abstract) +(accessor) +[\w#$]",
        rb"""from *["'][^"'\n]{0,300}["'] *((?:with|assert) *\{[^{}]{0,300}\})""",
        rb"for(?: await)? *\((await) +using ",
        rb"[\w)](%b)`" % _TYPE_ARGUMENTS,
        rb"(<typeof import\([^()]{1,300}\)>)\(",
        rb"import\([^()]{1,300}\)(?:\.\w+)*\.[A-Z]\w*(%b|\[\])" % _TYPE_ARGUMENTS,
    )
]
_USING_IN_LOOP = re.compile(rb"(for(?: await)? *\( *)using(?= +[\w$]+ +of\b)")
# A variable called `using` is taken for the keyword where it starts a statement.
_USING_AS_STATEMENT = rb"(?m)^[ \t]*using(?:\??\.\w|\[| *=)"
_USING_AS_NAME = rb"(?<![\w$.])using\b(?! +[\w$]+ *[=:])"
# In JSX, the grammar takes the `&` of a URL for the start of an entity. `|` is as good in code.
_BARE_AMPERSAND = re.compile(rb"&(?<=\w&)(?=\w)")
# Without a semicolon before it, a call signature's `<T>` is taken for the line above's.
_GENERIC_SIGNATURE = re.compile(
    rb"(?m)((?:[\w\])]|(?<!=)>)\n(?>(?:[ \t]*+(?://.*|/?\*.*)?\n){0,60})) (?= *<[\w\n])"
)
# And a member such as `in_stock` is taken for the operator `in`.
_KEYWORD_LOOKALIKE = re.compile(rb"([\w\]>'\"/]\n) (?= *in(?:stanceof)?[_\d]\w*\??:)")


def prepare(path: str, source: bytes) -> bytes:
    for syntax in _UNREAD:
        source = syntax.sub(_blank_group, source)
    source = _USING_IN_LOOP.sub(rb"\1const", source)
    if re.search(_USING_AS_STATEMENT, source):
        source = re.sub(_USING_AS_NAME, b"usinG", source)
    source = _KEYWORD_LOOKALIKE.sub(rb"\1;", source)
    if path.endswith("ts"):  # elsewhere, a line may start with an element
        source = _GENERIC_SIGNATURE.sub(rb"\1;", source)
    else:
        source = _BARE_AMPERSAND.sub(b"|", source)
    return source


def _blank_group(found: re.Match[bytes]) -> bytes:
    start, end = (offset - found.start() for offset in found.span(1))
    return found[0][:start] + found[1].translate(_BLANKS) + found[0][end:]
