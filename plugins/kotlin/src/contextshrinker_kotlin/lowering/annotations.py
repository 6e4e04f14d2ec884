"""Kotlin's modifiers and annotations, which every kind of declaration has."""

from __future__ import annotations

import re
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from tree_sitter import Node

from contextshrinker.core import Declaration, Kind, Ref, Trait, children, text_of
from contextshrinker_kotlin.lowering.types import name_of, part
from contextshrinker_kotlin.terms import HIDDEN, facade_label

if TYPE_CHECKING:
    from contextshrinker_kotlin.lowering.file import KotlinFile

_TRAITS = {"private": Trait.PRIVATE, "abstract": Trait.ABSTRACT, "operator": Trait.ENTRY}
# Annotations that only describe a declaration. With any other, a framework may call it.
_INERT = re.compile(r"Composable|Deprecated|Jvm\w+|OptIn|Suppress\w*|Synchronized|Throws|Volatile")
_MARKS_TEST = re.compile(r"(?!Before|After)\w*Test|TestFactory|TestTemplate")
_ANNOTATION_NAME = re.compile(r"@(?:\w+:)?(?:\w+\.)*(\w*)")
_JVM_NAME = re.compile(rb'@file:JvmName\("(\w+)"\)')


class Annotations:
    def __init__(self, walk: KotlinFile) -> None:
        self.walk = walk
        stem, renamed = PurePosixPath(walk.file.path).stem, _JVM_NAME.search(walk.file.source)
        facade = renamed[1].decode() if renamed else f"{stem[:1].upper()}{stem[1:]}Kt"
        self._facade = facade_label(walk.package, facade)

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
        """Add a declaration. Its modifiers are its flags."""
        walk, modifiers = self.walk, children(part(node, "modifiers"))
        keywords = [one for one in modifiers if one.type != "annotation"]
        marks = self._strays(node) + [(one, None) for one in modifiers if one.type == "annotation"]
        head = keywords[0] if keywords else node.children[bool(modifiers)]
        declaration = walk.declare(
            kind,
            name,
            node,
            body,
            named=named or name_of(name),
            suffix=suffix,
            head=head,
            value=value,
            top=marks[0][0] if marks else None,
        )
        declaration.flags = tuple(map(text_of, keywords))
        if any("DeprecationLevel.HIDDEN" in text_of(mark) for mark, _ in marks):
            declaration.flags += (HIDDEN,)
        declaration.traits = _traits(declaration.flags, [mark for mark, _ in marks])
        if not declaration.owner and kind in (Kind.FUNCTION, Kind.VARIABLE, Kind.PROPERTY):
            declaration.labels = (self._facade,)
        if marks:
            with walk.inside(declaration):
                for mark, arguments in marks:
                    named_by = self.on_annotation(mark)
                    if arguments:
                        named_by = walk.call(named_by, *walk.each(arguments))
                    walk.annotate(declaration, named_by, mark)
        return declaration

    def _strays(self, declaration: Node) -> list[tuple[Node, Node | None]]:
        """The annotations above a declaration that were taken out to read it."""
        strays, found = self.walk.reading.annotations, []
        while strays and strays[0][0].start_byte < declaration.start_byte:
            found.append(strays.pop(0))
        return found

    def on_annotation(self, node: Node) -> Ref:
        """What it names, or with arguments a call of that."""
        walk, written = self.walk, children(node)[-1]
        arguments = None
        if written.type == "constructor_invocation":
            written, arguments = children(written)
        named, at, _ = walk.types.named(written)
        walk.read(named, at)
        return walk.call(named, *walk.each(arguments)) if arguments else named


def _traits(keywords: tuple[str, ...], marks: list[Node]) -> tuple[Trait, ...]:
    traits = [_TRAITS[keyword] for keyword in keywords if keyword in _TRAITS]
    names = [name for mark in marks for name in _ANNOTATION_NAME.findall(text_of(mark))[:1]]
    if not all(map(_INERT.fullmatch, names)):
        traits.append(Trait.ENTRY)
    if any(map(_MARKS_TEST.fullmatch, names)):
        traits.append(Trait.TEST)
    return tuple(dict.fromkeys(traits))
