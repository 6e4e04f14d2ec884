"""Repairs what the grammars cannot read without a preprocessor, keeping every offset.

    API int count(Bag *bag) LOCKS(mutex);       becomes       int count(Bag *bag)             ;

A macro is known by its capitals and its place, as its definition is in another file. All searches
run on a *mask* of the source, in which comments, strings and directives are blank.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

Span = tuple[int, int]

_NOISE = re.compile(
    rb"""//(?:\\\n|[^\n])*|/\*.*?(?:\*/|\Z)|R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*\""""
    rb"""|'(?:\\.[^'\n]{0,8}|[^'\\\n])'""",
    re.S,
)
_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(\w*)(?:\\\n|[^\n])*", re.M)
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_EXPORTED_CLASS = re.compile(
    rb"\b(?:class|struct)[ \t]+([A-Z][A-Z0-9_]{2,}(?:\([^()\n]*\))?)\s+(?!final\b)\w[\w:]*"
    rb"\s*(?:final\s*)?(?:\{|:[^:])"
)
_CONDITIONAL = re.compile(rb"if|el|endif")
_NEVER = re.compile(rb"\s*#\s*if\s+0\b")
# A test that is taken to fail, so that all the conditionals on one switch agree.
_UNSET = re.compile(rb"\s*#\s*if(def\b|\s+defined)[\s(]*+(?!__(cplusplus|linux|unix|GNUC|STDC))")
_BUILTIN = rb"(?:void|char|short|int|long|float|double|bool|signed|unsigned)\b"
_BEFORE_BUILTIN = re.compile(rb"([A-Z](?<!\w.)[A-Z0-9_]++)[ \t]+(?=%s)" % _BUILTIN)
_ELSE = re.compile(rb"\s*else\b")
_BOUNDARY = re.compile(rb"[;{}()]|\b(?:public|private|protected|signals|slots)\s*:(?!:)")
_LIST_HEAD = re.compile(rb"=\s*\{|\benum\b[^()]*$")
_BRACE = re.compile(rb"[{}]")
_TOKEN = re.compile(rb"operator\b\s*(?:\(\)|[^(]*)|(?:::\s*)?~?\w+|\[\[.*?\]\]|->|\S", re.S)
_MACRO = re.compile(rb"[A-Z][A-Z0-9_]{2,}|__(?!int\d)\w+|_[A-Z]\w*_")
_SURELY_NO_TYPE = re.compile(rb"API|EXPORT|EXTERN|CALL|INLINE|DECL|CONSTEXPR|STATIC|UNUSED|^__")
_QUALIFIER = re.compile(
    rb"const|volatile|static|extern|inline|virtual|explicit|constexpr|friend|mutable|typename"
    rb"|struct|class|union|enum|override|final|noexcept|throw|register|thread_local"
)
_OPENERS = (b"namespace", b"template", b"using", b"typedef", b"static_assert")
_CLASS_KEYS = (b"class", b"struct", b"union", b"enum")
_CONSTRUCTOR = re.compile(rb"~|\b(\w+)(?:<.*>)?::\1$|operator\s+\w")
_WRAPPER = re.compile(
    rb"\n([A-Z][A-Z0-9_]+\()\s*\w+[\s*]+\w[\w\s*]*\((?:[^(){};]|\([^(){};]*\))*\)(\))\s*[{;]"
)
_CONVENTION = re.compile(rb"\(\s*([A-Z][A-Z0-9_]{2,})\s*\*\s*\w+\s*\)\s*\(")  # `(API *name)(`
_FEATURE_TEST = re.compile(rb"__has_\w+\s*(\([^()]*\))")
_NEW_POINTERS = re.compile(rb"new(?<!\wnew)\s+(\w[\w:]*\s*\*+)(?=\s*\[)")
_MEMBER_POINTER = re.compile(rb"\((\w+::)\*\w+\)")
_THROUGH_MEMBER_POINTER = re.compile(rb"->(\*)")
_FORMAT = re.compile(rb'"\s*+(\w*PRI\w+)')  # as in `"%" PRIu64`
_VARIADIC_TYPE = re.compile(rb"va_arg\([^,()]+(,[^()]*)\)")
_EMPTY_DEFAULT = re.compile(rb"= (\{\})[,)]")
# In a body: a type as a macro's argument, and macros that stand for a statement or a loop's head.
_TYPE_ARGUMENT = re.compile(rb"[(,]\s*(struct|union|enum)\s+\w+\s*(?=,)")
_BARE_MACRO = re.compile(rb"[;{}:]\s*\n[ \t]*+([A-Z][A-Z0-9_]+)(?=[ \t]*\n\s*[\w{}]| \{\s)")
_LOOP_MACRO = re.compile(
    rb"^[ \t]*(?!(?:if|for|while|switch|catch|return)\b)\w+ ?\((?:[^(){};]|\([^(){};]*\))*\)( )\{",
    re.M,
)


class _Word(NamedTuple):
    """A name in a declaration, with its qualifiers and template arguments."""

    text: bytes
    start: int
    end: int
    after: int  # the end of the parentheses that follow it, if any do

    @property
    def is_macro(self) -> bool:
        return _MACRO.fullmatch(self.text) is not None

    @property
    def is_called(self) -> bool:
        return self.after > self.end


def without_silent_macros(source: bytes) -> list[Span] | None:
    """`class API Door {` and `UNUSED(void open()) {` can pass for functions, with no error."""
    gaps = [found.span(1) for found in _EXPORTED_CLASS.finditer(source)]
    gaps += [found.span(part) for found in _WRAPPER.finditer(source) for part in (1, 2)]
    edges = sorted([edge for gap in gaps for edge in gap])
    return list(pairwise([0, *edges, len(source)]))[::2] if edges else None


def prepare(source: bytes) -> bytes:
    return _Repair(source).run()


def _blanked(noise: bytes) -> bytes:
    """A directive goes on after a backslash, also in a comment."""
    if b"\\\n" not in noise:
        return noise.translate(_BLANKS)
    return b"\\\n".join([line.translate(_BLANKS) for line in noise.split(b"\\\n")])


class _Repair:
    def __init__(self, source: bytes) -> None:
        self._source, self._mask = bytearray(source), bytearray(source)
        for noise in _NOISE.finditer(source):
            (start, end), text = noise.span(), noise[0]
            self._mask[start:end] = blanks = _blanked(text)
            if text.startswith(b"/"):  # the grammars end a macro at a comment
                self._source[start:end] = blanks

    def run(self) -> bytes:
        self._conditionals()
        for found in _NEW_POINTERS.finditer(self._mask):
            self._source[found.start(1) : found.end(1)] = b"_" * len(found[1])
        for found in _EMPTY_DEFAULT.finditer(self._mask):
            self._source[found.start(1) : found.end(1)] = b"__"
        for found in list(_FORMAT.finditer(self._source)):
            self._blank(*found.span(1))
        for pattern in (_BEFORE_BUILTIN, _MEMBER_POINTER, _THROUGH_MEMBER_POINTER, _VARIADIC_TYPE):
            self._blank_all(pattern, 0, len(self._mask))
        self._declarations()
        return bytes(self._source)

    def _blank(self, start: int, end: int) -> None:
        self._source[start:end] = self._mask[start:end] = self._source[start:end].translate(_BLANKS)

    def _blank_all(self, pattern: re.Pattern[bytes], start: int, end: int) -> None:
        for found in list(pattern.finditer(self._mask, start, end)):
            self._blank(*found.span(1))

    # Conditionals

    def _conditionals(self) -> None:
        directives = [(found[1], found.span()) for found in _DIRECTIVE.finditer(bytes(self._mask))]
        for _, (start, end) in directives:
            self._mask[start:end] = self._mask[start:end].translate(_BLANKS)
            for test in list(_FEATURE_TEST.finditer(self._source, start, end)):
                self._blank(*test.span(1))
        open_groups: list[list[Span]] = []
        for word, span in directives:
            if word.startswith(b"if"):
                open_groups.append([span])
            elif word.startswith((b"el", b"endif")) and open_groups:
                open_groups[-1].append(span)
                if word == b"endif":
                    self._conditional(open_groups.pop())

    def _conditional(self, directives: list[Span]) -> None:
        """Where `#if` splits a statement, only one of its branches can be read."""
        branches = [(one[1], other[0]) for one, other in pairwise(directives)]
        if _NEVER.match(self._source, directives[0][0]):
            self._blank(*branches.pop(0))
        start, end = directives[0][0], directives[-1][1]
        before = self._mask[max(0, start - 2000) : start].rstrip()[-1:]
        are_whole = all(self._is_whole(*branch) for branch in branches)
        are_whole = are_whole and not _ELSE.match(self._mask, end)
        if are_whole and before in b";{}":
            return
        is_unset = len(branches) > 1 and _UNSET.match(self._source, start) is not None
        for span in directives:
            self._blank(*span)
        if are_whole and before in b":)":
            return
        if is_unset:
            first, last = branches.pop(0)
            self._blank(self._end_of_whole(first, last) if before in b";}" else first, last)
        for span in branches[1:]:
            self._blank(*span)

    def _end_of_whole(self, start: int, end: int) -> int:
        """Where the whole declarations at the start of a branch end."""
        depth, whole = 0, start
        for brace in _BRACE.finditer(self._mask, start, end):
            depth += 1 if brace[0] == b"{" else -1
            if depth < 0:
                break
            if not depth:
                whole = brace.end()
        return whole

    def _is_whole(self, start: int, end: int) -> bool:
        code = self._mask[start:end].strip()
        is_balanced = code.count(b"{") == code.count(b"}") and code.count(b"(") == code.count(b")")
        return is_balanced and code[-1:] in b";}" and not code.startswith((b"else", b"}"))

    # Declarations

    def _declarations(self) -> None:
        """Repair each head: what stands before a `;` or a `{`, outside any function."""
        mask, start, position, depth = self._mask, 0, 0, 0
        while found := _BOUNDARY.search(mask, position):
            sign, position = found[0], found.end()
            if sign in b"()":
                depth = max(0, depth + (1 if sign == b"(" else -1))
            elif not depth or sign == b";":
                holds_declarations = self._head(start, found.start(), bytes(sign))
                if sign == b"{" and not holds_declarations:
                    opening, position = position, self._body(position)
                    is_list = _LIST_HEAD.search(mask, start, opening) is not None
                    self._blank_directives(opening, position, is_list)
                start, depth = position, 0
        self._head(start, len(mask), b"}")

    def _blank_directives(self, start: int, end: int, is_list: bool) -> None:
        """A list can hold no directive, and a body reads best with all its branches in a row."""
        for directive in list(_DIRECTIVE.finditer(self._source, start, end)):
            if is_list or _CONDITIONAL.match(directive[1]):
                self._blank(*directive.span())

    def _body(self, start: int) -> int:
        end, depth = len(self._mask), 1
        for brace in _BRACE.finditer(self._mask, start):
            depth += 1 if brace[0] == b"{" else -1
            if not depth:
                end = brace.end()
                break
        self._blank_all(_TYPE_ARGUMENT, start, end)
        self._blank_all(_BARE_MACRO, start, end)
        for found in _LOOP_MACRO.finditer(self._mask, start, end):
            self._source[found.start(1)] = ord(";")
        return end

    def _head(self, start: int, end: int, closer: bytes) -> bool:
        """Blank a head's macros, and tell whether declarations follow its `{`."""
        self._blank_all(_CONVENTION, start, end)
        words = list(self._words(start, end))
        texts = [word.text for word in words]
        keywords = [index for index, text in enumerate(texts) if text in _OPENERS + _CLASS_KEYS]
        if closer not in b";{":  # macros that stand for whole declarations
            self._blank_macros(words)
            return False
        if keywords:
            self._blank_macros(words[: keywords[0]])
            words = words[keywords[0] :]
        if b"namespace" in texts or texts[-1:] == [b"extern"]:
            self._blank_macros(words[:-1] if len(words) > 2 else [])
            return True
        names = [w for w in words if not (_QUALIFIER.fullmatch(w.text) or w.text in _OPENERS)]
        is_function = any(word.is_called and not word.is_macro for word in names)
        if closer == b"{" and not is_function and not set(texts).isdisjoint(_CLASS_KEYS):
            self._blank_macros(names[:-1])
            rest = self._mask[names[-1].end : end] if names else b""
            return b"enum" not in texts and b"=" not in rest
        if names and b"using" not in texts:
            self._declarator(names, closer)
        return False

    def _declarator(self, words: list[_Word], closer: bytes) -> None:
        """Keep a name and one type before it."""
        plain = [word for word in words if not word.is_macro]
        called = [word for word in plain if word.is_called and word.text != b"decltype"]
        name = words[-1]
        if called:
            name = called[0]
        elif len(plain) > 1 and not re.match(_BUILTIN, plain[-1].text):
            name = plain[-1]
        index = words.index(name)
        before = words[:index]
        self._blank_macros(words[index + 1 :])
        if name.is_macro and name.is_called and all(word.is_called for word in before):
            self._blank_macros(before)  # as before `TEST("adds", "[sums]") {`
            if closer == b"{" and b'"' in self._source[name.end : name.after]:
                self._blank(self._mask.index(b"(", name.end) + 1, name.after - 1)
            return
        if before and all(word.is_macro for word in before) and not _CONSTRUCTOR.search(name.text):
            kept = max(reversed(before), key=lambda word: not _SURELY_NO_TYPE.search(word.text))
            self._blank(kept.end, kept.after)
            before.remove(kept)
        self._blank_macros(before)

    def _blank_macros(self, words: list[_Word]) -> None:
        for word in words:
            if word.is_macro:
                self._blank(word.start, word.after)

    def _words(self, start: int, end: int) -> Iterator[_Word]:
        """The names of a head, up to its value, its bases or its initialisers."""
        word: _Word | None = None
        round_depth = angle_depth = 0
        for token in list(_TOKEN.finditer(bytes(self._mask[start:end]))):
            text, token_end = token[0], start + token.end()
            if round_depth or text in (b"(", b"["):
                round_depth += (text in (b"(", b"[")) - (text in (b")", b"]"))
                if word and text == b")" and not round_depth and not angle_depth:
                    word = word._replace(after=token_end)
            elif angle_depth or text == b"<":
                angle_depth += (text == b"<") - (text == b">")
            elif text in (b"=", b":", b",", b"->"):
                break
            elif word and text.startswith(b"::") and not word.is_macro:
                word = _Word(word.text + text, word.start, token_end, token_end)
            elif text[-1:].isalnum() or text.endswith(b"_") or text.startswith(b"operator"):
                if word:
                    yield word
                word = _Word(text, start + token.start(), token_end, token_end)
        if word:
            yield word
