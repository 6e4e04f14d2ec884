"""What becomes of language servers' answers when files change.

A server's answer rests on more than the first pass saw: that is why it was asked. So an answer
is kept only while nothing has changed in any module that its file reaches, directly or through
others. After that its site is "possible" again, until the server has been asked anew.

An edit changes nothing if it leaves the file's `Entry.surface` as it was.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Set

from msgspec.msgpack import encode
from msgspec.structs import replace

from contextshrinker.core.registry import installed
from contextshrinker.core.store.blobs import Blob, Blobs, key_of
from contextshrinker.core.store.folder import IndexFolder
from contextshrinker.core.store.manifest import Entry
from contextshrinker.core.store.records import load_needs
from contextshrinker.core.store.schema import Settled

Entries = Mapping[str, Entry]


def after_edit(
    folder: IndexFolder, old: Entries, new: Entries, relinked: Set[str]
) -> dict[str, Entry]:
    """The entries that lose their answers."""
    answered = [path for path, entry in new.items() if entry.overlay]
    if not answered:
        return {}
    with folder.blobs() as blobs, blobs.reading():
        doubtful = relinked | in_doubt(blobs, old, new)
    return {path: replace(new[path], overlay=None) for path in answered if path in doubtful}


def in_doubt(blobs: Blobs, old: Entries, new: Entries) -> set[str]:
    """The files about which a server may now answer otherwise."""
    changed: dict[str, list[Entry]] = {}
    for path in old.keys() | new.keys():
        versions = [entry for entry in (old.get(path), new.get(path)) if entry and entry.language]
        if len(versions) == 1 or (versions and versions[0].surface != versions[1].surface):
            changed[path] = versions
    platforms = {_platform(entry) for versions in changed.values() for entry in versions}
    if not platforms:
        return set()
    files = {path: entry for path, entry in new.items() if _platform(entry) in platforms}

    modules: set[str] = set()
    for path, versions in changed.items():
        for entry in versions:
            module = load_needs(blobs, entry.graph).module if entry.graph else path
            if not entry.is_source or (entry.labels and module == path and not entry.is_test):
                return set(files)  # a manifest or a global name counts with no import
            modules.add(module)
    return _users(blobs, files, modules)


def _users(blobs: Blobs, files: Entries, modules: set[str]) -> set[str]:
    """The files that are in some modules, or reach one of them through any number of others."""
    needs = {path: load_needs(blobs, entry.graph) for path, entry in files.items() if entry.graph}
    users: defaultdict[str, list[str]] = defaultdict(list)
    for path, (module, needed) in needs.items():
        overlay = files[path].overlay
        targets = overlay.points_into if overlay else ()
        answered = [needs[target].module if target in needs else target for target in targets]
        for name in {module, *needed, *answered}:
            users[name].append(path)
    reached: set[str] = set()
    while modules:
        fresh = {path for module in modules for path in users.pop(module, ())} - reached
        reached |= fresh
        modules = {needs[path].module for path in fresh}
    return reached


def _platform(entry: Entry) -> str:
    language = installed().languages.get(entry.language)
    return language.platform if language else ""


def save_answers(blobs: Blobs, files: Iterable[list[Settled]]) -> list[bytes]:
    encoded = [encode(answers) for answers in files]
    blobs.save({(Blob.ANSWERS, key_of(data)): data for data in encoded})
    return [key_of(data) for data in encoded]


def file_of(symbol: str) -> str:
    return symbol.partition("::")[0]
