"""The default extractor, for a plugin that has only a grammar and a tags query.

It gives outlines, search, and the calls that a file's own scopes decide.
"""

from functools import cache

from tree_sitter import Language, Node, Query, QueryCursor

from contextshrinker.core.extract.lowering import Lowering
from contextshrinker.core.extract.nodes import text_of
from contextshrinker.core.extract.scope import Scope
from contextshrinker.core.facts import UNKNOWN, Declaration, FileFacts, Kind, Op, Role
from contextshrinker.core.language import ParsedFile

_CALLS = ("reference.call", "reference.member")
_CLAUSE = "definition.clause"
_Tag = tuple[str, Node, Node, Node | None]
_KINDS = {f"definition.{kind}": kind for kind in Kind} | {
    _CLAUSE: Kind.FUNCTION,
    "definition.module": Kind.NAMESPACE,
    "definition.constant": Kind.VARIABLE,
}


def extract_tags(source: ParsedFile) -> FileFacts:
    out = Lowering(source)
    open_scopes: list[tuple[int, Scope]] = [(len(source.source) + 1, out.scope)]
    last: Declaration | None = None
    for tag, node, name, owner in _tags(source):
        while open_scopes[-1][0] <= node.start_byte:
            open_scopes.pop()
        out.scope = open_scopes[-1][1]
        if kind := _KINDS.get(tag):
            body = node.child_by_field_name("body")
            if tag == _CLAUSE and last and (last.owner, last.name) == (out.scope.id, text_of(name)):
                last.end_line = node.end_point[0] + 1
                out.use(Role.MENTION, out.declared(last.id), name)
            else:
                last = out.declare(kind, name, node, body, owner=text_of(owner) or None)
            open_scopes.append((node.end_byte, out.inside(last)))
        elif tag.startswith("reference."):
            # After `.`, `->` or `::` the name belongs to a receiver, of unknown type.
            if tag == "reference.member" or (
                source.source[max(name.start_byte - 80, 0) : name.start_byte]
                .rstrip()
                .endswith((b".", b"->", b"::"))
            ):
                ref = out.member(UNKNOWN, text_of(name))
            else:
                scope = (out.declared(out.scope.id),) if out.scope.id else ()
                ref = out.add(Op.NAME, text_of(name), scope)
            out.use(Role.CALL if tag in _CALLS else Role.READ, ref, name)
    return out.facts


def _tags(source: ParsedFile) -> list[_Tag]:
    """Each tag with its node, its name and any owner, outermost first, and one tag a name."""
    found: dict[int, _Tag] = {}
    for _, captures in QueryCursor(_query(source.grammar, source.language.tags)).matches(
        source.root
    ):
        owner = next(iter(captures.get("owner", ())), None)
        for name in captures.get("name", ()):
            for tag, nodes in captures.items():
                if "." in tag:
                    found.setdefault(name.start_byte, (tag, nodes[0], name, owner))
    return sorted(found.values(), key=lambda tag: (tag[1].start_byte, -tag[1].end_byte))


@cache
def _query(grammar: Language, source: str) -> Query:
    return Query(grammar, source)
