"""Django and Jinja templates: the templates, filters, tags, routes and members that one names.

Both engines find their tags with a regular expression, and so does this. A name that a framework
must look up is recorded as a call of one of the external functions below, with the name as its
argument: `{{ price|round }}` is `template.filter("round")`.
"""

import re
from collections.abc import Iterator

from contextshrinker.core import UNKNOWN, FileFacts, Lowering, Op, Role

INCLUDE, FILTER, GLOBAL = "template.include", "template.filter", "template.global"
URL = "template.url"

_TAG = re.compile(rb"\{#.*?(?:#\}|\Z)|\{\{(.*?)(?:\}\}|\Z)|\{%[-+]?(.*?)(?:%\}|\Z)", re.DOTALL)
_TOKEN = re.compile(
    rb"""(?x) "(?P<string>[^"]*)" | '(?P<quoted>[^']*)'
    | \|\s*(?P<filter>\w+) | \.(?P<member>[A-Za-z_]\w*) | (?P<function>\w+)\( | (?P<word>\w+)"""
)
_UNREAD = {b"comment": b"endcomment", b"verbatim": b"endverbatim", b"raw": b"endraw"}
_TAKES_NAME = {b"extends": INCLUDE, b"include": INCLUDE, b"import": INCLUDE, b"from": INCLUDE}
_TAKES_NAME |= {b"url": URL, b"url_for": URL}
_KEYWORDS = {b"if", b"elif", b"else", b"for", b"empty", b"block", b"load", b"with", b"set"}


class TemplateFile(Lowering):
    _line, _line_start, _offset = 0, 0, 0  # the last position that was asked for

    def run(self) -> FileFacts:
        for tokens, is_statement in self._tags():
            if is_statement and tokens[0].lastgroup == "word":
                self._statement(tokens[0])
            for token, following in zip(tokens, [*tokens[1:], None], strict=True):
                self._token(token, following)
        return self.finish()

    def _tags(self) -> Iterator[tuple[list[re.Match[bytes]], bool]]:
        """The tokens of each tag that is not commented out, and whether it is a `{% %}`."""
        source, awaited = self.file.source, None
        for tag in _TAG.finditer(source):
            tokens = (
                list(_TOKEN.finditer(source, *tag.span(tag.lastindex))) if tag.lastindex else []
            )
            keyword = tokens[0][0] if tokens and tag[2] else b""
            if awaited:
                awaited = None if keyword == awaited else awaited
            elif keyword in _UNREAD:
                awaited = _UNREAD[keyword]
            elif tokens:
                yield tokens, bool(keyword)

    def _statement(self, name: re.Match[bytes]) -> None:
        word = name[0]
        if word not in _KEYWORDS and word not in _TAKES_NAME and not word.startswith(b"end"):
            self._name(GLOBAL, word, name.start())

    def _token(self, token: re.Match[bytes], following: re.Match[bytes] | None) -> None:
        kind = token.lastgroup or ""
        word, offset = token[kind], token.start(kind)
        if kind == "filter":
            self._name(FILTER, word, offset)
        elif kind == "member":  # Django calls a method that is only named
            self.use(Role.CALL, self.member(UNKNOWN, word.decode()), self._position(offset))
        elif word in _TAKES_NAME and kind in ("word", "function"):
            if following and following.lastgroup in ("string", "quoted"):
                self._name(_TAKES_NAME[word], following[0][1:-1], offset)
        elif kind == "function":
            self._name(GLOBAL, word, offset)

    def _name(self, function: str, name: bytes, offset: int) -> None:
        call = self.call(self.add(Op.EXTERNAL, function), self.string(name.decode()))
        self.call_site(call, self._position(offset))

    def _position(self, offset: int) -> tuple[int, int]:
        """The row and column of an offset, which is never before the last one asked for."""
        source = self.file.source
        if lines := source.count(b"\n", self._offset, offset):
            self._line += lines
            self._line_start = source.rfind(b"\n", 0, offset) + 1
        self._offset = offset
        return self._line, offset - self._line_start
