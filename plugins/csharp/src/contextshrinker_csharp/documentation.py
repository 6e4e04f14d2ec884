"""Turns an assembly's XML documentation into outlines in C#, as a package ships no source.

    <member name="M:Shop.Cart.Add(System.String)"><summary>Adds.</summary><param name="item"/>

becomes `var Add(String item);` under its summary, in `Shop/Cart.cs`. The documentation gives
neither the type of a result nor the kind of a type, so each is a `var` or a `class`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

_NAMESPACE = re.compile(rb'<member name="T:([\w.]+)\.[\w`]+"')
_MEMBER = re.compile(r"([TMPFE]):([^(]+)\.([^.(]+)(?:\((.*)\))?(?:~.*)?")
_ARITY = re.compile(r"`+\d+")
_NOTE = "// From the package's XML documentation, which gives no result types or modifiers."


def namespaces_in(file: Path) -> list[str]:
    """The outermost ones."""
    with suppress(OSError):
        names = {name.decode() for name in _NAMESPACE.findall(file.read_bytes())}
        return sorted(name for name in names if name.rpartition(".")[0] not in names)
    return []


def outlines_in(file: Path) -> Iterator[tuple[str, str]]:
    """A path and a text for each type."""
    try:
        members = ElementTree.parse(file).iterfind("members/member")
    except (OSError, ElementTree.ParseError):
        return
    headings: dict[str, list[str]] = {}
    bodies: defaultdict[str, list[str]] = defaultdict(list)
    for member in members:
        if not (named := _MEMBER.fullmatch(member.get("name", ""))):
            continue
        kind, owner, name = named[1], _ARITY.sub("", named[2]), _ARITY.sub("", named[3])
        if kind == "T":
            headings.setdefault(f"{owner}.{name}", _comment(member))  # generic namesakes follow
        elif declaration := _declaration(kind, owner, name, named[4], member):
            bodies[owner] += [*_comment(member), declaration]
    for owner in dict.fromkeys([*headings, *bodies]):
        heading = [*headings.get(owner, []), f"class {owner.rpartition('.')[2]} {{ {_NOTE}"]
        lines = [*heading, *(f"    {line}" for line in bodies[owner]), "}\n"]
        yield f"{owner.replace('.', '/')}.cs", "\n".join(lines)


def _declaration(
    kind: str, owner: str, name: str, types: str | None, member: ElementTree.Element
) -> str:
    """Empty for the explicit implementation of an interface's member."""
    names = iter([parameter.get("name", "") for parameter in member.iterfind("param")])
    listed = ", ".join(f"{written} {next(names, '_')}" for written in _parameter_types(types or ""))
    if name == "#ctor":
        return f"{owner.rpartition('.')[2]}({listed});"
    if not name.isidentifier():
        return ""
    parameters = f"({listed})" if kind == "M" else ""
    return f"var {name}{parameters}; // type not documented"


def _parameter_types(text: str) -> list[str]:
    text = re.sub(r"`+(\d+)", r"T\1", re.sub(r"\w+\.", "", text))
    types, depth = [""], 0
    for character in re.sub(r"\d*:", "", text).translate(str.maketrans("{}", "<>")):
        depth += (character in "<[") - (character in ">]")
        if character == "," and not depth:
            types.append("")
        else:
            types[-1] += character
    return [f"ref {name[:-1]}" if name.endswith("@") else name for name in types if name]


def _comment(member: ElementTree.Element) -> list[str]:
    for link in member.iter():
        if link.tag in ("see", "paramref", "typeparamref") and not link.text:
            target = next(iter(link.attrib.values()), "").partition("(")[0]
            link.text = _ARITY.sub("", re.split("[.:]", target)[-1])
    lines = []
    for part in member:
        label = {"summary": "", "param": f"{part.get('name')}: ", "returns": "Returns: "}
        if part.tag in label and (text := " ".join("".join(part.itertext()).split())):
            lines.append(f"/// {label[part.tag]}{text}")
    return lines
