"""Reads the declarations in a class file, by chapter 4 of the JVM Specification."""

import struct
from collections.abc import Iterator
from enum import IntFlag
from typing import NamedTuple

MALFORMED = struct.error, LookupError, ValueError
_UTF8, _LONG, _DOUBLE, _CLASS = 1, 5, 6, 7
_CONSTANT_SIZES = {5: 8, 6: 8, 15: 3} | dict.fromkeys((7, 8, 16, 19, 20), 2)  # the others take 4


class Access(IntFlag):
    PUBLIC = 0x1
    PROTECTED = 0x4
    STATIC = 0x8
    FINAL = 0x10
    VARARGS = 0x80
    INTERFACE = 0x200
    ABSTRACT = 0x400
    SYNTHETIC = 0x1000


class Member(NamedTuple):
    access: int
    name: str
    descriptor: str
    attributes: dict[str, bytes]


class _Reader:
    def __init__(self, data: bytes, offset: int = 0) -> None:
        self._data, self._offset = data, offset

    def numbers(self, layout: str) -> tuple[int, ...]:
        return struct.unpack(f">{layout}", self.take(struct.calcsize(f">{layout}")))

    def number(self) -> int:
        return self.numbers("H")[0]

    def take(self, size: int) -> bytes:
        self._offset += size
        return self._data[self._offset - size : self._offset]


class ClassFile:
    """Raises one of `MALFORMED`, also later, if the bytes are no class."""

    def __init__(self, data: bytes) -> None:
        reader = _Reader(data, offset=8)
        self._texts: dict[int, str] = {}
        self._classes: dict[int, int] = {}
        self._read_constants(reader)
        self.access, own, parent = reader.numbers("HHH")
        self.name = self._class(own)
        self.parents = [self._class(parent) if parent else "java/lang/Object"]
        self.parents += [self._class(reader.number()) for _ in range(reader.number())]
        self.fields = list(self._members(reader))
        self.methods = list(self._members(reader))
        self.attributes = self._attributes(reader)
        self.outer = ""  # the class that it is a member of
        self.is_local = False
        self._read_nesting()

    def signature(self, attributes: dict[str, bytes]) -> str:
        """The generic form of a type, if it has one."""
        index = attributes.get("Signature")
        return self._texts[int.from_bytes(index)] if index else ""

    def thrown(self, method: Member) -> list[str]:
        reader = _Reader(method.attributes.get("Exceptions", b"\0\0"))
        return [self._class(reader.number()) for _ in range(reader.number())]

    def parameter_names(self, method: Member) -> list[str]:
        """Its first local variables, which only a class with debugging information names."""
        if "Code" not in method.attributes:
            return []
        reader = _Reader(method.attributes["Code"], offset=4)
        reader.take(reader.numbers("I")[0])  # the instructions
        reader.take(8 * reader.number())  # the handlers of exceptions
        reader = _Reader(self._attributes(reader).get("LocalVariableTable", b"\0\0"))
        variables = [reader.numbers("HHHHH") for _ in range(reader.number())]
        by_slot = {slot: self._texts[name] for start, _, name, _, slot in variables if start == 0}
        return [name for _, name in sorted(by_slot.items()) if name != "this"]

    def _read_constants(self, reader: _Reader) -> None:
        index, count = 1, reader.number()
        while index < count:
            tag = reader.take(1)[0]
            if tag == _UTF8:
                self._texts[index] = reader.take(reader.number()).decode(errors="replace")
            elif tag == _CLASS:
                self._classes[index] = reader.number()
            else:
                reader.take(_CONSTANT_SIZES.get(tag, 4))
            index += 2 if tag in (_LONG, _DOUBLE) else 1

    def _read_nesting(self) -> None:
        reader = _Reader(self.attributes.get("InnerClasses", b"\0\0"))
        for _ in range(reader.number()):
            inner, outer, _, access = reader.numbers("HHHH")
            if self._class(inner) == self.name:
                self.access, self.is_local = access, not outer
                self.outer = self._class(outer) if outer else ""

    def _class(self, index: int) -> str:
        return self._texts[self._classes[index]]

    def _members(self, reader: _Reader) -> Iterator[Member]:
        for _ in range(reader.number()):
            access, name, descriptor = reader.numbers("HHH")
            yield Member(
                access, self._texts[name], self._texts[descriptor], self._attributes(reader)
            )

    def _attributes(self, reader: _Reader) -> dict[str, bytes]:
        found = {}
        for _ in range(reader.number()):
            name, size = reader.numbers("HI")
            found[self._texts[name]] = reader.take(size)
        return found
