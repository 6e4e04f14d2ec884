"""An application's default settings, from `application.properties` or `application.yml`."""

import re
from collections.abc import Iterator

from contextshrinker.core import HOLE, Resolver, Term, remembered
from contextshrinker_java.frameworks.common import element
from contextshrinker_java.openapi import first_document

_FOLDERS = ("src/main/resources/config/", "src/main/resources/")  # the first wins
_PROPERTY = re.compile(r"(?m)^[ \t]*([\w.\[\]-]+)[ \t]*[=:][ \t]*(.*?)[ \t]*$")
_PLACEHOLDER = re.compile(r"\$\{([^${}:]+)(?::((?:[^${}]|\{\})*))?\}")
_INJECTS_SETTING = "org.springframework.beans.factory.annotation.Value"
_MAX_NESTING = 6
_MAX_SETTINGS = 20_000  # a YAML file's aliases can multiply its entries
_LONGEST_VALUE = 500


def module_root(path: str) -> str:
    """The folder of the Maven or Gradle module that a file is in."""
    return f"/{path}".partition("/src/")[0].removeprefix("/")


def setting(near: Term, *keys: str) -> str:
    """The first of some settings that the module of a term has, or else nothing."""
    settings = _settings(near.resolver, module_root(near.unit.path)) or {}
    values = [settings[key] for key in map(_relaxed, keys) if key in settings]
    return expanded(near, next(iter(values), ""))


def expanded(near: Term, text: str, unknown: str | None = HOLE) -> str:
    """A text with each `${key:default}` filled in. With None, an unknown one is left as its key."""
    if "${" not in text:
        return text
    settings = _settings(near.resolver, module_root(near.unit.path)) or {}

    def filled(placeholder: re.Match[str]) -> str:
        key, default = placeholder.groups()
        value = settings.get(_relaxed(key), default)
        return (unknown or key) if value is None else value

    for _ in range(_MAX_NESTING):
        text = _PLACEHOLDER.sub(filled, text)[:_LONGEST_VALUE]
    return text


def configured(term: Term, unknown: str | None = HOLE) -> list[str]:
    """The strings of a value or a list, which may be settings or a field that is given one."""
    texts: list[str] = []
    for item in term.items or [term]:
        texts += item.texts or element(item.annotation(_INJECTS_SETTING)).texts
    return [expanded(term, text, unknown) for text in texts]


@remembered
def _settings(resolver: Resolver, root: str) -> dict[str, str]:
    settings: dict[str, str] = {}
    for folder in _FOLDERS:
        stem = f"{root}/{folder}application".removeprefix("/")
        properties = (resolver.manifest(f"{stem}.properties") or "").partition("\n#---")[0]
        entries = list(dict(_PROPERTY.findall(properties)).items())
        for suffix in (".yml", ".yaml"):
            if text := resolver.manifest(stem + suffix):
                entries += _yaml_entries(text)
        for key, value in entries:
            settings.setdefault(_relaxed(key), value)
    return settings


def _yaml_entries(text: str) -> Iterator[tuple[str, str]]:
    """Those of the first document. Later ones are for profiles."""
    pending = [("", first_document(text))]
    for key, value in pending:
        if isinstance(value, str):
            yield key.removeprefix("."), value
        elif isinstance(value, dict) and len(pending) < _MAX_SETTINGS:
            pending += [(f"{key}.{name}", inner) for name, inner in value.items()]


def _relaxed(key: str) -> str:
    """Spring takes `context-path` and `contextPath` for the same key."""
    return key.strip().replace("-", "").replace("_", "").lower()
