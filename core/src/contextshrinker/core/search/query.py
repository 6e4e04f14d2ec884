"""What a question asks for, as terms."""

import re
from itertools import pairwise

from attrs import frozen

from contextshrinker.core.errors import ContextShrinkerError
from contextshrinker.core.search.format import Mark
from contextshrinker.core.search.runtime_errors import without_runtime_words
from contextshrinker.core.search.terms import COMMON, joined_term, parts_of, spaced, term

MAX_LENGTH = 100_000
_REPORT_WORDS, _REPORT_WORDS_IN_LINES = 40, 12
_MAX_WORDS = 400
_FEWEST_KEYWORDS, _FEWEST_WITH_NAME = 5, 3  # fewer name a topic

_FILLER = """
    how what where when which who why does do did done can could should would will has have had
    i we you me my our there their them they these those than then so but not no into onto about
    via across between through during within also only just more some any all each such
    work works working happen happens implemented implementation code show find used use uses using
    add adds added fix fixes fixed support make allow
"""
FILLER_WORDS = frozenset(_FILLER.split())
_SENTENCE = """
    how what where when which who why does the a an of and for to in is are with from by on
"""
_SENTENCE_WORDS = frozenset(_SENTENCE.split())
_CHANGE_VERBS = """
    add allow avoid change correct deprecate disallow do don drop enable ensure expose fix implement
    improve include introduce keep make move only optimize optimise preserve prevent reduce refactor
    reject remove rename replace restore revert simplify skip stop support switch update use
"""
_CHANGE_TERMS = frozenset(map(term, _CHANGE_VERBS.split()))
_SYMBOL = re.compile(r"[\w$]+[?!]?(?:(?:\.|::|#|->|\\)[\w$]+[?!]?)*")
_CODE_NAME = re.compile(
    r"\b(?:\w{1,80}\.){0,4}\w*(?:[a-z\d][A-Z]|[A-Za-z\d]_[a-z\d])\w*|\b[A-Z]\w+\.[a-z]\w+"
)
_CLASS_AND_WORD = r"\b([A-Z][a-z\d]+[A-Z]\w*) (?=([a-z]\w+))"
_ABOUT = {
    Mark.TEST: re.compile(r"\b(?i:tests?|tested|fixtures?)\b|\b[Tt]est[_A-Z]"),
    Mark.ASIDE: re.compile(r"(?i)\b(examples?|demos?|samples?|benchmarks?|generated)\b"),
    Mark.NOT_CODE: re.compile(
        r"(?i)\b(readme|docs|documentation|changelog|guide|workflows?|ci|s?css|stylesheets?)\b"
        r"|\.(md|json|ya?ml|toml)\b"
    ),
}


@frozen
class Query:
    text: str
    words: dict[int, str]
    """The terms that a result should hold, with their spelling."""
    wholes: tuple[int, ...]
    """Identifiers of several parts, as they were written."""
    pairs: tuple[int, ...]
    """Neighbouring words, as if they were one identifier."""
    abbreviations: tuple[int, ...]
    """The first letters of long words, since code says `auth` for authentication."""
    symbol: tuple[str, ...]
    """The names in a query that is just one symbol, such as `Store.open`."""
    is_task: bool
    """Whether it describes a change to make, such as "fix the retry delay", and is no question."""
    is_keywords: bool
    """Whether it lists words and names that the code may hold, with no sentence around them."""
    wants: Mark
    """The kinds of file, other than production code, that the query speaks of."""
    is_report: bool
    """Whether it is a pasted report or trace, far longer than anyone would type."""


def parse(text: str) -> Query:
    text = text.encode(errors="replace").decode().replace("\0", " ").strip()
    if not text:
        raise ContextShrinkerError("The query is empty. Give a name, or a question in plain words.")
    if len(text) > MAX_LENGTH:
        raise ContextShrinkerError(
            f"The query has {len(text):,} characters. Shorten it to {MAX_LENGTH:,} or fewer."
        )
    own = without_runtime_words(text)
    written = [parts for word in spaced(own).split() if (parts := parts_of(word.decode()))]
    telling = [parts for parts in written if len(parts) > 1 or parts[0] not in FILLER_WORDS]
    words = _words(telling) or _words(written)
    symbol = text.strip("`'\"").removesuffix("()")
    starts_with_word = len(written) > 2 and len(written[0]) == 1
    return Query(
        text,
        words,
        wholes=_joined([parts for parts in written if len(parts) > 1]),
        pairs=_joined([left + right for left, right in pairwise(written)]),
        abbreviations=tuple(
            term(word[:size]) for word in words.values() for size in range(3, min(len(word) - 2, 7))
        ),
        symbol=tuple(re.findall(r"[\w$]+[?!]?", symbol)) if _SYMBOL.fullmatch(symbol) else (),
        is_task=starts_with_word and term(written[0][0]) in _CHANGE_TERMS,
        is_keywords=_is_keywords(own),
        wants=Mark(sum(mark for mark, pattern in _ABOUT.items() if pattern.search(text))),
        is_report=len(written) > (_REPORT_WORDS_IN_LINES if "\n" in text else _REPORT_WORDS),
    )


def code_names(text: str) -> list[str]:
    """The words that only code would spell so, such as `createJob` or `Store.open`.

    A class with a word after it, as in `UpdatePdf post`, may be a method too.
    """
    text = re.sub(r"(?<=\w)(?:::|#|->)(?=\w)", ".", text)
    methods = [".".join(pair) for pair in re.findall(_CLASS_AND_WORD, text)]
    return list(dict.fromkeys(_CODE_NAME.findall(text) + methods))


def spellings(text: str) -> list[str]:
    """The words with a mark inside, such as `is:tagged`, which code may hold just so."""
    words = (word.strip("`'\".,;:()") for word in text.split())
    return [word for word in dict.fromkeys(words) if re.search(r"\w\w[-:./=]\w\w", word)]


def _is_keywords(text: str) -> bool:
    words = text.lower().split()
    fewest = _FEWEST_WITH_NAME if _CODE_NAME.search(text) else _FEWEST_KEYWORDS
    return len(words) >= fewest and _SENTENCE_WORDS.isdisjoint(words)


def _words(written: list[list[str]]) -> dict[int, str]:
    parts = dict.fromkeys(part for parts in written for part in parts if part not in COMMON)
    return {term(part): part for part in list(parts)[:_MAX_WORDS]}


def _joined(identifiers: list[list[str]]) -> tuple[int, ...]:
    return tuple(dict.fromkeys(map(joined_term, identifiers[:_MAX_WORDS])))
