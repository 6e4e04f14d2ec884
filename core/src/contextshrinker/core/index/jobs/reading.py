"""Jobs that read files, and cache their facts and digests."""

import gc
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from msgspec import Struct
from msgspec.msgpack import Decoder, encode
from msgspec.structs import replace

from contextshrinker.core.errors import ContextShrinkerError, UnreadableFileError
from contextshrinker.core.facts import Declaration, FileFacts, Trait, without_ordinals
from contextshrinker.core.index.recipe import content_key
from contextshrinker.core.registry import describe, installed
from contextshrinker.core.search.secrets import blanked, blanks_as_masks, find_secrets, masked
from contextshrinker.core.store.blobs import Blob, Blobs
from contextshrinker.core.store.folder import IndexFolder
from contextshrinker.core.store.manifest import Entry
from contextshrinker.core.store.records import decode_facts
from contextshrinker.core.text import decode
from contextshrinker.core.workspace.kinds import read_source

Saved: TypeAlias = dict[tuple[Blob, bytes], bytes]


class _Text(Struct, array_like=True):
    """All that a file's digest is made from."""

    path: str
    key: bytes
    text: str
    facts: FileFacts | None


class Extract(Struct):
    """Read files, and cache the facts and the search digest of those that were never seen."""

    folder: IndexFolder
    siblings: list[IndexFolder]
    recipe: dict[str, str]
    texts: Path | None = None  # a folder in which to leave the digests to `Digest`
    is_first: bool = False  # then the cache was empty, and is not searched

    def __call__(self, paths: Sequence[str]) -> dict[str, Entry]:
        saved: Saved = {}
        fresh: list[_Text] = []
        with self.folder.blobs() as blobs:
            entries = {path: self._examine(path, blobs, saved, fresh) for path in paths}
            blobs.save(saved if self.texts else saved | _digests(fresh))
        if self.texts and fresh:
            draft = self.folder.new_file("draft")
            draft.write_bytes(encode(fresh))
            draft.rename(self.texts / draft.name)  # a worker that is killed leaves no half
        gc.collect(0)
        return entries

    def _examine(self, path: str, blobs: Blobs, saved: Saved, fresh: list[_Text]) -> Entry:
        language = installed().language_for(path)
        name = language.name if language else ""
        try:
            data = read_source(self.folder.root, path)
        except UnreadableFileError as error:
            return Entry(language=name, skipped=str(error))
        text = decode(data)
        if language is None and (language := installed().language_for(path, text)):
            name = language.name
        key = content_key(self.recipe, name, path, data)
        lines = text.count("\n") + (text[-1:] not in ("\n", ""))
        entry = Entry(key, name, len(data), lines, secrets=find_secrets(path, text))

        cached = {} if self.is_first else _cached(blobs, entry)
        if not cached:
            cached = self._borrowed(entry)
            saved |= cached
        facts = None
        if (Blob.FACTS, key) in cached:
            facts = decode_facts(cached[Blob.FACTS, key])
        elif language:
            try:
                facts, saved[Blob.FACTS, key] = _parse(path, blanked(text, entry.secrets))
            except (Exception, SystemExit) as error:
                return replace(entry, skipped=reason_for(error))
        if (Blob.DIGEST, key) not in cached:
            outline = facts and replace(facts, expressions=[], uses=[], calls=[], repeats=[])
            fresh.append(_Text(path, key, masked(text, entry.secrets), outline))
        if facts is None:
            return entry
        return replace(
            entry,
            labels=tuple(facts.labels()),
            is_source=facts.is_source,
            surface=facts.surface,
            is_test=facts.is_test,
            has_syntax_errors=facts.has_syntax_errors,
            is_repaired=facts.is_repaired,
        )

    def _borrowed(self, entry: Entry) -> Saved:
        """The same file's blobs, from the index of another worktree."""
        for sibling in self.siblings:
            with suppress(ContextShrinkerError), sibling.blobs("ro") as blobs:
                if cached := _cached(blobs, entry):
                    return cached
        return {}


class Digest(Struct):
    """Cache the digests of one batch of texts that `Extract` has left."""

    folder: IndexFolder
    batch: Path

    def __call__(self) -> None:
        digests = _digests(Decoder(list[_Text]).decode(self.batch.read_bytes()))
        with self.folder.blobs() as blobs:
            blobs.save(digests)
        self.batch.unlink()


def _cached(blobs: Blobs, entry: Entry) -> Saved:
    """What is stored of a file. A run that was killed leaves facts without their digests."""
    found: Saved = {}
    for kind in (Blob.DIGEST, Blob.FACTS) if entry.language else (Blob.DIGEST,):
        if (data := blobs.find(kind, entry.content)) is not None:
            found[kind, entry.content] = data
    return found


def _parse(path: str, text: str) -> tuple[FileFacts, bytes]:
    from contextshrinker.core.extract import extract

    facts = extract(installed(), path, text)
    for declaration in facts.declarations:
        declaration.doc = blanks_as_masks(declaration.doc)
        declaration.signature = blanks_as_masks(declaration.signature)
    data = encode(facts)
    return decode_facts(data), data  # a value of the wrong type costs this file, not its readers


def _digests(texts: Iterable[_Text]) -> Saved:
    from contextshrinker.core.search.digest import digest

    saved: Saved = {}
    for each in texts:
        try:
            saved[Blob.DIGEST, each.key] = digest(each.path, each.text, each.facts)
        except (IndexError, OverflowError):  # a faulty plugin gave lines that the file lacks
            saved[Blob.DIGEST, each.key] = digest(each.path, each.text, None)
    return saved


def declared_names(files: Sequence[tuple[str, str]]) -> dict[str, dict[str, str]]:
    """For each path and text, the bare name of each declaration that other code can use."""
    from contextshrinker.core.extract import extract

    declared = {}
    for path, text in files:
        with suppress(Exception):  # an old version that cannot be read declared nothing
            found = extract(installed(), path, blanked(text, find_secrets(path, text))).declarations
            declared[path] = usable_names(found)
    return declared


def usable_names(declarations: Iterable[Declaration]) -> dict[str, str]:
    return {without_ordinals(d.id): d.name for d in declarations if Trait.LOCAL not in d.traits}


def reason_for(error: BaseException) -> str:
    if isinstance(error, UnreadableFileError):
        return str(error)
    return f"the plugin failed with {describe(error)}"[:300]
