"""The facts of stubs. Parsing one takes longer than linking most files, so each user keeps them."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec.msgpack import encode

from contextshrinker.core.extract.pipeline import extract_source
from contextshrinker.core.facts import FileFacts
from contextshrinker.core.index.recipe import content_key, recipe
from contextshrinker.core.language import Language
from contextshrinker.core.registry import Registry, installed
from contextshrinker.core.store.blobs import key_of
from contextshrinker.core.store.records import decode_facts
from contextshrinker.core.store.signing import seal, unseal, user_key
from contextshrinker.core.text import decode
from contextshrinker.core.workspace.folders import cache_dir


@cache
def parse_stub(registry: Registry, language: Language, stub: Path) -> FileFacts:
    return extract_source(registry, language, stub.stem, decode(stub.read_bytes()))


@cache
def cached_stub(language: Language, stub: Path) -> FileFacts:
    """A stub has one file in the cache, which is replaced if it is outdated or not whole."""
    kept = cache_dir() / "stubs" / key_of(language.name.encode(), os.fsencode(stub)).hex()
    secret = user_key()
    version = content_key(recipe(installed()), language.name, stub.name, stub.read_bytes())
    with suppress(OSError):
        if data := unseal(secret, version, kept.read_bytes()):
            return decode_facts(data)
    facts = parse_stub(installed(), language, stub)
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(seal(secret, version, encode(facts)))
    return facts
