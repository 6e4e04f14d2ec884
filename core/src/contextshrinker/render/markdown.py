"""Keeps text from a repository as text in Markdown."""

import re


def one_line(text: str) -> str:
    return " ".join(text.splitlines())


def code(text: str) -> str:
    """A code span, whatever the text holds."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " * (len(fence) > 1)
    return f"{fence}{padding}{one_line(text)}{padding}{fence}"


def prose(text: str) -> str:
    return re.sub(r"[\\<>\[\]*_]", r"\\\g<0>", one_line(text))
