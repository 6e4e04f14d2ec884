"""What one file says, in a form that names no language.

A large repository has millions of these, so they are msgspec structs, which are built, stored
and loaded in C. The answers that users hold are attrs classes.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from enum import IntEnum, StrEnum
from typing import Final, TypeAlias

from msgspec import Struct, field


class Kind(StrEnum):
    """What a declaration declares."""

    FUNCTION = "function"
    METHOD = "method"
    CONSTRUCTOR = "constructor"
    PROPERTY = "property"
    CLASS = "class"
    STRUCT = "struct"
    INTERFACE = "interface"
    ENUM = "enum"
    TYPE = "type"
    ALIAS = "alias"
    NAMESPACE = "namespace"
    FIELD = "field"
    VARIABLE = "variable"


CALLABLE_KINDS = frozenset({Kind.FUNCTION, Kind.METHOD, Kind.CONSTRUCTOR, Kind.PROPERTY})
HOLDER_KINDS = frozenset({Kind.VARIABLE, Kind.FIELD, Kind.PROPERTY})
TYPE_KINDS = frozenset({Kind.CLASS, Kind.STRUCT, Kind.INTERFACE, Kind.ENUM, Kind.TYPE, Kind.ALIAS})


class Trait(StrEnum):
    """A yes-or-no fact about a declaration."""

    PRIVATE = "private"  # nothing outside the repository is meant to name it
    INTERNAL = "internal"  # only its own module may name it
    ENTRY = "entry"  # a runtime or framework may call it: main, a test, a decorated handler
    STATIC = "static"
    ABSTRACT = "abstract"  # a signature with no body, or a class that cannot be constructed
    PROTOTYPE = "prototype"  # it only announces a definition, which refers to it
    LOCAL = "local"  # declared inside a function or a block, so not a member of its owner
    SETTER = "setter"  # the half of a property that a write runs
    TEST = "test"  # a test runner can run it by itself, unlike a fixture or a helper
    TEST_CODE = "test code"  # only tests are built with it, though its file is not a test


class Namespace(StrEnum):
    """Where a name is looked up, in a language that lets a field and a method share one.

    Each value is the ending that marks such a name in an expression: `size()`, `Size<>`.
    """

    CALLABLE = "()"
    TYPE = "<>"

    def mark(self, name: str) -> str:
        return name + self.value


def unmarked(name: str) -> str:
    """A name without the mark of its `Namespace`."""
    return name.removesuffix("()").removesuffix("<>")


Ref: TypeAlias = int
"""An expression, as its index in `FileFacts.expressions`. Operands come before their user."""

UNKNOWN: Ref = 0
NULL: Ref = 1

Expression: TypeAlias = tuple[int, str, tuple[Ref, ...]]
"""An `Op`, its text and its operands."""


class Op:
    """The operations of an expression. Plain integers, because the evaluator indexes by them."""

    UNKNOWN: Final = 0
    NULL: Final = 1
    NAME: Final = 2  # text, from the file's top level or from the declaration in (scope)
    BUILTIN: Final = 3  # text, in the language's stubs
    DECLARED: Final = 4  # the declaration of this file whose id is text
    MODULE: Final = 5  # the module that text names, as the language's resolver reads it
    EXTERNAL: Final = 6  # a value of a type outside the repository that is called text
    LITERAL: Final = 7  # the string text, as a type
    MEMBER: Final = 8  # (object).text
    CALL: Final = 9  # (callee, *arguments), named ones last; text tells equal calls apart
    NEW: Final = 10  # (class, *arguments)
    APPLY: Final = 11  # (generic, *type arguments)
    INSTANCE: Final = 12  # a value of (type, *type arguments)
    CLASS_OF: Final = 13  # the class of (value)
    THIS: Final = 14  # the receiver inside (class)
    SUPER: Final = 15  # the receiver inside (class), without that class's own members
    TYPE_VARIABLE: Final = 16  # text, with (bound, default)
    TYPE_ARGUMENT: Final = 17  # type variable number text of (class)
    EITHER: Final = 18  # one of the operands
    BOTH: Final = 19  # all of the operands at once
    NARROW: Final = 20  # (value, type) after a test showed it to be of that type
    EXCLUDE: Final = 21  # (value, type) after a test showed it not to be
    TUPLE: Final = 22
    ITEM: Final = 23  # item number text of (tuple, what to give if it is no tuple)
    AWAIT: Final = 24
    FUNCTION: Final = 25  # (result, *parameters, *type variables); text is their arities
    OBJECT: Final = 26  # members named by the lines of text
    EXPECTED: Final = 27  # the type that argument number text of (call) should have
    PARAMETER: Final = 28  # parameter number text of (function type)
    CUSTOM: Final = 29  # left to `Resolver.operate`
    # Each of the rest evaluates to its first operand. What else it holds is for frameworks.
    STRING: Final = 30  # (type) of the string literal text
    CONCAT: Final = 31  # (type, *parts) of a template or of strings added together
    LIST: Final = 32  # (type, *items) of a list, or with NAMED items of a map
    NAMED: Final = 33  # (value) of the argument, parameter or item that is called text
    ARGUMENT: Final = 34  # (type, default) of a parameter; text is its function, index and name
    GIVEN: Final = 35  # (written type, value) of a variable that has both
    SPREAD: Final = 36  # (value) of an argument or an item that stands for many
    LAMBDA: Final = 37  # (function) that is written at `FileFacts.lambdas[text]`


class Arity:
    """How many arguments a parameter takes. The type of a variadic one is that of one argument."""

    REQUIRED: Final = "r"
    OPTIONAL: Final = "o"
    VARIADIC: Final = "v"


class Annotation(Struct, frozen=True, array_like=True, gc=False):
    """A decorator, an annotation or an attribute."""

    expression: Ref  # what it names, or with arguments a call of that
    line: int
    parameter: str = ""  # set if it is on one of the declaration's parameters


class Declaration(Struct, array_like=True, gc=False):
    """A named thing. `id` is unique in its file: `Store.Open`, `Printer.show(int)`, `init#2`."""

    id: str
    name: str
    owner: str  # the id of the enclosing declaration or receiver type; empty at the top level
    kind: Kind
    line: int  # of the name, 1-based
    start_line: int  # with its comment and decorators
    end_line: int
    signature: str = ""  # as written, on one line
    doc: str = ""
    traits: tuple[Trait, ...] = ()
    type: Ref = UNKNOWN  # what a variable holds, a property gives, or a function or an alias is
    type_parameters: tuple[Ref, ...] = ()
    bases: tuple[Ref, ...] = ()  # a type's parents, or what a function stands in for
    labels: tuple[str, ...] = ()  # keys under which `Resolver.labelled` finds it from any file
    flags: tuple[str, ...] = ()  # yes-or-no facts that only the language's own rules read
    annotations: tuple[Annotation, ...] = ()

    @property
    def qualified_name(self) -> str:
        """The id without what tells overloads and duplicates apart."""
        return _SUFFIX.sub("", self.id) if "(" in self.id or "#" in self.id else self.id


def without_ordinals(declaration_id: str) -> str:
    """An id that still tells overloads apart, but not duplicates."""
    return re.sub(r"#\d+", "", declaration_id)


_SUFFIX = re.compile(r"\([^()]*\)|#\d+")


class Role(IntEnum):
    """What a use does with its expression."""

    CALL = 0
    READ = 1
    BASE = 2
    IMPORT = 3
    TYPE_IMPORT = 4  # exists only for a type checker
    LATE_IMPORT = 5  # runs inside a function, after the module has loaded
    ROUTE = 6
    WRITE = 7  # assigns to a member, which runs its setter if it has one
    MENTION = 8  # names a declaration and gives no edge, as a named argument names a field


class Use(Struct, frozen=True, array_like=True, gc=False):
    """A place where an expression may name a declaration."""

    role: Role
    source: str  # the id of the declaration that it belongs to; empty for the file
    expression: Ref
    line: int
    column: int  # of the name, in UTF-8 bytes from 0
    text: str = ""  # for a route: "GET /users/{id}"


class Repeat(Struct, frozen=True, array_like=True, gc=False):
    """A declaration reads an expression again. It means what the first `Use` of that does."""

    line: int
    column: int
    first_line: int
    first_column: int


class CallSite(Struct, frozen=True, array_like=True, gc=False):
    """A call or a construction with its arguments, for frameworks to read."""

    source: str  # as in `Use`
    expression: Ref
    line: int
    column: int


class Extension(Struct, frozen=True, array_like=True, gc=False):
    """Members and parents that a type gets from outside its own declaration.

    Rust's `impl`, extension methods, partial and reopened classes, and `declare module` are these.
    """

    target: Ref  # a value of the extended type; a type variable extends all that fits its bound
    name: str  # the simple name of that type, by which added parents are found
    members: str = ""  # the id of the declaration of this file that owns the added members
    bases: tuple[Ref, ...] = ()
    is_scoped: bool = False  # only the files for which `Resolver.sees_extension` holds get them


class Match(Struct, frozen=True, array_like=True, gc=False):
    """One match of a framework's tree-sitter query."""

    rule: str
    line: int
    captures: dict[str, str]  # the text of each, as it is written


LAMBDA = "<lambda>"
"""A lambda's key is the id of the declaration around it, this, and its ordinal there."""
Span: TypeAlias = tuple[int, int, int, int]
"""A start and an end, each a line from 1 and a column in UTF-8 bytes from 0."""


class FileFacts(Struct, array_like=True, gc=False):
    """All that is kept of one file: a pure function of its path and its bytes."""

    path: str
    language: str
    module: str  # files that share one see each other's top-level names; often just the path
    declarations: list[Declaration] = []
    expressions: list[Expression] = field(
        default_factory=lambda: [(Op.UNKNOWN, "", ()), (Op.NULL, "", ())]
    )
    uses: list[Use] = []
    imports: dict[str, Ref] = {}  # names that only this file sees
    exports: dict[str, Ref] | None = None  # None exports every top-level name, imports too
    wildcard_imports: list[Ref] = []
    wildcard_exports: list[Ref] = []
    is_test: bool = False
    is_generated: bool = False
    has_syntax_errors: bool = False
    manifest: str | None = None  # the text of a file such as go.mod, for module resolution
    is_source: bool = True  # false for a file that is only a manifest
    surface: int = 0  # a checksum of all its text that a type checker could use in other files
    notes: dict[str, Ref] = {}  # what else other files may ask, through `Resolver.noted`
    extensions: list[Extension] = []
    calls: list[CallSite] = []
    lambdas: dict[str, Span] = {}
    matches: list[Match] = []
    assignments: list[tuple[Ref, Ref]] = []  # a field or a written type, and what it is given
    repeats: list[Repeat] = []
    is_repaired: bool = False  # it was parsed as `Language.prepare` rewrote it

    def calls_by_function(self) -> dict[str, list[Ref]]:
        """The calls inside each function, by its id, and inside each lambda, by its key."""
        found: dict[str, list[Ref]] = {}
        for site in self.calls:
            found.setdefault(site.source, []).append(site.expression)
        places = sorted([(site.line, site.column, site.expression) for site in self.calls])
        for key, span in self.lambdas.items():
            inside = places[bisect_left(places, span[:2]) : bisect_left(places, span[2:])]
            found[key] = [expression for _, _, expression in inside]
        return found

    def labels(self) -> list[str]:
        """The keys under which other files find this one without loading it."""
        labels = {label for declaration in self.declarations for label in declaration.labels}
        for extension in self.extensions:
            labels.update(self.extension_labels(extension))
        return sorted(labels | {self.module} - {self.path})

    def extension_labels(self, extension: Extension) -> list[str]:
        """An extension is found by the name of each member, and for its parents by its own."""
        labels = [ADDS_PARENTS + extension.name] if extension.bases else []
        if extension.members:
            members = [d for d in self.declarations if d.owner == extension.members]
            labels += [ADDS_MEMBER + member.name for member in members]
        return labels


KEPT_IN = "kept in "
"""With a function's id and an argument's index, the note of the fields that keep that argument."""
ADDS_MEMBER, ADDS_PARENTS = "adds member ", "adds parents to "


def plain(expressions: Sequence[Expression], ref: Ref) -> Ref:
    """An expression without the wrappers that only frameworks read, such as `Op.STRING`."""
    while expressions[ref][0] >= Op.STRING:
        ref = expressions[ref][2][0]
    return ref
