"""Go's declarations and written types."""

import re

from tree_sitter import Node

from contextshrinker.core import (
    UNKNOWN,
    Declaration,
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
from contextshrinker_go.bodies import GoBodies, string_value
from contextshrinker_go.resolver import INTERFACE, PACKAGE, default_name, package_of

_TYPE_KINDS = {"struct_type": Kind.STRUCT, "interface_type": Kind.INTERFACE}
_STARTED = re.compile(r"main|init|_|(Test|Benchmark|Example|Fuzz)([A-Z_]\w*)?")
_TEST = re.compile(r"(?!TestMain$)(Test|Benchmark|Example|Fuzz)([^a-z]\w*)?")
# The standard library calls these through its own interfaces.
_STANDARD_METHODS = re.compile(
    r"(Go)?String|Error|Unwrap|Is|As|Format|Len|Less|Swap|Push|Pop|ServeHTTP|RoundTrip|Scan|Value"
    r"|(Unm|M)arshal\w+|Read(At|From)?|Write(At|To|Header)?|Seek|Flush|Close"
)
_WRAPPERS = ("pointer_type", "generic_type", "parenthesized_type", "type_elem")


class GoFile(GoBodies):
    def __init__(self, source: ParsedFile) -> None:
        clause = next(
            (each for each in source.root.named_children if each.type == "package_clause"), None
        )
        name = text_of(first(clause))
        # Commands and external tests cannot be imported, and may share a folder with a package.
        apart = (
            name
            if name == "main" or (name.endswith("_test") and source.path.endswith("_test.go"))
            else ""
        )
        super().__init__(source, package_of(source.path[: source.path.rfind("/") + 1]) + apart)
        self.facts.imports[PACKAGE] = self.add(Op.LITERAL, name)

    on_package_clause = GoBodies.skip

    def on_import_spec(self, node: Node) -> None:
        path = string_value(node.child_by_field_name("path")) or ""
        ref = self.use(Role.IMPORT, self.module(path), node)
        name = text_of(node.child_by_field_name("name"))
        if name == ".":
            self.facts.wildcard_imports.append(ref)
        elif name != "_":
            self.facts.imports[name or default_name(path)] = ref

    def _traits(self, name: Node) -> list[Trait]:
        simple = text_of(name)
        return [Trait.PRIVATE] * (not simple[:1].isupper()) + [Trait.LOCAL] * self.in_body

    # Functions

    def on_function_declaration(self, node: Node) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None:
            return
        receiver = first(node.child_by_field_name("receiver"))
        written = receiver.child_by_field_name("type") if receiver else None
        owner, variables = _base_name(written)
        traits = self._traits(name)
        is_linked = (
            body is None
            or b"//export " in self.file.source[max(node.start_byte - 200, 0) : node.start_byte]
        )
        if is_linked or (_STANDARD_METHODS if owner else _STARTED).fullmatch(text_of(name)):
            traits.append(Trait.ENTRY)
        if self.file.path.endswith("_test.go") and _TEST.fullmatch(text_of(name)):
            if not owner or text_of(name).startswith("Test"):
                traits.append(Trait.TEST)
        kind = Kind.METHOD if owner else Kind.FUNCTION
        function = self.declare(kind, name, node, body, traits=traits, owner=text_of(owner))
        with self.inside(function):
            if receiver and owner:
                this = self.unary(Op.THIS, self.name(text_of(owner)))
                self.locals[text_of(receiver.child_by_field_name("name"))] = this
                for index, each in enumerate(variables):
                    self.locals[text_of(each)] = self.add(
                        Op.TYPE_ARGUMENT, str(index), (self.name(text_of(owner)),)
                    )
            function.type = self.signature(node, self._type_parameters(node))
            self.body(body)

    on_method_declaration = on_function_declaration

    def _type_parameters(self, node: Node) -> tuple[Ref, ...]:
        listed = children(node.child_by_field_name("type_parameters"))
        return self.type_variables(
            (text_of(name), each.child_by_field_name("type"), None)
            for each in listed
            for name in each.children_by_field_name("name")
        )

    # Variables

    def on_const_declaration(self, node: Node) -> None:
        earlier = UNKNOWN
        for spec in children(node):  # one with no value repeats the one before
            earlier = self.on_var_spec(spec, earlier)

    def on_var_spec(self, node: Node, otherwise: Ref = UNKNOWN) -> Ref:
        names = [each for each in node.children_by_field_name("name") if each.is_named]
        right = node.child_by_field_name("value")
        declared = [
            self.declare(
                Kind.VARIABLE,
                name,
                node,
                right if node.byte_range[1] - node.start_byte > 100 else None,
                traits=self._traits(name),
            )
            for name in names
            if not self.in_body and text_of(name) != "_"
        ]
        with self.inside(declared[0] if declared else None):
            written = self.field(node, "type")
            held = self.unpacked(right, len(names)) if right else [otherwise] * len(names)
        types = {text_of(name): written or ref for name, ref in zip(names, held, strict=False)}
        if self.in_body:
            self.locals |= types.items()
        for each in declared:
            each.type = types.get(each.name, UNKNOWN)
        return next(iter(types.values()), UNKNOWN)

    # Types

    def on_type_spec(self, node: Node) -> None:
        name, meaning = node.child_by_field_name("name"), node.child_by_field_name("type")
        if name is None or meaning is None:
            return
        kind = Kind.ALIAS if node.type == "type_alias" else _TYPE_KINDS.get(meaning.type, Kind.TYPE)
        body = meaning.child(1) if kind in (Kind.STRUCT, Kind.INTERFACE) else None
        declaration = self.declare(kind, name, node, body, traits=self._traits(name))
        declaration.signature = f"type {declaration.signature}"
        if self.in_body:
            self.locals[declaration.name] = self.declared(declaration.id)
        with self.inside(declaration):
            declaration.type_parameters = self._type_parameters(node)
            if kind == Kind.STRUCT:
                self._fields(meaning, declaration)
            elif kind == Kind.INTERFACE:
                methods = self._methods(meaning, declaration)[0]
                declaration.labels = (INTERFACE + next(iter(methods), ""),)
            elif kind == Kind.ALIAS:
                declaration.type = self.visit(meaning)
            else:
                declaration.bases = (self.visit(meaning),)
                if text_of(meaning).rpartition(".")[2][:1].isupper() and _base_name(meaning)[0]:
                    declaration.labels = (INTERFACE,)  # it is one if what it is defined as is

    on_type_alias = on_type_spec

    def on_struct_type(self, node: Node) -> Ref:
        members, embedded = self._fields(node, None)
        return self.both([self.record(members), *embedded])

    def on_interface_type(self, node: Node) -> Ref:
        members, embedded = self._methods(node, None)
        for name, ref in list(members.items())[:1]:  # its first method speaks for it
            if method := self.declaration(self.table[ref][1]):
                method.labels, method.bases = (INTERFACE + name,), (self.record(members),)
        return self.both([self.record(members)] * bool(members) + embedded)

    def _fields(self, node: Node, owner: Declaration | None) -> tuple[dict[str, Ref], list[Ref]]:
        members, embedded = {}, []
        for each in children(first(node)):
            written = each.child_by_field_name("type")
            names = each.children_by_field_name("name")
            held = self.visit(written) if names else self._embed(written, owner)
            if not names and (named := _base_name(written)[0]):
                names = [named.named_children[-1] if named.type == "qualified_type" else named]
                embedded.append(held)
            for name in names:
                members[text_of(name)] = held
                if owner:
                    traits = [Trait.PRIVATE] * (not text_of(name)[:1].isupper())
                    self.declare(
                        Kind.FIELD, name, each, each.child_by_field_name("tag"), traits=traits
                    ).type = held
        return members, embedded

    def _methods(self, node: Node, owner: Declaration | None) -> tuple[dict[str, Ref], list[Ref]]:
        members, embedded = {}, []
        for each in children(node):
            name = each.child_by_field_name("name")
            if name is None:
                embedded.append(
                    self._embed(each, owner) if each.named_child_count == 1 else self.visit(each)
                )
                continue
            method = self.declare(
                Kind.METHOD, name, each, traits=[Trait.ABSTRACT] + [Trait.LOCAL] * (not owner)
            )
            with self.inside(method):
                method.type = self.signature(each)
            members[method.name] = self.declared(method.id)
        if owner and len(owner.bases) < len(embedded):
            owner.bases += (UNKNOWN,)  # a union of types, which only constrains a type variable
        return members, embedded

    def _embed(self, written: Node | None, owner: Declaration | None) -> Ref:
        held, named = self.visit(written), _base_name(written)[0]
        if owner:
            owner.bases += (held,)
            if named and self.table[held][0] == Op.INSTANCE:
                self.use(
                    Role.BASE,
                    self.table[held][2][0],
                    named.named_children[-1] if named.named_child_count else named,
                )
        return held


def _base_name(written: Node | None) -> tuple[Node | None, list[Node]]:
    """`T` and `[K, V]` of `*T[K, V]`."""
    arguments: list[Node] = []
    while written is not None and written.type in _WRAPPERS and written.named_child_count:
        arguments = children(written.child_by_field_name("type_arguments")) or arguments
        written = first(written)
    is_named = written is not None and written.type in ("type_identifier", "qualified_type")
    return (written if is_named else None), arguments
