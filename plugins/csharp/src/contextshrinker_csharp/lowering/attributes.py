"""C#'s modifiers and attributes, which every kind of declaration has."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import Declaration, Kind, Op, Ref, Trait, children, text_of
from contextshrinker_csharp.terms import OVERRIDE, PARTIAL, Custom, type_name

if TYPE_CHECKING:
    from contextshrinker_csharp.lowering.file import CSharpFile

_TRAITS = {"static": Trait.STATIC, "const": Trait.STATIC, "abstract": Trait.ABSTRACT}
_WIDER_THAN_PRIVATE = frozenset({"public", "protected", "internal"})
# Attributes that only describe a member. With any other, a framework may call it.
_INERT = re.compile(
    r"Conditional|Debugger\w+|MethodImpl|\w*NotNull\w*|Obsolete|Pure|\w*Suppress\w+"
)
# Those of xUnit, NUnit and MSTest, and those that projects derive from them.
_MARKS_TEST = re.compile(r"\w*(Fact|Theory|TestMethod)|Test|TestCase(Source)?")
_XML_TAG = re.compile(r"""<\w+ \w+="([^"]*)"\s*/>|</?\w[^<>]*>""")


class Modifiers:
    """What stands before a declaration."""

    def __init__(self, declaration: Node) -> None:
        self.keywords: list[str] = []
        self.attributes: list[Node] = []
        head = None
        for part in declaration.children:
            if part.type == "attribute_list":
                self.attributes += [a for a in part.named_children if a.type == "attribute"]
            elif part.type == "modifier":
                self.keywords.append(text_of(part))
                head = head or part
            elif not part.is_extra:
                head = head or part
                break
        self.head = head or declaration  # where its signature starts

    def flags(self) -> tuple[str, ...]:
        return tuple([flag for flag in (PARTIAL, OVERRIDE) if flag in self.keywords])

    def traits(self, owner: Declaration | None) -> list[Trait]:
        traits = [_TRAITS[keyword] for keyword in self.keywords if keyword in _TRAITS]
        is_in_class = owner is not None and owner.kind in (Kind.CLASS, Kind.STRUCT)
        if is_in_class and _WIDER_THAN_PRIVATE.isdisjoint(self.keywords):
            traits.append(Trait.PRIVATE)
        names = [text_of(node.child_by_field_name("name")) for node in self.attributes]
        marks = [name.rpartition(".")[2].removesuffix("Attribute") for name in names]
        if not all(map(_INERT.fullmatch, marks)):
            traits.append(Trait.ENTRY)
        if any(map(_MARKS_TEST.fullmatch, marks)):
            traits.append(Trait.TEST)
        return traits


class Attributes:
    def __init__(self, walk: CSharpFile) -> None:
        self.walk = walk

    def declare(
        self,
        kind: Kind,
        name: Node,
        node: Node,
        body: Node | None = None,
        *,
        named: str | None = None,
        suffix: str = "",
        value: Node | None = None,
    ) -> Declaration:
        """Add a declaration with all that its modifiers, attributes and comment say."""
        walk, modifiers = self.walk, Modifiers(node)
        declaration = walk.declare(
            kind,
            name,
            node,
            body,
            traits=modifiers.traits(walk.scope.declaration),
            named=named or text_of(name).removeprefix("@"),
            suffix=suffix,
            head=modifiers.head,
            value=value,
        )
        declaration.flags = modifiers.flags()
        if declaration.doc:
            declaration.doc = _XML_TAG.sub(r"\1", declaration.doc).strip()
        if modifiers.attributes:
            with walk.inside(declaration):
                for attribute in modifiers.attributes:
                    walk.annotate(declaration, walk.visit(attribute), attribute)
        return declaration

    def on_attribute(self, node: Node) -> Ref:
        """What it names, or with arguments a call of that."""
        walk, (name, *listed) = self.walk, children(node)
        named, at, _ = walk.types.named(name)
        op, _, owner = walk.table[named]
        if op != Op.CUSTOM:
            whole = walk.add(op, type_name(f"{text_of(at)}Attribute"), owner)
            named = walk.add(Op.CUSTOM, Custom.ATTRIBUTE, (named, whole))
        walk.read(named, at)
        return walk.call(named, *walk.each(listed[0])) if listed else named

    def on_attribute_argument(self, node: Node) -> Ref:
        value, name = self.walk.visit(children(node)[-1]), node.child_by_field_name("name")
        return self.walk.named(text_of(name), value) if name else value
