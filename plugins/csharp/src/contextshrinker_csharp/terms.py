"""What the walk of a C# file and the resolver's rules agree on.

A type's name is marked as in `Door<>`, a generic one's also with its arity, as in ``List`1<>``, and
a method's as in `Open()`.
"""

from typing import Final

from contextshrinker.core import Namespace

NAMESPACE_PREFIX: Final = "csharp:"
SHARED: Final = "csharp projects"  # the module of project files, and of files with global usings
USINGS: Final = "usings"  # the note with a tuple of a file's global usings; an alias is named
NAMESPACES: Final = "namespaces"  # the note whose text lists those that a file declares
INDEXER: Final = "this[]"

# Flags
PARTIAL: Final = "partial"
OVERRIDE: Final = "override"
EXPLICIT: Final = "explicit"  # it implements an interface's member, and is no member of its class
CONVERTS: Final = "converts"  # a type with an implicit conversion

# Reading a member of an enum is slow enough to show.
CALLABLE_MARK: Final = Namespace.CALLABLE.value
TYPE_MARK: Final = Namespace.TYPE.value


class Custom:
    """The texts of C#'s `Op.CUSTOM` expressions, with their operands."""

    METHOD: Final = "method"  # (the name or member, its receiver or unknown, *type arguments)
    GENERIC: Final = "generic"  # (a type's name as it is spelt, the same with its arity)
    ATTRIBUTE: Final = "attribute"  # (a name as it is spelt, the same ending in `Attribute`)
    ARITHMETIC: Final = "arithmetic"
    COMMON: Final = "common"  # the type that all the operands convert to
    COALESCE: Final = "coalesce"  # (left, right) of `??`
    QUALIFIER: Final = "qualifier"  # (the name `a`, the member `a.b`) gives what `a` names there
    BASE: Final = "base"  # (a value of a class) gives the class that it extends


def type_name(name: str, arity: int = 0) -> str:
    return f"{name}`{arity}{TYPE_MARK}" if arity else name + TYPE_MARK


def split_type_name(marked: str) -> tuple[str, int]:
    name, _, arity = marked.removesuffix(TYPE_MARK).partition("`")
    return name, int(arity or 0)


def in_namespace(namespace: str) -> str:
    """The flag of a top-level type, and of an extension method."""
    return f"in {namespace}"


def type_label(name: str) -> str:
    return f"type {name}"


def namespace_label(namespace: str) -> str:
    """The label of a type in that namespace, or in one inside it."""
    return f"namespace {namespace}"


def extension_label(name: str) -> str:
    return f"extension {name}"


def outwards(namespace: str) -> list[str]:
    """A namespace and those around it, down to the global one."""
    steps = namespace.split(".") if namespace else []
    return [".".join(steps[:count]) for count in range(len(steps), -1, -1)]
