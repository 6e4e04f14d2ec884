"""One file's part of the search index, as a pure function of the file.

Every line of a project passes through here in the first pass, so loops over words stay in C.
"""

import re
from array import array
from collections import Counter
from collections.abc import Iterable
from itertools import chain

import msgspec
from xxhash import xxh3_64

from contextshrinker.core.facts import CALLABLE_KINDS, TYPE_KINDS, Declaration, FileFacts, Trait
from contextshrinker.core.roles import lies_among_tests
from contextshrinker.core.search.chunks import cut
from contextshrinker.core.search.format import Digest, Mark
from contextshrinker.core.search.outline import guess_definitions, guess_sections
from contextshrinker.core.search.terms import Memo, spaced, terms_in, terms_of
from contextshrinker.core.workspace.kinds import CODE, RECORDS, STYLE, extension

_TEST_PATH = re.compile(
    r"(^|/)(specs?|__mocks__|fixtures|\w+[_-]tests?)/"
    r"|(^|/)(tests?[_.][^/]*|[^/]*([._-](tests?|spec)|[a-z]Tests?)\.\w+)$"
)
_ASIDE_PATH = re.compile(r"(^|/)_?(examples?|demos?|samples?|bench|benches|benchmarks?)/")
_PACKAGE_PATH = re.compile(r"/(com|org|net|io)/.*")  # `com/example/` is a name, not an example
_TEST_OWNERS = ("tests.", "test.")
_FOLDER_STEMS = frozenset(["index", "mod", "__init__", "main", "lib"])
_IMPORT = re.compile(
    rb"^ *(?:import|from|(?:pub |pub crate  )?use|using|require|include|package|namespace)\b",
    re.MULTILINE,
)
_LICENCE = re.compile(rb"Copyright|License|SPDX")
_KIND_MARKS = dict.fromkeys(CALLABLE_KINDS, int(Mark.FUNCTION)) | dict.fromkeys(
    TYPE_KINDS, int(Mark.TYPE)
)


def digest(path: str, text: str, facts: FileFacts | None) -> bytes:
    """What `SearchIndex` needs of a file. Without facts, definitions are guessed."""
    declared = facts is not None and facts.is_source
    definitions = facts.declarations if facts and declared else _guess(path, text)
    guessed = 0 if declared else int(Mark.GUESSED)
    marks = [_KIND_MARKS.get(each.kind, 0) | guessed for each in definitions]
    for index, each in enumerate(definitions):
        if Trait.TEST_CODE in each.traits if declared else each.id.startswith(_TEST_OWNERS):
            marks[index] |= Mark.TEST

    lines = spaced(text).split(b"\n")
    spans, chunk_definitions, lengths = array("I"), array("i"), array("I")
    sizes, terms, chunk_marks, counts = array("I"), array("I"), bytearray(), list[int]()
    for first, last, index in cut(lines, definitions):
        words = b"\n".join(lines[first - 1 : last])
        bag = Counter(terms_in(words))
        spans.extend((first, last))
        chunk_definitions.append(index)
        chunk_marks.append(marks[index] if index >= 0 else _loose_marks(words, first))
        lengths.append(sum(bag.values()))
        sizes.append(len(bag))
        terms.fromlist(list(bag))
        counts += bag.values()
    if max(counts, default=0) > 255:
        counts = [min(count, 255) for count in counts]

    *folders, stem = path.removesuffix(extension(path) if "." in path else "").split("/")
    stem = folders.pop() if stem in _FOLDER_STEMS and folders else stem
    return msgspec.msgpack.encode(
        Digest(
            file_key(path, text, spans.tobytes()),
            bytes([_file_marks(path, facts)]),
            _pack(terms_of(stem)),
            _pack(terms_of(" ".join(folders))),
            spans.tobytes(),
            bytes(chunk_marks),
            chunk_definitions.tobytes(),
            lengths.tobytes(),
            sizes.tobytes(),
            terms.tobytes(),
            bytes(counts),
            _texts([each.id for each in definitions]),
            _texts([each.name for each in definitions]),
            _pack([each.line for each in definitions]),
            bytes(marks),
            *_rows([_name_terms(each.name) for each in definitions]),
            *_rows([_name_terms(each.owner) for each in definitions]),
            *_rows([{*terms_of(each.doc)} if each.doc else () for each in definitions]),
        )
    )


def file_key(path: str, text: str, spans: bytes) -> bytes:
    """Equal for two files only if their chunks are."""
    return xxh3_64(f"{path}\0{text}\0".encode(errors="replace") + spans).digest()


def _guess(path: str, text: str) -> list[Declaration]:
    kind = extension(path)
    if kind in CODE or kind in STYLE:
        return guess_definitions(text.split("\n"))
    return guess_sections(text.split("\n")) if kind in (".md", ".mdx") else []


def _file_marks(path: str, facts: FileFacts | None) -> int:
    marks = Mark(0)
    kind, is_source = extension(path), bool(facts and facts.is_source)
    is_test = lies_among_tests(path) or _TEST_PATH.search(path)
    if facts.is_test if facts and is_source else is_test:
        marks |= Mark.TEST
    is_generated = kind in RECORDS or (facts and facts.is_generated)
    if is_generated or _ASIDE_PATH.search(_PACKAGE_PATH.sub("", path)):
        marks |= Mark.ASIDE
    if kind not in CODE and not is_source:
        marks |= Mark.NOT_CODE
    return marks


def _loose_marks(words: bytes, first: int) -> int:
    """The marks of a chunk that is outside every definition."""
    is_preamble = first < 10 and (_IMPORT.search(words) or _LICENCE.search(words))
    return Mark.PREAMBLE if is_preamble else 0


def _pack(numbers: Iterable[int]) -> bytes:
    return array("I", numbers).tobytes()


def _texts(texts: list[str]) -> bytes:
    return "\0".join([*texts, ""]).encode(errors="replace")


def _rows(rows: list[tuple[int, ...]] | list[set[int] | tuple[()]]) -> tuple[bytes, bytes]:
    return _pack(list(map(len, rows))), _pack(list(chain.from_iterable(rows)))


_name_terms = Memo(terms_of).__getitem__
