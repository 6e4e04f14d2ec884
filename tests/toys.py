"""Two toy languages of one platform, in Python's syntax, for what no shipped language shows.

All their files share one module. A class under `@extension` adds its methods to its first base,
and gives that the other bases as parents. Under `@scoped`, only its own folder sees them.
"""

import tree_sitter_python

from contextshrinker.core import (
    UNKNOWN,
    Arity,
    Extension,
    Kind,
    Language,
    Lowering,
    Namespace,
    Op,
    Resolver,
    Role,
    children,
    folders,
    hookimpl,
    text_of,
)


class ToyFile(Lowering):
    def on_identifier(self, node):
        return self.locals.get(text_of(node), self.name(text_of(node)))

    def on_attribute(self, node):
        owner, name = children(node)
        return self.read(self.member(self.visit(owner), text_of(name)), name)

    def on_keyword_argument(self, node):
        name, value = children(node)
        return self.named(text_of(name), self.visit(value))

    def on_call(self, node):
        callee, arguments = children(node)
        *owner, name = children(callee) or [callee]
        if owner:
            named = self.member(self.visit(owner[0]), Namespace.CALLABLE.mark(text_of(name)))
        else:
            named = self.name(text_of(name))
        return self.call(self.use(Role.CALL, named, name), *self.each(arguments))

    def on_assignment(self, node):
        name, written = children(node)
        self.declare(Kind.FIELD, name, node).type = self._written(written)

    def on_class_definition(self, node, mark=""):
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        listed = children(node.child_by_field_name("superclasses"))
        declaration = self.declare(Kind.NAMESPACE if mark else Kind.CLASS, name, node, body)
        with self.inside(declaration):
            if mark:
                target, *bases = map(self._written, listed)
                declaration.type = target
                added = declaration.id, tuple(bases), mark == "@scoped"
                self.facts.extensions.append(Extension(target, text_of(listed[0]), *added))
            else:
                for base in listed:
                    self.inherit(declaration, self.visit(base), base)
            self.visit(body)

    def on_decorated_definition(self, node):
        mark, definition = children(node)
        self.on_class_definition(definition, text_of(mark))

    def on_function_definition(self, node):
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        owner = self.scope.id
        function = self.declare(Kind.METHOD if owner else Kind.FUNCTION, name, node, body)
        with self.inside(function):
            parameters = []
            for parameter in children(node.child_by_field_name("parameters")):
                if text_of(parameter) == "self":
                    self.locals["self"] = self.unary(Op.THIS, self.declared(owner))
                else:
                    name, written = text_of(children(parameter)[0]), children(parameter)[1]
                    self.locals[name] = self._written(written)
                    parameters.append((Arity.REQUIRED, self.named(name, self.locals[name])))
            result = self._written(node.child_by_field_name("return_type"))
            function.type = self.function(result, parameters)
            self.visit(body)

    def _written(self, node):
        if text_of(node) == "T":
            return self.add(Op.TYPE_VARIABLE, "T", (UNKNOWN, UNKNOWN))
        return self.instance(self.name(text_of(node))) if node else UNKNOWN


class ToyRules(Resolver):
    has_extensions = True
    namespaces = (Namespace.CALLABLE,)

    def own_name(self, unit, name):
        return super().own_name(unit, name) or super().own_name(unit, Namespace.CALLABLE.mark(name))

    def sees_extension(self, unit, holder):
        return folders(unit.path) == folders(holder.unit.path)


class LoudRules(ToyRules):
    """Its types declare their members in upper case, and callers may spell them in any."""

    def own_members(self, owner, name):
        return super().own_members(owner, name.upper())


@hookimpl
def register_languages():
    shared = {"grammar": lambda _: tree_sitter_python.language, "platform": "toys"}
    return [
        Language(name="toy", extensions=(".toy",), resolver=ToyRules, **shared),
        Language(name="loud", extensions=(".loud",), resolver=LoudRules, **shared),
    ]


@hookimpl
def extract_nodes(source):
    return ToyFile(source, module="toys").run()
