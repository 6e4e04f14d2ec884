"""Imports and exports, of ES modules and of CommonJS."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from tree_sitter import Node

from contextshrinker.core import (
    UNKNOWN,
    Declaration,
    Extension,
    Kind,
    Op,
    Ref,
    Role,
    Trait,
    children,
    first,
    text_of,
)
from contextshrinker_js_ts.lowering.syntax import (
    VARIABLES,
    bound_names,
    declared_by,
    is_required,
    key_of,
    kind_of_value,
    string_value,
    unwrap,
)
from contextshrinker_js_ts.vocabulary import WHOLE, Label, Specifier

if TYPE_CHECKING:
    from contextshrinker_js_ts.lowering.walk import ScriptWalk

# An import or an export that says `type`, once or before each of its names.
_TYPES_ONLY = re.compile(rb"\w+\s+type\b(?!\s*(?:from\b|,))|\w+\s*\{(?:\s*type\s[^,}]++,?)+\s*\}")
_NAMES = ("identifier", "member_expression", "assignment_expression")


class _Import(NamedTuple):
    module: Ref
    statement: Node
    names: list[str]


class Modules:
    def __init__(self, walk: ScriptWalk) -> None:
        self._walk = walk
        self.exports: dict[str, Ref] = {}
        self.is_module = False  # it has an `import` or an `export`
        self._inner_exports: dict[str, Ref] = {}  # of the `declare module` being walked
        self._ambient_modules: list[Declaration] = []
        self._extensions: list[Extension] = []  # their interfaces
        self._imports: list[_Import] = []
        self._documented: dict[str, Ref] = {}
        self._is_declaration_file = walk.file.path.endswith((".d.ts", ".d.mts", ".d.cts"))
        walk.facts.exports = self.exports
        if b"exports" in walk.file.source:
            walk.locals["exports"] = self._own_module()
            walk.locals["module"] = walk.record({"exports": self._own_module()})

    def _own_module(self) -> Ref:
        """This file's `module.exports`."""
        return self._walk.module(Specifier.VALUE)

    def name_types(self, documented: dict[str, Ref]) -> None:
        """The file sees the types that its comments name, and exports them."""
        self._documented = documented
        self._walk.facts.imports |= documented

    def finish(self) -> None:
        walk = self._walk
        exported = {walk.table[value][1] for value in self.exports.values()}
        for declaration in walk.facts.declarations:
            if not declaration.owner and Trait.LOCAL not in declaration.traits:
                self._set_visibility(declaration, exported)
        if self.is_module:
            walk.facts.extensions = self._extensions
        else:
            for module in self._ambient_modules:
                module.labels = (Label.AMBIENT + module.name,)
        for name, value in self._documented.items():
            self.exports.setdefault(name, value)
        for imported in self._imports:
            role = Role.TYPE_IMPORT if self._is_erased(imported) else Role.IMPORT
            walk.use(role, imported.module, imported.statement)

    def _set_visibility(self, declaration: Declaration, exported: set[str]) -> None:
        name = declaration.name
        if self._is_declaration_file and self.is_module:
            self.exports.setdefault(name, self._walk.name(name))
        elif self._is_declaration_file:
            declaration.labels = (Label.GLOBAL + name,)
        elif (self.is_module or self.exports) and name not in exported:
            declaration.traits += (Trait.PRIVATE,)

    def _is_erased(self, imported: _Import) -> bool:
        """TypeScript drops an import whose names stand only in types."""
        walk = self._walk
        if self._is_declaration_file:
            return True
        if _TYPES_ONLY.match(walk.file.source, imported.statement.start_byte):
            return True
        is_typed = walk.file.path.endswith(("ts", "tsx"))
        return is_typed and bool(imported.names) and walk.value_names.isdisjoint(imported.names)

    # ES modules

    def _source(self, node: Node) -> Ref:
        self.is_module = self.is_module or not self._walk.scope.id
        specifier = string_value(node.child_by_field_name("source"))
        return UNKNOWN if specifier is None else self._walk.module(specifier)

    def on_import_statement(self, node: Node) -> None:
        walk, clause = self._walk, node.named_children[0]
        if clause.type == "import_require_clause":
            specifier = walk.table[self._source(clause)][1]
            module = walk.module(Specifier.REQUIRED + specifier)
            bound = {text_of(first(clause)): walk.module(Specifier.VALUE + specifier)}
        else:
            module = self._source(node)
            bound = self._imported_names(clause, module) if clause.type == "import_clause" else {}
        walk.facts.imports |= bound
        self._imports.append(_Import(module, node, list(bound)))

    def _imported_names(self, clause: Node, module: Ref) -> dict[str, Ref]:
        walk, bound = self._walk, {}
        for part in children(clause):
            if part.type == "identifier":
                bound[text_of(part)] = self._mention(walk.member(module, "default"), part)
            elif part.type == "namespace_import":
                bound[text_of(first(part))] = module
            else:
                for specifier in children(part):
                    name, alias = specifier.named_children[0], specifier.named_children[-1]
                    bound[key_of(alias)] = self._mention(walk.member(module, key_of(name)), name)
        return bound

    def _mention(self, named: Ref, at: Node) -> Ref:
        return self._walk.use(Role.MENTION, named, at)

    def on_import_alias(self, node: Node) -> None:
        original, _ = self._walk.types.reference(node.named_children[-1])
        self._walk.facts.imports[text_of(first(node))] = original

    def on_export_statement(self, node: Node) -> None:
        walk = self._walk
        is_nested = walk.scope.id or walk.statements.is_global
        exports = self._inner_exports if is_nested else self.exports
        parts = {child.type: child for child in node.children}
        source, declared = self._source(node), declared_by(node)
        if source:
            self._imports.append(_Import(source, node, []))
        if declared is not node:
            walk.visit(declared)
            for own in _declared_names(declared):
                exports["default" if "default" in parts else own] = self._local(own)
        elif "export_clause" in parts:
            for specifier in children(parts["export_clause"]):
                name, alias = specifier.named_children[0], specifier.named_children[-1]
                named = walk.member(source, key_of(name)) if source else self._local(key_of(name))
                exports[key_of(alias)] = self._mention(named, name)
        elif "namespace_export" in parts:
            exports[key_of(first(parts["namespace_export"]))] = source
        elif source:
            walk.facts.wildcard_exports.append(source)
        elif "default" in parts:
            value = node.child_by_field_name("value") or node.named_children[-1]
            exports["default"] = walk.export_default(value, node)
        elif "=" in parts:
            exports[WHOLE] = self.exported("default", node.named_children[-1], node)

    def _local(self, name: str) -> Ref:
        walk = self._walk
        return (walk.scope.id and walk.locals.get(name)) or walk.name(name)

    def on_module(self, node: Node) -> None:
        """`declare module "x"` describes a package, or in a module adds to its interfaces."""
        walk = self._walk
        module, count = walk.statements.hoisted(node), len(walk.facts.declarations)
        self._inner_exports = {}
        walk.classes.on_internal_module(node)
        if module and string_value(node.child_by_field_name("name")):
            module.type = walk.record(self._inner_exports)
            self._ambient_modules.append(module)
            for member in walk.facts.declarations[count:]:
                if member.owner == module.id and member.kind == Kind.INTERFACE:
                    self._extensions.append(self._extension(module.name, member))

    def _extension(self, specifier: str, interface: Declaration) -> Extension:
        walk = self._walk
        original = walk.member(walk.module(specifier), interface.name)
        target = walk.instance(original, *interface.type_parameters)
        return Extension(target, interface.name, interface.id, interface.bases)

    def exported(self, name: str, written: Node, statement: Node) -> Ref:
        """A value that is exported where it is written: a declaration, unless it is a name."""
        walk, value = self._walk, unwrap(written) or written
        if value.type in _NAMES or is_required(value):
            return walk.visit(written)
        kind = kind_of_value(value)
        if kind == Kind.VARIABLE:
            declaration = walk.declare(
                kind, statement, statement, value, traits=[Trait.LOCAL], named=name
            )
            with walk.inside(declaration):
                declaration.type = walk.visit(written)
            return walk.declared(declaration.id)
        own = value.child_by_field_name("name") if name == "default" else None
        body, name = value.child_by_field_name("body"), text_of(own) or name
        declaration = walk.declare(
            kind, own or statement, statement, body, traits=[Trait.LOCAL], named=name
        )
        if kind == Kind.CLASS:
            walk.classes.lower(value, declaration)
        else:
            walk.functions.define(declaration, value, this=self._own_module())
        return walk.declared(declaration.id)

    # CommonJS

    def export_whole(self, value: Node, statement: Node) -> Ref:
        """`module.exports = value`."""
        if value.type == "object":
            self.exports[WHOLE] = self._walk.visit(value)
        else:
            self.exports[WHOLE] = self.exported("default", value, statement)
        return self._own_module()

    def export_member(self, name: str, value: Node, statement: Node) -> Ref:
        """`exports.name = value`. Compilers first assign `void 0`."""
        is_placeholder = value.type == "unary_expression"
        self.exports[name] = UNKNOWN if is_placeholder else self.exported(name, value, statement)
        return self.exports[name]

    def export_by_call(self, function: str, arguments: list[Node], values: tuple[Ref, ...]) -> None:
        """`Object.assign(exports, ...)` and `Object.defineProperty(exports, "name", ...)`."""
        walk = self._walk
        if function == "assign":
            walk.facts.wildcard_exports += filter(None, values[1:])
        elif function == "defineProperty" and (name := string_value(arguments[1])):
            op, keys, members = walk.table[values[-1]]
            if op != Op.OBJECT:
                return
            descriptor = dict(zip(keys.split("\n"), members, strict=False))
            if value := descriptor.get("value") or walk.call(descriptor.get("get", UNKNOWN)):
                self.exports[name] = value

    def adopt_whole(self, variable: Declaration) -> None:
        """After `var app = module.exports = {}`, what is added to `app` is exported too."""
        if variable.type == self._own_module() and WHOLE in self.exports:
            variable.type = self.exports[WHOLE]
            self.exports[WHOLE] = self._walk.name(variable.name)


def _declared_names(declaration: Node) -> list[str]:
    if declaration.type in VARIABLES:
        return bound_names(declaration)
    return [key_of(declaration.child_by_field_name("name"))]
