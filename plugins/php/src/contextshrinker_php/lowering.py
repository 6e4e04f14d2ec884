"""PHP's syntax, lowered to facts. Each name becomes the label of what it must stand for."""

from tree_sitter import Node

import contextshrinker.core as core
from contextshrinker.core import NULL, UNKNOWN, Kind, Op, Ref, Role, Trait, children, text_of

_NAMES = ("name", "qualified_name", "relative_name", "relative_scope")
_KINDS = {"interface_declaration": Kind.INTERFACE, "enum_declaration": Kind.ENUM}
_MARKS = {"function": "()", "const": "="}


class PhpFile(core.Lowering):
    namespace = ""
    aliases = {"namespace": ""}  # labels, by the name that `use` gave them

    on_parenthesized_expression = on_optional_type = on_clone_expression = core.Lowering.last
    on_while_statement = on_for_statement = on_case_statement = core.Lowering.optional
    on_default_statement = on_try_statement = core.Lowering.optional

    def named(self, node: Node, mark: str = "") -> Ref:
        """What a name stands for. The mark is `()` for a function and `=` for a constant."""
        name = text_of(node).lower()
        head, slash, rest = name.partition("\\")
        if node.type not in _NAMES:
            return self.visit(node)
        if name in ("self", "static", "parent"):
            own = self.scope.enclosing_type
            return self.unary(Op.SUPER, own) if name == "parent" else own
        if slash:
            start = head and self.aliases.get(head, f"{self.namespace}\\{head}")
            return self.module(f"{start}\\{rest}{mark}")
        near = f"{self.namespace}\\{name}{mark}" + f" \\{name}{mark}" * bool(mark)
        return self.module(self.aliases.get(name + mark, near))

    def on_named_type(self, node: Node) -> Ref:
        if text_of(node) == "static":
            return self.unary(Op.THIS, self.scope.enclosing_type)
        return self.instance(self.read(self.named(children(node)[0]), node))

    def on_primitive_type(self, node: Node) -> Ref:
        return UNKNOWN if text_of(node) in ("mixed", "object", "callable", "iterable") else NULL

    def on_union_type(self, node: Node) -> Ref:
        return (self.both if node.type == "intersection_type" else self.either)(self.each(node))

    on_intersection_type = on_type_list = on_union_type
    on_null = on_primitive_type

    def on_name(self, node: Node) -> Ref:
        return self.read(self.named(node, "="), node)

    def on_variable_name(self, node: Node) -> Ref:
        return self.locals.get(text_of(node), UNKNOWN)

    def bind(self, target: Node, value: Ref = UNKNOWN) -> Ref:
        if target.type == "variable_name":
            self.locals[text_of(target)] = value
        elif target.type in ("list_literal", "pair", "by_ref"):
            for each in children(target):
                self.bind(each)
        else:
            self.visit(target)
        return value

    def on_assignment_expression(self, node: Node) -> Ref:
        return self.bind(children(node)[0], self.field(node, "right"))

    def on_foreach_statement(self, node: Node) -> None:
        self.visit(children(node)[0])
        self.bind(children(node)[1])
        self.choice([({}, node.child_by_field_name("body")), ({}, None)])

    def on_catch_clause(self, node: Node) -> None:
        caught, *name, body = children(node)
        self.choice([(dict.fromkeys(map(text_of, name), self.visit(caught)), body), ({}, None)])

    def on_if_statement(self, node: Node) -> None:
        test, body, *others = children(node)
        self.visit(test)
        arms = [(self.proved(test), body), *[({}, each) for each in others]]
        self.choice(arms if others and others[-1].type == "else_clause" else [*arms, ({}, None)])

    def proved(self, test: Node) -> core.Locals:
        """What the variables hold once a test has passed."""
        parts, operator = children(test), text_of(test.child_by_field_name("operator"))
        if operator == "instanceof" and parts[0].type == "variable_name":
            held = (self.visit(parts[0]), self.instance(self.named(parts[1])))
            return {text_of(parts[0]): self.add(Op.NARROW, "", held)}
        is_all = operator in ("&&", "and") or test.type == "parenthesized_expression"
        return {name: ref for each in parts * is_all for name, ref in self.proved(each).items()}

    def on_binary_expression(self, node: Node) -> Ref:
        (left, right), operator = children(node), text_of(node.child_by_field_name("operator"))
        held = self.visit(left)
        if operator == "instanceof":
            self.read(self.named(right), right)
        other = self.assuming(self.proved(left) if operator == "&&" else {}, right)
        return self.either([held, other]) if operator == "??" else UNKNOWN

    def on_return_statement(self, node: Node) -> None:
        self.scope.returns += self.each(node)
        self.flow.leave()

    def on_continue_statement(self, node: Node) -> None:
        self.flow.continue_()

    def on_member_access_expression(self, node: Node) -> Ref:
        owner, name = children(node)
        member = self.member(self.visit(owner), f"${text_of(name)}")
        return self.read(member, name) if name.type == "name" else self.visit(name) and UNKNOWN

    def on_class_constant_access_expression(self, node: Node) -> Ref:
        owner, name = children(node)
        return self.read(self.member(self.read(self.named(owner), owner), text_of(name)), name)

    on_nullsafe_member_access_expression = on_member_access_expression
    on_scoped_property_access_expression = on_class_constant_access_expression

    def on_member_call_expression(self, node: Node) -> Ref:
        *owner, name, arguments = children(node)
        receiver = self.named(owner[0]) if owner else UNKNOWN
        self.visit(arguments)
        if name.type not in _NAMES:
            return self.visit(name) and UNKNOWN
        callee = self.member(receiver, f"{text_of(name)}()") if owner else self.named(name, "()")
        if text_of(arguments) == "(...)":
            return self.read(callee, name)
        return self.call(self.use(Role.CALL, callee, name))

    on_nullsafe_member_call_expression = on_scoped_call_expression = on_member_call_expression
    on_function_call_expression = on_member_call_expression

    def on_object_creation_expression(self, node: Node) -> Ref:
        name, *arguments = children(node)
        self.visit(arguments[0] if arguments else None)
        if name.type not in _NAMES:
            return self.visit(name) if name.type == "anonymous_class" else UNKNOWN
        return self.instance(self.use(Role.CALL, self.named(name), name))

    on_attribute, on_qualified_name = on_object_creation_expression, on_name

    def on_namespace_definition(self, node: Node) -> None:
        name = text_of(node.child_by_field_name("name")).lower()
        self.namespace = name and f"\\{name}"
        self.aliases = {"namespace": self.namespace}
        self.field(node, "body")

    def on_namespace_use_declaration(self, node: Node) -> None:
        group = node.child_by_field_name("body")
        prefix = f"{text_of(children(node)[0])}\\" if group else ""
        for clause in children(group or node):
            parts, keyword = children(clause), clause.children[0].type
            mark = _MARKS.get(keyword) or _MARKS.get(text_of(node).split()[1], "")
            label = "\\" + (prefix + text_of(parts[0])).lower().lstrip("\\") + mark
            alias = text_of(parts[-1]).lower().rpartition("\\")[2] + mark
            self.aliases = self.aliases | {alias: label}
            self.use(Role.IMPORT, self.module(label), clause)

    def _declare(self, kind: Kind, name: Node, node: Node, mark: str = "") -> core.Declaration:
        parts = [each for each in node.children if each.type != "attribute_list"]
        words = {text_of(each).lower() for each in parts if each.type.endswith("_modifier")}
        traits = [each for each in (Trait.PRIVATE, Trait.STATIC, Trait.ABSTRACT) if each in words]
        traits += [Trait.ENTRY] * (text_of(name).startswith("__") or parts != node.children)
        body = node.child_by_field_name("body")
        found = self.declare(kind, name, node, body, traits=traits, head=parts[0])
        if kind not in (Kind.METHOD, Kind.CONSTRUCTOR, Kind.FIELD):
            found.labels = (f"{self.namespace}\\{found.name.lower()}{mark}",)
        with self.inside(found):
            self.field(node, "attributes")
        return found

    def on_class_declaration(self, node: Node) -> Ref:
        *head, body = children(node)
        if name := node.child_by_field_name("name"):
            declared = self._declare(_KINDS.get(node.type, Kind.CLASS), name, node)
        else:
            declared = self.declare(Kind.CLASS, node, node, body, named="$class")
        self.visit(next((each for each in head if each.type == "arguments"), None))
        with self.inside(declared) as scope:
            for clause in [*children(body), *head]:  # a trait's method hides the parent's
                if clause.type in ("use_declaration", "base_clause", "class_interface_clause"):
                    for each in (each for each in children(clause) if each.type in _NAMES):
                        base = self.inherit(declared, self.named(each), each)
                        declared.type = base if clause.type == "base_clause" else declared.type
            self.visit(body)
        return self.instance(scope.enclosing_type)

    on_interface_declaration = on_trait_declaration = on_class_declaration
    on_enum_declaration = on_anonymous_class = on_class_declaration

    def on_use_instead_of_clause(self, node: Node) -> None:
        """`A::run insteadof B` and `A::run as go` each give the class a name for `A::run`."""
        method, *_, last = children(node)
        name = last if node.type == "use_as_clause" else children(method)[-1]
        if name.type == "name" and (user := self.scope.declaration):
            bare = self.member(self.both(user.bases), text_of(method))
            alias = self.declare(Kind.VARIABLE, name, node)
            alias.type = bare if method.type == "name" else self.visit(method)

    on_use_as_clause = on_use_instead_of_clause

    def on_property_declaration(self, node: Node) -> None:
        kind = Kind.FIELD if self.scope.enclosing_type else Kind.VARIABLE
        for each in children(node):
            if each.type in ("property_element", "const_element"):
                declared = self._declare(kind, children(each)[0], node, "=")
                with self.inside(declared):
                    self.visit(children(each)[-1])
                    declared.type = self.field(node, "type")
            elif each.type == "property_hook_list":
                self.visit(each)

    on_const_declaration = on_property_declaration

    def on_enum_case(self, node: Node) -> None:
        case = self._declare(Kind.FIELD, node.children_by_field_name("name")[0], node)
        case.type = self.instance(self.scope.enclosing_type)

    def on_method_declaration(self, node: Node) -> None:
        name = node.children_by_field_name("name")[0]
        kind = Kind.METHOD if node.type == "method_declaration" else Kind.FUNCTION
        kind = Kind.CONSTRUCTOR if text_of(name) == "__construct" else kind
        for each in children(node.child_by_field_name("parameters")):
            if each.type == "property_promotion_parameter":
                promoted = self._declare(Kind.FIELD, each.children_by_field_name("name")[0], each)
                promoted.type = self.field(each, "type")
        declared = self._declare(kind, name, node, "()")
        with self.inside(declared):
            self.locals = {"$this": self.unary(Op.THIS, self.scope.enclosing_type)}
            declared.type = self._function(node)

    def on_anonymous_function(self, node: Node) -> Ref:
        with self.inside():
            return self._function(node)

    on_function_definition, on_arrow_function = on_method_declaration, on_anonymous_function

    def _function(self, node: Node) -> Ref:
        for each in children(node.child_by_field_name("parameters")):
            self.field(each, "default_value")
            self.bind(each.children_by_field_name("name")[0], self.field(each, "type"))
        result = self.field(node, "return_type")
        self.field(node, "body")
        return self.function(result or self.either(self.scope.returns))
