"""What the walk of a Kotlin file and the resolver's rules agree on.

Packages and the names of methods are spelt as Java's plugin spells them, so each finds the other's.
The receiver of a function type is its last parameter, and the only one that is optional.
"""

from typing import Final

from contextshrinker.core import Namespace

PACKAGE_PREFIX: Final = "java:"
FACADE_PREFIX: Final = "facade "

INVOKE: Final = "invoke()"

# Flags
OBJECT: Final = "object"
FUNCTIONAL: Final = "fun"
DATA: Final = "data"
ACTUAL: Final = "actual"
EXPECT: Final = "expect"
HIDDEN: Final = "hidden"  # deprecated so far that no source can call it

CALLABLE_MARK: Final = Namespace.CALLABLE.value  # reading a member of an enum is slow


class Custom:
    """The texts of Kotlin's `Op.CUSTOM` expressions, with their operands."""

    SCOPE: Final = "scope"  # (*implicit receivers and classes around), the innermost first
    VALUE: Final = "value"  # (name or member, scope)
    CALLEE: Final = "callee"  # (name or member, scope, local namesakes, *type arguments)
    REFERENCE: Final = "reference"  # (name or member, scope) after `::`
    BASE: Final = "base"  # (*parents) gives the one that is a class
    RECEIVER: Final = "receiver"  # (function type) gives null if it has none
    THIS: Final = "this"  # (scope)
    IT: Final = "it"  # (function type, what `it` is further out)
    COMPONENT: Final = "component"  # (value, literal index)
    COMMON: Final = "common"  # the type that all the operands have


def companion_note(class_id: str) -> str:
    return f"companion of {class_id}"


def implied_note(class_id: str, member: str) -> str:
    """The note with the type of a member that the compiler adds, such as `copy()`."""
    return f"implied {class_id}.{member}"


def extension_label(name: str) -> str:
    return f"extension {name}"


def facade_label(package: str, name: str) -> str:
    """The label of a top-level declaration, by the class in which Java finds it."""
    return f"{FACADE_PREFIX}{package}.{name}"
