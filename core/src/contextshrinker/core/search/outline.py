"""Guesses the definitions of a file that no plugin reads, from keywords and indentation."""

import re

from contextshrinker.core.facts import Declaration, Kind

_MODIFIERS = (
    r"(?:(?:pub(?:\([\w ]+\))?|public|private|protected|internal|static|final|abstract|async|export"
    r"|default|unsafe|const|override|open|sealed|data|inline|readonly|local|extern|suspend) +)*"
)
_DEFINITION = (  # compiled on first use, which many projects never come to
    rf"""(?x){_MODIFIERS.replace(" ", "[ ]")}(?:
        (?:def|defp|fn|fun|func|function|sub|macro_rules!|@mixin|@function)[ ]+&?
            (?:\([^()]*\)[ ]*|\w+[.:])?(?P<function>\w+[?!]?)
      | (?:class|module|defmodule|struct|enum|trait|interface|object|protocol|extension|mod|type
            |message|service|(?i:create[ ](?:or[ ]replace[ ])?(?:table|view|function|procedure)
            (?:[ ]if[ ]not[ ]exists)?))[ ]+["`]?(?:\w+(?:::|\.))*(?P<type>\w+)
      | impl\b(?:.*[ ]for[ ]|<.*?>[ ]|[ ])(?:\w+::)*(?P<implemented>\w+)
      | (?!(?:if|else|for|foreach|while|switch|match|catch|return|new|throw|case|await|do|try)\b)
            (?:[\w<>\[\],*&:?]+[ ]+){{1,6}}[*&]*(?:\w+::)*(?P<typed>\w+)\([^;=]*[){{,]$
      | (?:(?:let|var|val)[ ]+)?(?P<value>\w+)[ ]*(?::[^=]+)?=[ ].*[\[{{(]$
    )"""
)
_KINDS = {
    "function": Kind.FUNCTION,
    "typed": Kind.FUNCTION,
    "type": Kind.CLASS,
    "implemented": Kind.NAMESPACE,
    "value": Kind.VARIABLE,
}
_MAX_LINE = 300
_LEADING = ("#", "//", "/*", "*", "@", "--", "[")  # comments and attributes
_CONTINUING = re.compile(r"[{)>]|(?:where|rescue|ensure|else)\b|[]}].*[{(\[]$")
_CLOSING = re.compile(r"[]}]|end\b")
_HEADING = re.compile(r"#{1,6} +(.*)")


def guess_definitions(lines: list[str]) -> list[Declaration]:
    """A definition runs from its comment to the last line that is indented under it."""
    found: list[Declaration] = []
    enclosing: list[tuple[int, Declaration]] = []
    comment = 0  # the first line of the comments just above
    for number, line in enumerate(lines, 1):
        text = line.strip()
        if not text:
            comment = 0
            continue
        indent = len(line) - len(line.lstrip())
        while enclosing and indent <= enclosing[-1][0]:
            level, last = enclosing[-1]
            if indent == level and _CONTINUING.match(text[:_MAX_LINE]):
                break
            enclosing.pop()
            if indent == level and _CLOSING.match(text):
                last.end_line = number
        for _, each in enclosing:
            each.end_line = number
        if text.startswith(_LEADING) and not text.startswith(("@mixin", "@function")):
            comment = comment or number
            continue
        if len(text) < _MAX_LINE and (match := re.match(_DEFINITION, text)):
            group = str(match.lastgroup)
            owner = enclosing[-1][1] if enclosing else None
            if group in ("function", "type") or not owner or owner.kind != Kind.FUNCTION:
                name, within = match[group], owner.id if owner else ""
                id = f"{within}.{name}" if within else name
                start = comment or number
                found.append(Declaration(id, name, within, _KINDS[group], number, start, number))
                enclosing.append((indent, found[-1]))
        comment = 0
    return found


def guess_sections(lines: list[str]) -> list[Declaration]:
    """The sections of a Markdown file, each up to the next heading."""
    found: list[Declaration] = []
    in_code = False
    for number, line in enumerate(lines, 1):
        if line.startswith(("```", "~~~")):
            in_code = not in_code
        elif not in_code and (heading := _HEADING.match(line)):
            title = heading[1].strip()[:80]
            found.append(Declaration(title, title, "", Kind.TYPE, number, number, number))
        if found and line.strip():
            found[-1].end_line = number
    return found
