"""Java's classes, methods, fields and imports."""

import re
from functools import lru_cache

from tree_sitter import Node

from contextshrinker.core import (
    UNKNOWN,
    Arity,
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
from contextshrinker_java.bodies import parameter_type
from contextshrinker_java.calls import JavaCalls
from contextshrinker_java.conversions import ARRAY
from contextshrinker_java.lowering.runners import is_test
from contextshrinker_java.resolver import package_of

_KINDS = {
    "interface_declaration": Kind.INTERFACE,
    "annotation_type_declaration": Kind.INTERFACE,
    "enum_declaration": Kind.ENUM,
}
_TRAITS = {
    "private": Trait.PRIVATE,
    "static": Trait.STATIC,
    "abstract": Trait.ABSTRACT,
    "native": Trait.ENTRY,
}
_ACCESS = frozenset({"public", "protected", "private"})
# Annotations that only describe a method. With any other, a framework may call it.
_INERT = re.compile(
    r"([\w.]+\.)?(CanIgnoreReturnValue|CheckForNull|CheckReturnValue|Contract|Deprecated|GuardedBy"
    r"|No[nt][Nn]ull|Nullable|SafeVarargs|SneakyThrows|SuppressWarnings|Synchronized)"
)
_CALLED_BY_RUNTIME = {
    "main",
    "toString",
    "equals",
    "hashCode",
    "compareTo",
    "close",
    "finalize",
    "readObject",
    "readObjectNoData",
    "readResolve",
    "writeObject",
    "writeReplace",
}
_NOT_IN_ID = re.compile(r"<.*>|@\w+|\w+\.(?=\w)|\s", re.DOTALL)
_MAPPING = re.compile(r"(Request|Get|Post|Put|Patch|Delete)Mapping")


class JavaFile(JavaCalls):
    def __init__(self, source: ParsedFile) -> None:
        clause = next(
            (each for each in source.root.named_children if each.type == "package_declaration"),
            None,
        )
        super().__init__(
            source, package_of(_dotted(children(clause)[-1]) if children(clause) else "")
        )
        self._class: Declaration | None = None
        self._baseless: set[Ref] = {UNKNOWN}  # the classes that inherit no names
        self._in_tests = source.language.is_test(source.path)
        self._marks: dict[str, list[str]] = {}
        self._imported: list[tuple[str, Ref, Node]] = []

    on_package_declaration = on_module_declaration = JavaCalls.skip

    def on_import_declaration(self, node: Node) -> None:
        name, *star = children(node)
        dotted = _dotted(name)
        owner, _, last = dotted.rpartition(".")
        if star:
            self.facts.wildcard_imports.append(self.use(Role.IMPORT, self.module(dotted), name))
        elif any(each.type == "static" for each in node.children):
            source = self.use(Role.IMPORT, self.module(owner), name)
            for key in (last, f"{last}()"):
                earlier = [self.facts.imports[key]] if key in self.facts.imports else []
                self.facts.imports[key] = self.either([*earlier, self.member(source, key)])
        else:
            self.facts.imports[last] = self.module(dotted)
            self._imported.append((last, self.facts.imports[last], name))

    def finish(self) -> FileFacts:
        declared = {each.name for each in self.facts.declarations}
        for (name, scope), ref in self.names.items():
            if scope in self._baseless and name not in declared and name[-1:] != ")":
                self.table[ref] = (Op.NAME, name, ())  # it is no member, which saves looking
        named = {name for name, _ in self.names}
        for name, ref, at in self._imported:  # one that only a Javadoc link needs makes no cycle
            is_linked = name not in named and self.file.source.count(name.encode()) > 1
            self.use(Role.TYPE_IMPORT if is_linked else Role.IMPORT, ref, at)
        return super().finish()

    def on_annotation(self, node: Node) -> None:
        if text_of(name := node.named_children[0]) not in ("Override", "SuppressWarnings"):
            self.read(*self.type_name(name))
            self.field(node, "arguments")

    on_marker_annotation = on_annotation

    def on_element_value_pair(self, node: Node) -> None:
        self.field(node, "value")

    def _declare(
        self, kind: Kind, name: Node, node: Node, body: Node | None, suffix: str = ""
    ) -> tuple[Declaration, list[Node]]:
        """Declare something with modifiers, and give its annotations too."""
        head, words, annotations = node.child(0) or node, [], list[Node]()
        if head.type == "modifiers":
            modifiers, head = head.children, node.child(1) or node
            for each in reversed(modifiers):
                if not each.is_named:
                    head = each
                    words.append(each.type)
                elif not each.is_extra:
                    annotations.insert(0, each)
        traits = [_TRAITS[word] for word in words if word in _TRAITS]
        if suffix and _ACCESS.isdisjoint(words) and self._class and self._class.kind == Kind.CLASS:
            traits.append(Trait.INTERNAL)
        is_marked = annotations and not all(map(_is_inert, annotations))
        if (is_marked or text_of(name) in _CALLED_BY_RUNTIME) and Trait.ENTRY not in traits:
            traits.append(Trait.ENTRY)
        if self._class is not None and self.scope.id != self._class.id:
            traits.append(Trait.LOCAL)
        declared = self.declare(kind, name, node, body, traits=traits, suffix=suffix, head=head)
        self._marks[declared.id] = [text_of(first(a)).rpartition(".")[2] for a in annotations]
        return declared, annotations

    def _type_parameters(self, node: Node) -> tuple[Ref, ...]:
        listed = node.child_by_field_name("type_parameters")
        if listed is None:
            return ()
        parts = [{part.type: part for part in each.named_children} for each in children(listed)]
        return self.type_variables(
            [
                (text_of(each.get("type_identifier")), each.get("type_bound"), None)
                for each in parts
            ],
            ":{}",
        )

    # Classes

    def on_class_declaration(self, node: Node) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None:
            return
        declaration, annotations = self._declare(
            _KINDS.get(node.type, Kind.CLASS), name, node, body
        )
        if Trait.LOCAL in declaration.traits:
            self.locals[f":{declaration.name}"] = self.declared(declaration.id)
        with self.inside(declaration):
            declaration.type_parameters = self._type_parameters(node)
            for each in annotations:
                self.visit(each)
                for _, path in _mappings(each):
                    self.prefixes[declaration.id] = path
            if declaration.kind == Kind.ENUM:
                declaration.bases = (
                    self.builtin("Enum", self.instance(self.declared(declaration.id))),
                )
            for clause in node.named_children:
                if clause.type in ("superclass", "super_interfaces", "extends_interfaces"):
                    for written in children(
                        clause if clause.type == "superclass" else first(clause)
                    ):
                        named = self.use(Role.BASE, *self.type_name(written))
                        declaration.bases += (self.instance(named, *self.type_arguments(written)),)
            self._members(declaration, body, node.child_by_field_name("parameters"))

    on_interface_declaration = on_enum_declaration = on_record_declaration = on_class_declaration
    on_annotation_type_declaration = on_class_declaration

    def anonymous_class(self, name: Node, body: Node, parent: Ref, base: Ref) -> Ref:
        declaration = self.declare(
            Kind.CLASS, name, body, body, traits=[Trait.LOCAL], named=f"${text_of(name)}"
        )
        declaration.signature, declaration.bases = f"new {text_of(name)}()", (base,)
        declaration.start_line, declaration.doc = declaration.line, ""
        with self.inside(declaration):
            self.use(Role.BASE, parent, name)
            self._members(declaration, body, None)
        return self.unary(Op.THIS, self.declared(declaration.id))

    def _members(
        self, declaration: Declaration, body: Node | None, components: Node | None
    ) -> None:
        outer = self._class, self.class_ref
        self._class, self.class_ref = declaration, self.declared(declaration.id)
        if not declaration.bases and outer[1] in self._baseless:
            self._baseless.add(self.class_ref)
        taken = []
        for each in children(components):
            is_spread = each.type == "spread_parameter"
            if name := (each.named_children[-1] if is_spread else each).child_by_field_name("name"):
                component = self.declare(Kind.FIELD, name, each, traits=[Trait.ABSTRACT])
                held = self.visit(parameter_type(each))
                component.type = self.builtin(ARRAY, held) if is_spread else held
                taken.append((Arity.VARIADIC if is_spread else Arity.REQUIRED, held))
        is_local = Trait.LOCAL in declaration.traits
        for member in children(body) if is_local else ():  # a field hides an outer variable
            for each in member.children_by_field_name("declarator"):
                self.locals.pop(text_of(each.child_by_field_name("name")), None)
        self.visit(body)
        canonical = f"{declaration.id}.{declaration.name}({','.join(_type_names(components))})"
        if components and not self.is_declared(canonical):
            declaration.type = self.function(UNKNOWN, taken)  # the constructor that nobody wrote
        self._class, self.class_ref = outer

    def on_enum_constant(self, node: Node) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None:
            return
        constant = self.declare(Kind.FIELD, name, node, body, traits=[Trait.STATIC])
        constant.type = self.instance(self.class_ref)
        if listed := node.child_by_field_name("arguments"):
            self.use(Role.CALL, self.arguments(Op.NEW, self.class_ref, children(listed)), name)
        if body:
            self.anonymous_class(name, body, self.class_ref, constant.type)

    def on_field_declaration(self, node: Node) -> None:
        written = self.field(node, "type")
        for each in node.children_by_field_name("declarator"):
            value = each.child_by_field_name("value")
            is_long = value is not None and value.end_byte - value.start_byte > 60
            field, annotations = self._declare(
                Kind.FIELD, each.named_children[0], node, value if is_long else None
            )
            field.type = self.array(written, each)
            with self.inside(field):
                for annotation in annotations:
                    self.visit(annotation)
                self.expecting(value, field.type)

    on_constant_declaration = on_field_declaration

    # Methods

    def on_method_declaration(self, node: Node) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None:
            return
        listed = node.child_by_field_name("parameters")
        is_compact = node.type == "compact_constructor_declaration"
        if is_compact and node.parent and node.parent.parent:
            listed = node.parent.parent.child_by_field_name("parameters")
        kind = Kind.CONSTRUCTOR if "constructor" in node.type else Kind.METHOD
        method, annotations = self._declare(
            kind, name, node, body, f"({','.join(_type_names(listed))})"
        )
        if Trait.PRIVATE in method.traits and _is_injected(listed):
            method.traits = tuple(dict.fromkeys([*method.traits, Trait.ENTRY]))
        if kind is Kind.METHOD and self._class and self._in_tests:
            owner_marks = self._marks.get(self._class.id, [])
            if is_test(method, self._marks[method.id], self._class, owner_marks):
                method.traits += (Trait.TEST,)
        if body is None and Trait.ABSTRACT not in method.traits:
            method.traits += (Trait.ABSTRACT,)
        with self.inside(method) as scope:
            for each in annotations:
                self.visit(each)
                for verb, path in _mappings(each):
                    self.route(verb, path, self.declared(method.id), each, method.owner)
            variables = self._type_parameters(node)
            scope.result = self.array(self.field(node, "type"), node)
            method.type = self.function(scope.result, self.parameters(listed), variables)
            for each in node.named_children:
                if each.type == "throws":
                    self.visit(each)
            self.visit(body)

    on_constructor_declaration = on_compact_constructor_declaration = on_method_declaration
    on_annotation_type_element_declaration = on_method_declaration


def _is_inert(annotation: Node) -> bool:
    return bool(_INERT.fullmatch(text_of(annotation.child_by_field_name("name"))))


def _is_injected(listed: Node | None) -> bool:
    """Whether a parameter has a framework's annotation, such as `@Observes`."""
    modifiers = [first(each) for each in children(listed)]
    return any(
        not _is_inert(annotation)
        for each in modifiers
        if each and each.type == "modifiers"
        for annotation in children(each)
    )


def _dotted(node: Node) -> str:
    return "".join(text_of(node).split())


@lru_cache(1 << 12)
def _simple(written: str) -> str:
    return _NOT_IN_ID.sub("", written)


def _type_names(listed: Node | None) -> list[str]:
    """The parameter types that tell a method from its overloads."""
    return [
        _simple(text_of(parameter_type(each)))
        + "[]"
        * (each.type == "spread_parameter" or each.child_by_field_name("dimensions") is not None)
        for each in children(listed)
        if each.type != "receiver_parameter"
    ]


def _mappings(annotation: Node) -> list[tuple[str, str]]:
    """The method and path of each route in one of Spring's `@GetMapping` and its like."""
    mapping = _MAPPING.fullmatch(text_of(annotation.named_children[0]))
    if mapping is None:
        return []
    arguments = children(annotation.child_by_field_name("arguments"))
    named = {
        text_of(each.child_by_field_name("key")) or "value": text_of(each) for each in arguments
    }
    verbs = re.findall(r"\b[A-Z]{3,}\b", named.get("method", "")) or [mapping[1]]
    paths = re.findall(r'"([^"]*)"', named.get("value") or named.get("path", "")) or [""]
    return [(verb, path) for verb in verbs for path in paths]
