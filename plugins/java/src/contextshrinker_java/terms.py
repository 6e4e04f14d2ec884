"""What the walk of a Java file and the resolver's rules agree on."""

from typing import Final

from contextshrinker.core import Namespace

PACKAGE_PREFIX: Final = "java:"
ARRAY: Final = "$Array"  # the stub of an array type
ELEMENT: Final = "$at()"  # its method that gives what indexing does

COMPONENT: Final = "component"  # the flag of a record's field, which has an accessor of its name
PROTECTED: Final = "protected"

# Reading a member of an enum is slow enough to show.
CALLABLE_MARK: Final = Namespace.CALLABLE.value
TYPE_MARK: Final = Namespace.TYPE.value


class Custom:
    """The texts of Java's `Op.CUSTOM` expressions, with their operands."""

    ARITHMETIC: Final = "arithmetic"
    COMMON: Final = "common"  # the type that all the operands have
    SUPER: Final = "super"  # (class) as in `Outer.super`
    TARGET: Final = "target"  # (callee, the type wanted of its result)
    REFERENCED: Final = "referenced"  # (methods, their owner, the functional interface wanted)
    REFERENCED_RESULT: Final = "referenced result"  # the same operands
    COMPONENT: Final = "component"  # (record class, the value matched, literal index)
    CAPTURED: Final = "captured"  # (a local class's outer variable, the field that would hide it)


def method_name(name: str) -> str:
    return name + CALLABLE_MARK


def heir_of(parent: str) -> str:
    """The label of the classes that name a library's class, by its simple name, as a parent."""
    return f"heir of {parent}"


def package_of(name: str) -> str:
    return PACKAGE_PREFIX + name


def implicit_constructor(record_id: str) -> str:
    """The note that holds the canonical constructor of a record that does not write it."""
    return f"constructor of {record_id}"


def wildcard_at(parameter: int, argument: int) -> str:
    """The flag of a method whose parameter has a wildcard, which is read as its bound."""
    return f"wildcard at {parameter}.{argument}"
