"""The spellings of a name that templates and file names use."""

import re


def camel_case(name: str) -> str:
    return re.sub(r"-(\w)", lambda found: found[1].upper(), name)


def pascal_case(name: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[^\W_]+", name))


def kebab_case(name: str) -> str:
    return re.sub(r"\B([A-Z])", r"-\1", name).lower()
