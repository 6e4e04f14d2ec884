"""Reads the cached blobs as values."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, TypeVar, cast

from cramjam import lz4
from msgspec import Raw, Struct
from msgspec.msgpack import Decoder

from contextshrinker.core.facts import CallSite, Declaration, Expression, FileFacts, Repeat, Use
from contextshrinker.core.links import Needs
from contextshrinker.core.ports import Joined, Port
from contextshrinker.core.store.blobs import Blob, Blobs
from contextshrinker.core.store.manifest import Entry
from contextshrinker.core.store.schema import FileGraph, Settled, SymbolRow

Item = TypeVar("Item")


class Outline(Struct, array_like=True):
    """The leading fields of `FileFacts`. The bulk that follows them is skipped unread."""

    path: str
    language: str
    module: str
    declarations: list[Declaration] = []


class _Symbols(Struct, array_like=True):
    """The leading field of `FileGraph`."""

    symbols: list[SymbolRow]


class _PackedFacts(FileFacts):
    """Facts whose long lists are left as they are stored."""

    expressions: Raw = Raw()  # type: ignore[assignment]
    uses: Raw = Raw()  # type: ignore[assignment]
    calls: Raw = Raw()  # type: ignore[assignment]
    repeats: Raw = Raw()  # type: ignore[assignment]


class _Packed(Sequence[Item]):
    """A list that is held compressed, and decoded while it is in use."""

    def __init__(self, encoded: Raw, decoder: Decoder[list[Item]]) -> None:
        self._packed = bytes(lz4.compress_block(encoded))
        self._decoder = decoder

    def __iter__(self) -> Iterator[Item]:
        return iter(self._items())

    def __len__(self) -> int:
        return len(self._items())

    def __getitem__(self, index: Any) -> Any:
        return self._items()[index]

    def _items(self) -> list[Item]:
        return _unpacked(self._packed, self._decoder)


@lru_cache(4)
def _unpacked(packed: bytes, decoder: Decoder[list[Item]]) -> list[Item]:
    return decoder.decode(lz4.decompress_block(packed))


_USES, _CALLS = Decoder(list[Use]), Decoder(list[CallSite])
_EXPRESSIONS, _REPEATS = Decoder(list[Expression]), Decoder(list[Repeat])
_decode_packed = Decoder(_PackedFacts).decode
_decode_fields = Decoder(list[Raw]).decode
_decode_symbols = Decoder(_Symbols).decode
decode_facts = Decoder(FileFacts).decode
decode_outline = Decoder(Outline).decode
_decode_graph = Decoder(FileGraph).decode
_decode_needs = Decoder(Needs).decode
_decode_ports = Decoder(list[Port]).decode
_decode_joined = Decoder(Joined).decode
_decode_answers = Decoder(list[Settled]).decode


def load_facts(blobs: Blobs, entry: Entry) -> FileFacts:
    return decode_facts(blobs.load(Blob.FACTS, entry.content))


def load_packed_facts(blobs: Blobs, entry: Entry) -> FileFacts:
    """For a linker, which holds the facts of many files and of most reads only the declarations."""
    facts: Any = _decode_packed(blobs.load(Blob.FACTS, entry.content))
    facts.uses, facts.calls = _Packed(facts.uses, _USES), _Packed(facts.calls, _CALLS)
    facts.expressions = _Packed(facts.expressions, _EXPRESSIONS)
    facts.repeats = []  # which are never linked
    return cast(FileFacts, facts)


def load_outline(blobs: Blobs, entry: Entry) -> Outline:
    return decode_outline(blobs.load(Blob.FACTS, entry.content))


def load_expressions(blobs: Blobs, entry: Entry) -> list[Expression]:
    return _EXPRESSIONS.decode(_undecoded(blobs, entry)["expressions"])


def load_uses(blobs: Blobs, entry: Entry) -> tuple[list[Use], list[Repeat]]:
    fields = _undecoded(blobs, entry)
    return _USES.decode(fields["uses"]), _REPEATS.decode(fields["repeats"])


def _undecoded(blobs: Blobs, entry: Entry) -> dict[str, Raw]:
    """The fields of a file's facts, by name."""
    fields = _decode_fields(blobs.load(Blob.FACTS, entry.content))
    return dict(zip(FileFacts.__struct_fields__, fields, strict=True))


def load_graph(blobs: Blobs, key: bytes) -> FileGraph:
    return _decode_graph(blobs.load(Blob.GRAPH, key))


def load_needs(blobs: Blobs, key: bytes) -> Needs:
    return _decode_needs(blobs.load(Blob.NEEDS, key))


def load_ports(blobs: Blobs, key: bytes) -> list[Port]:
    return _decode_ports(blobs.load(Blob.PORTS, key))


def load_joined(blobs: Blobs, key: bytes) -> Joined:
    return _decode_joined(blobs.load(Blob.JOINED, key)) if key else Joined()


def load_symbols(blobs: Blobs, key: bytes) -> list[SymbolRow]:
    """Those that a file declares, and those that frameworks add, such as inline handlers."""
    return _decode_symbols(blobs.load(Blob.GRAPH, key)).symbols[1:]


def load_answers(blobs: Blobs, key: bytes) -> list[Settled]:
    return _decode_answers(blobs.load(Blob.ANSWERS, key)) if key else []
