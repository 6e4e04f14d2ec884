"""Factories: functions that return an object of other functions.

`createStore()` ends in `return { load, save }`. It names both and runs neither, so a chain leads
to `save` through the code that calls it, and not through all that makes a store.
"""

from collections.abc import Iterable
from functools import cache

from contextshrinker.core.facts import FileFacts, Kind, Op
from contextshrinker.core.index.snapshot import Snapshot
from contextshrinker.core.model import Symbol
from contextshrinker.core.query.symbols import word_of
from contextshrinker.core.store.records import load_facts

_CALLED = "(s:Symbol)<-[:CALLS]-(o:Symbol {is_test: false})", "DISTINCT s.id"
_DISPATCHED = "(s:Symbol)-[:OVERRIDES]->(o:Symbol)", "DISTINCT s.id"
_AROUND_OBJECTS = frozenset({Op.GIVEN, Op.EITHER, Op.BOTH, Op.CALL, Op.AWAIT, Op.INSTANCE})


class Factories:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._facts = cache(self._load)
        self._members = cache(self._returned_members)

    def idle(self, mentions: Iterable[tuple[Symbol, Symbol]]) -> set[tuple[str, str]]:
        """Of pairs of a function and one that it names, those where it only returns that one.

        One that nothing is known to call is left out, as its factory is the only way to it.
        """
        pairs = {
            (factory.id, named.id)
            for factory, named in mentions
            if factory.kind == named.kind == Kind.FUNCTION and factory.file == named.file
            if word_of(named) in self._members(factory)
        }
        if not pairs:
            return pairs
        graph, ids = self._snapshot.graph(), {id for _, id in pairs}
        run = {id for query in (_CALLED, _DISPATCHED) for (id,) in graph.for_each(*query, ids)}
        return {(factory, id) for factory, id in pairs if id in run}

    def _load(self, path: str) -> FileFacts:
        with self._snapshot.folder.blobs() as blobs:
            return load_facts(blobs, self._snapshot.entries[path])

    def _returned_members(self, function: Symbol) -> set[str]:
        facts = self._facts(function.file)
        own = function.id.removeprefix(f"{facts.path}::")
        types = [facts.expressions[each.type] for each in facts.declarations if each.id == own]
        pending = [operands[0] for op, _, operands in types if op == Op.FUNCTION]
        members: set[str] = set()
        seen = set(pending)
        while pending:
            op, text, operands = facts.expressions[pending.pop()]
            if op == Op.OBJECT:
                members.update(text.split("\n"))
            elif op in _AROUND_OBJECTS:
                pending += set(operands) - seen
                seen.update(operands)
        return members
