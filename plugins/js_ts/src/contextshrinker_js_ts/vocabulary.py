"""The words in a file's facts that only this plugin writes and reads."""

WHOLE = "="
"""The export that `module.exports = ...` makes."""
WRITTEN_TYPE = "written type of "
"""Flags a function whose variable has a type. With the function's id, it keys a note of that."""


class Specifier:
    """What may stand before the specifier of an import."""

    REQUIRED = "require:"  # the module, found under the conditions of `require`
    VALUE = "="  # what `require` gives. With nothing after it, this file's `module.exports`


class Label:
    """With a name after it, each marks a declaration that is found without an import."""

    GLOBAL = "global:"  # an ambient declaration
    AMBIENT = "module:"  # `declare module "name"`
    SELECTOR = "selector:"  # Angular's component `app-cart`, or its directive `[appFocus]`
    PIPE = "pipe:"
    TEMPLATE = "template:"  # the component whose template is at that path


class Member:
    """The members of an object type that have no name of their own."""

    CALL = "()"
    NEW = "new()"
    INDEX = "[]"  # the value of an index signature or of a mapped type
    BY_NUMBER = "by number"  # marks an index signature that no name matches
    KEY = "key in"  # the variable of a mapped type
    KEYS = "in keys"  # what that variable ranges over
    ELEMENT = "$element"  # the stubs' method that gives what a loop over a value does
    DENOTES = "$denotes"  # the one member of what a JSDoc type's name stands for


class Operation:
    """The names of `Op.CUSTOM` expressions, with their operands."""

    CONDITIONAL = "conditional"  # (checked, pattern, then, otherwise, *inferred variables)
    INDEXED = "indexed"  # (object, key)
    TYPE_OF = "typeof"  # (value)
    FIRST_KNOWN = "first known"  # (value, what to give if that is unknown)
    INVOKED = "invoked"  # (function) that `f.call()` and `f.apply()` run
    RETURNING = "returning"  # (function, the type that is expected of its call)
    RENDERED = "rendered"  # (component) of an element
    ASSIGNED = "assigned"  # (what a variable held, the value that it is given)
    IMPLICIT = "implicit member"  # (member, the global to give if there is none) in a template
    STORED = "stored"  # (store) of Svelte's, for the value in it
    OWN_MEMBER = "own member"  # (member), which is a library's if it is not found
    LABELLED = "instance labelled "  # before a `Label` of a class


class Test:
    """More such names: what a value is once it has passed a test. The value comes first."""

    GUARD = "guard"  # (value, function)
    HAS = "has"  # (value, name), for `name in value`
    TAGGED = "tagged"  # (value, name, tag), for `value.name === tag`
    FAILED = "not "  # before one of those, what it is once it has failed
