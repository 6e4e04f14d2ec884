"""The walks over files that have a template.

A component in a file of its own is a function that spans the file, is named after it and is its
default export. The template's uses belong to it, and so do those at the top level of its script,
which runs whenever the component is made.
"""

import posixpath
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from tree_sitter import Node

from contextshrinker.core import (
    UNKNOWN,
    Declaration,
    FileFacts,
    Kind,
    Op,
    ParsedFile,
    Ref,
    Role,
    Trait,
    children,
    first,
    text_of,
)
from contextshrinker_js_ts.casing import pascal_case
from contextshrinker_js_ts.lowering.classes import decorators_of
from contextshrinker_js_ts.lowering.syntax import declared_by, unwrap
from contextshrinker_js_ts.lowering.walk import ScriptWalk
from contextshrinker_js_ts.templates import angular
from contextshrinker_js_ts.templates.astro import AstroReader
from contextshrinker_js_ts.templates.markup import markup_of
from contextshrinker_js_ts.templates.reader import Reader
from contextshrinker_js_ts.templates.svelte import SvelteReader
from contextshrinker_js_ts.templates.vue import VueReader
from contextshrinker_js_ts.vocabulary import Label, Operation

_READERS: dict[str, type[Reader]] = {
    ".vue": VueReader,
    ".svelte": SvelteReader,
    ".astro": AstroReader,
    ".html": angular.AngularReader,
}
_DECLARABLES = ("Component", "Directive", "Pipe")
_TYPED_SCRIPT = re.compile(rb"""<script\b[^>]*\blang=["']?ts""")


class TemplateWalk(ScriptWalk):
    """Walks a component's file, an Angular template, or a script with Angular's components."""

    def __init__(self, source: ParsedFile) -> None:
        super().__init__(source)
        stem, self._ending = posixpath.splitext(posixpath.basename(source.path))
        self._name = pascal_case(stem) or "Component"
        self._receiver: Ref | None = None  # inside a template, what has the free names as members
        self.component: Declaration | None = None
        self.options = UNKNOWN  # what the script of a Vue component exports
        self._instance = UNKNOWN  # `this` in such a component

    def run(self) -> FileFacts:
        if self._ending in _READERS:
            self._component_file(_READERS[self._ending])
        else:
            self.script()
            self._angular_classes()
            self.modules.finish()
        return self.finish()

    # A file that is a component

    def _component_file(self, kind: type[Reader]) -> None:
        component = self._declare_component()
        self.is_javascript = self._ending != ".astro" and not _TYPED_SCRIPT.search(self.file.source)
        self.scope.caller = component.id
        self.script()
        if named_class := self.modules.exports.get("default"):  # `export default class Cart`
            self._instance = self.instance(named_class)
        self.modules.exports["default"] = self.declared(component.id)
        reader = kind(self, markup_of(self.file.path, self.file.source))
        with self._in_template(component, self._own_receiver()):
            reader.read()
        self.modules.finish()
        if not reader.is_complete:  # the part that was not read may use any of them
            self.facts.has_syntax_errors = True
            for declaration in self.facts.declarations:
                if not declaration.owner:
                    declaration.traits += (Trait.ENTRY,)

    def _declare_component(self) -> Declaration:
        name, root = self._name, self.file.root
        if self._ending == ".html":  # there the component is a class elsewhere
            name += "Template"
        component = self.component = self.declare(
            Kind.FUNCTION, root, root, traits=[Trait.LOCAL, Trait.ENTRY], named=name
        )
        component.line = component.start_line = 1
        component.end_line = max(len(self.lines) - (not self.lines[-1]), 1)
        component.signature, component.doc = f"<{name}>", ""
        component.type = self.function(UNKNOWN)
        return component

    def export_default(self, written: Node, statement: Node) -> Ref:
        """Vue's options belong to the component, so that a method is `Cart.add`."""
        value = unwrap(written)
        if self.component is None or value is None or value.type in ("class", "identifier"):
            return super().export_default(written, statement)
        with self.inside(self.component):
            self.options = self.visit(written)
        if value.type == "call_expression" and (options := first(value.named_children[-1])):
            *_, self.options = UNKNOWN, *self.table[self.options][2]
            value = options
        self._instance = self.objects.grouped_members(value)
        return UNKNOWN

    def _own_receiver(self) -> Ref:
        if self._ending == ".html":
            return self.custom(Operation.LABELLED + Label.TEMPLATE + self.file.path)
        props = [call.expression for call in self.facts.calls if self._is_props(call.expression)]
        return self.both(filter(None, [self._instance, *props]))

    def _is_props(self, call: Ref) -> bool:
        op, _, operands = self.table[self.table[call][2][0]]
        return op == Op.APPLY and operands[0] == self.name("defineProps")

    # Angular's classes

    def _angular_classes(self) -> None:
        core = self.module("@angular/core")
        declarables = {self.member(core, name) for name in _DECLARABLES}
        for node in map(declared_by, children(self.file.root)):
            declaration = self.statements.hoisted(node)
            if declaration is None or declaration.kind != Kind.CLASS:
                continue
            for decorator in decorators_of(node):
                if self.facts.imports.get(text_of(first(first(decorator)))) in declarables:
                    angular.read_class(self, declaration, decorator)

    def template_of(self, declaration: Declaration) -> AbstractContextManager[None]:
        """The scope of the template of one of Angular's classes."""
        return self._in_template(declaration, self.unary(Op.THIS, self.declared(declaration.id)))

    # Names in a template

    @contextmanager
    def _in_template(self, owner: Declaration, receiver: Ref) -> Iterator[None]:
        self._receiver = receiver
        with self.inside(owner) as scope:
            scope.caller = owner.id
            self.locals["this"] = receiver
            yield
        self._receiver = None

    def binds(self, name: str) -> bool:
        """Whether the script imports or declares a name."""
        is_namesake = self.component is not None and name == self.component.id
        return name in self.facts.imports or self.is_declared(f"{name}#2" if is_namesake else name)

    def name(self, name: str) -> Ref:
        if self._ending == ".svelte" and name.startswith("$") and self.binds(name[1:]):
            return self.custom(Operation.STORED, super().name(name[1:]))
        if self._receiver is None:
            return super().name(name)
        if self._ending == ".html" or self.component is None:
            return UNKNOWN if name.startswith("$") else self.member(self._receiver, name)
        if self._receiver and not self.binds(name):
            return self.implicit(self.member(self._receiver, name), name)
        return super().name(name)

    def implicit(self, member: Ref, name: str) -> Ref:
        """A member that a template names with no receiver, or else a global of that name."""
        return self.custom(Operation.IMPLICIT, member, super().name(name))

    def read(self, ref: Ref, at: Node) -> Ref:
        """A template is long, so each of its lines is recorded and not just the first."""
        op, name, operands = self.table[ref]
        if (op, name) == (Op.CUSTOM, Operation.STORED):  # `$store` names the store
            self.read(operands[0], at)
        elif self._receiver is not None:
            self.use(Role.READ, ref, at)
        elif self.component and not self.scope.id:
            with self.inside(self.component):
                super().read(ref, at)
        else:
            super().read(ref, at)
        return ref
