"""The walk of one Kotlin file: its package and imports here, and the rest in the other modules."""

from typing import NamedTuple

from tree_sitter import Node

from contextshrinker.core import (
    Condition,
    FileFacts,
    Lowering,
    Op,
    ParsedFile,
    Ref,
    Role,
    children,
    text_of,
)
from contextshrinker_kotlin.lowering.annotations import Annotations
from contextshrinker_kotlin.lowering.calls import Calls
from contextshrinker_kotlin.lowering.classes import Classes
from contextshrinker_kotlin.lowering.control import Control
from contextshrinker_kotlin.lowering.expressions import Expressions
from contextshrinker_kotlin.lowering.functions import Functions
from contextshrinker_kotlin.lowering.properties import Properties
from contextshrinker_kotlin.lowering.types import Types, name_of
from contextshrinker_kotlin.repairs import reread
from contextshrinker_kotlin.terms import CALLABLE_MARK, PACKAGE_PREFIX, Custom


class Receiver(NamedTuple):
    """One of the things whose members need no qualifier."""

    label: str  # as in `this@label`; empty for a class itself, which stands for its companion
    ref: Ref


class KotlinFile(Lowering):
    """The `context` of a scope is its `Receiver`s, the innermost first."""

    lambdas = frozenset({"lambda_literal", "annotated_lambda", "value_argument"})
    on_line_comment = on_block_comment = on_package_header = on_file_annotation = Lowering.skip
    on_parenthesized_expression = on_parenthesized_type = on_type_projection = Lowering.last
    on_annotated_expression = on_labeled_expression = on_nullable_type = Lowering.last

    def __init__(self, source: ParsedFile) -> None:
        self.reading = reread(source)
        headers = [node for node in self.reading.root.children if node.type == "package_header"]
        self.package = ".".join(_steps(headers[0])) if headers else ""
        is_script = source.path.endswith(".kts") and not headers  # no other file sees its names
        super().__init__(source, None if is_script else PACKAGE_PREFIX + self.package)
        self.scope.context = ()
        self.types = Types(self)
        self.annotations = Annotations(self)
        self.functions = Functions(self)
        self.properties = Properties(self)
        self.calls = Calls(self)
        self.control = Control(self)
        self.delegate(self.types, self.annotations, self.functions, self.properties, self.calls)
        self.delegate(self.control, Classes(self), Expressions(self))

    def run(self) -> FileFacts:
        self.visit(self.reading.root)
        return self.finish()

    def condition(self, node: Node) -> Condition:
        return self.control.condition(node)

    def placeholder(self, node: Node) -> Ref | None:
        return self.calls.placeholder(node)

    def add_receiver(self, label: str, ref: Ref) -> None:
        self.scope.context = (Receiver(label, ref), *self.scope.context)

    def receivers(self) -> Ref:
        """The scope in which a name is looked up, with what tests have shown of its receivers."""
        refs = [self.locals.get(ref, ref) for _, ref in self.scope.context]
        return self.add(Op.CUSTOM, Custom.SCOPE, tuple(refs))

    def common(self, alternatives: list[Ref]) -> Ref:
        """One of several values, whose type is the nearest that they all have."""
        types = tuple(dict.fromkeys(map(self.plain, alternatives)))
        if len(types) < 2:
            return self.either(alternatives)
        return self.add(Op.CUSTOM, Custom.COMMON, types)

    def on_import(self, node: Node) -> None:
        path, *alias = children(node)
        *outer, name = _steps(node)
        if any(part.type == "*" for part in node.children):
            starred = self.module(".".join([*outer, name]))
            self.facts.wildcard_imports.append(self.use(Role.IMPORT, starred, path))
            return
        owner, local = self.module(".".join(outer)), name_of(alias[0]) if alias else name
        for mark in ("", CALLABLE_MARK):
            self.bind_import(local + mark, self.member(owner, name + mark))
        calls = [f"{local}{sign}".encode() for sign in ("(", " {", "<")]
        is_called = name[:1].islower() and any(call in self.file.source for call in calls)
        mark = CALLABLE_MARK if is_called else ""
        self.use(Role.IMPORT, self.member(owner, name + mark), children(path)[-1])


def _steps(statement: Node) -> list[str]:
    return [step.strip("` ") for step in text_of(next(iter(children(statement)), None)).split(".")]
