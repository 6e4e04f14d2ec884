"""The words that the lowering and the resolver share.

A declaration outside a class is labelled with its full name, `shop::Cart`, and so is every type. A
name ends in `<>` where only a type or a namespace can stand. A pointer or an array is the stub
`pointer<T>`, and references and `const` are erased.
"""

from typing import Final

from contextshrinker.core import Namespace

TYPE = Namespace.TYPE.value
POINTER = "pointer"
SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++")
HEADERS = (".h", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tcc", ".tpp")

# The keys of notes
INCLUDES = "includes"
USED_NAMESPACES = "using"


class Custom:
    """The first word of each `Op.CUSTOM`. The rest of its text is given in capitals."""

    SCOPED: Final = "scoped"  # (name, qualifier of the definition around it) as seen from SCOPE
    QUALIFIED: Final = "qualified"  # (member) of a class or a namespace
    GLOBAL: Final = "global"  # the global namespace, as before `::name`
    OPERATOR: Final = "operator"  # what (value, *more) gives under the operator SIGN
    ELEMENT: Final = "element"  # what a loop over (range) gives
    CONST: Final = "const"  # (value) that cannot be changed, or (method) of such a `this`
    BRACED: Final = "braced"  # (class) that braces initialise, which may fill its fields in turn
    HOOK: Final = "hook"  # the method NAME of (fixture), if it has one
    TWIN: Final = "twin"  # the definitions of (prototype), or the prototypes of (definition)


class Flag:
    PROTOTYPE: Final = "prototype"  # also an `extern` variable
    INTERNAL: Final = "internal"  # only the files that include its own can name it
    STAND_IN: Final = "stand-in"  # it replaces a function of the C library on some platform
    REFERENCE: Final = "reference"  # a field that refers to an object, and constructs none
    MACRO: Final = "macro"
    USING: Final = "using"  # another name for what its type names
    INHERITS_CONSTRUCTORS: Final = "inherits constructors"
    VIRTUAL: Final = "virtual"
    PURE: Final = "pure"
    CONST: Final = "const"
    EXPLICIT: Final = "explicit"


class Passing:
    """What is erased from a parameter's type and still tells overloads apart, as its name."""

    CONST: Final = "const"
    MOVED: Final = "&&"


def is_c(path: str) -> bool:
    return path.endswith(".c")


def is_header(path: str) -> bool:
    return not path.lower().endswith(SOURCES)


def joined(scope: str, name: str) -> str:
    return f"{scope}::{name}" if scope else name


def qualifier_note(declaration_id: str) -> str:
    """The key of what stands before the name of a definition such as `Cart::add`."""
    return f"in {declaration_id}"


# Labels


def outside_label(owner: str, name: str) -> str:
    """That of a definition outside its class or namespace, by the simple name of that."""
    return f"{owner} defines {name}"


def namespace_label(name: str) -> str:
    return f"namespace {name}"


def hidden_namespace_label(name: str) -> str:
    """That of a macro which opens a namespace, whose members therefore seem to be outside it."""
    return f"opens {name}"


def macro_label(name: str) -> str:
    return f"#{name}"


def specialised_label(name: str) -> str:
    return f"specialises {name}"
