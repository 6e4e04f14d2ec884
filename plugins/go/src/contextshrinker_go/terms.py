"""What the walk of a Go file and the resolver's rules agree on."""

import re
from typing import Final

PACKAGE_NAME: Final = "package"  # the note that holds the name in a file's package clause
INTERFACE: Final = "interface:"  # with the name of its first method, an interface's label

# A pointer is read as what it points to, but methods with and without one differ. So a method has
# one of these flags for each type in its signature, followed by the path to that type.
POINTER_AT: Final = "pointer at "
VALUE_AT: Final = "value at "

# Methods of the stubs, which give what `range` and indexing do.
KEY: Final = "_key"
ELEMENT: Final = "_at"

STORE: Final = "go.store"
"""Frameworks read `server.routes = value` as a call of this external function, with both sides."""
SEND: Final = "go.send"
RECEIVE: Final = "go.receive"
"""They read `queue <- job` and `<-queue` as calls of these. A `range` may be the second too."""
START: Final = "go.start"
"""And `go work(pool.queue)` as a call of this, with an argument and then the function."""


class Custom:
    """The texts of Go's `Op.CUSTOM` expressions, with their operands."""

    GENERIC: Final = "generic"  # the (callee) of `f[x]()`, unless it is a table of functions
    # (the result if the callee is predeclared, the callee, the result if a package redeclares it)
    PREDECLARED: Final = "predeclared"


def package_of(folder: str) -> str:
    return f"go:{folder}"


def inline_interface(method_id: str) -> str:
    """The note that holds an interface with no name, which is known by its first method."""
    return f"interface of {method_id}"


def receiving(method: str) -> str:
    """The label of the methods of a name that take a library's value, such as a router."""
    return f"receives in {method}"


def default_name(path: str) -> str:
    """The name that an import most likely has."""
    return re.sub(r"^go-|-go$", "", re.sub(r"[/.]v\d+$", "", path).rpartition("/")[2])


def is_exported(name: str) -> bool:
    return name[:1].isupper()
