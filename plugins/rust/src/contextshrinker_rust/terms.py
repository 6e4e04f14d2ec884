"""The words that the lowering and the resolver share.

A name ends in `<>` where a type or a module is meant, and in `()` where a method is. References
are erased, so `&mut T` is `T`. A trait's associated types count among its type parameters.
"""

from typing import Final

from contextshrinker.core import Namespace

TYPE, METHOD = Namespace.TYPE.value, Namespace.CALLABLE.value
GLOB = "*"
DEFAULTED = "="
"""Ends the name of a type variable that has a default, and of an associated type."""
ANY_TYPE = "*"
"""Stands for the type's name in the label of a blanket `impl`."""


class Custom:
    """The first word of each `Op.CUSTOM`. The rest of its text is given in capitals."""

    SCOPED: Final = "scoped"  # (name) in the first of the SCOPES that has it
    MACRO: Final = (
        "macro"  # the macro (name), and (the module before it, or what a `use` binds it to)
    )
    WITH: Final = "with"  # (trait, type) where the associated type NAME is that type
    PART: Final = "part"  # the field NAME of (variant or struct, value)
    SAME: Final = "same"  # the one type of all the operands, of which each may know a part
    FILLED: Final = "filled"  # (value) with its unknown type arguments taken from (another)
    QUALIFIED: Final = "qualified"  # (trait's member, type) as that type implements it


class Flag:
    HIDDEN: Final = "hidden"  # it has no `pub` at all
    MACRO: Final = "macro"
    EXPORTED: Final = "exported"  # a macro that other crates can use
    TAKES_SELF: Final = "self"


def bare(name: str) -> str:
    return name.removesuffix(TYPE).removesuffix(METHOD)


# The keys of notes


def binding(scope: str, name: str, *, is_public: bool = False) -> str:
    """What a `use` binds in a module or a block. A public one is noted under both keys."""
    return f"{'pub ' if is_public else ''}{scope}::{name}"


def header(member_id: str) -> str:
    """The type and the trait of the `impl` around a member."""
    return f"impl {member_id}"


# Labels


def member_label(type_name: str, name: str) -> str:
    return f"{type_name}::{name}"


def trait_member_label(name: str) -> str:
    return f"trait::{name}"


def alias_label(type_name: str) -> str:
    return f"type = {type_name}"


def macro_label(name: str) -> str:
    return f"{name}!"


def module_label(path: str) -> str:
    """That of a `mod` item which may stand for a file."""
    return "mod " + path.removesuffix(".rs").removesuffix("/mod")
