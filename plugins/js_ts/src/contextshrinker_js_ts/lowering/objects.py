"""Object literals.

Vue's components and Pinia's stores spread one object's members over groups:

    { data() { return { n: 0 } }, computed: { twice() {} }, methods: { add() { this.twice } } }

`this` in such an object has the members of its groups, and of what `data` gives.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import UNKNOWN, Kind, Op, Ref, Role, Trait, children
from contextshrinker_js_ts.lowering.syntax import FUNCTIONS, key_of, unwrap

if TYPE_CHECKING:
    from contextshrinker_js_ts.lowering.walk import ScriptWalk

_PROPERTY_GROUPS = ("computed", "getters")
_MEMBER_GROUPS = ("methods", "actions", *_PROPERTY_GROUPS)
_GROUPS = frozenset({"watch", *_MEMBER_GROUPS})
_PROCEDURE_KINDS = (b"query", b"mutation", b"subscription", b"handler")
_STATE_MAKERS = ("data", "state", "setup")


class Objects:
    def __init__(self, walk: ScriptWalk) -> None:
        self._walk = walk
        self._grouped: dict[int, Ref] = {}  # what the groups of each object add, by its offset

    def on_object(self, node: Node) -> Ref:
        return self._lower(node, self._walk.take_expected())

    def grouped_members(self, node: Node) -> Ref:
        """A value with the members in the groups of an object that has been walked."""
        return self._grouped.get(node.start_byte, UNKNOWN)

    def _lower(self, node: Node, expected: Ref, group: str = "", host: Node | None = None) -> Ref:
        """Walk an object, or the `group` of that name in the object `host`."""
        walk = self._walk
        members: dict[str, Ref] = {}
        spreads: list[Ref] = []  # the last one first, as it wins

        is_written = walk.table[expected][0] == Op.INSTANCE

        def this() -> Ref:  # the bodies that ask are walked after the object
            outer = self.grouped_members(host) if host else UNKNOWN
            return walk.both(filter(None, (outer, expected, made, self.grouped_members(node))))

        for member in children(node):
            if member.type == "spread_element":
                spreads.insert(0, walk.last(member))
                continue
            key = member.child_by_field_name("key") or member.child_by_field_name("name") or member
            if key.type == "computed_property_name":
                walk.visit(key)
            name, value = key_of(key), member.child_by_field_name("value") or member
            wanted = expected and walk.member(expected, name)
            if is_written:  # to work out what a call expects, for each key, would cost too much
                walk.use(Role.MENTION, wanted, key)
            if function := _function_of(member, value):
                members.setdefault(name, self._method(key, member, function, wanted, this, group))
            elif _is_procedure(value):
                members[name] = self._procedure(key, member, value)
            elif name in _GROUPS and value.type == "object":
                members[name] = self._lower(value, wanted, name, node)
            else:
                members[name] = walk.given(value, wanted)
        made = walk.both([walk.record(members), *spreads] if members or not spreads else spreads)
        self._gather_groups(node, members)
        return made

    def _method(
        self,
        key: Node,
        member: Node,
        function: Node,
        wanted: Ref,
        this: Callable[[], Ref],
        group: str,
    ) -> Ref:
        method = self._walk.functions.declare_method(key, member, function, [Trait.LOCAL])
        if group in _PROPERTY_GROUPS:
            method.kind = Kind.PROPERTY
        if wanted:
            method.bases = (wanted,)
        return self._walk.functions.define(method, function, wanted, this)

    def _procedure(self, key: Node, member: Node, chain: Node) -> Ref:
        """`list: procedure.input(schema).query(() => ...)` is a method, with its schema."""
        walk = self._walk
        handler = children(chain.child_by_field_name("arguments"))[0]
        method = walk.functions.declare_method(key, member, handler, [Trait.LOCAL, Trait.ENTRY])
        method.signature = method.name
        with walk.inside(method):
            walk.visit(chain)
        return walk.declared(method.id)

    def _gather_groups(self, node: Node, members: dict[str, Ref]) -> None:
        walk = self._walk
        groups = [members[name] for name in _MEMBER_GROUPS if name in members]
        for name in _STATE_MAKERS:
            if name in members and walk.table[members[name]][0] == Op.DECLARED:
                groups.append(walk.call(members[name]))
        if groups:
            self._grouped[node.start_byte] = walk.both(groups)


def _is_procedure(value: Node) -> bool:
    """Whether this is the builder's chain by which tRPC and its like define an endpoint."""
    if value.type != "call_expression":
        return False
    step = value.named_children[0].child_by_field_name("property")
    if step is None or step.text not in _PROCEDURE_KINDS:
        return False
    arguments = children(value.child_by_field_name("arguments"))
    return len(arguments) == 1 and arguments[0].type in FUNCTIONS


def _function_of(member: Node, value: Node) -> Node | None:
    if member.type == "method_definition":
        return member
    function = unwrap(value)
    return function if function and function.type in FUNCTIONS else None
