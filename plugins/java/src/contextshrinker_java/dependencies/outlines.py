"""Turns class files into outlines in Java, as Maven and Gradle download no sources by default.

A method `(Ljava/util/List<TT;>;I)V` becomes `public void add(List<T> items, int count);`.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from contextshrinker_java.dependencies.class_files import MALFORMED, Access, ClassFile, Member

_NOTE = "// From the compiled class. Its jar of sources, once downloaded, gives the docs too."
_PRIMITIVES = {
    name[0].upper(): name for name in ("byte", "char", "double", "float", "int", "short")
}
_PRIMITIVES |= {"J": "long", "Z": "boolean", "V": "void", "*": "?"}
_PREFIXES = {"[": "{}[]", "+": "? extends {}", "-": "? super {}"}
_MODIFIERS = Access.PUBLIC, Access.PROTECTED, Access.STATIC, Access.ABSTRACT, Access.FINAL


def outlines(class_files: Iterable[bytes]) -> Iterator[tuple[str, str]]:
    """A path and a text for each top-level class, with its members that other packages can use."""
    nested = defaultdict(list)
    for data in class_files:
        with suppress(*MALFORMED):
            if not (found := ClassFile(data)).is_local:
                nested[found.outer].append(found)
    for top in nested.pop("", []):
        with suppress(*MALFORMED, RecursionError):
            package = top.name.rpartition("/")[0].replace("/", ".")
            lines = [f"package {package};", *_type(top, nested)]
            lines[1] += f" {_NOTE}"
            yield f"{top.name}.java", "\n".join(lines) + "\n"


def _type(own: ClassFile, nested: Mapping[str, list[ClassFile]]) -> list[str]:
    body = []
    for field in filter(_is_visible, own.fields):
        written = _Signature(own.signature(field.attributes) or field.descriptor).type()
        body.append(f"{_modifiers(field.access)}{written} {field.name};")
    methods = sorted(filter(_is_visible, own.methods), key=lambda method: method.name)
    body += [_method(own, method) for method in methods]
    for inner in nested.get(own.name, ()):
        if inner.access & (Access.PUBLIC | Access.PROTECTED):
            body += _type(inner, nested)
    return [f"{_heading(own)} {{", *(f"    {line}" for line in body), "}"]


def _heading(own: ClassFile) -> str:
    erased = "".join(f"L{parent};" for parent in own.parents)
    signature = _Signature(own.signature(own.attributes) or erased)
    named = _own_name(own) + signature.type_parameters()
    parent, interfaces = signature.type(), ", ".join(signature.types(until="$"))
    if own.access & Access.INTERFACE:
        heading = f"{_modifiers(own.access & ~Access.ABSTRACT)}interface {named}"
        return f"{heading} extends {interfaces}" if interfaces else heading
    heading = f"{_modifiers(own.access)}class {named}"
    if parent != "Object":
        heading += f" extends {parent}"
    return f"{heading} implements {interfaces}" if interfaces else heading


def _method(own: ClassFile, method: Member) -> str:
    signature = _Signature(own.signature(method.attributes) or method.descriptor)
    variables, types, result = signature.type_parameters(), signature.parameters(), signature.type()
    if types and method.access & Access.VARARGS:
        types[-1] = types[-1].removesuffix("[]") + "..."
    names = own.parameter_names(method)[: len(types)]
    if len(names) < len(types) or not all(map(str.isidentifier, names)):
        names = [f"arg{number}" for number in range(len(types))]
    named = _own_name(own) if method.name == "<init>" else f"{result} {method.name}"
    parameters = ", ".join(map(" ".join, zip(types, names, strict=True)))
    text = f"{_modifiers(method.access)}{variables} {named}({parameters})".replace("  ", " ")
    if thrown := ", ".join(map(_simple, own.thrown(method))):
        text += f" throws {thrown}"
    return f"{text} {{}}" if method.name == "<init>" else f"{text};"


def _is_visible(member: Member) -> bool:
    is_shared = member.access & (Access.PUBLIC | Access.PROTECTED)
    is_named = member.name.isidentifier() or member.name == "<init>"
    return bool(is_shared) and is_named and not member.access & Access.SYNTHETIC


def _modifiers(access: int) -> str:
    return "".join(f"{flag.name} ".lower() for flag in _MODIFIERS if access & flag.value)


def _own_name(own: ClassFile) -> str:
    return own.name.removeprefix(f"{own.outer}$").rpartition("/")[2]


def _simple(name: str) -> str:
    return name.rpartition("/")[2].replace("$", ".")


class _Signature:
    """Reads a descriptor or a generic signature from left to right. `$` marks its end."""

    def __init__(self, text: str) -> None:
        self._rest = deque(f"{text}$")

    def type_parameters(self) -> str:
        if not self._skip("<"):
            return ""
        variables = []
        while not self._skip(">"):
            name, bounds = self._word(":"), []
            while self._skip(":"):
                if self._rest[0] != ":" and (bound := self.type()) != "Object":
                    bounds.append(bound)
            variables.append(f"{name} extends {' & '.join(bounds)}" if bounds else name)
        return f"<{', '.join(variables)}>"

    def parameters(self) -> list[str]:
        self._skip("(")
        return self.types(until=")")

    def types(self, until: str) -> list[str]:
        found = []
        while not self._skip(until):
            found.append(self.type())
        return found

    def type(self) -> str:
        letter = self._rest.popleft()
        if letter in _PRIMITIVES:
            return _PRIMITIVES[letter]
        if letter in _PREFIXES:
            return _PREFIXES[letter].format(self.type())
        text = ""
        while not self._skip(";"):
            text += _simple(self._word("<;"))
            if self._skip("<"):
                text += f"<{', '.join(self.types(until='>'))}>"
        return text

    def _word(self, ends: str) -> str:
        letters = []
        while self._rest[0] not in ends:
            letters.append(self._rest.popleft())
        return "".join(letters)

    def _skip(self, letter: str) -> bool:
        is_next = self._rest[0] == letter
        if is_next:
            self._rest.popleft()
        return is_next
