"""Finds the credentials that stand in ordinary files, and masks them.

    API_KEY: str = "k3J9x2Lm8Qw7"    becomes    API_KEY: str = "<redacted>"

A file is examined once, as it is indexed. Plugins parse it `blanked`, and everything else reads it
`masked`, so no fact, reply, page or model gets a credential. A credential is known by its format,
or by the name that it is bound to. Whether a value can be one is for `secret_values` to say.

No span holds a line end, so lines keep their numbers. Every search starts at a fixed word and
looks a bounded way on, so the cost is linear however long a line is.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TypeAlias

from contextshrinker.core.search.secret_values import Doubt, is_credential, is_plain_password
from contextshrinker.core.workspace.kinds import extension

Span: TypeAlias = tuple[int, int]

MASK = "<redacted>"
_BLANK = "REDACTED"  # a word, which breaks the syntax of no string, comment or markup

_TOKEN_PREFIX = r"""(?x)
    sk- | sk_live_ | sk_test_ | rk_live_ | whsec_ | gh[pousr]_ | github_pat_ | glpat- | xox[abprs]-
    | xapp- | hf_ | npm_ | pypi- | shpat_ | dop_v1_ | SG\. | AKIA | ASIA | AIza | GOCSPX- | eyJ
    | hooks\.slack\.com/
"""
_TOKEN = r"(?>(?:[\w.-]|/(?=\w))+)"
_AWS_KEY = r"A[KS]IA[A-Z2-7]{16}"  # which may look like one word
_LONG_RUN = "a" * 16  # of letters and digits, which every such token holds and little code does
_RUNS = bytes(ord("a" if chr(code).isalnum() else " ") for code in range(256))
_URL_PASSWORD = r"""://[^\s/:@"'`]{0,80}:([^\s/"'`\\]{1,200})@"""
_CURL_PASSWORD = r"""(?x)
    curl [ ] (?:[^\n\\]|\\[\s\S]){0,300}? (?<=\s) (?:-u|--user) [ =]? ["']? [^\s:"']{0,80} :
    ([^\s"'`\\]{1,200})
"""
_MYSQL_PASSWORD = r"""mysql\w{0,9} [^\n|;&]{0,200}?(?<= )-p(?!\d+:)["']?([^\s"'`\\]{1,200})"""
_LOGIN_PAIR = r"""(?x)
    uth (?: [ ]?=[ ]? | (?<=BasicAuth) | (?<=basic_auth) )
    \( [^,()\n]{1,80} ,[ ]? ["'] ([^\s"'\\]{1,200}) ["'] \)
"""
_LOGINS = {
    "://": _URL_PASSWORD,
    "curl ": _CURL_PASSWORD,
    "mysql": _MYSQL_PASSWORD,
    "uth": _LOGIN_PAIR,
}
_SCHEME_VALUE = r" +([\w.~+/=-]{12,}+)"
_KEY_HEADER = r"-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
_KEY_LINE = r"\\.|([A-Za-z0-9+/=]{20,})"
_FULL_KEY_LINE = r"\\.|([A-Za-z0-9+/=]{60,})"
_LAST_KEY_LINES = r"""(?m)(?:^[ \t]*+|\\n|["'])([A-Za-z0-9+/=]{4,19})(?=["'\\]|$)"""

_NAME_PARTS = ("pass", "pwd", "secret", "token", "key", "auth", "credential", "salt", "identified")
_CREDENTIAL_NAME = r"""(?x)
    (?: pass(?:word|wd|phrase) | (?<![a-z])(?:pass|pwd) | secret | token | identified
      | requirepass | masterauth
      | (?:api|app|access|secret|private|signing|encryption|master|account|license)_?key )
    (?:_?(?:base|value|prod|production|staging|dev|test|live|old|new|\d+))? $
"""
_LITERAL = (
    r"""(?:[bBrRuU@]{0,2})(?:\"\"\"|'''|["'`])(?P<value>(?>(?:[^"'`\\\n]|\\.){1,4000}))["'`]"""
)
_BARE = r"""(?P<value>[^\s"'`\\,;&<>(){}\[\]|]{1,4000}+)(?![({\[])"""
_TYPE = r"(?:\??: *[\w&][\w.\[\]<>|?' ]{0,40}?| [\w.\[\]]{1,20}|\[\d{0,4}\]| \{ get;[\w; ]{0,20}\})"
_BINDS_LITERAL = rf"""(?x)
    (?: ["'`]?[\])]?[ ]{{0,40}} (?:[=!]==?|=>|:=|[=:]|\|\||\?[?:=]|or\b)
      | (?-x:{_TYPE})[ ]{{0,40}}=
      | ["']?,?\s{{1,80}}["']?value["']?[ ]?[:=]          # a name and a value, side by side
      | [({{]                                             # a setter, or C++'s initialiser
      | (?P<adjacent> ["'],(?!\s{{0,80}}"[^"]{{0,80}}"[ ]?:) \s{{0,80}}(?:default[ ]?=)?
                    | (?i:[ ]by)?[ ] )                    # a default, SQL or an option
    ) \s{{0,80}} {_LITERAL}
"""
_BINDS_BARE = rf"""(?:["']? {{0,40}}(?::-|[:?]?=|:) {{0,40}}|\s{{1,80}}value: ){_BARE}"""
_BINDS_WORD = rf" {_BARE}"
_BINDS_ELEMENT = (
    r"""["']?>\s{0,80}(?:<value>|<!\[CDATA\[)?(?P<value>[^\s<\]]{1,4000}+)\s{0,80}[<\]]"""
)
_BINDS_LINE = r""" {0,40}[:=] {0,40}(?P<value>[^\s"'\[{|>#&*!](?>(?:\S| (?![ #])){0,4000}))"""
_BINDS_BLOCK = r" *: *[|>][-+]?\n(?P<value>( +)[^\n]+(?:\n\2[^\n]*)*)"
_LATER_LITERAL = r"""(?:[^\n;]{0,120}?|[^\n;]{0,80}[(=]\s{1,80})["'`]([^\s"'`\\]{16,400}+)["'`]"""

_LINE_SETTINGS = frozenset([".yaml", ".yml", ".ini", ".cfg", ".cnf", ".conf", ".properties"])
_OTHER_SETTINGS = r"""(?ix)
    .*\.(?:jsonc?|toml|xml|config|plist|sh|bash|zsh|csh|fish|bat|cmd|mk|sql|env|service|http)
    | (?:.*/)?makefile
    | (?:.*[/.])?(?:docker|container)file(?:\.\w+)?
"""
_TEMPLATE_ENDING = r"(?i)\.(?:j2|jinja2?|erb|tm?pl|template|example|sample|dist|default|in)$"
_TRANSLATIONS = r"(?i)(?:^|/)(?:i18n|l10n|_?locales?|langs?|translations?|messages)[/._]"
_PROSE = frozenset([".md", ".mdx", ".rst", ".txt", ""])

_compiled = cache(re.compile)  # on first use: most commands mask nothing


def find_secrets(path: str, text: str) -> tuple[Span, ...]:
    """Where the credentials of a file are, in order and apart."""
    plain = text.encode("ascii", "replace").decode()  # whose lower case has the same offsets
    spans: list[Span] = []
    found = [*_by_format(plain), *_Bindings(path, plain).secrets(), *_in_quoted_code(path, plain)]
    for start, end in sorted(found):
        if spans and start <= spans[-1][1]:
            start, earlier_end = spans.pop()
            end = max(end, earlier_end)
        spans.append((start, end))
    return tuple(spans)


def masked(text: str, secrets: Iterable[Span]) -> str:
    """The text as it may be shown or sent."""
    return "".join(kept + (secret and MASK) for kept, secret in _split(text, secrets))


def blanked(text: str, secrets: Iterable[Span]) -> str:
    """The text for a parser: each credential is a word of as many bytes, so columns hold."""
    parts = []
    for kept, secret in _split(text, secrets):
        width = len(secret.encode())
        parts += [kept, _BLANK.ljust(width, "_")[:width]]
    return "".join(parts)


def blanks_as_masks(quoted: str) -> str:
    """A piece of a blanked text, as it is shown."""
    return re.sub(rf"{_BLANK}_+", MASK, quoted) if _BLANK in quoted else quoted


def redact(path: str, text: str) -> str:
    """Mask a text that is not in the index."""
    return masked(text, find_secrets(path, text))


def _split(text: str, secrets: Iterable[Span]) -> Iterator[tuple[str, str]]:
    position = 0
    for start, end in secrets:
        yield text[position:start], text[start:end]
        position = end
    yield text[position:], ""


def _is_action(value: str) -> bool:
    """Whether it may name the handler of a route, as in `get("/password", "Account@edit")`."""
    return bool(re.fullmatch(r"\\*[A-Z][A-Za-z\\]+(?:::?|@)[a-z][A-Za-z]+", value))


def _occurrences(word: str, text: str) -> Iterator[int]:
    position = text.find(word)
    while position >= 0:
        yield position
        position = text.find(word, position + len(word))


def _matches(start: str, pattern: str, text: str) -> Iterable[re.Match[str]]:
    """Most files lack the words that a pattern starts with, and so need not have it compiled."""
    position = text.find(start)
    return _compiled(pattern).finditer(text, position) if position >= 0 else ()


def _by_format(text: str) -> Iterator[Span]:
    """Well-known tokens, passwords in URLs and commands, HTTP credentials and private keys."""
    yield from _tokens(text)
    for start, pattern in _LOGINS.items():
        for login in _matches(start, pattern, text):
            if is_credential(login[1], Doubt.NONE):
                yield login.span(1)
    for scheme in ("Bearer", "Basic", "Token"):
        for header in _matches(f"{scheme} ", scheme + _SCHEME_VALUE, text):
            if is_credential(header[1], Doubt.MUCH):
                yield header.span(1)
    for header in _matches("-----BEGIN ", _KEY_HEADER, text):
        yield from _key_lines(text, header.end())


def _in_quoted_code(path: str, text: str) -> Iterator[Span]:
    """Bindings whose quotes are escaped, as in a notebook's cell or in JSON within a string."""
    for rest in _matches('\\"', r'\\".*', text):
        offset = text.rfind("\n", 0, rest.start()) + 1
        line = text[offset : rest.end()]
        escapes = [escape.start() for escape in re.finditer(r"\\.", line) if escape[0] == '\\"']
        quotes = [position - count for count, position in enumerate(escapes)]  # once unescaped
        unescaped = re.sub(r'(\\[^"])|\\(")', r"\1\2", line)
        for start, end in _Bindings(path, unescaped).secrets():
            yield (
                offset + start + bisect_left(quotes, start),
                offset + end + bisect_left(quotes, end),
            )


def _tokens(text: str) -> Iterator[Span]:
    searched = 0
    for run in _occurrences(_LONG_RUN, text.encode().translate(_RUNS).decode()):
        for prefix in _compiled(_TOKEN_PREFIX).finditer(text, max(run - 60, searched), run + 4):
            start = prefix.start()
            if re.match(r"\w", text[start - 1 : start]):
                continue
            if (token := _compiled(_TOKEN).match(text, prefix.end())) and token.end() > run:
                searched = token.end()
                if is_credential(token[0], Doubt.SOME) or re.fullmatch(
                    _AWS_KEY, text[start:searched]
                ):
                    yield start, searched
                break


def _key_lines(text: str, start: int) -> Iterator[Span]:
    """The encoded lines of a private key, without the quotes and operators that join them."""
    if not _compiled(r"[A-Za-z0-9+/]{40}").search(text, start, start + 400):
        return  # code that only names the header
    end = text.find("-----", start)
    is_whole = end >= 0 and text.startswith("-----END", end)
    # Where a key is cut short, code follows, and only a full line can be told from a name.
    for pattern in (_KEY_LINE, _LAST_KEY_LINES) if is_whole else (_FULL_KEY_LINE,):
        lines = _compiled(pattern).finditer(text, start, end if end >= 0 else len(text))
        yield from (line.span(1) for line in lines if line[1])


class _Bindings:
    """The values that one file binds to names such as `password` and `apiKey`."""

    def __init__(self, path: str, text: str) -> None:
        self._text = text
        # `app.yml.j2` is written as `app.yml` is, and `app.tpl` as anything.
        path, is_template = re.subn(_TEMPLATE_ENDING, "", path)
        kind = extension(path)
        self._has_line_values = kind in _LINE_SETTINGS
        self._is_settings = self._has_line_values or bool(
            re.fullmatch(_OTHER_SETTINGS, path) or re.match(r"#!.{0,40}sh\b", text)
        )
        self._is_prose = kind in _PROSE or bool(is_template and not kind.startswith("."))
        self._is_translation = bool(re.search(_TRANSLATIONS, path))

    def secrets(self) -> Iterator[Span]:
        lower, rest_of_name = self._text.lower(), _compiled(r"[\w-]{0,40}").match
        ends = {
            rest.end()
            for part in _NAME_PARTS
            for start in _occurrences(part, lower)
            if (rest := rest_of_name(lower, start))
        }
        covered = 0
        for end in sorted(ends):
            if end > covered:
                for span in self._bound_at(end):
                    covered = span[1]
                    yield span

    def _bound_at(self, end: int) -> Iterator[Span]:
        """The credentials that are bound to the name that ends here."""
        text = self._text
        if self._is_settings and (block := _compiled(_BINDS_BLOCK).match(text, end)):
            if self._doubt(self._name(end)) is Doubt.NONE:
                lines = _compiled(r"\S[^\n]*").finditer(text, *block.span("value"))
                yield from (line.span() for line in lines)
            return
        if bound := self._value_at(end):
            name = self._name(end)
            is_adjacent = bool(bound.groupdict().get("adjacent"))
            if is_adjacent and text[end - len(name) - 1] == "/" and _is_action(bound["value"]):
                return
            doubt = self._doubt(name, is_adjacent)
            is_assigned = bound.re.pattern == _BINDS_LITERAL and not is_adjacent
            if doubt is Doubt.SOME and is_assigned and is_plain_password(name, bound["value"]):
                doubt = Doubt.NONE
            if is_credential(bound["value"], doubt, name):
                yield bound.span("value")
                return
        later = _compiled(_LATER_LITERAL).match(text, end)
        if later and is_credential(later[1], Doubt.MUCH) and self._is_quoted(later.start(1)):
            yield later.span(1)

    def _value_at(self, end: int) -> re.Match[str] | None:
        text = self._text
        if literal := _compiled(_BINDS_LITERAL).match(text, end):
            return literal if self._is_quoted(literal.start("value")) else None
        line = _compiled(_BINDS_LINE).match(text, end) if self._has_line_values else None
        if line and re.fullmatch(r"\s*+(?:- )?[\w.-]+", self._line_before(end)):
            return line
        if bare := _compiled(_BINDS_BARE).match(text, end):
            return bare if self._may_be_bare(end) else None
        if not (self._is_settings or self._is_prose):
            return None
        before = self._line_before(end)
        is_directive = self._has_line_values and re.fullmatch(r"\s*[\w-]+", before)
        if is_directive or re.search(r"(?:^ENV |\bsetenv |\bset -\w+ | --)[\w-]+$", before):
            return _compiled(_BINDS_WORD).match(text, end)
        if re.search(r"</[\w:.-]+$", before):
            return None
        return _compiled(_BINDS_ELEMENT).match(text, end)

    def _is_quoted(self, start: int) -> bool:
        """Not so the code between two strings, as in `"bad token " + name() + "!"`."""
        quotes = self._line_before(start).count(self._text[start - 1])
        return quotes % 2 == 1 or self._text[start] not in " +,.%)]};:"

    def _may_be_bare(self, end: int) -> bool:
        """In code, a value without quotes is an expression, unless a string or comment holds it."""
        if self._is_settings or self._is_prose:
            return True
        before = self._line_before(end)
        if before.lstrip().startswith(("# ", "// ", "* ", "-- ")):
            return True
        return self._text[end] == "=" and (before.count('"') + before.count("'")) % 2 == 1

    def _doubt(self, name: str, is_adjacent: bool = False) -> Doubt:
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|[.-]", "_", name).lower()
        if self._is_translation or not _compiled(_CREDENTIAL_NAME).search(words):
            return Doubt.MUCH
        is_constant = name.isupper() and "TOKEN" not in name  # a lexer's tokens are plain words
        is_setting = self._is_settings and not is_adjacent  # a list may just go on after the name
        return Doubt.NONE if is_setting or is_constant else Doubt.SOME

    def _name(self, end: int) -> str:
        backwards = self._text[max(end - 60, 0) : end][::-1]
        return re.split(r"[^\w.-]", backwards, maxsplit=1)[0][::-1]

    def _line_before(self, end: int) -> str:
        return self._text[max(end - 200, 0) : end].rpartition("\n")[2]
