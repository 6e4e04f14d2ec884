"""What the walker tells the resolver, beyond the facts that every language has."""

import re

ENUM_BASE = re.compile(r"a?enum\.\w*(Enum|Flag)|django\.db\.models\.(\w+\.)?\w*Choices")
"""The full names of the library classes whose subclasses are enums."""

# Flags of declarations
SUPERSEDED = "superseded"  # another definition of its name is meant in its place
DATACLASS = "dataclass"  # its constructor is generated

# Keys of a file's notes
ALL = "__all__"  # an object with the names that a star import takes
DECORATED = "decorated "  # with a function's id: what its outermost decorator makes of it
SEARCH_PATH = "sys.path"  # a tuple of the folders that the file adds, as literals

# Operations of `Op.CUSTOM`
ASSIGNED = "assigned"  # (written type, value) after the value is assigned to such a variable
GENERIC = "generic"  # the first of (value, otherwise) if it is a class, as in `x[y]()`
GUARDED = "guarded"  # (value, result) after a call that may be a type guard said yes
KEY = "key:"  # with a string: that item of (container, what to give if it is no TypedDict)
